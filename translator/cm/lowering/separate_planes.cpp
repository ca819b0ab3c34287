#include <algorithm>
#include "translator/analysis/structure.h"
#include "translator/cm/lowering/lowering.h"
#include "translator/passes/rewriter.h"

namespace cl2cm::cm {

using namespace ir;

namespace {

constexpr int kChannelCounts[] = {3, 4, 5, 6, 7, 8};

// Whether the pixels of each row fill whole dwords.
bool holdsPlanes(Type block, int channels) {
  const unsigned size = bytesOf(block.scalar);
  return size <= 4 && block.cols % channels == 0 && block.cols > channels && block.cols / channels * size % 4 == 0;
}

// Whether, from `first` on, every `step`th element of a shuffle's result comes from neighbouring elements of a source
// or from one channel of neighbouring pixels.
bool takesRun(const Instruction& shuffle, size_t first, size_t step, int channels) {
  const std::vector<int32_t>& pattern = shuffle.pattern();
  if (first + step >= pattern.size()) return false;
  const int32_t stride = pattern[first + step] - pattern[first];
  const size_t cols = shuffle.result()->type.cols;
  for (size_t i = first + step; i < pattern.size(); i += step) {
    if (pattern[i] < 0 || (i / cols == (i - step) / cols && pattern[i] - pattern[i - step] != stride)) return false;
  }
  return stride == channels || (step > 1 && (stride == 0 || stride == 1));
}

bool joinsChannels(const Instruction& shuffle, int channels) {
  if (shuffle.op != Op::Shuffle || shuffle.result()->type.cols % channels != 0) return false;
  for (int channel = 0; channel < channels; ++channel) {
    if (!takesRun(shuffle, channel, channels, channels)) return false;
  }
  return true;
}

Type planesOf(Type block, int channels) {
  return {block.scalar, static_cast<unsigned>(channels), block.count() / channels};
}

Type inWholePixels(Type block, unsigned channels) {
  return {block.scalar, block.rows, (block.cols + channels - 1) / channels * channels};
}

// Where an element of the block stands among the planes.
int32_t inPlanes(int32_t cell, Type block, Type planes) {
  const int32_t column = cell % block.cols;
  return column % planes.rows * planes.cols + cell / block.cols * (planes.cols / block.rows) + column / planes.rows;
}

class PlaneSeparator : public passes::Rewriter {
 public:
  // Stores come first, as a channel that passes from a read to a write keeps both in planes.
  PlaneSeparator(const Module& module, Function& function)
      : Rewriter(module, function), users_(analysis::usersIn(function)) {
    for (const Op op : {Op::StoreBlock, Op::LoadBlock}) {
      walk(*function.body, [&](const Instruction& access) {
        if (access.op == op && !access.isMasked() && placementOf(module, access).isSurface()) plan(access);
      });
    }
  }

  bool hasWork() const { return !planes_.empty(); }

 private:
  void plan(const Instruction& access) {
    const bool hasDwords = movesAlignedDwords(access, before);
    for (const int channels : kChannelCounts) {
      // A read may end before the last channel of a row's last pixel.
      const Type block =
          hasDwords && !access.isStore() ? inWholePixels(access.dataType(), channels) : access.dataType();
      if ((channels % 4 == 0 && !hasDwords) || !holdsPlanes(block, channels)) continue;
      const Instruction* join = access.isStore() ? access.operands[kValueOperand]->def : nullptr;
      const auto takesChannels = [&](const Instruction* user) {
        if (joins_.contains(user)) return joins_.at(user).rows == channels;
        return user->op == Op::Shuffle && user->operands.size() == 1 && takesRun(*user, 0, 1, channels);
      };
      const bool suits = access.isStore() ? join != nullptr && join->operands.size() > 1 &&
                                                users_[join->result()].size() == 1 && joinsChannels(*join, channels)
                                          : std::ranges::all_of(users_[access.result()], takesChannels);
      if (!suits) continue;
      planes_.emplace(&access, planesOf(block, channels));
      if (join != nullptr) joins_.emplace(join, planesOf(block, channels));
      return;
    }
  }

  void rewrite(const Instruction& old) override {
    if (old.op == Op::Shuffle) return rewriteShuffle(old);
    const auto found = planes_.find(&old);
    if (found == planes_.end()) return copy(old);
    const Type planes = found->second;
    if (movesAlignedDwords(old, before)) return moveAsChannels(old, planes, map(old.operands));
    bind(old.results, b.access(old.isStore() ? Op::WritePlanes : Op::ReadPlanes, planes, map(old.operands),
                               PlaneAttrs{old.dataType().rows, old.access()}));
  }

  // Where an element of a shuffle's sources stands now.
  int32_t renumbered(const Instruction& shuffle, int32_t cell) const {
    int32_t first = 0;
    for (const Value* source : shuffle.operands) {
      const auto planes = planes_.find(source->def);
      const auto count = static_cast<int32_t>(source->type.count());
      if (cell >= 0 && cell < count)
        return first + (planes == planes_.end() ? cell : inPlanes(cell, source->type, planes->second));
      cell -= count;
      first += planes == planes_.end() ? count : static_cast<int32_t>(planes->second.count());
    }
    return -1;
  }

  void rewriteShuffle(const Instruction& old) {
    const auto join = joins_.find(&old);
    const Type type = old.result()->type;
    std::vector<int32_t> pattern(type.count());
    for (int32_t cell = 0; cell < std::ssize(pattern); ++cell)
      pattern[join != joins_.end() ? inPlanes(cell, type, join->second) : cell] = renumbered(old, old.pattern()[cell]);
    bind(old.result(), b.shuffle(map(old.operands), join != joins_.end() ? join->second : type, std::move(pattern)));
  }

  // Each lane takes one pixel.
  void moveAsChannels(const Instruction& old, Type planes, Values operands) {
    const unsigned rows = old.dataType().rows;
    // This tells the later compilers what is known of an image's pitch.
    const auto aligned = [&](Value* bytes) {
      return b.range(bytes).alignment(4) == 4 ? bytes : b.binary(Op::And, bytes, -4);
    };
    Value* starts = aligned(operands[kOffsetOperand]);
    if (rows > 1)
      starts = b.combine(Op::Add, starts, b.combine(Op::Mul, b.ramp({Scalar::I32, rows, 1}), aligned(operands.back())));
    operands[kOffsetOperand] =
        b.combine(Op::Add, starts, b.ramp({Scalar::I32, 1, planes.cols / rows}, 4 * planes.rows));
    operands.pop_back();
    bind(old.results,
         b.access(old.isStore() ? Op::WriteChannels : Op::ReadChannels, planes, std::move(operands), old.attrs));
  }

  analysis::Users users_;
  std::unordered_map<const Instruction*, Type> planes_;
  std::unordered_map<const Instruction*, Type> joins_;  // the shuffles that feed such stores
};

}  // namespace

void separatePlanes(const PassContext& context, Function& function) {
  PlaneSeparator separator(context.module, function);
  if (separator.hasWork()) separator.run();
}

}  // namespace cl2cm::cm
