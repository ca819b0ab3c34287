#include <algorithm>
#include <set>
#include <unordered_set>

#include "translator/analysis/structure.h"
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
  bool followsPointers = false;
  bool usesVariables = false;
  uint64_t privateBytes = 0;
  std::set<const GlobalVariable*> locals;
};

bool dependsOnGroup(Query what) {
  return what == Query::LocalId || what == Query::GroupId || what == Query::LocalSize || what == Query::NumGroups ||
         what == Query::EnqueuedLocalSize;
}

// Private memory holds only what the kernel itself has put there.
bool makesForeignPointer(const Instruction& in) {
  if (in.op != Op::Arg && in.op != Op::Load && in.op != Op::Bitcast) return false;
  const Scalar type = in.result()->type.scalar;
  if (!isPointer(type) || type == Scalar::PrivatePointer || type == Scalar::LocalPointer) return false;
  if (in.op == Op::Load) return in.space() != Space::Private;
  return in.op == Op::Arg || !isPointer(in.operands[0]->type.scalar);
}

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
        summary.followsPointers |= callee.followsPointers;
        summary.usesVariables |= callee.usesVariables;
        summary.locals.insert(callee.locals.begin(), callee.locals.end());
        calleeBytes = std::max(calleeBytes, callee.privateBytes);
      }
      // The library makes pointers only from the address of an image.
      summary.followsPointers |= !function.isLibrary() && makesForeignPointer(in);
      add(summary, in);
    });
    summary.privateBytes += calleeBytes;
    active_.erase(&function);
    return known_[&function] = std::move(summary);
  }

 private:
  void add(Summary& summary, const Instruction& in) {
    summary.observesGroup |=
        in.op == Op::Barrier || analysis::observesSubGroup(in) ||
        ((in.isAccess() || in.op == Op::Bitcast) && in.operands[0]->type.scalar == Scalar::LocalPointer) ||
        (in.op == Op::Query && dependsOnGroup(in.as<QueryAttrs>().what));
    summary.usesDoubles |= !in.results.empty() && in.result()->type.scalar == Scalar::F64;
    summary.usesPrintf |= in.op == Op::PrintfBuffer;
    if (in.op == Op::Variable && in.as<VariableAttrs>().bytes > kRegisterVariableBytes)
      summary.privateBytes += in.as<VariableAttrs>().bytes;
    summary.usesVariables |= in.op == Op::Global && symbols_.global(in).placement;
    if (in.op == Op::Global && symbols_.global(in).space == Space::Local) summary.locals.insert(&symbols_.global(in));
  }

  Symbols symbols_;
  std::unordered_map<const Function*, Summary> known_;
  std::unordered_set<const Function*> active_;
};

// Where values come from, through variables and calls, ignoring the order of stores.
class DataFlow {
 public:
  explicit DataFlow(const Module& program) : program_(program) {
    std::unordered_map<std::string_view, const Function*> functions;
    for (const auto& function : program.functions) functions[function->name] = function.get();
    for (const auto& function : program.functions) {
      walk(*function->body, [&](const Instruction& in) {
        if (in.op == Op::Store && in.operands[kBaseOperand]->isOp(Op::Variable))
          sources_[in.operands[kBaseOperand]].push_back(in.operands[kValueOperand]);
        const auto callee = in.op == Op::Call ? functions.find(in.as<CallAttrs>().callee) : functions.end();
        if (callee == functions.end()) return;
        for (const auto& param : callee->second->body->params)
          sources_[param.get()].push_back(in.operands.at(param->position));
      });
    }
  }

  // The integers and addresses from which the first operand of some chosen instruction is computed.
  template <typename Predicate>
  std::unordered_set<const Value*> of(Predicate isChosen) {
    Values pending;
    for (const auto& function : program_.functions) {
      walk(*function->body, [&](const Instruction& in) {
        if (isChosen(in)) pending.push_back(in.operands[0]);
      });
    }
    std::unordered_set<const Value*> found;
    while (!pending.empty()) {
      const Value* value = pending.back();
      pending.pop_back();
      if (isFloat(value->type.scalar) || !found.insert(value).second) continue;
      Values inputs = sources_[value];
      if (value->isOp(Op::Load)) {
        if (value->operand(kBaseOperand)->isOp(Op::Variable)) inputs = {value->operand(kBaseOperand)};
      } else if (value->def != nullptr && (hasTrait(value->def->op, kElementwise) || value->isOp(Op::Call))) {
        inputs = value->def->operands;
      }
      pending.insert(pending.end(), inputs.begin(), inputs.end());
    }
    return found;
  }

 private:
  const Module& program_;
  std::unordered_map<const Value*, Values> sources_;
};

// Hosts such as OpenCV pass every matrix as bytes. Where only one floating-point type is stored through such a pointer,
// that becomes its element, so that `cl2cm diff` does not take a rounding error for a wrong byte.
void findFloatsBehindBytes(Module& program, DataFlow& flow) {
  for (const Scalar scalar : {Scalar::F32, Scalar::F64}) {
    const auto writes = [&](const Instruction& in, bool thatType) {
      return (in.op == Op::Store || in.op == Op::Atomic) && in.space() == Space::Global &&
             (in.operands[kValueOperand]->type.scalar == scalar) == thatType;
    };
    const auto floats = flow.of([&](const Instruction& in) { return writes(in, true); });
    if (floats.empty()) continue;
    const auto others = flow.of([&](const Instruction& in) { return writes(in, false); });
    for (KernelSignature& kernel : program.kernels) {
      walk(*program.findFunction(kernel.name)->body, [&](const Instruction& in) {
        if (in.op != Op::Buffer) return;
        ArgInfo& arg = kernel.args.at(in.as<BufferAttrs>().argument);
        if (arg.size > 1 || !floats.contains(in.result()) || others.contains(in.result())) return;
        arg.fields = {{"", scalar == Scalar::F32 ? "float" : "double", 0, 1}};
      });
    }
  }
}

}  // namespace

void completeSignatures(Module& program) {
  Summaries summaries(program);
  DataFlow flow(program);
  const auto loopBounds = flow.of([](const Instruction& in) { return in.op == Op::BreakIf; });
  findFloatsBehindBytes(program, flow);
  const bool hasVariables =
      std::ranges::any_of(program.globals, [](const GlobalVariable& each) { return each.placement.has_value(); });
  for (KernelSignature& kernel : program.kernels) {
    const Function& entry = *program.findFunction(kernel.name);
    const Summary& summary = summaries.of(entry);
    kernel.observesGroup = summary.observesGroup;
    kernel.usesDoubles = summary.usesDoubles;
    kernel.usesPrintf = summary.usesPrintf;
    kernel.followsPointers = summary.followsPointers;
    if (summary.usesVariables || (summary.followsPointers && hasVariables)) {
      kernel.args.push_back({.name = "program_variables",
                             .typeName = "uchar*",
                             .canonicalTypeName = "uchar*",
                             .kind = ArgKind::GlobalBuffer,
                             .size = 1,
                             .holdsVariables = true});
    }
    kernel.privateBytes = summary.privateBytes;
    kernel.localBytes = 0;
    for (const GlobalVariable* local : summary.locals) kernel.localBytes += local->size;
    for (ArgInfo& arg : kernel.args) {
      arg.written =
          arg.kind == ArgKind::GlobalBuffer || (arg.kind == ArgKind::Image && arg.access != ImageAccess::ReadOnly);
    }
    walk(*entry.body, [&](const Instruction& in) {
      if (in.op != Op::Arg || !loopBounds.contains(in.result())) return;
      ArgInfo& arg = kernel.args.at(in.as<ArgAttrs>().argument);
      arg.boundsLoop = arg.kind == ArgKind::Value && arg.size == bytesOf(in.result()->type.scalar);
    });
  }
}

}  // namespace cl2cm::passes
