#include "translator/passes/expressions.h"

#include "translator/analysis/structure.h"

namespace cl2cm::passes {

using namespace ir;

Value* materialize(Builder& b, const analysis::Polynomial& polynomial, Scalar type,
                   const std::function<Value*(uint32_t)>& valueOf) {
  Value* sum = b.integer(type, 0);
  for (const auto& [monomial, coefficient] : polynomial.terms) {
    if (monomial.empty()) continue;
    Value* product = b.integer(type, 1);
    for (const uint32_t atom : monomial) product = b.binary(Op::Mul, product, valueOf(atom));
    sum = b.binary(coefficient < 0 ? Op::Sub : Op::Add, sum, b.binary(Op::Mul, product, std::abs(coefficient)));
  }
  return b.binary(Op::Add, sum, polynomial.constantTerm());
}

Value* rebuild(Builder& b, Value* value, const std::function<Value*(Value*)>& substitute) {
  std::unordered_map<const Value*, Value*> built;
  const std::function<Value*(Value*)> visit = [&](Value* old) {
    if (old->isConstant()) return b.function().constant(old->type, old->bits);
    if (const auto found = built.find(old); found != built.end()) return found->second;
    Value* fresh = substitute(old);
    if (fresh == nullptr && old->isOp(Op::If)) {
      Value* condition = visit(old->operand(0));
      Value* whenTrue = visit(old->def->blocks[0]->yield().operands[old->position]);
      fresh = b.select(condition, whenTrue, visit(old->def->blocks[1]->yield().operands[old->position]));
    } else if (fresh == nullptr) {
      Values operands;
      for (Value* operand : old->def->operands) operands.push_back(visit(operand));
      // The promise not to wrap held only where the value was used.
      Attributes attrs = old->def->attrs;
      attrs.flags &= ~kNoSignedWrap;
      fresh = b.emit(old->def->op, old->type, std::move(operands), std::move(attrs));
      if (fresh->name.empty() && !fresh->isConstant()) fresh->name = old->name;
    }
    return built[old] = fresh;
  };
  return visit(value);
}

Value* rebuildAtFirstLane(Builder& b, Value* value, const analysis::LaneShapes& shapes,
                          const std::function<Value*(Value*)>& mapUniform) {
  return rebuild(b, value, [&](Value* old) -> Value* {
    if (shapes.of(old) == analysis::kUniform) return mapUniform(old);
    // Any other varying leaf has cancelled out of the value, so zero serves for it as well as for the lane.
    return old->def == nullptr || !hasTrait(old->def->op, kElementwise) ? b.integer(old->type, 0) : nullptr;
  });
}

Value* emitLane(Builder& b, analysis::GangShape gang, unsigned axis) {
  const unsigned extent = axis == 0 ? gang.cols : axis == 1 ? gang.rows : 1;
  if (extent == 1) return b.integer(Scalar::I32, 0);
  return b.emit(
      Op::Query, Scalar::I32, {},
      {.index = static_cast<int64_t>(Query::Lane), .offset = axis, .pattern = {static_cast<int32_t>(extent - 1)}});
}

}  // namespace cl2cm::passes
