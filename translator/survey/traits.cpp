#include <algorithm>
#include <set>
#include <unordered_set>
#include <utility>

#include "translator/passes/symbols.h"
#include "translator/survey/survey.h"

namespace cl2cm::survey {

using namespace ir;

namespace {

constexpr std::string_view kInexact[] = {
    "acos",  "acosh",  "acospi", "asin",     "asinh",    "asinpi", "atan",  "atan2", "atan2pi",   "atanh", "atanpi",
    "cbrt",  "cos",    "cosh",   "cospi",    "distance", "erf",    "erfc",  "exp",   "exp10",     "exp2",  "expm1",
    "hypot", "length", "lgamma", "lgamma_r", "log",      "log10",  "log1p", "log2",  "normalize", "pow",   "pown",
    "powr",  "rootn",  "rsqrt",  "sin",      "sincos",   "sinh",   "sinpi", "tan",   "tanh",      "tanpi", "tgamma"};

// Follows integers that were converted from floats, through memory and calls, ignoring the order of stores.
class RoundedValues {
 public:
  explicit RoundedValues(passes::Symbols& symbols) : symbols_(symbols) {}

  bool reachMemory(const std::vector<const Function*>& functions) {
    for (size_t known = SIZE_MAX; !stored_ && std::exchange(known, rounded_.size()) != rounded_.size();) {
      for (const Function* function : functions) walk(*function->body, [&](const Instruction& in) { visit(in); });
    }
    return stored_;
  }

 private:
  // Null stands for all memory whose variable is not evident.
  static const Value* objectOf(const Instruction& access) {
    const Value* base = access.operands[kBaseOperand];
    while (base->isOp(Op::PtrAdd)) base = base->operand(0);
    return base->isOp(Op::Variable) ? base : nullptr;
  }

  void flow(const Value* from, const Value* to) {
    if (rounded_.contains(from)) rounded_.insert(to);
  }

  void visit(const Instruction& in) {
    const bool givesInteger = !in.results.empty() && isInteger(in.result()->type.scalar);
    if (in.op == Op::FToS || in.op == Op::FToU) {
      rounded_.insert(in.result());
    } else if (in.op == Op::Store && (in.space() == Space::Global || in.space() == Space::Generic)) {
      stored_ |= rounded_.contains(in.operands[kValueOperand]);
    } else if (in.op == Op::Store) {
      flow(in.operands[kValueOperand], objectOf(in));
    } else if (in.op == Op::Load) {
      if (givesInteger && in.space() != Space::Global && in.space() != Space::Constant) flow(objectOf(in), in.result());
    } else if (in.op == Op::Call) {
      visitCall(in, givesInteger);
    } else if (in.op == Op::If) {
      for (const auto& side : in.blocks) {
        for (const auto& result : in.results) flow(side->yield().operands[result->position], result.get());
      }
    } else if (givesInteger && hasTrait(in.op, kElementwise)) {
      for (const Value* operand : in.operands) flow(operand, in.result());
    }
  }

  void visitCall(const Instruction& in, bool givesInteger) {
    const Function& callee = symbols_.function(in);
    if (!callee.isLibrary()) {
      for (const auto& param : callee.body->params) flow(in.operands[param->position], param.get());
      for (const auto& result : in.results) flow(callee.body->yield().operands[result->position], result.get());
    } else if (callee.name.starts_with("write_image")) {
      stored_ |= std::any_of(in.operands.end() - 4, in.operands.end(), [&](Value* x) { return rounded_.contains(x); });
    } else if (givesInteger && !callee.name.starts_with("read_image")) {
      for (const Value* operand : in.operands) flow(operand, in.result());
      if (callee.name.starts_with("convert_") && isFloat(in.operands[0]->type.scalar)) rounded_.insert(in.result());
    }
  }

  passes::Symbols& symbols_;
  std::unordered_set<const Value*> rounded_;
  bool stored_ = false;
};

}  // namespace

bool isInexactBuiltin(std::string_view name) {
  return name.starts_with("native_") || name.starts_with("half_") || name.starts_with("fast_") ||
         std::ranges::count(kInexact, name) != 0;
}

KernelTraits findTraits(const Module& program, const KernelSignature& kernel, bool isRelaxed) {
  passes::Symbols symbols(program);
  KernelTraits traits;
  std::set<std::string> inexact;
  std::vector<const Function*> functions{program.findFunction(kernel.name)};
  std::unordered_set<const Function*> seen;
  for (size_t i = 0; i < functions.size(); ++i) {
    walk(*functions[i]->body, [&](const Instruction& in) {
      if (in.op == Op::Call) {
        const Function& callee = symbols.function(in);
        if (!callee.isLibrary() && seen.insert(&callee).second) functions.push_back(&callee);
        if (callee.isLibrary() && isInexactBuiltin(builtinName(callee.name))) inexact.emplace(builtinName(callee.name));
      } else if (in.op == Op::Query) {
        traits.dimensions = std::max(traits.dimensions, in.as<QueryAttrs>().dimension + 1);
      } else if (in.op == Op::Arg && kernel.args[in.as<ArgAttrs>().argument].kind == ArgKind::Value) {
        const Scalar type = in.result()->type.scalar;
        traits.slots.push_back({in.as<ArgAttrs>().argument, in.as<ArgAttrs>().offset, bytesOf(type), isFloat(type)});
      } else if (in.isRelaxed() && !isRelaxed) {
        inexact.insert(in.op == Op::Sqrt ? "native_sqrt" : "native_divide");
      }
    });
  }
  traits.inexactFunctions.assign(inexact.begin(), inexact.end());
  traits.storesRoundedFloats = RoundedValues(symbols).reachMemory(functions);
  return traits;
}

}  // namespace cl2cm::survey
