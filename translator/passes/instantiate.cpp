#include <algorithm>
#include <utility>

#include "translator/analysis/structure.h"
#include "translator/builtins/library.h"
#include "translator/ir/error.h"
#include "translator/passes/passes.h"
#include "translator/passes/rewriter.h"
#include "translator/passes/symbols.h"

namespace cl2cm::passes {

using namespace ir;
using analysis::contains;

namespace {

constexpr size_t kMaxInlinedInstructions = 2'000'000;
// A library function dearer than this stays a call, as a copy for each component would cost compile time.
constexpr unsigned kInlineCost = 24;
// A helper this small reads better in line.
constexpr unsigned kTrivialHelperCost = 3;

void promoteAll(const Module& module, Function& function) {
  removeDeadCode(function);
  while (promoteVariables(module, function)) simplify(module, function);
}

// The library's own names would hide those that the user gave to its results.
void forgetNames(const Function& function) {
  for (const auto& param : function.body->params) param->name.clear();
  walk(*function.body, [](const Instruction& instruction) {
    if (instruction.op == Op::Variable) return;
    for (const auto& result : instruction.results) result->name.clear();
  });
}

// The functions of a program, each made ready for inlining once.
class Callees {
 public:
  Callees(const Context& context, const Module& program) : context_(context), symbols(program) {}

  const Function& prepare(const Function& source) {
    std::unique_ptr<Function>& prepared = prepared_[&source];
    if (prepared == nullptr) {
      prepared = std::make_unique<Function>();
      prepared->name = source.name;
      Rewriter(context_.module, *prepared).runFrom(source);
      promoteAll(context_.module, *prepared);
      if (source.sourceName.empty()) forgetNames(*prepared);
    }
    return *prepared;
  }

  // Idle lanes call with any values. The library is safe for those; user code is if it neither loops nor indexes.
  bool isPure(const Function& function) {
    if (const auto found = pure_.find(&function); found != pure_.end()) return found->second;
    const bool isLibrary = function.sourceName.empty();
    const bool pure = !contains(*function.body, [&](const Instruction& in) {
      if (in.op == Op::Call) return !isPure(prepare(symbols.function(in)));
      if (in.isAccess()) {
        const Value* base = in.operands[kBaseOperand];
        return !isLibrary ||
               !(base->isOp(Op::Variable) || (base->isOp(Op::Global) && in.attrs.space == Space::Constant));
      }
      if (in.op == Op::Loop) return !isLibrary;
      return (in.op >= Op::Arg && in.op <= Op::Query) || in.op == Op::Permute || in.writes();
    });
    return pure_[&function] = pure;
  }

  bool staysCall(const Function& callee, const Values& arguments) {
    if (isLibraryHelper(callee) || std::ranges::all_of(arguments, &Value::isConstant) || !isPure(callee)) return false;
    if (callee.sourceName.empty()) return inlinedCost(callee) > kInlineCost || readsBetterAsCall(callee);
    return context_.target.keepHelpers && analysis::costOf(*callee.body) > kTrivialHelperCost &&
           !shapesAddresses(callee, arguments);
  }

  const Context& context_;
  Symbols symbols;
  size_t instructionCount = 0;

 private:
  static bool isLibraryHelper(const Function& function) { return function.name.starts_with(builtins::kHelperPrefix); }

  // Such as sin, which is short but for its rare case.
  bool readsBetterAsCall(const Function& function) {
    return context_.target.keepHelpers &&
           std::ranges::all_of(function.resultTypes, [](Type type) { return isFloat(type.scalar); }) &&
           inlinedCost(function) > kInlineCost / 2;
  }

  // Of a library function, with the callees that would be inlined along with it.
  unsigned inlinedCost(const Function& function) {
    if (const auto found = inlinedCosts_.find(&function); found != inlinedCosts_.end()) return found->second;
    unsigned cost = analysis::costOf(*function.body);
    walk(*function.body, [&](const Instruction& in) {
      if (in.op != Op::Call) return;
      const Function& callee = prepare(symbols.function(in));
      const unsigned nested = inlinedCost(callee);
      cost += isLibraryHelper(callee) || nested <= kInlineCost ? nested : 1;
      cost -= analysis::costOf(in);
    });
    return inlinedCosts_[&function] = cost;
  }

  // A helper that turns positions into integers likely makes an index or a guard, which analysis must see.
  static bool shapesAddresses(const Function& callee, const Values& arguments) {
    const auto isReal = [](Type type) { return isFloat(type.scalar); };
    const auto isData = [](const Value* value) {
      while (value->def != nullptr && hasTrait(value->def->op, kElementwise) && !isFloat(value->type.scalar))
        value = value->operand(0);
      return value->isOp(Op::Load) || value->isOp(Op::Call) || isFloat(value->type.scalar);
    };
    return !std::ranges::all_of(callee.resultTypes, isReal) && std::ranges::none_of(arguments, isData);
  }

  std::unordered_map<const Function*, std::unique_ptr<Function>> prepared_;
  std::unordered_map<const Function*, bool> pure_;
  std::unordered_map<const Function*, unsigned> inlinedCosts_;
};

Function& copyInlined(Callees& callees, const Function& source);

class Inliner : public Rewriter {
 public:
  Inliner(Callees& callees, Function& target)
      : Rewriter(callees.context_.module, target), callees_(callees), context_(callees.context_) {}

 private:
  void rewrite(const Instruction& old) override {
    if (++callees_.instructionCount > kMaxInlinedInstructions) {
      throw CompileError(b.location, "the kernel grows past " + std::to_string(kMaxInlinedInstructions) +
                                         " operations when its calls are inlined");
    }
    switch (old.op) {
      case Op::Call: return call(old);
      case Op::Arg: return argument(old);
      case Op::Buffer: return bind(old.result(), buffer(old.attrs.index));
      case Op::ImageInfo: return bind(old.result(), imageInfo(old));
      case Op::Query: return bind(old.result(), query(old));
      case Op::Global:
        if (context_.module.findGlobal(old.attrs.symbol) == nullptr)
          context_.module.globals.push_back(callees_.symbols.global(old));
        return copy(old);
      default: return copy(old);
    }
  }

  void call(const Instruction& old) {
    Values arguments = map(old.operands);
    Attributes pureCall{.flags = kPure, .symbol = old.attrs.symbol};
    if (std::ranges::count(context_.target.intrinsics, old.attrs.symbol) != 0) {
      return copyWith(old, std::move(arguments), std::move(pureCall));
    }
    const Function& callee = callees_.prepare(callees_.symbols.function(old));
    if (callees_.staysCall(callee, arguments)) {
      if (context_.module.findFunction(callee.name) == nullptr) copyInlined(callees_, callee);
      return copyWith(old, std::move(arguments), std::move(pureCall));
    }
    // Without recursion one map serves all calls, as each binds the callee's values afresh.
    bind(callee.body->params, arguments);
    const Location site = b.location;
    bind(old.results, rewriteBlock(*callee.body));
    b.location = site;
  }

  const ArgSpecialization& specialized(int64_t index) const { return context_.specialization.args.at(index); }

  void argument(const Instruction& old) {
    const ArgInfo& info = context_.signature.args.at(old.attrs.index);
    const ArgSpecialization& facts = specialized(old.attrs.index);
    if (info.kind == ArgKind::Sampler) return bind(old.result(), b.integer(old.result()->type, facts.sampler));
    if (facts.value) return bind(old.result(), b.integer(old.result()->type, *facts.value));
    copy(old);
  }

  Value* buffer(int64_t index) {
    const std::vector<ArgInfo>& args = context_.signature.args;
    if (index < 0) return b.emit(Op::Buffer, Scalar::I64, {}, {.index = std::ssize(args)});
    if (args.at(index).kind != ArgKind::LocalBuffer) return b.emit(Op::Buffer, Scalar::I64, {}, {.index = index});
    constexpr uint32_t kLargestAlignment = 128;
    const std::string name = "local.argument." + std::to_string(index);
    if (context_.module.findGlobal(name) == nullptr) {
      context_.module.globals.push_back({.name = name,
                                         .sourceName = args[index].name,
                                         .space = Space::Local,
                                         .size = specialized(index).localBytes,
                                         .alignment = kLargestAlignment});
    }
    return b.emit(Op::Global, Scalar::I64, {}, {.symbol = name});
  }

  Value* imageInfo(const Instruction& old) {
    Value* image = map(old.operands[0]);
    if (!image->isConstant() || image->bits[0] >= context_.signature.args.size()) {
      throw CompileError(b.location, "the image must be a kernel argument that is known at compile time");
    }
    const Type type = old.result()->type;
    switch (static_cast<ImageField>(old.attrs.index)) {
      case ImageField::Data: return buffer(image->asSigned());
      case ImageField::ChannelOrder: return b.integer(type, specialized(image->asSigned()).channelOrder);
      case ImageField::ChannelType: return b.integer(type, specialized(image->asSigned()).channelType);
      default: return b.emit(Op::ImageInfo, type, {image}, old.attrs);
    }
  }

  Value* query(const Instruction& old) {
    const Specialization& launch = context_.specialization;
    const auto what = static_cast<Query>(old.attrs.index);
    const Type type = old.result()->type;
    const uint32_t localSize = launch.localSize.at(old.attrs.offset);
    if (what == Query::LocalSize) return b.integer(type, localSize);
    if (what == Query::MaxSubGroupSize) return b.integer(type, kSubGroupSize);
    if (what == Query::GlobalOffset && !launch.hasGlobalOffset) return b.integer(type, 0);
    Attributes attrs = old.attrs;
    if (!launch.large)
      attrs.pattern = {static_cast<int32_t>(what == Query::LocalId ? localSize - 1 : kLargeLaunchLimit - 1)};
    if (what == Query::LocalId && localSize == 1) return b.integer(type, 0);
    return b.resize(b.emit(Op::Query, context_.offsetType(), {}, std::move(attrs)), type.scalar, true);
  }

  Callees& callees_;
  const Context& context_;
};

Function& copyInlined(Callees& callees, const Function& source) {
  Module& module = callees.context_.module;
  Function& function = module.addFunction(source.name);
  Inliner(callees, function).runFrom(source);
  promoteAll(module, function);
  return function;
}

}  // namespace

Function& instantiate(const Context& context, const Module& program) {
  Callees callees(context, program);
  return copyInlined(callees, callees.prepare(*program.findFunction(context.signature.name)));
}

}  // namespace cl2cm::passes
