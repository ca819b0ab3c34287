// Shuffles are cheap within the 16-byte segments of a register and dear across them. So whole segments are first moved
// to where they are needed, and all further steps stay within segments.
#include "translator/cpu/shuffles.h"

#include <algorithm>
#include <bit>
#include <optional>

namespace cl2cm::cpu {
namespace {

using llvm::ArrayRef;
using llvm::Value;
using Lanes = llvm::SmallVector<int, kMaxLanes>;
using Picks = llvm::SmallVector<Pick, kMaxLanes>;

constexpr unsigned kSegmentBits = 128;

// The first element, if picks first, first + period, ... walk along one row in the given steps.
std::optional<Pick> runOf(ArrayRef<Pick> picks, unsigned step, unsigned first = 0, unsigned period = 1) {
  Pick start;
  for (unsigned i = first, distance = 0; i < picks.size(); i += period, distance += step) {
    if (picks[i].row == nullptr) continue;
    if (picks[i].lane < distance) return std::nullopt;
    const Pick implied{picks[i].row, picks[i].lane - distance};
    if (start.row != nullptr && start != implied) return std::nullopt;
    start = implied;
  }
  return start;
}

class Shuffler {
 public:
  Shuffler(RowBuilder& builder, llvm::Type* element)
      : b_(builder), element_(element), bits_(element->getScalarSizeInBits()), segment_(kSegmentBits / bits_) {}

  Value* row(ArrayRef<Pick> picks) {
    const unsigned length = picks.size();
    if (const auto same = runOf(picks, 0)) return b_.splat(elementAt(*same), length);
    if (const auto run = runOf(picks, 1); run && run->lane % std::min(length, segment_) == 0) {
      return b_.slice(run->row, run->lane, length);
    }
    if (Value* fields = extractFields(picks)) return fields;
    if (Value* packed = packFields(picks)) return packed;

    Picks fromVectors(picks);
    for (Pick& pick : fromVectors) {
      if (isScalar(pick)) pick = {};
    }
    fromVectors.resize(std::max(length, segment_));
    const size_t perRegister = std::min<size_t>(fromVectors.size(), b_.machine.registerBytes() * 8 / bits_);
    Rows registers;
    for (size_t i = 0; i < fromVectors.size(); i += perRegister) {
      registers.push_back(oneRegister(ArrayRef(fromVectors).slice(i, perRegister)));
    }
    Value* result = b_.slice(b_.concat(registers), 0, length);
    for (unsigned i = 0; i < length; ++i) {
      if (isScalar(picks[i])) result = b_.CreateInsertElement(result, picks[i].row, i);
    }
    return result;
  }

 private:
  static bool isScalar(const Pick& pick) { return pick.row != nullptr && lengthOf(pick.row) == 1; }

  Value* elementAt(const Pick& pick) {
    if (pick.row == nullptr) return llvm::Constant::getNullValue(element_);
    return isScalar(pick) ? pick.row : b_.CreateExtractElement(pick.row, pick.lane);
  }

  // One channel of narrow interleaved data is a field of a wider integer. A later extension then costs nothing.
  Value* extractFields(ArrayRef<Pick> picks) {
    for (unsigned step = 2; step * bits_ <= 32; step *= 2) {
      const auto run = runOf(picks, step);
      if (!run || run->lane % segment_ >= step) continue;
      const unsigned field = run->lane % step;
      Value* source = b_.slice(run->row, run->lane - field, picks.size() * step);
      Value* words = b_.CreateBitCast(source, b_.rowType(b_.getIntNTy(step * bits_), picks.size()));
      return b_.CreateTrunc(b_.CreateLShr(words, uint64_t{field} * bits_), b_.rowType(element_, picks.size()));
    }
    return nullptr;
  }

  // The reverse, which likewise cancels against the truncations that made the channels.
  Value* packFields(ArrayRef<Pick> picks) {
    const unsigned fields = 32 / bits_;
    if (fields < 2 || picks.size() < size_t{2} * fields) return nullptr;
    const unsigned count = picks.size() / fields;
    Picks starts;
    for (unsigned field = 0; field < fields; ++field) {
      auto run = runOf(picks, 1, field, fields);
      if (!run || run->lane % count != 0) run = runOf(picks, 0, field, fields);
      if (!run || (run->row != nullptr && !isScalar(*run) && run != runOf(picks, 1, field, fields))) return nullptr;
      starts.push_back(*run);
    }
    llvm::Type* type = b_.rowType(b_.getInt32Ty(), count);
    Value* words = llvm::Constant::getNullValue(type);
    for (unsigned field = 0; field < fields; ++field) {
      if (starts[field].row == nullptr) continue;
      Value* channel = b_.CreateZExt(b_.slice(starts[field].row, starts[field].lane, count), type);
      words = b_.CreateOr(b_.CreateShl(channel, uint64_t{field} * bits_), words);
    }
    return b_.CreateBitCast(words, b_.rowType(element_, picks.size()));
  }

  // Where the elements of a register come from: `sources[s]` lists the pieces of rows that its piece s draws on.
  struct Plan {
    llvm::SmallVector<Picks, 4> sources;
    Lanes operand;   // per element: a position in that list, or -1
    Lanes position;  // per element: its lane in that piece
    size_t operandCount = 0;
  };

  static Plan planFor(ArrayRef<Pick> picks, unsigned pieceLanes) {
    Plan plan;
    plan.sources.resize(picks.size() / pieceLanes);
    for (size_t i = 0; i < picks.size(); ++i) {
      plan.position.push_back(static_cast<int>(picks[i].lane % pieceLanes));
      plan.operand.push_back(-1);
      if (picks[i].row == nullptr) continue;
      Picks& sources = plan.sources[i / pieceLanes];
      const Pick piece{picks[i].row, picks[i].lane - picks[i].lane % pieceLanes};
      plan.operand.back() = static_cast<int>(llvm::find(sources, piece) - sources.begin());
      if (!llvm::is_contained(sources, piece)) sources.push_back(piece);
      plan.operandCount = std::max(plan.operandCount, sources.size());
    }
    return plan;
  }

  Value* oneRegister(ArrayRef<Pick> picks) {
    // Some instructions do cross segments at little cost.
    const size_t directOperands = b_.machine.isa == Isa::Avx512 && bits_ >= 16 ? 2 : bits_ >= 32 ? 1 : 0;
    unsigned pieceLanes = picks.size();
    Plan plan = planFor(picks, pieceLanes);
    if (plan.operandCount == 0) return llvm::Constant::getNullValue(b_.rowType(element_, picks.size()));
    if (plan.operandCount > directOperands) plan = planFor(picks, pieceLanes = segment_);

    Rows operands;
    for (size_t i = 0; i < plan.operandCount; ++i) {
      Rows pieces;
      for (const Picks& sources : plan.sources) {
        pieces.push_back(i < sources.size() ? b_.slice(sources[i].row, sources[i].lane, pieceLanes)
                                            : llvm::PoisonValue::get(b_.rowType(element_, pieceLanes)));
      }
      operands.push_back(b_.concat(pieces));
    }
    if (pieceLanes == segment_ && isColumn(plan)) return column(plan, operands);
    return merge(plan, operands, pieceLanes);
  }

  // The number of consecutive elements that each operand gives to a column.
  unsigned granuleOf(const Plan& plan) const {
    return std::count(plan.operand.begin(), plan.operand.begin() + segment_, 0);
  }

  // Whether each operand in turn gives the elements at one and the same place.
  bool isColumn(const Plan& plan) const {
    const unsigned granule = granuleOf(plan);
    if (plan.operandCount < 4 || !std::has_single_bit(plan.operandCount) || !std::has_single_bit(granule)) return false;
    if (plan.position[0] % granule != 0 || plan.operandCount * granule > segment_) return false;
    for (unsigned i = 0; i < plan.operand.size(); ++i) {
      const unsigned lane = i % segment_;
      if (plan.operand[i] < 0) continue;
      if (plan.operand[i] != static_cast<int>(lane / granule)) return false;
      if (plan.position[i] != plan.position[0] + static_cast<int>(lane % granule)) return false;
    }
    return true;
  }

  Value* column(const Plan& plan, Rows level) {
    const unsigned length = plan.operand.size();
    unsigned granule = granuleOf(plan);
    unsigned place = plan.position[0];
    for (; level.size() > 1; granule *= 2) {
      const unsigned half = place - place % (segment_ / 2);
      Lanes unpack;
      for (unsigned i = 0; i < length; ++i) {
        const unsigned lane = i % segment_;
        const unsigned source = lane / granule % 2;
        unpack.push_back(
            static_cast<int>(source * length + i - lane + half + lane / granule / 2 * granule + i % granule));
      }
      for (size_t i = 0; i < level.size() / 2; ++i) {
        level[i] = b_.CreateShuffleVector(level[2 * i], level[2 * i + 1], unpack);
      }
      level.resize(level.size() / 2);
      place = (place - half) * 2;
    }
    if (place == 0) return level[0];
    Lanes toFront;
    for (unsigned i = 0; i < length; ++i) toFront.push_back(i % segment_ < granule ? static_cast<int>(i + place) : -1);
    return b_.CreateShuffleVector(level[0], toFront);
  }

  Value* merge(const Plan& plan, ArrayRef<Value*> operands, unsigned pieceLanes) {
    const int length = static_cast<int>(plan.operand.size());
    Lanes held(length, -1);  // where each element stands in `result`
    const auto laneOf = [&](int i) { return i - i % static_cast<int>(pieceLanes) + plan.position[i]; };
    for (int i = 0; i < length; ++i) {
      if (plan.operand[i] == 0) held[i] = laneOf(i);
    }
    if (operands.size() == 1) return b_.CreateShuffleVector(operands[0], held);
    Value* result = operands[0];
    for (size_t next = 1; next < operands.size(); ++next) {
      for (int i = 0; i < length; ++i) {
        if (plan.operand[i] == static_cast<int>(next)) held[i] = length + laneOf(i);
      }
      result = b_.CreateShuffleVector(result, operands[next], held);
      for (int i = 0; i < length; ++i) held[i] = held[i] < 0 ? -1 : i;
    }
    return result;
  }

  RowBuilder& b_;
  llvm::Type* element_;
  unsigned bits_;
  unsigned segment_;  // in elements
};

// Masks take the width that they most likely have in registers, or bytes if they are long.
Value* shuffleMask(RowBuilder& builder, Picks picks) {
  llvm::Type* element = builder.getIntNTy(picks.size() > kMaxLanes ? 8 : 32);
  llvm::SmallDenseMap<Value*, Value*> widened;
  for (Pick& pick : picks) {
    if (pick.row == nullptr) continue;
    Value*& wide = widened[pick.row];
    if (wide == nullptr) wide = builder.CreateSExt(pick.row, RowBuilder::like(pick.row, element));
    pick.row = wide;
  }
  return builder.CreateIsNeg(builder.CreateFreeze(Shuffler(builder, element).row(picks)));
}

}  // namespace

Value* emitShuffle(RowBuilder& builder, llvm::Type* element, ArrayRef<Pick> picks) {
  Picks padded(picks);
  padded.resize(std::bit_ceil(picks.size()));
  return element->isIntegerTy(1) ? shuffleMask(builder, padded) : Shuffler(builder, element).row(padded);
}

}  // namespace cl2cm::cpu
