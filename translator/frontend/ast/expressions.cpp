#include "translator/frontend/ast/function_lowering.h"
#include "translator/frontend/limits.h"
#include "translator/frontend/wide_integers.h"

namespace cl2cm::frontend {
namespace {

using clang::Expr;
using clang::QualType;
using ir::Op;
using ir::Scalar;
using ir::Value;
using ir::Values;
using llvm::dyn_cast;

// A scalar operand stands for every component.
Value* component(const Values& values, size_t i) { return values[values.size() == 1 ? 0 : i]; }

Op arithmeticOp(clang::BinaryOperatorKind op, Number type) {
  switch (op) {
    case clang::BO_Add: return type.isFloat() ? Op::FAdd : Op::Add;
    case clang::BO_Sub: return type.isFloat() ? Op::FSub : Op::Sub;
    case clang::BO_Mul: return type.isFloat() ? Op::FMul : Op::Mul;
    case clang::BO_Div: return type.isFloat() ? Op::FDiv : type.isSigned ? Op::SDiv : Op::UDiv;
    case clang::BO_Rem: return type.isSigned ? Op::SRem : Op::URem;
    case clang::BO_And: return Op::And;
    case clang::BO_Or: return Op::Or;
    case clang::BO_Xor: return Op::Xor;
    case clang::BO_Shl: return Op::Shl;
    case clang::BO_Shr: return type.isSigned ? Op::AShr : Op::LShr;
    case clang::BO_EQ: return type.isFloat() ? Op::FEq : Op::Eq;
    case clang::BO_NE: return type.isFloat() ? Op::FNe : Op::Ne;
    case clang::BO_LT:
    case clang::BO_GT: return type.isFloat() ? Op::FLt : type.isSigned ? Op::SLt : Op::ULt;
    case clang::BO_LE:
    case clang::BO_GE: return type.isFloat() ? Op::FLe : type.isSigned ? Op::SLe : Op::ULe;
    default: throw Unsupported{"this operator is not supported"};
  }
}

}  // namespace

FunctionLowering::Visit::Visit(FunctionLowering& lowering, const Expr& expr)
    : lowering_(lowering), outer_(lowering.b_.location) {
  if (lowering.expressionDepth_ >= kMaxExpressionDepth) {
    throw Unsupported{"the expression is nested more than " + std::to_string(kMaxExpressionDepth) + " deep"};
  }
  if (lowering.b_.emittedCount() > lowering.program_.instructionBudget()) {
    throw Unsupported{"the program has more than " + std::to_string(kMaxInstructions) + " operations"};
  }
  ++lowering.expressionDepth_;
  // Clang finds the place of a conversion by walking down its operand, which is slow in long chains.
  if (!llvm::isa<clang::ImplicitCastExpr>(expr)) lowering.b_.location = lowering.program_.locate(expr.getExprLoc());
}

FunctionLowering::Visit::~Visit() {
  --lowering_.expressionDepth_;
  lowering_.b_.location = outer_;
}

Values FunctionLowering::value(const Expr& expr) {
  try {
    const Expr& inner = *expr.IgnoreParens();
    program_.noteNumber(expr, b_.location);
    const Visit visit(*this, inner);
    return inner.isGLValue() ? read(inner) : lowerValue(inner);
  } catch (Unsupported& error) {
    if (error.where.isInvalid()) error.where = expr.getExprLoc();
    throw;
  }
}

Value* FunctionLowering::condition(const Expr& expr) {
  const auto* op = dyn_cast<clang::BinaryOperator>(expr.IgnoreParens());
  if (op == nullptr || (!op->isComparisonOp() && !op->isLogicalOp())) {
    const Values values = value(expr);
    return values.size() == 1 ? b_.isNonZero(values[0]) : isWideNonZero(b_, values);
  }
  const Visit visit(*this, *op);
  return truths(*op)[0];
}

void FunctionLowering::discard(const Expr& expr) {
  locatingErrors(expr.getExprLoc(), [&] {
    if (Types::isAggregate(expr.getType())) {
      aggregate(expr);
    } else if (expr.getType()->isFunctionType() || expr.getType()->isFunctionPointerType()) {
      return;
    } else if (expr.isGLValue()) {
      lvalue(expr);
    } else {
      value(expr);
    }
  });
}

Values FunctionLowering::lowerValue(const Expr& expr) {
  using clang::Stmt;
  switch (expr.getStmtClass()) {
    case Stmt::ImplicitCastExprClass:
    case Stmt::CStyleCastExprClass: return cast(llvm::cast<clang::CastExpr>(expr));
    case Stmt::UnaryOperatorClass: return unary(llvm::cast<clang::UnaryOperator>(expr));
    case Stmt::BinaryOperatorClass: return binary(llvm::cast<clang::BinaryOperator>(expr));
    case Stmt::CompoundAssignOperatorClass: return compoundAssignment(llvm::cast<clang::CompoundAssignOperator>(expr));
    case Stmt::ConditionalOperatorClass:
    case Stmt::BinaryConditionalOperatorClass: return conditional(llvm::cast<clang::AbstractConditionalOperator>(expr));
    case Stmt::CallExprClass: return call(llvm::cast<clang::CallExpr>(expr));
    case Stmt::InitListExprClass: return vectorLiteral(llvm::cast<clang::InitListExpr>(expr));
    case Stmt::ExtVectorElementExprClass: return swizzle(llvm::cast<clang::ExtVectorElementExpr>(expr));
    case Stmt::ExprWithCleanupsClass:
    case Stmt::ConstantExprClass: return value(*llvm::cast<clang::FullExpr>(expr).getSubExpr());
    case Stmt::OpaqueValueExprClass: return sharedValues_.lookup(llvm::cast<clang::OpaqueValueExpr>(&expr));
    case Stmt::CompoundLiteralExprClass:
    case Stmt::MemberExprClass:
    case Stmt::ArraySubscriptExprClass: return read(expr);
    case Stmt::AsTypeExprClass:
      return b_.reinterpret(value(*llvm::cast<clang::AsTypeExpr>(expr).getSrcExpr()), types_.numberOf(expr.getType()));
    case Stmt::ConvertVectorExprClass: {
      const Expr& source = *llvm::cast<clang::ConvertVectorExpr>(expr).getSrcExpr();
      return convert(value(source), source.getType(), expr.getType());
    }
    case Stmt::ShuffleVectorExprClass: return shuffleVector(llvm::cast<clang::ShuffleVectorExpr>(expr));
    case Stmt::ImplicitValueInitExprClass: {
      const Number type = types_.numberOf(expr.getType());
      return Values(type.count, b_.zero(type.scalar));
    }
    case Stmt::StmtExprClass: {
      const bool isVoid = expr.getType()->isVoidType();
      const Place result = isVoid ? Place{} : allocate(expr.getType());
      lowerStatementExpression(llvm::cast<clang::StmtExpr>(expr), result);
      return isVoid ? Values{} : read({result}, expr.getType());
    }
    default: {
      Values values = constant(expr);
      if (values.empty()) throw Unsupported{"this kind of expression is not supported"};
      return values;
    }
  }
}

Values FunctionLowering::constant(const Expr& expr) {
  Values values;
  if (const auto bits = program_.evaluate(expr)) {
    const Scalar type = types_.numberOf(expr.getType()).scalar;
    for (const uint64_t element : *bits) values.push_back(b_.function().constant(type, element));
  }
  return values;
}

Values FunctionLowering::convert(Values values, QualType from, QualType to) {
  const Number source = types_.numberOf(from);
  const Number target = types_.numberOf(to);
  if (source.isWide && to->isBooleanType()) return {b_.fromTruth(isWideNonZero(b_, values), Scalar::I8)};
  if (source.isWide || target.isWide) {
    values = convertWide(b_, values, source, target.isWide ? target : target.element());
    values.resize(target.count, values[0]);
    return values;
  }
  for (Value*& element : values) {
    element = to->isBooleanType() ? b_.fromTruth(b_.isNonZero(element), Scalar::I8) : b_.cast(element, source, target);
  }
  if (values.size() == 1) values.resize(target.count, values[0]);
  return values;
}

Values FunctionLowering::cast(const clang::CastExpr& expr) {
  const Expr& operand = *expr.getSubExpr();
  const QualType type = expr.getType();
  switch (expr.getCastKind()) {
    case clang::CK_LValueToRValue:
    case clang::CK_NoOp:

    case clang::CK_AtomicToNonAtomic:
    case clang::CK_NonAtomicToAtomic: return value(operand);
    case clang::CK_ToVoid: discard(operand); return {};
    case clang::CK_ArrayToPointerDecay: return {address(operand)};
    case clang::CK_AddressSpaceConversion:
    case clang::CK_BitCast: return b_.reinterpret(value(operand), types_.numberOf(type));
    case clang::CK_NullToPointer:
    case clang::CK_ZeroToOCLOpaqueType: return {b_.zero(types_.numberOf(type).scalar)};
    case clang::CK_BooleanToSignedIntegral:
      return {b_.fromTruth(condition(operand), types_.numberOf(type).scalar, true)};
    case clang::CK_IntegralToFloating:
    case clang::CK_FloatingCast:
      // Folded here, so that a double literal which only ever serves as a float does not count as a use of doubles.
      if (llvm::isa<clang::FloatingLiteral, clang::IntegerLiteral>(operand.IgnoreParens())) {
        if (Values folded = constant(expr); !folded.empty()) return folded;
      }
      [[fallthrough]];
    case clang::CK_IntegralCast:
    case clang::CK_IntegralToBoolean:
    case clang::CK_IntegralToPointer:
    case clang::CK_FloatingToIntegral:
    case clang::CK_FloatingToBoolean:
    case clang::CK_PointerToBoolean:
    case clang::CK_PointerToIntegral:
    case clang::CK_IntToOCLSampler:
    case clang::CK_VectorSplat: return convert(value(operand), operand.getType(), type);
    default: throw Unsupported{"this kind of conversion is not supported"};
  }
}

Values FunctionLowering::unary(const clang::UnaryOperator& expr) {
  const Expr& operand = *expr.getSubExpr();
  if (expr.isIncrementDecrementOp()) return increment(expr);
  if (expr.getOpcode() == clang::UO_AddrOf) return {address(operand)};
  if (expr.getType()->isVoidType()) {
    discard(operand);
    return {};
  }
  const Number type = types_.numberOf(expr.getType());
  if (types_.numberOf(operand.getType()).isWide) {
    if (expr.getOpcode() == clang::UO_LNot) return {b_.fromTruth(b_.negate(condition(operand)), type.scalar)};
    if (expr.getOpcode() == clang::UO_Minus)
      return arithmetic(clang::BO_Sub, type, Values(2, b_.zero(type.scalar)), value(operand));
  }
  Values values = value(operand);
  for (Value*& x : values) {
    switch (expr.getOpcode()) {
      case clang::UO_Plus:
      case clang::UO_Extension: break;
      case clang::UO_Not: x = b_.binary(Op::Xor, x, -1); break;
      case clang::UO_LNot: x = b_.fromTruth(b_.negate(b_.isNonZero(x)), type.scalar, type.count > 1); break;
      case clang::UO_Minus:
        if (x->isConstant()) {
          const uint64_t sign = uint64_t{1} << (ir::bitsOf(type.scalar) - 1);
          x = b_.function().constant(type.scalar, type.isFloat() ? x->bits[0] ^ sign : 0 - x->bits[0]);
        } else {
          x = type.isFloat() ? b_.unary(Op::FNeg, x)
                             : arithmetic(clang::BO_Sub, type.element(), {b_.zero(type.scalar)}, {x})[0];
        }
        break;
      default: throw Unsupported{"this operator is not supported"};
    }
  }
  return values;
}

Values FunctionLowering::increment(const clang::UnaryOperator& expr) {
  const QualType type = expr.getSubExpr()->getType();
  const Number number = types_.numberOf(type);
  const LValue object = lvalue(*expr.getSubExpr());
  const Values before = read(object, type);
  Value* one = number.isFloat() ? b_.real(number.scalar, 1) : b_.integer(ir::integerOfBytes(number.elementBytes()), 1);
  Values after = type->isPointerType()
                     ? Values{advance(before[0], type, one, expr.isDecrementOp())}
                     : arithmetic(expr.isIncrementOp() ? clang::BO_Add : clang::BO_Sub, number, before, {one});
  if (type->isBooleanType()) after = convert(after, type, type);
  write(object, after);
  return expr.isPrefix() ? after : before;
}

Values FunctionLowering::arithmetic(clang::BinaryOperatorKind kind, Number type, const Values& left,
                                    const Values& right) {
  const Op op = arithmeticOp(kind, type);

  const bool swapped = kind == clang::BO_GT || kind == clang::BO_GE;
  if (type.isWide) return computeWide(b_, op, swapped ? right : left, swapped ? left : right);
  Values results;
  for (unsigned i = 0; i < type.count; ++i) {
    Value* a = component(left, i);
    Value* b = component(right, i);
    if (ir::isPointer(type.scalar)) {
      a = b_.bitcast(a, Scalar::I64);
      b = b_.bitcast(b, Scalar::I64);
    } else if (clang::BinaryOperator::isShiftOp(kind)) {
      const int64_t mask = ir::bitsOf(type.scalar) - 1;
      b = b->isConstant() ? b_.integer(type.scalar, b->asSigned() & mask)
                          : b_.binary(Op::And, b_.resize(b, type.scalar, false), mask);
    }
    results.push_back(b_.binary(op, swapped ? b : a, swapped ? a : b));
  }
  return results;
}

Values FunctionLowering::truths(const clang::BinaryOperator& expr) {
  const Expr& left = *expr.getLHS();
  const Expr& right = *expr.getRHS();
  const bool isAnd = expr.getOpcode() == clang::BO_LAnd;
  if (expr.isLogicalOp() && !expr.getType()->isVectorType()) {
    const Emitter::BlockBody rest = [&] { return Values{condition(right)}; };
    const Emitter::BlockBody decided = [&] { return Values{b_.boolean(!isAnd)}; };
    return b_.choose(condition(left), isAnd ? rest : decided, isAnd ? decided : rest);
  }
  const Values a = value(left);
  const Values b = value(right);
  if (expr.isComparisonOp()) return arithmetic(expr.getOpcode(), types_.numberOf(left.getType()), a, b);
  Values results;
  for (size_t i = 0; i < std::max(a.size(), b.size()); ++i) {
    Value* first = b_.isNonZero(component(a, i));
    results.push_back(b_.binary(isAnd ? Op::And : Op::Or, first, b_.isNonZero(component(b, i))));
  }
  return results;
}

Value* FunctionLowering::index(const Expr& expr) {
  return b_.cast(scalar(expr), types_.numberOf(expr.getType()), {Scalar::I64});
}

Value* FunctionLowering::advance(Value* pointer, QualType type, Value* index, bool backwards) {
  const int64_t stride = types_.sizeOf(type->getPointeeType());
  return b_.addressOf(b_.element({pointer}, index, backwards ? -stride : stride));
}

Value* FunctionLowering::pointerArithmetic(const clang::BinaryOperator& expr) {
  const Expr& left = *expr.getLHS();
  const Expr& right = *expr.getRHS();
  if (!left.getType()->isPointerType()) {
    Value* steps = index(left);
    return advance(scalar(right), right.getType(), steps, false);
  }
  Value* pointer = scalar(left);
  if (!right.getType()->isPointerType())
    return advance(pointer, left.getType(), index(right), expr.getOpcode() == clang::BO_Sub);
  Value* bytes = arithmetic(clang::BO_Sub, {pointer->type.scalar}, {pointer}, value(right))[0];
  const auto stride = static_cast<uint64_t>(types_.sizeOf(left.getType()->getPointeeType()));
  if (llvm::isPowerOf2_64(stride)) return b_.binary(Op::AShr, bytes, llvm::Log2_64(stride));
  return b_.binary(Op::SDiv, bytes, static_cast<int64_t>(stride));
}

const clang::BinaryOperator* FunctionLowering::fusibleProduct(const clang::BinaryOperator& sum,
                                                              const Expr& operand) const {
  const auto* product = dyn_cast<clang::BinaryOperator>(operand.IgnoreParens());
  if (product == nullptr || product->getOpcode() != clang::BO_Mul || !product->getType()->hasFloatingRepresentation()) {
    return nullptr;
  }
  const clang::FPOptions options = sum.getFPFeaturesInEffect(program_.context.getLangOpts());
  return options.allowFPContractWithinStatement() || options.allowFPContractAcrossStatement() ? product : nullptr;
}

Values FunctionLowering::multiplyAdd(const Values& a, const Values& b, const Values& c, bool negateProduct,
                                     bool negateAddend) {
  Values results;
  for (size_t i = 0; i < c.size(); ++i) {
    Value* factor = negateProduct ? b_.unary(Op::FNeg, component(a, i)) : component(a, i);
    Value* addend = negateAddend ? b_.unary(Op::FNeg, c[i]) : c[i];
    results.push_back(b_.emit(Op::Mad, addend->type, {factor, component(b, i), addend}));
  }
  return results;
}

Values FunctionLowering::binary(const clang::BinaryOperator& expr) {
  const Expr& left = *expr.getLHS();
  const Expr& right = *expr.getRHS();
  if (expr.isCommaOp()) {
    discard(left);
    return value(right);
  }
  if (expr.isAssignmentOp()) {
    Values values = value(right);
    write(lvalue(left), values);
    return values;
  }
  const Number type = types_.numberOf(expr.getType());
  if (expr.isComparisonOp() || expr.isLogicalOp()) {
    Values results = truths(expr);
    for (Value*& truth : results) truth = b_.fromTruth(truth, type.scalar, type.count > 1);
    return results;
  }
  if (left.getType()->isPointerType() || right.getType()->isPointerType()) return {pointerArithmetic(expr)};
  if (expr.isAdditiveOp()) {
    const bool subtracts = expr.getOpcode() == clang::BO_Sub;
    if (const auto* product = fusibleProduct(expr, left)) {
      const Values a = value(*product->getLHS());
      const Values b = value(*product->getRHS());
      return multiplyAdd(a, b, value(right), false, subtracts);
    }
    if (const auto* product = fusibleProduct(expr, right)) {
      const Values c = value(left);
      const Values a = value(*product->getLHS());
      return multiplyAdd(a, value(*product->getRHS()), c, subtracts, false);
    }
  }
  const Values a = value(left);
  return arithmetic(expr.getOpcode(), type, a, value(right));
}

Values FunctionLowering::compoundAssignment(const clang::CompoundAssignOperator& expr) {
  const clang::BinaryOperatorKind op = clang::BinaryOperator::getOpForCompoundAssignment(expr.getOpcode());
  const Expr& right = *expr.getRHS();
  const QualType type = expr.getLHS()->getType();
  const QualType wide = expr.getComputationResultType();
  const auto* product = clang::BinaryOperator::isAdditiveOp(op) ? fusibleProduct(expr, right) : nullptr;
  const Values first = type->isPointerType() ? Values{index(right)} : value(product ? *product->getLHS() : right);
  const Values second = product ? value(*product->getRHS()) : Values{};
  const LValue object = lvalue(*expr.getLHS());
  Values values = read(object, type);
  if (type->isPointerType()) {
    values = {advance(values[0], type, first[0], op == clang::BO_Sub)};
  } else {
    values = convert(values, type, wide);
    values = product ? multiplyAdd(first, second, values, op == clang::BO_Sub, false)
                     : arithmetic(op, types_.numberOf(wide), values, first);
    values = convert(values, wide, type);
  }
  write(object, values);
  return values;
}

Values FunctionLowering::conditional(const clang::AbstractConditionalOperator& expr) {
  if (const auto* shortForm = dyn_cast<clang::BinaryConditionalOperator>(&expr)) {
    Values common = value(*shortForm->getCommon());
    sharedValues_[shortForm->getOpaqueValue()] = std::move(common);
  }
  const auto side = [&](const Expr* operand) {
    return [&, operand] {
      if (!expr.getType()->isVoidType()) return value(*operand);
      discard(*operand);
      return Values{};
    };
  };
  if (!expr.getCond()->getType()->isVectorType()) {
    return b_.choose(condition(*expr.getCond()), side(expr.getTrueExpr()), side(expr.getFalseExpr()));
  }
  Values results = value(*expr.getCond());
  const Values a = value(*expr.getTrueExpr());
  const Values b = value(*expr.getFalseExpr());
  for (size_t i = 0; i < results.size(); ++i)
    results[i] = b_.select(b_.isNegative(results[i]), component(a, i), component(b, i));
  return results;
}

Values FunctionLowering::vectorLiteral(const clang::InitListExpr& expr) {
  const Number type = types_.numberOf(expr.getType());
  Values values;
  for (const Expr* part : expr.inits()) llvm::append_range(values, value(*part));
  values.resize(type.count, b_.zero(type.scalar));
  return values;
}

Values FunctionLowering::swizzle(const clang::ExtVectorElementExpr& expr) {
  if (expr.isArrow()) return read(lvalue(expr), expr.getType());
  const Values whole = value(*expr.getBase());
  llvm::SmallVector<uint32_t, 16> components;
  expr.getEncodedElementAccess(components);
  Values values;
  for (const uint32_t i : components) values.push_back(i < whole.size() ? whole[i] : b_.zero(whole[0]->type.scalar));
  return values;
}

}  // namespace cl2cm::frontend
