#include <algorithm>
#include "translator/analysis/structure.h"
#include "translator/cm/lowering/lowering.h"
#include "translator/passes/rewriter.h"

namespace cl2cm::cm {

using namespace ir;

namespace {

constexpr int kChannelCounts[] = {3, 5, 6, 7};

// Whether the pixels of each row fill whole dwords.
bool holdsPlanes(Type block, int channels) {
  const unsigned size = bytesOf(block.scalar);
  return size <= 4 && block.cols % channels == 0 && block.cols > channels && block.cols / channels * size % 4 == 0;
}

bool takesChannel(const Instruction& user, Type block, int channels) {
  if (user.op != Op::Shuffle || user.operands.size() != 1) return false;
  const std::vector<int32_t>& pattern = user.pattern();
  if (pattern.size() * channels != block.count()) return false;
  for (int i = 0; i < std::ssize(pattern); ++i) {
    if (pattern[i] < 0 || pattern[i] != pattern[0] + i * channels) return false;
  }
  return true;
}

// Whether each channel is the whole of a source.
bool joinsChannels(const Value* data, int channels) {
  if (!data->isOp(Op::Shuffle) || data->def->operands.size() < 2) return false;
  const std::vector<int32_t>& pattern = data->def->pattern();
  for (int i = 2 * channels; i < std::ssize(pattern); ++i) {
    const int step = pattern[i] - pattern[i - channels];
    if ((step != 0 && step != 1) || step != pattern[i - channels] - pattern[i - 2 * channels]) return false;
  }
  return true;
}

Type planesOf(Type block, int channels) {
  return {block.scalar, static_cast<unsigned>(channels), block.count() / channels};
}

// Where an element of the block stands among the planes.
int32_t inPlanes(int32_t cell, Type planes) { return cell % planes.rows * planes.cols + cell / planes.rows; }

class PlaneSeparator : public passes::Rewriter {
 public:
  PlaneSeparator(const Module& module, Function& function) : Rewriter(module, function) {
    analysis::Users users = analysis::usersIn(function);
    walk(*function.body, [&](const Instruction& access) {
      if (!hasTrait(access.op, kBlock) || access.isMasked() || !placementOf(module, access).isSurface()) return;
      const Type block = access.dataType();
      for (const int channels : kChannelCounts) {
        const auto takes = [&](const Instruction* user) { return takesChannel(*user, block, channels); };
        if (holdsPlanes(block, channels) && (access.isStore() ? joinsChannels(access.operands[kValueOperand], channels)
                                                              : std::ranges::all_of(users[access.result()], takes)))
          planes_.emplace(&access, planesOf(block, channels));
      }
    });
  }

  bool hasWork() const { return !planes_.empty(); }

 private:
  void rewrite(const Instruction& old) override {
    const auto found = planes_.find(old.op == Op::Shuffle ? old.operands[0]->def : &old);
    if (found == planes_.end()) return copy(old);
    const Type planes = found->second;
    Values operands = map(old.operands);
    if (old.op == Op::Shuffle) {
      ShuffleAttrs attrs = old.as<ShuffleAttrs>();
      for (int32_t& cell : attrs.pattern) cell = inPlanes(cell, planes);
      return copyWith(old, std::move(operands), attrs);
    }
    if (old.isStore()) {
      const Instruction& join = *operands[kValueOperand]->def;
      std::vector<int32_t> pattern(planes.count());
      for (int32_t cell = 0; cell < std::ssize(pattern); ++cell) pattern[inPlanes(cell, planes)] = join.pattern()[cell];
      operands[kValueOperand] = b.shuffle(join.operands, planes, std::move(pattern));
    }
    bind(old.results, b.access(old.isStore() ? Op::WritePlanes : Op::ReadPlanes, planes, std::move(operands),
                               PlaneAttrs{old.dataType().rows, old.access()}));
  }

  std::unordered_map<const Instruction*, Type> planes_;
};

}  // namespace

void separatePlanes(const PassContext& context, Function& function) {
  PlaneSeparator separator(context.module, function);
  if (separator.hasWork()) separator.run();
}

}  // namespace cl2cm::cm
