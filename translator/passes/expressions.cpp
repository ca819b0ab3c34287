#include "translator/passes/expressions.h"

#include "translator/analysis/structure.h"

namespace cl2cm::passes {

using namespace ir;

Value* materialize(Builder& b, const analysis::Polynomial& polynomial, Type type, const AtomValues& valueOf) {
  Value* sum = b.integer(type, 0);
  for (const Op op : {Op::Add, Op::Sub}) {
    for (const auto& [monomial, factor] : polynomial.terms) {
      if (monomial.empty() || (factor < 0) != (op == Op::Sub)) continue;
      Value* product = b.integer(type, 1);
      for (const analysis::Atom& atom : monomial)
        product = b.binary(Op::Mul, product, b.resize(valueOf(atom.value), type.scalar, true));
      sum = b.binary(op, sum, b.binary(Op::Mul, product, std::abs(factor)));
    }
  }
  return b.binary(Op::Add, sum, polynomial.constantTerm());
}

Value* emitNonNegative(Builder& b, const analysis::Polynomial& form, Scalar type, const AtomValues& valueOf) {
  analysis::Polynomial low;
  int64_t counterFactor = 0;
  for (const auto& [monomial, factor] : form.terms) {
    if (factor < 0) low.add(monomial, -factor);
    if (!monomial.empty() && monomial[0].value->block != nullptr && b.function().stage != Stage::Lowered)
      counterFactor = factor;
  }
  // A loop's counter stays alone on its side, where later passes look for it.
  const bool isStrict = counterFactor != 0 && form.constantTerm() == -1;
  if (counterFactor != 0) low = low.withoutConstant().plus(counterFactor > 0 && !isStrict ? -form.constantTerm() : 0);
  if (low.isZero() && !isStrict) low = low.plus(-form.constantTerm());
  Value* left = materialize(b, low, type, valueOf);
  return b.binary(isStrict ? Op::SLt : Op::SLe, left,
                  materialize(b, form.plus(low).plus(isStrict ? 1 : 0), type, valueOf));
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
      fresh = b.emit(old->def->op, old->type, std::move(operands),
                     old->def->noSignedWrap() ? Attributes{} : old->def->attrs);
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
    return !old->hasTrait(kElementwise) ? b.integer(old->type, 0) : nullptr;
  });
}

Value* emitLane(Builder& b, analysis::GangShape gang, unsigned axis) {
  const unsigned extent = axis == 0 ? gang.cols : axis == 1 ? gang.rows : 1;
  if (extent == 1) return b.integer(Scalar::I32, 0);
  return b.query(Query::Lane, axis, Scalar::I32, extent - 1);
}

}  // namespace cl2cm::passes
