#include <algorithm>
#include <bit>

#include "translator/analysis/structure.h"
#include "translator/cm/lowering/lowering.h"
#include "translator/passes/rewriter.h"

namespace cl2cm::cm {

using namespace ir;

namespace {

constexpr unsigned kWidestPaddedRow = 64;

class RowPadder : public passes::Rewriter {
 public:
  RowPadder(const PassContext& context, Function& function) : Rewriter(context.module, function) {
    analysis::Users users = analysis::usersIn(function);
    const auto isRegion = [](const Instruction* user) { return user->op == Op::Shuffle && user->operands.size() == 1; };
    walk(*function.body, [&](const Instruction& read) {
      if (read.op != Op::ReadTile && (read.op != Op::LoadWindow || !read.as<WindowAttrs>().view)) return;
      const Type tile = read.dataType();
      const Type padded(tile.scalar, tile.rows, std::bit_ceil(unsigned{tile.cols}));
      if (padded != tile && padded.cols * bytesOf(tile.scalar) <= kWidestPaddedRow &&
          context.device.bytesToHold(padded, false) <= context.device.maxValueBytes() &&
          std::ranges::all_of(users[read.result()], isRegion))
        padded_.emplace(&read, padded);
    });
  }

  bool hasWork() const { return !padded_.empty(); }

 private:
  void rewrite(const Instruction& old) override {
    const auto found = padded_.find(old.op == Op::Shuffle ? old.operands[0]->def : &old);
    if (found == padded_.end()) return copy(old);
    const Type padded = found->second;
    if (old.op == Op::ReadTile) return bind(old.results, b.access(old.op, padded, map(old.operands), old.attrs));
    if (old.op == Op::LoadWindow) {
      std::vector<uint64_t> used(padded.count());
      for (size_t i = 0; i < used.size(); ++i) used[i] = i % padded.cols < old.dataType().cols ? 1 : 0;
      Values operands = map(old.operands);
      operands[kMaskOperand] = b.function().constant(padded.with(Scalar::Bool), std::move(used));
      return bind(old.results, b.access(old.op, padded, std::move(operands), old.attrs));
    }
    const int32_t cols = old.operands[0]->type.cols;
    ShuffleAttrs attrs = old.as<ShuffleAttrs>();
    for (int32_t& cell : attrs.pattern) cell = cell < 0 ? cell : cell / cols * padded.cols + cell % cols;
    copyWith(old, map(old.operands), attrs);
  }

  std::unordered_map<const Instruction*, Type> padded_;
};

}  // namespace

void padRows(const PassContext& context, Function& function) {
  RowPadder padder(context, function);
  if (padder.hasWork()) padder.run();
}

}  // namespace cl2cm::cm
