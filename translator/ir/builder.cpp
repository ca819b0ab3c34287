#include "translator/ir/builder.h"

#include <algorithm>

namespace cl2cm::ir {

void Builder::enter(Block& block) {
  outerBlocks_.push_back(block_);
  block_ = &block;
}

void Builder::leave() {
  block_ = outerBlocks_.back();
  outerBlocks_.pop_back();
}

Instruction& Builder::append(Op op, Values operands, std::span<const Type> resultTypes, const Attributes& attrs) {
  Instruction& instruction = *block_->instructions.emplace_back(std::make_unique<Instruction>());
  instruction.op = op;
  instruction.operands = std::move(operands);
  instruction.attrs = std::holds_alternative<NoAttrs>(attrs) ? defaultAttributes(op) : attrs;
  instruction.location = location;
  instruction.parent = block_;
  for (const Type type : resultTypes) instruction.addResult(type);
  return instruction;
}

Value* Builder::emit(Op op, Type type, Values operands, const Attributes& attrs) {
  return append(op, std::move(operands), {&type, 1}, attrs).result();
}

Value* Builder::unary(Op op, Value* a) { return emit(op, a->type, {a}); }

Value* Builder::binary(Op op, Value* a, Value* b, const Attributes& attrs) {
  return emit(op, hasTrait(op, kCompare) ? a->type.with(Scalar::Bool) : a->type, {a, b}, attrs);
}

Value* Builder::binary(Op op, Value* a, int64_t b, const Attributes& attrs) {
  return binary(op, a, integer(op == Op::PtrAdd ? a->type.with(Scalar::I64) : a->type, b), attrs);
}

Value* Builder::combine(Op op, Value* a, Value* b) {
  const Type shape(a->type.scalar, std::max(a->type.rows, b->type.rows), std::max(a->type.cols, b->type.cols));
  Value* left = broadcast(a, shape);
  return binary(op, left, broadcast(b, shape));
}

Value* Builder::convert(Op op, Value* a, Scalar to) { return emit(op, a->type.with(to), {a}); }

Value* Builder::negate(Value* condition) { return binary(Op::Xor, condition, 1); }

Value* Builder::select(Value* condition, Value* a, Value* b) { return emit(Op::Select, a->type, {condition, a, b}); }

Value* Builder::resize(Value* a, Scalar to, bool isSigned) {
  if (a->type.scalar == to) return a;
  if (bitsOf(to) < bitsOf(a->type.scalar)) return convert(Op::Trunc, a, to);
  return convert(isSigned ? Op::SExt : Op::ZExt, a, to);
}

Value* Builder::query(Query what, unsigned dimension, Scalar type, int64_t maximum) {
  return emit(Op::Query, type, {}, QueryAttrs{what, dimension, maximum});
}

Value* Builder::variable(uint64_t size, unsigned alignment) {
  return emit(Op::Variable, Scalar::PrivatePointer, {}, VariableAttrs{static_cast<int64_t>(size), alignment});
}

Value* Builder::global(std::string symbol, Space space) {
  return emit(Op::Global, pointerTo(space), {}, GlobalAttrs{std::move(symbol)});
}

Value* Builder::load(Scalar type, Value* base, Value* offset, AccessAttrs attrs) {
  return emit(Op::Load, type, {base, offset, boolean(true)}, attrs);
}

void Builder::store(Value* value, Value* base, Value* offset, AccessAttrs attrs) {
  append(Op::Store, {base, offset, boolean(true), value}, {}, attrs);
}

Values Builder::access(Op op, Type data, Values operands, const Attributes& attrs) {
  if (hasTrait(op, kReads)) return {emit(op, data, std::move(operands), attrs)};
  append(op, std::move(operands), {}, attrs);
  return {};
}

Value* Builder::broadcast(Value* a, Type shape) {
  const Type type = shape.with(a->type.scalar);
  return type == a->type ? a : emit(Op::Broadcast, type, {a});
}

Value* Builder::shuffle(Values sources, Type shape, std::vector<int32_t> pattern) {
  const Type type = shape.with(sources[0]->type.scalar);
  return emit(Op::Shuffle, type, std::move(sources), ShuffleAttrs{std::move(pattern)});
}

Value* Builder::ramp(Type type, int64_t step) {
  std::vector<uint64_t> elements(type.count());
  for (size_t i = 0; i < elements.size(); ++i) elements[i] = i * step;
  return function_.constant(type, std::move(elements));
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

void Builder::yield(Values values) { append(Op::Yield, std::move(values)); }

}  // namespace cl2cm::ir
