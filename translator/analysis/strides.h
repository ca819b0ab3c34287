// A guess at how a value changes from one work-item, or one loop iteration, to the next. It looks through clamps,
// conversions and branches, so it may guide choices but proves nothing.
#pragma once

#include <optional>
#include <unordered_map>
#include <unordered_set>

#include "translator/ir/ir.h"

namespace cl2cm::analysis {

// A stride beyond this leaves the cache line, and the row of a block.
inline constexpr int kLineBytes = 64;

struct Stride {
  enum class Kind : uint8_t { Known, AtRunTime, Irregular };
  Kind kind = Kind::Known;
  double step = 0;

  bool isZero() const { return kind == Kind::Known && step == 0; }
  bool isWithin(double limit) const { return kind == Kind::Known && step <= limit && step >= -limit; }
  // Regular, but too far for one block row to hold neighbours.
  bool isFar(double limit) const { return kind != Kind::Irregular && !isWithin(limit); }
  bool operator==(const Stride&) const = default;
};

class Strides {
 public:
  // Against the work-item's position in one dimension.
  static Strides alongDimension(const ir::Function& function, unsigned dimension);
  // Against the iterations of a loop.
  static Strides alongLoop(const ir::Instruction& loop);

  Stride of(const ir::Value* value) const;
  Stride ofAddress(const ir::Instruction& access) const;

 private:
  void visit(const ir::Block& block);
  void visitLoop(const ir::Instruction& loop);
  void record(const ir::Value* value, Stride stride);
  Stride compute(const ir::Instruction& instruction) const;

  std::optional<unsigned> dimension_;
  std::unordered_map<const ir::Value*, Stride> strides_;
  std::unordered_set<const ir::Value*> drifting_;  // the parameters of loops whose stride changes from round to round
};

}  // namespace cl2cm::analysis
