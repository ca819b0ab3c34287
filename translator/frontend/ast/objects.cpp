// Expressions that stand for memory: variables, members, elements, and whole structs and arrays.
#include <clang/AST/ExprCXX.h>

#include "translator/frontend/ast/function_lowering.h"
#include "translator/frontend/ast/part_names.h"

namespace cl2cm::frontend {
namespace {

using clang::Expr;
using clang::QualType;
using ir::Scalar;
using ir::Value;
using ir::Values;
using llvm::dyn_cast;

// Larger objects are copied by a loop, which keeps them in memory.
constexpr size_t kMaxCopiedLeaves = 256;
// The fourth of three selected components, as in v.xyz.hi.
constexpr uint32_t kNoComponent = ~0U;

// The array that `pointer` is the decayed form of, if any.
const Expr* decayedArray(const Expr& pointer) {
  const auto* cast = dyn_cast<clang::ImplicitCastExpr>(pointer.IgnoreParens());
  return cast != nullptr && cast->getCastKind() == clang::CK_ArrayToPointerDecay ? cast->getSubExpr() : nullptr;
}

}  // namespace

Place FunctionLowering::allocate(QualType type, std::string name) {
  return b_.allocate(types_.sizeOf(type), types_.alignmentOf(type), std::move(name));
}

void FunctionLowering::declare(const clang::VarDecl& declaration) {
  const auto alignment = static_cast<unsigned>(program_.context.getDeclAlign(&declaration).getQuantity());
  variables_[&declaration] =
      b_.allocate(types_.sizeOf(declaration.getType()), alignment, declaration.getNameAsString());
  nameParts(types_, declaration.getType(), *variables_[&declaration].base);
}

Place FunctionLowering::variable(const clang::VarDecl& declaration) {
  if (const auto found = variables_.find(&declaration); found != variables_.end()) return found->second;
  const ir::Space space = Types::spaceOf(declaration.getType());
  if (const std::string* symbol = program_.symbolOf(declaration)) return {b_.global(*symbol, space)};
  const clang::VarDecl* definition = nullptr;
  const Expr* initializer = declaration.getAnyInitializer(definition);
  if (initializer == nullptr) throw Unsupported{"'" + declaration.getNameAsString() + "' has no initialiser"};
  const Place copy = allocate(definition->getType(), declaration.getNameAsString());
  initialize(copy, definition->getType(), *initializer);
  return copy;
}

Place FunctionLowering::pointee(const Expr& pointer) {
  if (const Expr* array = decayedArray(pointer)) return aggregate(*array);
  return {scalar(pointer)};
}

Value* FunctionLowering::address(const Expr& object) {
  const LValue found = lvalue(object);
  if (found.place.space() != Types::spaceOf(object.getType()) && found.place.space() == ir::Space::Private) {
    throw Unsupported{"taking the address of constant data that holds pointers is not supported; index it directly"};
  }
  return b_.addressOf(found.place);
}

FunctionLowering::LValue FunctionLowering::lvalue(const Expr& expr) {
  const Expr& inner = *expr.IgnoreParens();
  const Visit visit(*this, inner);
  LValue object = lowerLValue(inner);
  object.place.isVolatile |= expr.getType().isVolatileQualified();
  return object;
}

FunctionLowering::LValue FunctionLowering::lowerLValue(const Expr& expr) {
  if (const auto* reference = dyn_cast<clang::DeclRefExpr>(&expr)) {
    if (const auto* declaration = dyn_cast<clang::VarDecl>(reference->getDecl())) return {variable(*declaration)};
  } else if (const auto* element = dyn_cast<clang::ArraySubscriptExpr>(&expr)) {
    return subscript(*element);
  } else if (const auto* member = dyn_cast<clang::MemberExpr>(&expr)) {
    const Place whole = member->isArrow() ? pointee(*member->getBase()) : aggregate(*member->getBase());
    return {whole.at(types_.offsetOf(llvm::cast<clang::FieldDecl>(member->getMemberDecl())))};
  } else if (const auto* selection = dyn_cast<clang::ExtVectorElementExpr>(&expr)) {
    const LValue whole = selection->isArrow() ? LValue{pointee(*selection->getBase())} : lvalue(*selection->getBase());
    LValue part{whole.place};
    selection->getEncodedElementAccess(part.components);
    if (!whole.components.empty()) {
      for (uint32_t& i : part.components) i = i < whole.components.size() ? whole.components[i] : kNoComponent;
    }
    return part;
  } else if (const auto* op = dyn_cast<clang::UnaryOperator>(&expr); op && op->getOpcode() == clang::UO_Deref) {
    return {pointee(*op->getSubExpr())};
  } else if (const auto* text = dyn_cast<clang::StringLiteral>(&expr)) {
    return {{b_.global(program_.symbolOf(*text), ir::Space::Constant)}};
  } else if (const auto* predefined = dyn_cast<clang::PredefinedExpr>(&expr)) {
    return lvalue(*predefined->getFunctionName());
  } else if (const auto* literal = dyn_cast<clang::CompoundLiteralExpr>(&expr)) {
    // Its address may be kept, so it must outlive the block that this expression ends up in.
    auto& top = b_.function().body->instructions;
    b_.enter(*b_.function().body);
    const Place place = allocate(expr.getType());
    b_.leave();
    std::rotate(top.begin(), top.end() - 1, top.end());
    initialize(place, expr.getType(), *literal->getInitializer());
    return {place};
  } else if (const auto* temporary = dyn_cast<clang::MaterializeTemporaryExpr>(&expr)) {
    return {aggregate(*temporary->getSubExpr())};
  } else if (const auto* cast = dyn_cast<clang::CastExpr>(&expr); cast && expr.isGLValue()) {
    return lvalue(*cast->getSubExpr());
  }
  if (expr.isGLValue()) throw Unsupported{"this kind of expression is not supported", expr.getExprLoc()};
  const Place temporary = allocate(expr.getType());
  initialize(temporary, expr.getType(), expr);
  return {temporary};
}

FunctionLowering::LValue FunctionLowering::subscript(const clang::ArraySubscriptExpr& expr) {
  const Expr& base = *expr.getBase();
  const LValue whole = base.getType()->isVectorType() ? lvalue(base) : LValue{pointee(base)};
  Value* position = index(*expr.getIdx());
  if (!whole.components.empty()) {
    Values positions;
    for (const uint32_t i : whole.components) positions.push_back(b_.integer(Scalar::I64, i));
    position = b_.pick(positions, position);
  }
  return {b_.element(whole.place, position, types_.sizeOf(expr.getType()))};
}

Place FunctionLowering::aggregate(const Expr& outer) {
  const Expr& expr = *outer.IgnoreParens();
  const QualType type = expr.getType();
  const auto* literal = dyn_cast<clang::CompoundLiteralExpr>(&expr);
  if (literal == nullptr &&
      (expr.isGLValue() || llvm::isa<clang::MemberExpr, clang::ArraySubscriptExpr, clang::StringLiteral>(expr))) {
    return lvalue(expr).place;
  }
  const Visit visit(*this, expr);
  const auto* cast = dyn_cast<clang::CastExpr>(&expr);
  if (cast != nullptr && cast->getCastKind() != clang::CK_ToUnion) return aggregate(*cast->getSubExpr());
  if (const auto* wrapper = dyn_cast<clang::FullExpr>(&expr)) return aggregate(*wrapper->getSubExpr());
  if (const auto* op = dyn_cast<clang::BinaryOperator>(&expr)) {
    if (op->isCommaOp()) discard(*op->getLHS());
    const Place source = aggregate(*op->getRHS());
    if (op->isCommaOp()) return source;
    const Place target = lvalue(*op->getLHS()).place;
    copy(target, &source, type);
    return target;
  }

  const Place result = allocate(type);
  if (literal != nullptr) {
    initialize(result, type, *literal->getInitializer());
  } else if (cast != nullptr) {
    initialize(result, cast->getSubExpr()->getType(), *cast->getSubExpr());
  } else if (const auto* invocation = dyn_cast<clang::CallExpr>(&expr)) {
    call(*invocation, result);
  } else if (const auto* statements = dyn_cast<clang::StmtExpr>(&expr)) {
    lowerStatementExpression(*statements, result);
  } else if (const auto* choice = dyn_cast<clang::ConditionalOperator>(&expr)) {
    const auto side = [&](const Expr* operand) {
      return [&, operand] {
        initialize(result, type, *operand);
        return Values{};
      };
    };
    b_.ifElse(condition(*choice->getCond()), side(choice->getTrueExpr()), side(choice->getFalseExpr()));
  } else {
    throw Unsupported{"this kind of expression is not supported", expr.getExprLoc()};
  }
  return result;
}

Values FunctionLowering::read(const Expr& object) {
  if (const auto* literal = dyn_cast<clang::CompoundLiteralExpr>(&object)) return value(*literal->getInitializer());
  if (const auto* reference = dyn_cast<clang::DeclRefExpr>(&object)) {
    const auto* declaration = dyn_cast<clang::VarDecl>(reference->getDecl());
    const QualType type = object.getType();
    const bool isFixed = (type->isSamplerT() && declaration != nullptr && !declaration->hasLocalStorage()) ||
                         (Types::spaceOf(type) == ir::Space::Constant && !type.isVolatileQualified());
    if (const Expr* initializer = isFixed && declaration != nullptr ? declaration->getAnyInitializer() : nullptr) {
      Values values = constant(*initializer);
      return values.empty() ? value(*initializer) : values;
    }
  } else if (const auto* selection = dyn_cast<clang::ExtVectorElementExpr>(&object)) {
    if (llvm::isa<clang::CompoundLiteralExpr>(selection->getBase()->IgnoreParens())) return swizzle(*selection);
  } else if (const auto* element = dyn_cast<clang::ArraySubscriptExpr>(&object)) {
    // Selecting among the components lets a private vector stay in registers.
    const QualType whole = element->getBase()->getType();
    if (whole->isVectorType() && Types::spaceOf(whole) == ir::Space::Private) {
      const Values components = value(*element->getBase());
      return {b_.pick(components, index(*element->getIdx()))};
    }
  }
  return read(lvalue(object), object.getType());
}

Values FunctionLowering::read(const LValue& object, QualType type) {
  const Number number = types_.numberOf(type);
  if (object.components.empty()) return b_.read(object.place, number);
  Values values;
  for (const uint32_t i : object.components) {
    values.push_back(i == kNoComponent ? b_.zero(number.scalar)
                                       : b_.read(object.place.at(i * number.elementBytes()), number.scalar));
  }
  return values;
}

void FunctionLowering::write(const LValue& object, const Values& values) {
  if (object.components.empty()) return b_.write(object.place, values);
  for (const auto& [i, element] : llvm::zip(object.components, values)) {
    if (i != kNoComponent) b_.write(object.place.at(int64_t{i} * ir::bytesOf(element->type.scalar)), element);
  }
}

void FunctionLowering::initialize(const Place& place, QualType type, const Expr& initializer) {
  program_.forEachPart(initializer, type, 0, [&](const Expr* part, QualType partType, int64_t offset) {
    Place target = place.at(offset);
    target.isVolatile = partType.isVolatileQualified();
    if (part == nullptr) {
      copy(target, nullptr, partType);
    } else if (Types::isAggregate(partType)) {
      const Place source = aggregate(*part);
      copy(target, &source, partType);
    } else {
      b_.write(target, value(*part));
    }
  });
}

void FunctionLowering::copy(const Place& to, const Place* from, QualType type) {
  const auto sourceOf = [&](const Place& place, Scalar scalar) {
    return from != nullptr ? b_.read(place, scalar) : b_.zero(scalar);
  };
  const Place source = from != nullptr ? *from : to;
  if (const auto leaves = types_.leavesOf(type, kMaxCopiedLeaves)) {
    Values values;
    for (const Leaf& leaf : *leaves) values.push_back(sourceOf(source.at(leaf.offset), leaf.scalar));
    for (const auto& [leaf, element] : llvm::zip(*leaves, values)) b_.write(to.at(leaf.offset), element);
    return;
  }
  const Scalar grain = types_.grainOf(type);
  const auto bytes = [&](int64_t count) { return b_.integer(Scalar::I64, count); };
  b_.countedLoop(bytes(0), bytes(types_.sizeOf(type)), bytes(ir::bytesOf(grain)), [&](Value* offset) {
    Value* element = sourceOf(from != nullptr ? b_.element(source, offset, 1) : source, grain);
    b_.write(b_.element(to, offset, 1), element);
  });
}

}  // namespace cl2cm::frontend
