#pragma once

#include <functional>

#include "translator/ir/ir.h"

namespace cl2cm::ir {

// Appends instructions to a block of a function.
class Builder {
 public:
  explicit Builder(Function& function) : function_(function), block_(function.body.get()) {}
  virtual ~Builder() = default;

  Function& function() const { return function_; }
  Block& block() const { return *block_; }
  // Builds into another block until the matching leave().
  virtual void enter(Block& block);
  virtual void leave();

  // Appends exactly this instruction.
  Instruction& append(Op op, Values operands, std::span<const Type> resultTypes = {}, const Attributes& attrs = {});
  // An instruction with one result. Subclasses may answer with an equal, simpler value.
  virtual Value* emit(Op op, Type type, Values operands, const Attributes& attrs = {});

  Value* integer(Type type, int64_t number) { return function_.constant(type, static_cast<uint64_t>(number)); }
  Value* real(Type type, double number) { return function_.constant(type, fromDouble(number, type.scalar)); }
  Value* boolean(bool truth) { return integer(Scalar::Bool, truth ? 1 : 0); }

  Value* unary(Op op, Value* a);
  // Arithmetic or a comparison.
  Value* binary(Op op, Value* a, Value* b, const Attributes& attrs = {});
  Value* binary(Op op, Value* a, int64_t b, const Attributes& attrs = {});
  // The same, with operands that may differ in shape.
  Value* combine(Op op, Value* a, Value* b);
  Value* convert(Op op, Value* a, Scalar to);
  // Extends or truncates an integer, if its size differs.
  Value* resize(Value* a, Scalar to, bool isSigned);
  Value* negate(Value* condition);
  Value* select(Value* condition, Value* a, Value* b);
  Value* query(Query what, unsigned dimension, Scalar type, int64_t maximum = INT64_MAX);
  Value* variable(uint64_t size, unsigned alignment);
  Value* global(std::string symbol, Space space);
  Value* load(Scalar type, Value* base, Value* offset, AccessAttrs attrs = {});
  void store(Value* value, Value* base, Value* offset, AccessAttrs attrs = {});
  // Any access with at most one result, which it gives.
  Values access(Op op, Type data, Values operands, const Attributes& attrs);
  Value* broadcast(Value* a, Type shape);
  Value* shuffle(Values sources, Type shape, std::vector<int32_t> pattern);
  // 0, step, 2 * step, ...
  Value* ramp(Type type, int64_t step = 1);

  // Each callback fills a block and returns what that block yields.
  using BlockBody = std::function<Values()>;
  Instruction& ifElse(Value* condition, const BlockBody& whenTrue, const BlockBody& whenFalse);
  // The results take their types from the body's breakIf calls.
  Instruction& loop(const Values& initial, const std::function<Values(const Values& params)>& body);
  void breakIf(Value* condition, const Values& results);
  void yield(Values values);

  Location location;  // given to each new instruction

 private:
  Function& function_;
  Block* block_;
  std::vector<Block*> outerBlocks_;
};

}  // namespace cl2cm::ir
