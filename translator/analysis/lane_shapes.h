// Along which axes of a gang each value and each branch may differ between work-items.
#pragma once

#include <unordered_map>

#include "translator/ir/ir.h"

namespace cl2cm::analysis {

// A set of axes.
using Shape = uint8_t;
inline constexpr Shape kUniform = 0;
inline constexpr Shape kAlongRow = 1;
inline constexpr Shape kAcrossRows = 2;

struct GangShape {
  unsigned cols = 1;
  unsigned rows = 1;

  unsigned lanes() const { return cols * rows; }
  Shape axes() const { return (cols > 1 ? kAlongRow : kUniform) | (rows > 1 ? kAcrossRows : kUniform); }
  // The matrix that holds one element for each work-item that can differ.
  ir::Type typeOf(ir::Scalar scalar, Shape shape) const {
    return {scalar, (shape & kAcrossRows) != 0 ? rows : 1, (shape & kAlongRow) != 0 ? cols : 1};
  }
  bool operator==(const GangShape&) const = default;
};

// A private variable is uniform if all lanes store the same in it, so that one copy can serve them all.
// A value is uniform if it is the same in all the lanes that compute it, so a counter stays uniform in a loop that
// lanes leave at different times, while the loop's results do not.
class LaneShapes {
 public:
  LaneShapes(const ir::Function& function, GangShape gang, std::span<const Shape> paramShapes = {});

  Shape of(const ir::Value* value) const;
  // The axes along which some lanes may be idle in a block.
  Shape controlOf(const ir::Block& block) const { return control_.at(&block); }
  // The axes along which lanes may leave a loop at different times.
  Shape exitsOf(const ir::Instruction& loop) const;
  // The shape of the data that a load, store or atomic moves.
  Shape ofAccess(const ir::Instruction& access) const;

 private:
  void visit(const ir::Block& block, Shape control);
  void visitLoop(const ir::Instruction& loop, Shape control);
  Shape ofOperation(const ir::Instruction& instruction) const;
  void noteVariableUses(const ir::Instruction& instruction);
  void widen(const ir::Value* value, Shape shape);

  GangShape gang_;
  std::unordered_map<const ir::Value*, Shape> shapes_;
  std::unordered_map<const ir::Block*, Shape> control_;
  bool changed_ = false;
};

}  // namespace cl2cm::analysis
