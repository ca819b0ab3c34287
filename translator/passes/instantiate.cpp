#include <algorithm>
#include <utility>

#include "common/contract/language_features.h"
#include "translator/analysis/structure.h"
#include "translator/devices/cost_model.h"
#include "translator/ir/error.h"
#include "translator/passes/passes.h"
#include "translator/passes/rewriter.h"
#include "translator/passes/sampled_reads.h"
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

// A pure function of the user's that is this large is compiled once, however many calls it has.
constexpr unsigned kLargeHelperCost = 1000;
constexpr int kMaxIndexSteps = 32;

// Only native_ functions: a maths unit has no stated error bounds.
constexpr std::pair<std::string_view, Op> kNativeFunctions[] = {{"native_exp2.float", Op::NativeExp2},
                                                                {"native_log2.float", Op::NativeLog2},
                                                                {"native_sin.float", Op::NativeSin},
                                                                {"native_cos.float", Op::NativeCos}};

// The library's own names would hide those that the user gave to its results. Among its functions only "result" does.
void forgetNames(const Function& function, std::string_view prefix) {
  const auto forget = [&](const std::unique_ptr<Value>& value) {
    if (value->name.starts_with(prefix)) value->name.clear();
  };
  std::ranges::for_each(function.body->params, forget);
  walk(*function.body, [&](const Instruction& instruction) {
    if (instruction.op != Op::Variable) std::ranges::for_each(instruction.results, forget);
  });
}

bool alwaysEnds(const Instruction& loop) {
  constexpr unsigned kMaxTrips = 256;
  return analysis::countTrips(loop, kMaxTrips).has_value();
}

// The functions of a program, each made ready for inlining once.
class Callees {
 public:
  Callees(const PassContext& context, const Module& program) : context_(context), symbols(program) {
    for (const auto& function : program.functions) {
      walk(*function->body, [&](const Instruction& in) {
        if (in.op == Op::Call) ++callSites_[in.as<CallAttrs>().callee];
      });
    }
  }

  const Function& prepare(const Function& source, bool keepsNames = false) {
    std::unique_ptr<Function>& prepared = (keepsNames ? named_ : prepared_)[&source];
    if (prepared == nullptr) {
      prepared = std::make_unique<Function>();
      prepared->name = source.name;
      Rewriter(context_.module, *prepared).runFrom(source);
      promoteVariables(context_, *prepared);
      if (source.isLibrary()) forgetNames(*prepared, keepsNames ? "result" : "");
    }
    return *prepared;
  }

  // Idle lanes call with any values. The library is safe for those; user code is if it ends and does not index.
  bool isPure(const Function& function) {
    if (const auto found = pure_.find(&function); found != pure_.end()) return found->second;
    const bool isLibrary = function.isLibrary();
    const bool pure = !contains(*function.body, [&](const Instruction& in) {
      if (in.op == Op::Call) return !isPure(prepare(symbols.function(in)));
      if (in.isAccess()) {
        const Value* base = in.operands[kBaseOperand];
        return !isLibrary || !(base->isOp(Op::Variable) || (base->isOp(Op::Global) && in.space() == Space::Constant));
      }
      if (in.op == Op::Loop) return !isLibrary && !(context_.kernel.options.forReaders && alwaysEnds(in));
      if (in.op == Op::Global) return symbols.global(in).placement.has_value();
      if (in.op == Op::Bitcast) return in.operands[0]->type.scalar == Scalar::GenericPointer;
      return hasTrait(in.op, kInput) || analysis::observesSubGroup(in) || in.writes();
    });
    return pure_[&function] = pure;
  }

  bool staysCall(const Function& callee, const Values& arguments) {
    if (isLargeAndShared(callee)) return true;
    if (isLibraryHelper(callee) || std::ranges::all_of(arguments, &Value::isConstant) || !isPure(callee)) return false;
    if (callee.isLibrary()) return inlinedCost(callee) > kInlineCost || readsBetterAsCall(callee);
    return context_.kernel.options.forReaders && devices::sizeOf(*callee.body) > kTrivialHelperCost &&
           !shapesAddresses(callee, arguments);
  }

  const PassContext& context_;
  Symbols symbols;
  size_t instructionCount = 0;

 private:
  // These are parts of their callers, and count on being inlined.
  static bool isLibraryHelper(const Function& function) { return function.isLibrary() && function.internal; }

  bool isLargeAndShared(const Function& function) {
    return !function.isLibrary() && callSites_[function.name] > 1 && isPure(function) &&
           inlinedCost(function) > kLargeHelperCost;
  }

  // Such as sin, which is short but for its rare case.
  bool readsBetterAsCall(const Function& function) {
    return context_.kernel.options.forReaders &&
           std::ranges::all_of(function.resultTypes, [](Type type) { return isFloat(type.scalar); }) &&
           inlinedCost(function) > kInlineCost / 2;
  }

  // Of a pure function, with the callees that would be inlined along with it.
  unsigned inlinedCost(const Function& function) {
    if (const auto found = inlinedCosts_.find(&function); found != inlinedCosts_.end()) return found->second;
    unsigned cost = devices::sizeOf(*function.body);
    walk(*function.body, [&](const Instruction& in) {
      if (in.op != Op::Call) return;
      const Function& callee = prepare(symbols.function(in));
      const unsigned nested = inlinedCost(callee);
      const bool stays =
          callee.isLibrary() ? !isLibraryHelper(callee) && nested > kInlineCost : isLargeAndShared(callee);
      cost += stays ? 1 : nested;
      cost -= devices::sizeOf(in);
    });
    return inlinedCosts_[&function] = cost;
  }

  // A helper that turns positions into integers likely makes an index or a guard, which analysis must see.
  static bool shapesAddresses(const Function& callee, const Values& arguments) {
    const auto isReal = [](Type type) { return isFloat(type.scalar); };
    const auto isData = [](const Value* value) {
      for (int steps = 0; value->hasTrait(kElementwise) && !isFloat(value->type.scalar); value = value->operand(0)) {
        if (++steps > kMaxIndexSteps) return true;
      }
      return value->isOp(Op::Load) || value->isOp(Op::Call) || isFloat(value->type.scalar);
    };
    return !std::ranges::all_of(callee.resultTypes, isReal) && std::ranges::none_of(arguments, isData);
  }

  std::unordered_map<const Function*, std::unique_ptr<Function>> prepared_;
  std::unordered_map<const Function*, std::unique_ptr<Function>> named_;
  std::unordered_map<std::string, unsigned> callSites_;
  std::unordered_map<const Function*, bool> pure_;
  std::unordered_map<const Function*, unsigned> inlinedCosts_;
};

class Inliner : public Rewriter {
 public:
  Inliner(Callees& callees, Function& target)
      : Rewriter(callees.context_.module, target),
        callees_(callees),
        context_(callees.context_),
        signature_(context_.kernel.signature()) {}

 private:
  void rewrite(const Instruction& old) override {
    if (++callees_.instructionCount > kMaxInlinedInstructions) {
      throw CompileError(b.location, "the kernel grows past " + std::to_string(kMaxInlinedInstructions) +
                                         " operations when its calls are inlined");
    }
    b.location.call = call_;
    switch (old.op) {
      case Op::Call: return call(old);
      case Op::Arg: return argument(old);
      case Op::Buffer: return bind(old.result(), buffer(old.as<BufferAttrs>().argument, old.result()->type));
      case Op::PrintfBuffer: return bind(old.result(), buffer(signature_.args.size(), old.result()->type));
      case Op::ImageInfo: return bind(old.result(), imageInfo(old));
      case Op::Query: return bind(old.result(), query(old));
      case Op::Global:
        if (const std::optional<Placement>& place = callees_.symbols.global(old).placement) {
          Value* variables = buffer(signature_.hostArgCount(), old.result()->type);
          return bind(old.result(), b.binary(Op::PtrAdd, variables, place->offset));
        }
        if (context_.module.findGlobal(old.as<GlobalAttrs>().symbol) == nullptr)
          context_.module.globals.push_back(callees_.symbols.global(old));
        return copy(old);
      default: return copy(old);
    }
  }

  void call(const Instruction& old) {
    Values arguments = map(old.operands);
    const std::string& name = old.as<CallAttrs>().callee;
    for (const auto& [symbol, op] : kNativeFunctions) {
      if (context_.device.hasMathUnit && name == symbol) return bind(old.result(), b.unary(op, arguments[0]));
    }
    if (const std::optional<Values> colour = readBySampler(context_, b, name, arguments))
      return bind(old.results, *colour);
    if (context_.device.convertsHalves && name == "__half_to_float.ushort")
      return bind(old.result(), b.convert(Op::FToF, b.convert(Op::Bitcast, arguments[0], Scalar::F16), Scalar::F32));
    if (context_.device.convertsHalves && name == "__float_to_half_rte.float")
      return bind(old.result(), b.convert(Op::Bitcast, b.convert(Op::FToF, arguments[0], Scalar::F16), Scalar::I16));
    const bool forReaders = context_.kernel.options.forReaders;
    const Function& callee = callees_.prepare(callees_.symbols.function(old), forReaders && b.function().isLibrary());
    if (callees_.staysCall(callee, arguments)) {
      if (context_.module.findFunction(name) == nullptr) {
        Function& copied = context_.module.addFunction(name);
        const bool showsNames = callee.isLibrary() && forReaders;
        Inliner(callees_, copied).runFrom(callees_.prepare(callees_.symbols.function(old), showsNames));
        promoteVariables(context_, copied);
      }
      return copyWith(old, std::move(arguments), CallAttrs{name, true});
    }
    // Without recursion one map serves all calls, as each binds the callee's values afresh.
    bind(callee.body->params, arguments);
    const Location site = b.location;
    const uint32_t outer = call_;
    if (forReaders && !callee.isLibrary() && callee.sourceName != b.function().sourceName) {
      std::vector<InlinedCall>& calls = context_.module.inlinedCalls;
      calls.push_back({callee.sourceName, callee.location, site, static_cast<uint32_t>(arguments.size())});
      call_ = static_cast<uint32_t>(calls.size());
    }
    bind(old.results, rewriteBlock(*callee.body));
    call_ = outer;
    b.location = site;
  }

  const ArgSpecialization& specialized(int64_t index) const { return context_.specialization.args.at(index); }

  void argument(const Instruction& old) {
    const ArgInfo& info = signature_.args.at(old.as<ArgAttrs>().argument);
    const ArgSpecialization& facts = specialized(old.as<ArgAttrs>().argument);
    if (info.kind == ArgKind::Sampler) return bind(old.result(), b.integer(old.result()->type, facts.sampler));
    if (facts.value) return bind(old.result(), b.integer(old.result()->type, *facts.value));
    copy(old);
  }

  Value* buffer(uint32_t index, Type type) {
    if (type.scalar != Scalar::LocalPointer) return b.emit(Op::Buffer, type, {}, BufferAttrs{index});
    constexpr uint32_t kLargestAlignment = 128;
    const std::string name = "local.argument." + std::to_string(index);
    if (context_.module.findGlobal(name) == nullptr) {
      context_.module.globals.push_back({.name = name,
                                         .sourceName = signature_.args[index].name,
                                         .space = Space::Local,
                                         .size = specialized(index).localBytes,
                                         .alignment = kLargestAlignment});
    }
    return b.global(name, Space::Local);
  }

  Value* imageInfo(const Instruction& old) {
    Value* image = map(old.operands[0]);
    if (!image->isConstant() || image->bits[0] >= signature_.args.size()) {
      throw CompileError(b.location, "the image must be a kernel argument that is known at compile time");
    }
    const Type type = old.result()->type;
    switch (old.as<ImageAttrs>().field) {
      case ImageField::Data:
        return b.convert(Op::Bitcast, buffer(image->asSigned(), Scalar::GlobalPointer), type.scalar);
      case ImageField::ChannelOrder: return b.integer(type, specialized(image->asSigned()).channelOrder);
      case ImageField::ChannelType: return b.integer(type, specialized(image->asSigned()).channelType);
      default: return b.emit(Op::ImageInfo, type, {image}, old.attrs);
    }
  }

  Value* query(const Instruction& old) {
    const Specialization& launch = context_.specialization;
    auto [what, dimension, maximum] = old.as<QueryAttrs>();
    const Type type = old.result()->type;
    const uint32_t localSize = launch.localSize.at(dimension);
    const bool isWhole = what == Query::EnqueuedLocalSize || (what == Query::LocalSize && !launch.hasPartialGroups);
    if (isWhole && !context_.takesAnyGroup()) return b.integer(type, localSize);
    if (isWhole) what = Query::LocalSize;
    if (what == Query::MaxSubGroupSize) {
      const auto [x, y, z] = launch.localSize;
      return b.integer(type, std::min(subGroupSizeOf(signature_), context_.takesAnyGroup() ? UINT32_MAX : x * y * z));
    }
    if (what == Query::GlobalOffset && !launch.hasGlobalOffset) return b.integer(type, 0);
    if (!launch.large) maximum = what == Query::LocalId && localSize != 0 ? localSize - 1 : kLargeLaunchLimit - 1;
    if (what == Query::LocalId && localSize == 1) return b.integer(type, 0);
    return b.resize(b.query(what, dimension, context_.idType(), maximum), type.scalar, true);
  }

  Callees& callees_;
  const PassContext& context_;
  const KernelSignature& signature_;
  uint32_t call_ = 0;  // that is being inlined
};

}  // namespace

void instantiate(const PassContext& context, Function& function) {
  Callees callees(context, *context.program);
  function.body = std::make_unique<Block>();
  Inliner(callees, function).runFrom(callees.prepare(*context.program->findFunction(function.name)));
}

}  // namespace cl2cm::passes
