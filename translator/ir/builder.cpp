#include "translator/ir/builder.h"

namespace cl2cm::ir {

void Builder::enter(Block& block) {
  outerBlocks_.push_back(block_);
  block_ = &block;
}

void Builder::leave() {
  block_ = outerBlocks_.back();
  outerBlocks_.pop_back();
}

Instruction& Builder::append(Op op, Values operands, std::span<const Type> resultTypes, Attributes attrs) {
  Instruction& instruction = *block_->instructions.emplace_back(std::make_unique<Instruction>());
  instruction.op = op;
  instruction.operands = std::move(operands);
  instruction.attrs = std::move(attrs);
  instruction.location = location;
  instruction.parent = block_;
  for (const Type type : resultTypes) instruction.addResult(type);
  return instruction;
}

Value* Builder::emit(Op op, Type type, Values operands, Attributes attrs) {
  return append(op, std::move(operands), {&type, 1}, std::move(attrs)).result();
}

Value* Builder::binary(Op op, Value* a, Value* b, uint16_t flags) {
  return emit(op, hasTrait(op, kCompare) ? a->type.with(Scalar::Bool) : a->type, {a, b}, {.flags = flags});
}

Value* Builder::resize(Value* a, Scalar to, bool isSigned) {
  if (a->type.scalar == to) return a;
  if (bitsOf(to) < bitsOf(a->type.scalar)) return convert(Op::Trunc, a, to);
  return convert(isSigned ? Op::SExt : Op::ZExt, a, to);
}

Value* Builder::query(Query what, unsigned dimension, Scalar type) {
  return emit(Op::Query, type, {}, {.index = static_cast<int64_t>(what), .offset = dimension});
}

Value* Builder::variable(uint64_t size, unsigned alignment) {
  return emit(Op::Variable, Scalar::I64, {}, {.index = alignment, .offset = static_cast<int64_t>(size)});
}

Value* Builder::load(Scalar type, Space space, Value* base, Value* offset, uint16_t flags) {
  return emit(Op::Load, type, {base, offset, boolean(true)}, {.flags = flags, .space = space});
}

void Builder::store(Value* value, Space space, Value* base, Value* offset, uint16_t flags) {
  append(Op::Store, {base, offset, boolean(true), value}, {}, {.flags = flags, .space = space});
}

Value* Builder::broadcast(Value* a, Type shape) {
  const Type type = shape.with(a->type.scalar);
  return type == a->type ? a : emit(Op::Broadcast, type, {a});
}

Value* Builder::shuffle(Values sources, Type shape, std::vector<int32_t> pattern) {
  const Type type = shape.with(sources[0]->type.scalar);
  return emit(Op::Shuffle, type, std::move(sources), {.pattern = std::move(pattern)});
}

Instruction& Builder::ifElse(Value* condition, const BlockBody& whenTrue, const BlockBody& whenFalse) {
  Instruction& branch = append(Op::If, {condition});
  for (const BlockBody* body : {&whenTrue, &whenFalse}) {
    enter(branch.addBlock());
    yield(*body ? (*body)() : Values{});
    leave();
  }
  for (const Value* value : branch.blocks[0]->yield().operands) branch.addResult(value->type);
  location = branch.location;
  return branch;
}

Instruction& Builder::loop(const Values& initial, const std::function<Values(const Values&)>& body) {
  Instruction& loop = append(Op::Loop, initial);
  Block& block = loop.addBlock();
  for (const Value* value : initial) block.addParam(value->type);
  enter(block);
  yield(body(block.paramValues()));
  leave();
  location = loop.location;
  return loop;
}

void Builder::breakIf(Value* condition, const Values& results) {
  Instruction& loop = *block_->owner;
  for (size_t i = loop.results.size(); i < results.size(); ++i) loop.addResult(results[i]->type);
  Values operands{condition};
  operands.insert(operands.end(), results.begin(), results.end());
  append(Op::BreakIf, std::move(operands));
}

}  // namespace cl2cm::ir
