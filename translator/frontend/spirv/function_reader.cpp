// The IR's values end with their block, so phis and the values that are used beyond it go through variables, which a
// later pass promotes.
#include "translator/frontend/spirv/function_reader.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "translator/analysis/structure.h"

namespace cl2cm::frontend {
namespace {

using ir::Scalar;
using ir::Value;
using ir::Values;
using spv::Op;

constexpr unsigned kMaxAlignment = 4096;

bool endsBlock(Op op) {
  return op == Op::OpBranch || op == Op::OpBranchConditional || op == Op::OpSwitch || op == Op::OpReturn ||
         op == Op::OpReturnValue || op == Op::OpUnreachable;
}

bool isOnlyAHint(const SpirvInstruction& in) {
  switch (in.op) {
    case Op::OpNop:
    case Op::OpLabel:
    case Op::OpLine:
    case Op::OpNoLine:
    case Op::OpLoopMerge:
    case Op::OpSelectionMerge:
    case Op::OpLoopControlINTEL:
    case Op::OpLifetimeStart:
    case Op::OpLifetimeStop:
    case Op::OpAssumeTrueKHR: return true;
    default: return in.isOnlyANote;
  }
}

ir::Unrolling unrollingOf(uint32_t control) {
  if ((control & static_cast<uint32_t>(spv::LoopControlMask::DontUnroll)) != 0) return ir::Unrolling::Never;
  return (control & static_cast<uint32_t>(spv::LoopControlMask::Unroll)) != 0 ? ir::Unrolling::Wanted
                                                                              : ir::Unrolling::IfItPays;
}

uint64_t literalAt(const SpirvInstruction& in, size_t first, Scalar type) {
  return ir::bitsOf(type) == 64 ? in[first] | uint64_t{in[first + 1]} << 32 : in[first];
}

}  // namespace

unsigned alignmentOf(const SpirvType& type, std::optional<SpirvWords> decoration) {
  return std::max(type.alignment, decoration ? std::bit_floor(std::min((*decoration)[0], kMaxAlignment)) : 1U);
}

FunctionReader::FunctionReader(ModuleReader& module, ir::Function& function)
    : module_(module),
      binary_(module.binary),
      types_(module.types),
      b_(function, {.relaxedMath = module.options.relaxedMath, .roundsCorrectly = module.options.roundsCorrectly}) {}

void FunctionReader::read(SpirvId function) {
  function_ = function;
  const BasicBlock all = binary_.function(function);
  b_.location = all[0].location;
  const SpirvInstruction* label = nullptr;
  for (In in : all.subspan(1)) {
    if (in.op == Op::OpFunctionParameter && label == nullptr && blocks_.empty()) {
      readParameter(in);
    } else if (in.op == Op::OpLabel) {
      in.require(std::exchange(label, &in) == nullptr, "the block before has no end");
      blockIndices_[in.result] = blocks_.size();
    } else if (!isOnlyAHint(in)) {
      in.require(label != nullptr, "the instruction is in no block");
      if (endsBlock(in.op)) blocks_.emplace_back(std::exchange(label, nullptr), &in + 1);
    }
  }
  all.back().require(label == nullptr && !blocks_.empty(), "the function has no end");

  ends_.resize(blocks_.size());
  std::vector<GraphNode> nodes;
  for (size_t block = 0; block < blocks_.size(); ++block) nodes.push_back(nodeOf(block));
  emitFlow(b_, structureGraph(b_, std::move(nodes)));

  const SpirvType& type = types_[all[0].type];
  const Values results = type.leafCount == 0 ? Values{} : load(variableFor(function, type), type);
  for (const Value* value : results) b_.function().resultTypes.push_back(value->type);
  b_.yield(results);
}

void FunctionReader::readParameter(In in) {
  const SpirvType& type = types_[in.type];
  Values params;
  for (const Leaf& leaf : type.leaves()) params.push_back(b_.block().addParam(leaf.scalar));
  if (binary_.hasAttribute(in.result, spv::FunctionParameterAttribute::ByVal) && type.is(Op::OpTypePointer))
    objectTypes_[params[0]] = &types_.pointee(type);
  define(in, std::move(params));
}

GraphNode FunctionReader::nodeOf(size_t block) {
  In end = blocks_[block].back();
  GraphNode node{.location = end.location, .code = [this, block] { readBlock(block); }};
  const auto goTo = [&](SpirvId label) {
    end.require(blockIndices_.contains(label), "the target is no block of this function");
    node.successors.push_back(blockIndices_.at(label));
  };
  if (end.op == Op::OpBranch) goTo(end[0]);
  if (end.op == Op::OpBranchConditional || end.op == Op::OpSwitch) {
    const SpirvType& type = types_.of(end[0]);
    end.require(type.is(end.op == Op::OpSwitch ? Op::OpTypeInt : Op::OpTypeBool), "the selector has a wrong type");
    node.selector = [this, &end] { return scalar(end[0]); };
    goTo(end[1]);
    if (end.op == Op::OpBranchConditional) goTo(end[2]);
    const size_t literalWords = type.size == 8 ? 2 : 1;
    for (size_t i = 2; end.op == Op::OpSwitch && i < end.operands.size(); i += literalWords + 1) {
      node.cases.push_back(ir::signExtend(literalAt(end, i, type.scalar), type.scalar));
      goTo(end[i + literalWords]);
    }
  }
  for (In in : blocks_[block]) {
    node.synchronizes |= in.op == Op::OpFunctionCall ? module_.synchronizes(in[0]) : isCollective(in);
    if (in.op == Op::OpLoopMerge || in.op == Op::OpLoopControlINTEL)
      node.unrolling = unrollingOf(in[in.op == Op::OpLoopMerge ? 2 : 0]);
  }
  return node;
}

void FunctionReader::readBlock(size_t block) {
  currentBlock_ = block;
  const BasicBlock all = blocks_[block];
  for (In in : all.first(all.size() - 1)) {
    if (isOnlyAHint(in)) continue;
    b_.location = in.location;
    Values results = translate(in);
    if (in.result != 0) define(in, std::move(results));
    module_.spend(b_.emittedCount() - std::exchange(spent_, b_.emittedCount()), in);
  }
  In end = all.back();
  b_.location = end.location;
  if (end.op == Op::OpReturnValue) {
    const SpirvType& type = types_[binary_.definition(function_).type];
    end.require(&types_.of(end[0]) == &type, "the value has another type than the function");
    store(variableFor(function_, type), type, values(end[0]));
  }
  // Only the start of its block reads a phi's variable, so it may be written whichever way control goes.
  std::vector<size_t> successors = nodeOf(block).successors;
  std::ranges::sort(successors);
  successors.erase(std::unique(successors.begin(), successors.end()), successors.end());
  for (const size_t next : successors) passToPhis(all[0].result, blocks_[next][0].result);
  const auto& emitted = b_.block().instructions;
  ends_[block] = {&b_.block(), emitted.empty() ? nullptr : emitted.back().get()};
}

void FunctionReader::passToPhis(SpirvId from, SpirvId to) {
  for (In phi : blocks_[blockIndices_.at(to)]) {
    if (phi.op != Op::OpPhi && !isOnlyAHint(phi)) return;
    if (phi.op != Op::OpPhi) continue;
    size_t incoming = 0;
    while (phi[incoming + 1] != from) incoming += 2;
    const SpirvType& type = types_[phi.type];
    phi.require(types_.of(phi[incoming]).leafCount == type.leafCount && types_.of(phi[incoming]).scalar == type.scalar,
                "a value has another type");
    if (binary_.definition(phi[incoming]).op != Op::OpUndef)
      store(variableFor(phi.result, type), type, values(phi[incoming]));
  }
}

void FunctionReader::define(In in, Values given) {
  const auto fits = [](const Value* value, const Leaf& leaf) {
    return value->type.scalar == leaf.scalar || (ir::isPointer(value->type.scalar) && ir::isPointer(leaf.scalar));
  };
  in.require(in.type != 0 && std::ranges::equal(given, types_[in.type].leaves(), fits), "the result has a wrong type");
  for (Value* value : given) {
    if (!value->isConstant() && value->name.empty()) value->name = binary_.name(in.result);
  }
  definitions_[in.result] = {std::move(given), currentBlock_};
}

void FunctionReader::insertAt(Position position, const std::function<void()>& emit) {
  auto& all = position.block->instructions;
  const auto count = std::ssize(all);
  const auto before = std::ranges::find(all, position.after, &std::unique_ptr<ir::Instruction>::get);
  const auto index = before == all.end() ? 0 : before - all.begin() + 1;
  b_.enter(*position.block);
  emit();
  b_.leave();
  std::rotate(all.begin() + index, all.begin() + count, all.end());
}

Place FunctionReader::variableFor(SpirvId id, const SpirvType& type) {
  Place& place = variables_[id];
  if (place.base == nullptr) insertAt({b_.function().body.get()}, [&] { place = allocate(type, id); });
  return place;
}

Values FunctionReader::values(SpirvId id) {
  In in = binary_.definition(id);
  if (!in.isInFunction || in.op == Op::OpUndef) return constant(in);
  const auto found = definitions_.find(id);
  in.require(found != definitions_.end(), "the result is used where it may not have been computed");
  Definition& known = found->second;
  const auto isVisible = [&](const Value* value) {
    return value->isConstant() ||
           analysis::isWithin(&b_.block(), value->def != nullptr ? *value->def->parent : *value->block);
  };
  if (std::ranges::all_of(known.values, isVisible)) return known.values;
  const SpirvType& type = types_[in.type];
  if (known.kept.base == nullptr) {
    insertAt({b_.function().body.get()}, [&] { known.kept = allocate(type, id); });
    insertAt(ends_[known.block], [&] { store(known.kept, type, known.values); });
  }
  return load(known.kept, type);
}

Value* FunctionReader::scalar(SpirvId id) {
  const Values all = values(id);
  binary_.definition(id).require(all.size() == 1, "a scalar was expected");
  return all[0];
}

Values FunctionReader::components(In in, size_t operand) {
  Values all = values(in[operand]);
  in.require(all.size() == types_[in.type].leafCount, "an operand has another number of components");
  return all;
}

std::optional<uint64_t> FunctionReader::number(SpirvId id) {
  const std::optional<FixedValue> fixed = fixedValueOf(scalar(id));
  return fixed ? std::optional(fixed->bits) : std::nullopt;
}

Values FunctionReader::zeros(const SpirvType& type) {
  Values all;
  for (const Leaf& leaf : type.leaves()) all.push_back(b_.zero(leaf.scalar));
  return all;
}

// The runtime has written the host's values into the specialisation constants.
Values FunctionReader::constant(In in) {
  const SpirvType& type = types_.of(in.result);
  const auto requireEarlier = [&](SpirvId part) {
    in.require(&binary_.definition(part) < &in || binary_.definition(part).op == Op::OpVariable,
               "a part is defined later");
  };
  Values all;
  switch (in.op) {
    case Op::OpUndef:
    case Op::OpConstantNull:
    case Op::OpConstantFalse:
    case Op::OpSpecConstantFalse: return zeros(type);
    case Op::OpConstantTrue:
    case Op::OpSpecConstantTrue: all = {b_.boolean(true)}; break;
    case Op::OpConstant:
    case Op::OpSpecConstant:
      all = {b_.integer(type.scalar, static_cast<int64_t>(literalAt(in, 0, type.scalar)))};
      break;
    case Op::OpConstantSampler:
      all = {b_.integer(Scalar::I32, in[0] * kSamplerClampToEdge | (in[1] != 0 ? kSamplerNormalized : 0U) |
                                         (in[2] != 0 ? kSamplerLinear : kSamplerNearest))};
      break;
    case Op::OpConstantComposite:
    case Op::OpSpecConstantComposite:
      std::ranges::for_each(in.operands, requireEarlier);
      for (const SpirvId part : in.operands) std::ranges::copy(values(part), std::back_inserter(all));
      break;
    case Op::OpSpecConstantOp: {
      SpirvInstruction operation = in;
      operation.op = static_cast<Op>(in[0]);
      operation.operands = in.from(1);
      in.require(evaluating_.insert(in.result).second, "the constant depends on itself");
      all = translate(operation);
      evaluating_.erase(in.result);
      break;
    }
    case Op::OpVariable:
      if (const auto which = binary_.decoration(in.result, spv::Decoration::BuiltIn))
        return {builtinVariable(in, static_cast<spv::BuiltIn>((*which)[0]))};
      all = {b_.global(module_.symbolOf(in.result), ir::spaceOf(type.scalar))};
      objectTypes_[all[0]] = &types_.pointee(type);
      break;
    default: in.refuse("this kind of value");
  }
  in.require(all.size() == type.leafCount, "the constant has a wrong type");
  return all;
}

Values FunctionReader::translate(In in) {
  switch (in.op) {
    case Op::OpPhi: return load(variableFor(in.result, types_[in.type]), types_[in.type]);
    case Op::OpUndef: return zeros(types_[in.type]);
    case Op::OpFunctionCall: return call(in);
    case Op::OpExtInst: return extendedInstruction(in);
    default: break;
  }
  for (const auto family :
       {&FunctionReader::memory, &FunctionReader::arithmetic, &FunctionReader::conversion, &FunctionReader::composite,
        &FunctionReader::atomic, &FunctionReader::image, &FunctionReader::group}) {
    if (MaybeValues results = (this->*family)(in)) return std::move(*results);
  }
  in.refuse();
}

Values FunctionReader::call(In in) {
  if (MaybeValues results = importedAtomic(in)) return std::move(*results);
  Values arguments;
  size_t operand = 1;
  for (In parameter : binary_.function(in[0])) {
    if (parameter.op == Op::OpLabel) break;
    if (parameter.op != Op::OpFunctionParameter) continue;
    const SpirvId id = in[operand++];
    Values given = values(id);
    // A kernel's wrapper only hands its own copy on.
    const bool isHandedOn = blocks_.size() == 1 && binary_.useCount(id) == 1 &&
                            binary_.hasAttribute(id, spv::FunctionParameterAttribute::ByVal);
    if (binary_.hasAttribute(parameter.result, spv::FunctionParameterAttribute::ByVal) && !isHandedOn) {
      const SpirvType& type = types_.pointee(types_[parameter.type]);
      const Place own = allocate(type, parameter.result);
      const Place original = placeOf(in, operand - 1);
      copy(own, &original, b_.integer(Scalar::I64, type.size));
      given = {b_.bitcast(own.base, types_[parameter.type].scalar)};
    }
    std::ranges::copy(given, std::back_inserter(arguments));
  }
  std::vector<ir::Type> results;
  for (const Leaf& leaf : types_[in.type].leaves()) results.emplace_back(leaf.scalar);
  return b_.call(module_.symbolOf(in[0]), std::move(arguments), results);
}

}  // namespace cl2cm::frontend
