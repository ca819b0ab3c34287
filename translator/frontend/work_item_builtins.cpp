// Built-in functions that concern a work-item's place among the others: ids, barriers and copies by the group.
#include <algorithm>

#include "translator/frontend/builtin_calls.h"
#include "translator/frontend/symbols.h"

namespace cl2cm::frontend {
namespace {

using ir::Op;
using ir::Query;
using ir::Scalar;
using ir::Value;
using ir::Values;

constexpr int64_t kLocalMemoryFence = 1;
constexpr int64_t kGlobalMemoryFence = 2;

struct QueryFunction {
  std::string_view name;
  Query query;
  int beyondLastDimension = 0;
};

constexpr QueryFunction kQueryFunctions[] = {
    {"get_global_id", Query::GlobalId},
    {"get_local_id", Query::LocalId},
    {"get_group_id", Query::GroupId},
    {"get_global_offset", Query::GlobalOffset},
    {"get_global_size", Query::GlobalSize, 1},
    {"get_local_size", Query::LocalSize, 1},
    {"get_enqueued_local_size", Query::EnqueuedLocalSize, 1},
    {"get_num_groups", Query::NumGroups, 1},
    {"get_work_dim", Query::WorkDim},
    {"get_sub_group_id", Query::SubGroupId},
    {"get_sub_group_local_id", Query::SubGroupLocalId},
    {"get_sub_group_size", Query::SubGroupSize},
    {"get_max_sub_group_size", Query::MaxSubGroupSize},
    {"get_num_sub_groups", Query::NumSubGroups},
};

Value* ask(Emitter& b, Query query, unsigned dimension) { return b.query(query, dimension, Scalar::I64); }

Value* emitQuery(Emitter& b, const QueryFunction& function, const BuiltinCall& call) {
  if (call.args.empty()) return b.resize(ask(b, function.query, 0), call.result.number.scalar, false);
  Value* dimension = call.args[0][0];
  if (dimension->isConstant() && dimension->bits[0] < 3) return ask(b, function.query, dimension->bits[0]);
  Values answers;
  for (unsigned i = 0; i < 3; ++i) answers.push_back(ask(b, function.query, i));
  answers.push_back(b.integer(Scalar::I64, function.beyondLastDimension));
  return b.pick(answers, dimension);
}

Value* linearId(Emitter& b, Query id, Query size) {
  Value* linear = nullptr;
  for (unsigned i = 3; i-- > 0;) {
    Value* position = ask(b, id, i);
    if (id == Query::GlobalId) position = b.binary(Op::Sub, position, ask(b, Query::GlobalOffset, i));
    linear = linear == nullptr ? position : b.binary(Op::Add, b.binary(Op::Mul, linear, ask(b, size, i)), position);
  }
  return linear;
}

Value* itemCount(Emitter& b, Query size) {
  Value* count = ask(b, size, 0);
  for (unsigned i = 1; i < 3; ++i) count = b.binary(Op::Mul, count, ask(b, size, i));
  return count;
}

// The work-items share the elements out among themselves. wait_group_events is the barrier that completes the copy.
void emitGroupCopy(Emitter& b, const BuiltinCall& call, Value* stride) {
  Number type = call.args[0].type.pointee;
  type.count = type.paddedCount();
  const auto elementOf = [&](size_t arg, Value* index) {
    const Place array = call.pointee(arg);
    if (stride != nullptr && array.space() == ir::Space::Global) index = b.binary(Op::Mul, index, stride);
    return b.element(array, index, type.count * type.elementBytes());
  };
  Value* groupSize = itemCount(b, Query::LocalSize);
  Value* position = linearId(b, Query::LocalId, Query::LocalSize);
  Value* count = call.args[2][0];
  b.countedLoop(b.zero(Scalar::I64), count, groupSize, [&](Value* first) {
    Value* index = b.binary(Op::Add, first, position, ir::kNoSignedWrap);
    b.when(b.binary(Op::SLt, index, count), [&] {
      const Values values = b.read(elementOf(1, index), type);
      b.write(elementOf(0, index), values);
    });
  });
}

// The work-items of a sub-group take consecutive elements, and each component lies one such row further on.
Values emitBlockAccess(Emitter& b, const BuiltinCall& call) {
  const bool writes = call.result.kind == SourceType::Kind::Void;
  const Number type = writes ? call.args.back().type.number : call.result.number;
  Value* lane = ask(b, Query::SubGroupLocalId, 0);
  Values results;
  for (int64_t i = 0; i < type.count; ++i) {
    if (call.args[0].type.isPointer()) {
      Value* index = b.binary(Op::Add, lane, b.binary(Op::Mul, ask(b, Query::MaxSubGroupSize, 0), i));
      const Place place = b.element(call.pointee(0), index, type.elementBytes());
      writes ? b.write(place, call.args[1][i]) : results.push_back(b.read(place, type.scalar));
      continue;
    }
    Value* bytes = b.binary(Op::Mul, b.resize(lane, Scalar::I32, false), type.elementBytes());
    Values operands{call.args[0][0], b.binary(Op::Add, call.args[1][0], bytes), b.binary(Op::Add, call.args[1][1], i)};
    const std::string element = type.element().spelling();
    if (writes) {
      operands.push_back(call.args[2][i]);
      b.call("__block_write_" + element + ".image2d.int.int." + element, operands, {});
    } else {
      results.push_back(b.call("__block_read_" + element + ".image2d.int.int", operands, {type.scalar})[0]);
    }
  }
  return results;
}

}  // namespace

std::optional<Values> emitWorkItemBuiltin(Emitter& b, const BuiltinCall& call) {
  const std::string_view name = call.name;
  if (const auto* function = std::ranges::find(kQueryFunctions, name, &QueryFunction::name);
      function != std::end(kQueryFunctions)) {
    return Values{emitQuery(b, *function, call)};
  }
  if (name == "get_enqueued_num_sub_groups") {
    Value* last = b.binary(Op::Sub, itemCount(b, Query::EnqueuedLocalSize), 1);
    return Values{b.resize(b.binary(Op::Add, b.binary(Op::UDiv, last, ask(b, Query::MaxSubGroupSize, 0)), 1),
                           Scalar::I32, false)};
  }
  if (name == "get_local_linear_id") return Values{linearId(b, Query::LocalId, Query::LocalSize)};
  if (name == "get_global_linear_id") return Values{linearId(b, Query::GlobalId, Query::GlobalSize)};
  if (name == "async_work_group_copy" || name == "async_work_group_strided_copy") {
    emitGroupCopy(b, call, call.args.size() == 5 ? call.args[3][0] : nullptr);
    return Values{b.integer(Scalar::I32, 1)};
  }
  if (name == "barrier" || name == "work_group_barrier" || name == "wait_group_events") {
    b.append(Op::Barrier, {});
    return Values{};
  }
  if (name.ends_with("mem_fence") || name == "atomic_work_item_fence" || name == "sub_group_barrier") {
    b.append(Op::Fence, {}, {}, ir::FenceAttrs{.localOnly = call.args[0][0]->is(kLocalMemoryFence)});
    return Values{};
  }
  if (name == "__group_scratch") return Values{b.global(kGroupScratchSymbol, ir::Space::Local)};
  if (name == "to_global" || name == "to_local" || name == "to_private") {
    return Values{b.bitcast(b.bitcast(call.args[0][0], Scalar::GenericPointer), call.result.number.scalar)};
  }
  if (name == "get_fence") {
    Value* isLocal = b.isNonZero(b.bitcast(call.args[0][0], Scalar::LocalPointer));
    return Values{
        b.select(isLocal, b.integer(Scalar::I32, kLocalMemoryFence), b.integer(Scalar::I32, kGlobalMemoryFence))};
  }
  if (name.starts_with("intel_sub_group_block_")) return emitBlockAccess(b, call);
  return std::nullopt;
}

}  // namespace cl2cm::frontend
