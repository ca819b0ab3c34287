#include <algorithm>
#include <set>
#include <unordered_set>

#include "translator/analysis/aliasing.h"
#include "translator/ir/error.h"
#include "translator/passes/pipeline.h"
#include "translator/passes/symbols.h"

namespace cl2cm::passes {

using namespace ir;

namespace {

// Variables up to the size of a small vector live in registers.
constexpr int64_t kRegisterVariableBytes = 16;

// What a function does, with all that it calls.
struct Summary {
  bool observesGroup = false;
  bool usesDoubles = false;
  bool usesPrintf = false;
  uint64_t privateBytes = 0;
  std::set<const GlobalVariable*> locals;
};

class Summaries {
 public:
  explicit Summaries(const Module& program) : symbols_(program) {}

  const Summary& of(const Function& function, Location caller = {}) {
    if (const auto found = known_.find(&function); found != known_.end()) return found->second;
    if (!active_.insert(&function).second) {
      throw CompileError(caller, "'" + function.sourceName + "' calls itself, and OpenCL C has no recursion");
    }
    Summary summary;
    uint64_t calleeBytes = 0;
    walk(*function.body, [&](const Instruction& in) {
      if (in.op == Op::Call) {
        const Summary& callee = of(symbols_.function(in), in.location);
        summary.observesGroup |= callee.observesGroup;
        summary.usesDoubles |= callee.usesDoubles;
        summary.usesPrintf |= callee.usesPrintf;
        summary.locals.insert(callee.locals.begin(), callee.locals.end());
        calleeBytes = std::max(calleeBytes, callee.privateBytes);
      }
      add(summary, in);
    });
    summary.privateBytes += calleeBytes;
    active_.erase(&function);
    return known_[&function] = std::move(summary);
  }

 private:
  void add(Summary& summary, const Instruction& in) {
    summary.observesGroup |= in.op == Op::Barrier || in.op == Op::Permute ||
                             (in.isAccess() && in.attrs.space == Space::Local) ||
                             (in.op == Op::Query && in.attrs.index >= static_cast<int64_t>(Query::LocalId));
    summary.usesDoubles |= !in.results.empty() && in.result()->type.scalar == Scalar::F64;
    summary.usesPrintf |= in.op == Op::Buffer && in.attrs.index < 0;
    if (in.op == Op::Variable && in.attrs.offset > kRegisterVariableBytes) summary.privateBytes += in.attrs.offset;
    if (in.op == Op::Global && symbols_.global(in).space == Space::Local) summary.locals.insert(&symbols_.global(in));
  }

  Symbols symbols_;
  std::unordered_map<const Function*, Summary> known_;
  std::unordered_set<const Function*> active_;
};

// The values from which some loop's exit is computed, ignoring the order of stores to variables.
std::unordered_set<const Value*> findLoopBounds(const Module& program) {
  std::unordered_map<std::string_view, const Function*> functions;
  for (const auto& function : program.functions) functions[function->name] = function.get();
  std::unordered_map<const Value*, Values> sources;
  Values pending;
  for (const auto& function : program.functions) {
    walk(*function->body, [&](const Instruction& in) {
      if (in.op == Op::BreakIf) pending.push_back(in.operands[0]);
      if (in.op == Op::Store && in.operands[kBaseOperand]->isOp(Op::Variable))
        sources[in.operands[kBaseOperand]].push_back(in.operands[kValueOperand]);
      const auto callee = in.op == Op::Call ? functions.find(in.attrs.symbol) : functions.end();
      if (callee == functions.end()) return;
      for (const auto& param : callee->second->body->params)
        sources[param.get()].push_back(in.operands.at(param->position));
    });
  }
  std::unordered_set<const Value*> bounds;
  while (!pending.empty()) {
    const Value* value = pending.back();
    pending.pop_back();
    if (isFloat(value->type.scalar) || !bounds.insert(value).second) continue;
    Values inputs = sources[value];
    if (value->isOp(Op::Load)) {
      if (value->operand(kBaseOperand)->isOp(Op::Variable)) inputs = {value->operand(kBaseOperand)};
    } else if (value->def != nullptr && (hasTrait(value->def->op, kElementwise) || value->isOp(Op::Call))) {
      inputs = value->def->operands;
    }
    pending.insert(pending.end(), inputs.begin(), inputs.end());
  }
  return bounds;
}

}  // namespace

void completeSignatures(Module& program) {
  Summaries summaries(program);
  const std::unordered_set<const Value*> loopBounds = findLoopBounds(program);
  for (KernelSignature& kernel : program.kernels) {
    const Function& entry = *program.findFunction(kernel.name);
    const Summary& summary = summaries.of(entry);
    kernel.observesGroup = summary.observesGroup;
    kernel.usesDoubles = summary.usesDoubles;
    kernel.usesPrintf = summary.usesPrintf;
    kernel.privateBytes = summary.privateBytes;
    kernel.localBytes = 0;
    for (const GlobalVariable* local : summary.locals) kernel.localBytes += local->size;
    for (ArgInfo& arg : kernel.args) {
      arg.written =
          arg.kind == ArgKind::GlobalBuffer || (arg.kind == ArgKind::Image && arg.access != ImageAccess::ReadOnly);
    }
    walk(*entry.body, [&](const Instruction& in) {
      if (in.op != Op::Arg || !loopBounds.contains(in.result())) return;
      ArgInfo& arg = kernel.args.at(in.attrs.index);
      arg.boundsLoop = arg.kind == ArgKind::Value && arg.size == bytesOf(in.result()->type.scalar);
    });
  }
}

}  // namespace cl2cm::passes
