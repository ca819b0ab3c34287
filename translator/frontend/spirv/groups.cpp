// SPIR-V's barriers, and the collectives of work-groups and sub-groups.
#include <algorithm>

#include "translator/frontend/spirv/function_reader.h"

namespace cl2cm::frontend {
namespace {

using ir::Scalar;
using ir::Value;
using ir::Values;
using spv::GroupOperation;
using spv::Op;

// An instruction that is a function of a sub-group, on all its operands but a scope.
struct SubGroupCall {
  Op op;
  std::string_view name;
  bool hasScope = true;
  std::string_view signs = "u";
};

constexpr SubGroupCall kSubGroupCalls[] = {
    {Op::OpGroupNonUniformElect, "sub_group_elect"},
    {Op::OpGroupNonUniformAll, "sub_group_non_uniform_all"},
    {Op::OpGroupNonUniformAny, "sub_group_non_uniform_any"},
    {Op::OpGroupNonUniformAllEqual, "sub_group_non_uniform_all_equal"},
    {Op::OpGroupNonUniformBroadcast, "sub_group_non_uniform_broadcast"},
    {Op::OpGroupNonUniformBroadcastFirst, "sub_group_broadcast_first"},
    {Op::OpGroupNonUniformBallot, "sub_group_ballot"},
    {Op::OpGroupNonUniformInverseBallot, "sub_group_inverse_ballot"},
    {Op::OpGroupNonUniformBallotBitExtract, "sub_group_ballot_bit_extract"},
    {Op::OpGroupNonUniformBallotFindLSB, "sub_group_ballot_find_lsb"},
    {Op::OpGroupNonUniformBallotFindMSB, "sub_group_ballot_find_msb"},
    {Op::OpGroupNonUniformShuffle, "sub_group_shuffle"},
    {Op::OpGroupNonUniformShuffleXor, "sub_group_shuffle_xor"},
    {Op::OpGroupNonUniformShuffleUp, "sub_group_shuffle_up"},
    {Op::OpGroupNonUniformShuffleDown, "sub_group_shuffle_down"},
    {Op::OpGroupNonUniformRotateKHR, "sub_group_rotate", true, "usu"},
    {Op::OpSubgroupShuffleINTEL, "sub_group_shuffle", false},
    {Op::OpSubgroupShuffleXorINTEL, "sub_group_shuffle_xor", false},
    {Op::OpSubgroupShuffleUpINTEL, "sub_group_shuffle_up", false},
    {Op::OpSubgroupShuffleDownINTEL, "sub_group_shuffle_down", false},
    {Op::OpSubgroupBlockReadINTEL, "intel_sub_group_block_read", false},
    {Op::OpSubgroupBlockWriteINTEL, "intel_sub_group_block_write", false},
    {Op::OpSubgroupImageBlockReadINTEL, "intel_sub_group_block_read", false},
    {Op::OpSubgroupImageBlockWriteINTEL, "intel_sub_group_block_write", false},
};

// A reduction or a scan, among all work-items or among those that are active.
struct GroupArithmetic {
  Op uniform;
  Op nonUniform;
  std::string_view operation;
  bool isSigned = false;
};

constexpr GroupArithmetic kArithmetic[] = {
    {Op::OpGroupIAdd, Op::OpGroupNonUniformIAdd, "add"},
    {Op::OpGroupFAdd, Op::OpGroupNonUniformFAdd, "add"},
    {Op::OpGroupIMulKHR, Op::OpGroupNonUniformIMul, "mul"},
    {Op::OpGroupFMulKHR, Op::OpGroupNonUniformFMul, "mul"},
    {Op::OpGroupSMin, Op::OpGroupNonUniformSMin, "min", true},
    {Op::OpGroupUMin, Op::OpGroupNonUniformUMin, "min"},
    {Op::OpGroupFMin, Op::OpGroupNonUniformFMin, "min"},
    {Op::OpGroupSMax, Op::OpGroupNonUniformSMax, "max", true},
    {Op::OpGroupUMax, Op::OpGroupNonUniformUMax, "max"},
    {Op::OpGroupFMax, Op::OpGroupNonUniformFMax, "max"},
    {Op::OpGroupBitwiseAndKHR, Op::OpGroupNonUniformBitwiseAnd, "and"},
    {Op::OpGroupBitwiseOrKHR, Op::OpGroupNonUniformBitwiseOr, "or"},
    {Op::OpGroupBitwiseXorKHR, Op::OpGroupNonUniformBitwiseXor, "xor"},
    {Op::OpGroupLogicalAndKHR, Op::OpGroupNonUniformLogicalAnd, "and"},
    {Op::OpGroupLogicalOrKHR, Op::OpGroupNonUniformLogicalOr, "or"},
    {Op::OpGroupLogicalXorKHR, Op::OpGroupNonUniformLogicalXor, "xor"},
};

const GroupArithmetic* findArithmetic(Op op) {
  const auto* found =
      std::ranges::find_if(kArithmetic, [&](const auto& each) { return each.uniform == op || each.nonUniform == op; });
  return found == std::end(kArithmetic) ? nullptr : found;
}

const SubGroupCall* findCall(Op op) {
  const auto* found = std::ranges::find(kSubGroupCalls, op, &SubGroupCall::op);
  return found == std::end(kSubGroupCalls) ? nullptr : found;
}

}  // namespace

bool isCollective(const SpirvInstruction& in) {
  return in.op == Op::OpControlBarrier || in.op == Op::OpGroupWaitEvents || in.op == Op::OpGroupAll ||
         in.op == Op::OpGroupAny || in.op == Op::OpGroupBroadcast || findArithmetic(in.op) != nullptr ||
         findCall(in.op) != nullptr;
}

bool FunctionReader::spansWorkGroup(In in) {
  const auto scope = static_cast<spv::Scope>(number(in[0]).value_or(0));
  if (scope != spv::Scope::Workgroup && scope != spv::Scope::Subgroup)
    in.refuse("a scope other than a work-group or a sub-group");
  return scope == spv::Scope::Workgroup;
}

Values FunctionReader::groupArithmetic(In in, std::string_view operation, bool isSigned, bool isUniform) {
  const auto kind = static_cast<GroupOperation>(in[1]);
  const bool isWide = spansWorkGroup(in);
  if (kind > GroupOperation::ClusteredReduce || (isWide && !isUniform)) in.refuse("this collective");
  constexpr const char* kKinds[] = {"reduce_", "scan_inclusive_", "scan_exclusive_", "clustered_reduce_"};
  const char* prefix = isWide                                                 ? "work_group_"
                       : isUniform || kind == GroupOperation::ClusteredReduce ? "sub_group_"
                                                                              : "sub_group_non_uniform_";
  return builtin(prefix + (kKinds[in[1]] + std::string(operation)), in.from(2), types_[in.type], isSigned ? "su" : "u");
}

FunctionReader::MaybeValues FunctionReader::group(In in) {
  if (const GroupArithmetic* found = findArithmetic(in.op))
    return groupArithmetic(in, found->operation, found->isSigned, found->uniform == in.op);
  if (const SubGroupCall* found = findCall(in.op)) {
    if (found->hasScope && spansWorkGroup(in)) in.refuse("this collective of a work-group");
    const SpirvWords operands = in.from(found->hasScope ? 1 : 0);
    const bool isClustered = in.op == Op::OpGroupNonUniformRotateKHR && operands.size() == 3;
    if (in.type != 0)
      return builtin(isClustered ? "sub_group_clustered_rotate" : found->name, operands, types_[in.type], found->signs);
    std::vector<SourceValue> args;
    for (const SpirvId id : operands) args.push_back(argument(id));
    return emitBuiltin(b_, {found->name, std::move(args)});
  }
  switch (in.op) {
    case Op::OpControlBarrier:
    case Op::OpGroupWaitEvents: b_.append(spansWorkGroup(in) ? ir::Op::Barrier : ir::Op::Fence, {}); return Values{};
    case Op::OpMemoryBarrier: b_.append(ir::Op::Fence, {}); return Values{};
    case Op::OpGroupAsyncCopy:
      if (!spansWorkGroup(in)) in.refuse("a copy by a sub-group");
      in.require(types_.of(in[1]).is(Op::OpTypePointer) && types_.pointee(types_.of(in[1])).isNumber(),
                 "a pointer to numbers was expected");
      return builtin("async_work_group_strided_copy", in.from(1), types_[in.type]);
    case Op::OpGroupAll:
    case Op::OpGroupAny:
      return builtin(
          std::string(spansWorkGroup(in) ? "work_group_" : "sub_group_") + (in.op == Op::OpGroupAll ? "all" : "any"),
          in.from(1), types_[in.type]);
    case Op::OpGroupBroadcast: {
      const bool isWide = spansWorkGroup(in);
      const Number id{isWide ? Scalar::I64 : Scalar::I32};
      std::vector<SourceValue> args{argument(in[1])};
      for (Value* each : values(in[2]))
        args.push_back({{SourceType::Kind::Number, id}, {b_.resize(each, id.scalar, false)}});
      return builtin(isWide ? "work_group_broadcast" : "sub_group_broadcast", std::move(args), types_[in.type], false);
    }
    case Op::OpGroupNonUniformBallotBitCount: {
      constexpr const char* kCounts[] = {"sub_group_ballot_bit_count", "sub_group_ballot_inclusive_scan",
                                         "sub_group_ballot_exclusive_scan"};
      if (in[1] >= std::size(kCounts) || spansWorkGroup(in)) in.refuse("this collective");
      return builtin(kCounts[in[1]], in.from(2), types_[in.type]);
    }
    default: return std::nullopt;
  }
}

}  // namespace cl2cm::frontend
