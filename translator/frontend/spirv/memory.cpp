// SPIR-V's variables, pointers, loads, stores, copies and atomics.
#include <algorithm>
#include <array>

#include "translator/frontend/spirv/function_reader.h"

namespace cl2cm::frontend {
namespace {

using ir::Scalar;
using ir::Value;
using ir::Values;
using spv::BuiltIn;
using spv::Op;

// Larger objects are copied by a loop, which keeps them in memory.
constexpr int64_t kMaxCopiedBytes = 1024;

constexpr std::pair<BuiltIn, std::string_view> kInputs[] = {
    {BuiltIn::GlobalInvocationId, "get_global_id"},
    {BuiltIn::LocalInvocationId, "get_local_id"},
    {BuiltIn::WorkgroupId, "get_group_id"},
    {BuiltIn::GlobalSize, "get_global_size"},
    {BuiltIn::GlobalOffset, "get_global_offset"},
    {BuiltIn::WorkgroupSize, "get_local_size"},
    {BuiltIn::EnqueuedWorkgroupSize, "get_enqueued_local_size"},
    {BuiltIn::NumWorkgroups, "get_num_groups"},
    {BuiltIn::WorkDim, "get_work_dim"},
    {BuiltIn::GlobalLinearId, "get_global_linear_id"},
    {BuiltIn::LocalInvocationIndex, "get_local_linear_id"},
    {BuiltIn::SubgroupId, "get_sub_group_id"},
    {BuiltIn::SubgroupLocalInvocationId, "get_sub_group_local_id"},
    {BuiltIn::SubgroupSize, "get_sub_group_size"},
    {BuiltIn::SubgroupMaxSize, "get_max_sub_group_size"},
    {BuiltIn::NumSubgroups, "get_num_sub_groups"},
    {BuiltIn::NumEnqueuedSubgroups, "get_enqueued_num_sub_groups"},
    {BuiltIn::SubgroupEqMask, "get_sub_group_eq_mask"},
    {BuiltIn::SubgroupGeMask, "get_sub_group_ge_mask"},
    {BuiltIn::SubgroupGtMask, "get_sub_group_gt_mask"},
    {BuiltIn::SubgroupLeMask, "get_sub_group_le_mask"},
    {BuiltIn::SubgroupLtMask, "get_sub_group_lt_mask"},
};

struct AtomicInstruction {
  Op op;
  std::string_view name;
  bool isSigned = false;
};

constexpr AtomicInstruction kAtomics[] = {
    {Op::OpAtomicLoad, "atomic_load_explicit"},
    {Op::OpAtomicStore, "atomic_store_explicit"},
    {Op::OpAtomicFlagClear, "atomic_flag_clear_explicit"},
    {Op::OpAtomicFlagTestAndSet, "atomic_flag_test_and_set_explicit"},
    {Op::OpAtomicExchange, "atomic_xchg"},
    {Op::OpAtomicCompareExchange, "atomic_cmpxchg"},
    {Op::OpAtomicCompareExchangeWeak, "atomic_cmpxchg"},
    {Op::OpAtomicIIncrement, "atomic_inc"},
    {Op::OpAtomicIDecrement, "atomic_dec"},
    {Op::OpAtomicIAdd, "atomic_add"},
    {Op::OpAtomicISub, "atomic_sub"},
    {Op::OpAtomicSMin, "atomic_min", true},
    {Op::OpAtomicSMax, "atomic_max", true},
    {Op::OpAtomicUMin, "atomic_min"},
    {Op::OpAtomicUMax, "atomic_max"},
    {Op::OpAtomicAnd, "atomic_and"},
    {Op::OpAtomicOr, "atomic_or"},
    {Op::OpAtomicXor, "atomic_xor"},
    {Op::OpAtomicFAddEXT, "atomic_add"},
    {Op::OpAtomicFMinEXT, "atomic_min"},
    {Op::OpAtomicFMaxEXT, "atomic_max"},
};

}  // namespace

Values FunctionReader::load(const Place& place, const SpirvType& type) {
  Values all;
  for (const auto [offset, scalar] : type.leaves()) {
    const bool isTruth = scalar == Scalar::Bool;
    Value* value = b_.read(place.at(offset), isTruth ? Scalar::I8 : scalar);
    all.push_back(isTruth ? b_.isNonZero(value) : value);
  }
  return all;
}

void FunctionReader::store(const Place& place, const SpirvType& type, const Values& stored) {
  const std::vector<Leaf> leaves = type.leaves();
  for (size_t i = 0; i < leaves.size(); ++i) {
    const bool isTruth = stored.at(i)->type.scalar == Scalar::Bool;
    b_.write(place.at(leaves[i].offset), isTruth ? b_.fromTruth(stored[i], Scalar::I8) : stored[i]);
  }
}

Place FunctionReader::placeOf(In in, size_t pointer, size_t memoryOperand) {
  in.require(types_.of(in[pointer]).is(Op::OpTypePointer), "a pointer was expected");
  Place place{scalar(in[pointer])};
  for (; place.base->isOp(ir::Op::PtrAdd) && place.base->operand(1)->isConstant(); place.base = place.base->operand(0))
    place.offset = static_cast<int64_t>(static_cast<uint64_t>(place.offset) + place.base->operand(1)->bits[0]);
  place.isVolatile = memoryOperand < in.operands.size() &&
                     (in[memoryOperand] & static_cast<uint32_t>(spv::MemoryAccessMask::Volatile)) != 0;
  return place;
}

Place FunctionReader::allocate(const SpirvType& type, SpirvId id) {
  const Place place =
      b_.allocate(type.size, alignmentOf(type, binary_.decoration(id, spv::Decoration::Alignment)), binary_.name(id));
  objectTypes_[place.base] = &type;
  return place;
}

Value* FunctionReader::accessChain(In in, bool startsWithElement) {
  Place place = placeOf(in, 0);
  const SpirvType* type = &types_.pointee(types_.of(in[0]));
  for (size_t i = 1; i < in.operands.size(); ++i) {
    in.require(types_.of(in[i]).is(Op::OpTypeInt), "an index must be an integer");
    if (i > 1 || !startsWithElement) {
      if (type->element == nullptr) {
        const auto [offset, member] = type->part(number(in[i]).value_or(UINT64_MAX));
        place = place.at(offset);
        type = member;
        continue;
      }
      type = type->element;
    }
    Value* index = scalar(in[i]);
    place = b_.element(place, b_.cast(index, {index->type.scalar, true}, {Scalar::I64}), type->size);
  }
  return b_.addressOf(place);
}

// Without a source it writes zeros. A variable stays in registers best if it is copied as what it holds.
void FunctionReader::copy(const Place& to, const Place* from, Value* bytes) {
  const Place& source = from != nullptr ? *from : to;
  const Place& typed = objectTypes_.contains(to.base) && objectTypes_[to.base]->grain() != Scalar::I8 ? to : source;
  const SpirvType* type = objectTypes_.contains(typed.base) ? objectTypes_[typed.base] : nullptr;
  // Compilers fill memory from a table of bytes, and drop the type of what they only copy.
  if (type != nullptr && type->element != nullptr && type->grain() == Scalar::I8 && typed.space() != ir::Space::Private)
    type = nullptr;
  const auto read = [&](const Place& at, Scalar scalar) {
    return from != nullptr ? b_.read(at, scalar) : b_.zero(scalar);
  };
  if (bytes->isConstant() && bytes->bits[0] <= kMaxCopiedBytes) {
    const std::vector<Leaf> leaves =
        type != nullptr ? type->cover(typed.offset, bytes->asSigned()) : coverWithIntegers(0, bytes->asSigned());
    Values copied;
    for (const Leaf& leaf : leaves) copied.push_back(read(source.at(leaf.offset), leaf.scalar));
    for (size_t i = 0; i < leaves.size(); ++i) b_.write(to.at(leaves[i].offset), copied[i]);
    return;
  }
  Scalar grain = type != nullptr ? type->grain() : Scalar::I32;
  if (!bytes->isConstant() || bytes->bits[0] % ir::bytesOf(grain) != 0) grain = Scalar::I8;
  b_.countedLoop(b_.zero(Scalar::I64), bytes, b_.integer(Scalar::I64, ir::bytesOf(grain)), [&](Value* offset) {
    Value* element = read(b_.element(source, offset, 1), grain);
    b_.write(b_.element(to, offset, 1), element);
  });
}

Value* FunctionReader::builtinVariable(In in, BuiltIn which) {
  Place& place = variables_[in.result];
  if (place.base != nullptr) return place.base;
  const auto* input = std::ranges::find(kInputs, which, &std::pair<BuiltIn, std::string_view>::first);
  if (input == std::end(kInputs)) in.refuse("built-in variable " + std::to_string(static_cast<uint32_t>(which)));
  const SpirvType& type = types_.pointee(types_[in.type]);
  const bool hasDimensions =
      input - kInputs <
      std::ranges::find(kInputs, BuiltIn::WorkDim, &std::pair<BuiltIn, std::string_view>::first) - kInputs;
  const unsigned count = hasDimensions ? 3 : input->second.ends_with("mask") ? 4 : 1;
  in.require(type.isNumber() && ir::isInteger(type.scalar) && type.count == count, "the variable has a wrong type");
  insertAt({b_.function().body.get()}, [&] {
    place = b_.allocate(type.size, type.alignment);
    Values answers = hasDimensions ? Values{} : builtin(input->second, SpirvWords(), type);
    for (unsigned i = 0; hasDimensions && i < count; ++i)
      answers.push_back(builtin(input->second, {{{SourceType::Kind::Number}, {b_.integer(Scalar::I32, i)}}},
                                *type.element, false)[0]);
    for (Value*& answer : answers) answer = b_.resize(answer, type.scalar, false);
    store(place, type, answers);
  });
  return place.base;
}

FunctionReader::MaybeValues FunctionReader::memory(In in) {
  switch (in.op) {
    case Op::OpVariable: {
      const SpirvType& type = types_.pointee(types_[in.type]);
      in.require(types_[in.type].scalar == Scalar::PrivatePointer, "a function's variable must be private");
      const Place place = variableFor(in.result, type);
      if (in.operands.size() == 1 || binary_.definition(in[1]).op == Op::OpUndef) return Values{place.base};
      if (binary_.definition(in[1]).op == Op::OpConstantNull) {
        copy(place, nullptr, b_.integer(Scalar::I64, type.size));
      } else {
        store(place, types_.of(in[1]), values(in[1]));
      }
      return Values{place.base};
    }
    case Op::OpLoad: return load(placeOf(in, 0, 1), types_[in.type]);
    case Op::OpStore: {
      const Place place = placeOf(in, 0, 2);
      store(place, types_.of(in[1]), values(in[1]));
      return Values{};
    }
    case Op::OpCopyMemory:
    case Op::OpCopyMemorySized: {
      const bool isSized = in.op == Op::OpCopyMemorySized;
      const Place source = placeOf(in, 1, isSized ? 3 : 2);
      Value* bytes = isSized ? scalar(in[2]) : b_.integer(Scalar::I64, types_.pointee(types_.of(in[0])).size);
      bytes = b_.cast(bytes, {bytes->type.scalar}, {Scalar::I64});
      copy(placeOf(in, 0, isSized ? 3 : 2), &source, bytes);
      return Values{};
    }
    case Op::OpAccessChain:
    case Op::OpInBoundsAccessChain: return Values{accessChain(in, false)};
    case Op::OpPtrAccessChain:
    case Op::OpInBoundsPtrAccessChain: return Values{accessChain(in, true)};
    case Op::OpPtrDiff: {
      Value* first = b_.bitcast(scalar(in[0]), Scalar::I64);
      Value* bytes = b_.binary(ir::Op::Sub, first, b_.bitcast(scalar(in[1]), Scalar::I64));
      Value* elements = b_.binary(ir::Op::SDiv, bytes, std::max<int64_t>(types_.pointee(types_.of(in[0])).size, 1));
      return Values{b_.resize(elements, types_[in.type].scalar, true)};
    }
    case Op::OpSizeOf: return Values{b_.integer(types_[in.type].scalar, types_.pointee(types_.of(in[0])).size)};
    case Op::OpGenericPtrMemSemantics: {
      Value* isLocal = b_.isNonZero(b_.bitcast(scalar(in[0]), Scalar::LocalPointer));
      const auto mask = [&](spv::MemorySemanticsMask bits) {
        return b_.integer(Scalar::I32, static_cast<int64_t>(bits));
      };
      return Values{b_.select(isLocal, mask(spv::MemorySemanticsMask::WorkgroupMemory),
                              mask(spv::MemorySemanticsMask::CrossWorkgroupMemory))};
    }
    default: return std::nullopt;
  }
}

// LLVM's back end leaves some atomic functions of OpenCL C 1.2 as calls. Their mangled names end in the value's type.
FunctionReader::MaybeValues FunctionReader::importedAtomic(In in) {
  const std::string_view symbol = module_.symbolOf(in[0]);
  const size_t start = symbol.find_first_not_of("_Z0123456789");
  const size_t end = symbol.find("PU3AS");
  if (!symbol.starts_with("_Z") || end == symbol.npos) return std::nullopt;
  const std::string_view name = symbol.substr(start, end - start);
  const auto isIt = [&](const std::string& update) { return name == "atomic_" + update || name == "atom_" + update; };
  if (std::ranges::none_of(std::array{"min", "max", "inc", "dec", "xchg"}, isIt)) return std::nullopt;
  in.require(in.operands.size() > 1 && types_.of(in[1]).is(Op::OpTypePointer), "a pointer was expected");
  const bool isSigned = symbol.ends_with('i') || symbol.ends_with('l');
  std::vector<SourceValue> args;
  for (const SpirvId id : in.from(1)) args.push_back(argument(id, isSigned));
  args[0].type.pointee = types_[in.type].number(isSigned);
  return builtin(name, std::move(args), types_[in.type], isSigned);
}

// The operands are (pointer, scope, semantics, values...). A comparison has two semantics, and its expected value last.
FunctionReader::MaybeValues FunctionReader::atomic(In in) {
  const auto* found = std::ranges::find(kAtomics, in.op, &AtomicInstruction::op);
  if (found == std::end(kAtomics)) return std::nullopt;
  const bool compares = found->name == "atomic_cmpxchg";
  const bool isFlag = in.op == Op::OpAtomicFlagClear || in.op == Op::OpAtomicFlagTestAndSet;
  std::vector<SourceValue> args{argument(in[0])};
  for (const SpirvId id : in.from(compares ? 4 : 3)) args.insert(args.begin() + 1, argument(id, found->isSigned));
  Number& object = args[0].type.pointee = isFlag         ? Number{}
                                          : in.type != 0 ? types_[in.type].number(found->isSigned)
                                                         : args[1].type.number;
  in.require(args[0].type.isPointer() && object.count == 1, "a pointer to a scalar was expected");
  if (object.elementBytes() < 4) in.refuse("an atomic operation on fewer than 32 bits");

  constexpr int64_t kRelaxed = 0;
  constexpr int64_t kWorkGroupScope = 1;
  constexpr int64_t kDeviceScope = 2;
  constexpr uint64_t kOrderBits = 0x1e;
  if (found->name.ends_with("_explicit")) {
    args[0].type.pointsToVolatile = true;
    const bool staysInGroup = number(in[1]).value_or(0) >= static_cast<uint64_t>(spv::Scope::Workgroup);
    for (const int64_t option : {kRelaxed, staysInGroup ? kWorkGroupScope : kDeviceScope})
      args.push_back({{SourceType::Kind::Number}, {b_.integer(Scalar::I32, option)}});
  }
  const bool isOrdered = (number(in[2]).value_or(kOrderBits) & kOrderBits) != 0;
  if (isOrdered) b_.append(ir::Op::Fence, {});
  Values results = emitBuiltin(b_, {found->name, std::move(args), {SourceType::Kind::Number, object}});
  if (isOrdered) b_.append(ir::Op::Fence, {});
  if (in.op == Op::OpAtomicFlagTestAndSet) results = {b_.isNonZero(results[0])};
  return results;
}

}  // namespace cl2cm::frontend
