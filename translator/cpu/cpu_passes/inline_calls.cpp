#include <unordered_set>

#include "translator/analysis/structure.h"
#include "translator/cpu/cpu_passes/cpu_passes.h"
#include "translator/passes/rewriter.h"

namespace cl2cm::cpu {

using namespace ir;

namespace {

// In instructions times rows: the most that the copies of one function may add.
constexpr size_t kGrowthLimit = 160;

class Inliner : public passes::Rewriter {
 public:
  Inliner(const Module& module, Function& function, const std::unordered_set<std::string>& chosen)
      : Rewriter(module, function), module_(module), chosen_(chosen) {}

  bool isInlined(const Instruction& call) const {
    return call.op == Op::Call && call.isPure() && chosen_.contains(call.as<CallAttrs>().callee);
  }

 private:
  void rewrite(const Instruction& old) override {
    if (!isInlined(old)) return copy(old);
    const Block& body = *module_.findFunction(old.as<CallAttrs>().callee)->body;
    bind(body.params, map(old.operands));
    bind(old.results, rewriteBlock(body));
  }

  const Module& module_;
  const std::unordered_set<std::string>& chosen_;
};

}  // namespace

void inlineCalls(const PassContext& context, Function& entry) {
  const std::vector<Function*> functions = calledFrom(context.module, entry);
  std::unordered_map<std::string, size_t> calls;
  for (const Function* function : functions) {
    walk(*function->body, [&](const Instruction& in) {
      if (in.op == Op::Call) ++calls[in.as<CallAttrs>().callee];
    });
  }
  std::unordered_set<std::string> chosen;
  for (Function* function : functions) {
    Inliner inliner(context.module, *function, chosen);
    if (analysis::contains(*function->body, [&](const Instruction& in) { return inliner.isInlined(in); }))
      inliner.run();
    size_t size = 0;
    walk(*function->body, [&](const Instruction& in) { size += in.results.empty() ? 1 : in.result()->type.rows; });
    if (size * calls[function->name] <= kGrowthLimit + size) chosen.insert(function->name);
  }
}

}  // namespace cl2cm::cpu
