// Reads a mask as comparisons of the lanes' positions with bounds, which a thread can judge with scalars.
#pragma once

#include <optional>

#include "translator/passes/expressions.h"
#include "translator/passes/plan.h"
#include "translator/passes/simplifier.h"

namespace cl2cm::cm {

// A host starts no unit that lies wholly beyond the range.
bool startsInRange(const ir::Value* start, const ir::Value* bound, const passes::Plan& plan);

// The first so many pixels of the first so many rows.
struct Corner {
  ir::Value* columns = nullptr;
  ir::Value* rows = nullptr;
  uint32_t channels = 1;
};

// The mask is one of the old code of a Rewriter, and the answers are built into the new.
class LaneTests {
 public:
  // Nothing unless the mask has the value `truth` exactly where several such comparisons all hold.
  static std::optional<LaneTests> of(ir::Value* mask, bool truth, analysis::Scalars& scalars);

  // Whether they look like a guard against the edges of a picture, which most threads pass whole.
  bool guardEdges() const;
  ir::Value* holdForAll(passes::Simplifier& b, const passes::AtomValues& map) const;
  // Null unless they hold for the first lane whenever they hold for any.
  ir::Value* holdForAny(passes::Simplifier& b, const passes::AtomValues& map, const passes::Plan& plan) const;
  // Nothing unless they only cut off the end of each row, and the last rows.
  std::optional<Corner> corner(passes::Simplifier& b, const passes::AtomValues& map) const;

 private:
  using Lanes = std::vector<int32_t>;
  // The sum of some scalars and of a constant for each element.
  struct Position {
    ir::Values starts;
    std::vector<int64_t> offsets;
    bool operator==(const Position&) const = default;
  };
  struct Test {
    enum class Kind : uint8_t { Below, Above, Differs };
    Kind kind = Kind::Below;
    bool isStrict = true;
    bool isUnsigned = false;
    bool startsAtZero = false;  // or later
    Position position;
    ir::Value* bound = nullptr;  // a scalar, or a constant of any shape

    ir::Op ordering() const {
      using enum ir::Op;
      return isUnsigned ? (isStrict ? ULt : ULe) : (isStrict ? SLt : SLe);
    }
  };

  bool collect(ir::Value* mask, bool truth, const Lanes& lanes, analysis::Scalars& scalars, unsigned depth);
  bool compare(const ir::Instruction& comparison, bool truth, const Lanes& lanes, analysis::Scalars& scalars);
  static bool locate(ir::Value* value, const Lanes& lanes, Position& position);
  static ir::Value* positionAt(passes::Simplifier& b, const passes::AtomValues& map, const Test& test, int64_t offset);
  static ir::Value* boundOf(passes::Simplifier& b, const passes::AtomValues& map, const Test& test);
  ir::Value* conditionsHold(passes::Simplifier& b, const passes::AtomValues& map) const;

  ir::Type type_;
  std::vector<Test> tests_;
  std::vector<std::pair<ir::Value*, bool>> conditions_;  // that all lanes share, and the value that each must have
};

}  // namespace cl2cm::cm
