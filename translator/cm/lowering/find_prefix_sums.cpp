#include <algorithm>
#include <bit>
#include <unordered_set>

#include "translator/cm/lowering/lowering.h"
#include "translator/passes/passes.h"
#include "translator/passes/rewriter.h"

namespace cl2cm::cm {

using namespace ir;

namespace {

constexpr unsigned kFewestElements = 16;

// The sum of the elements of a row from `begin` to before `end`. Without a row it is zero, or does not matter.
struct Run {
  Value* row = nullptr;
  int32_t begin = 0;
  int32_t end = 0;
};
using Runs = std::vector<Run>;

class PrefixFinder : public passes::Rewriter {
 public:
  using Rewriter::Rewriter;

 private:
  void rewrite(const Instruction& old) override {
    const bool isCandidate = old.op == Op::Add || old.op == Op::Shuffle || old.op == Op::Select;
    if (!isCandidate || old.result()->type.scalar != Scalar::I32) return copy(old);
    const std::optional<Runs> runs = evaluate(old);
    if (!runs) return copy(old);
    Value* sums = asPrefixes(runs_[old.result()] = *runs, old.result()->type);
    sums != nullptr ? bind(old.result(), sums) : copy(old);
  }

  Runs runsOf(Value* value) {
    if (const auto known = runs_.find(value); known != runs_.end()) return known->second;
    Runs runs(value->type.count());
    for (int32_t i = 0; i < std::ssize(runs) && !value->is(0); ++i) runs[i] = {value, i, i + 1};
    return runs;
  }

  std::optional<Runs> evaluate(const Instruction& step) {
    Runs runs;
    if (step.op == Op::Shuffle) {
      Runs all;
      for (Value* source : step.operands) std::ranges::copy(runsOf(source), std::back_inserter(all));
      for (const int32_t index : step.pattern()) runs.push_back(index < 0 ? Run{} : all[index]);
      return runs;
    }
    if (step.op == Op::Select && !step.operands[0]->isConstant()) return {};
    const Runs first = runsOf(step.operands.end()[-2]);
    const Runs second = runsOf(step.operands.back());
    for (size_t i = 0; i < first.size(); ++i) {
      const auto [low, high] = std::minmax(first[i], second[i], [](Run x, Run y) { return x.end < y.end; });
      if (step.op == Op::Select) {
        runs.push_back(step.operands[0]->element(i) != 0 ? first[i] : second[i]);
      } else if (low.row == nullptr || (low.row == high.row && low.end == high.begin)) {
        runs.push_back({high.row, low.row == nullptr ? high.begin : low.begin, high.end});
      } else {
        return {};
      }
    }
    return runs;
  }

  Value* asPrefixes(const Runs& runs, Type type) {
    const Run longest = std::ranges::max(runs, {}, &Run::end);
    const auto isPrefix = [&](Run run) { return run.row == nullptr || (run.row == longest.row && run.begin == 0); };
    if (longest.row == nullptr || !std::ranges::all_of(runs, isPrefix)) return nullptr;
    const Type row = longest.row->type;
    // A mere total is cheaper by the tree that the source has.
    if (row.rows != 1 || row.cols < kFewestElements || !std::has_single_bit(row.cols) || longest.end < row.cols - 1 ||
        (2 * type.count() < row.cols && !summed_.contains(longest.row)))
      return nullptr;
    summed_.insert(longest.row);
    std::vector<int32_t> pattern;
    for (const Run run : runs) pattern.push_back(run.row != nullptr ? run.end - 1 : row.cols);
    return b.shuffle({b.unary(Op::PrefixSum, map(longest.row)), b.integer(Scalar::I32, 0)}, type, std::move(pattern));
  }

  std::unordered_map<const Value*, Runs> runs_;
  std::unordered_set<const Value*> summed_;
};

}  // namespace

void findPrefixSums(const PassContext& context, Function& function) {
  if (!context.kernel.plan.grouped || context.kernel.plan.gangsPerUnit() != 1) return;
  // No other form has been chosen yet, so the rules that merge shuffles may still apply.
  function.stage = Stage::Simd;
  PrefixFinder(context.module, function).run();
  function.stage = Stage::Lowered;
  passes::removeDeadCode(function);
}

}  // namespace cl2cm::cm
