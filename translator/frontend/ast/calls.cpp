#include "translator/frontend/ast/clang_builtins.h"
#include "translator/frontend/ast/function_lowering.h"
#include "translator/frontend/builtin_calls.h"
#include "translator/ir/error.h"

namespace cl2cm::frontend {
namespace {

using clang::Expr;
using ir::Value;
using ir::Values;
using llvm::dyn_cast;

const clang::StringLiteral* stringBehind(const Expr& expr) {
  const Expr* inner = expr.IgnoreParenCasts();
  if (const auto* predefined = dyn_cast<clang::PredefinedExpr>(inner)) return predefined->getFunctionName();
  if (const auto* reference = dyn_cast<clang::DeclRefExpr>(inner)) {
    const auto* variable = dyn_cast<clang::VarDecl>(reference->getDecl());
    if (variable == nullptr || variable->getAnyInitializer() == nullptr) return nullptr;
    const clang::QualType type = variable->getType();
    if (!type.isConstQualified() && Types::spaceOf(type) != ir::Space::Constant) return nullptr;
    inner = variable->getAnyInitializer()->IgnoreParenCasts();
  }
  return dyn_cast<clang::StringLiteral>(inner);
}

}  // namespace

Values FunctionLowering::call(const clang::CallExpr& expr, const Place& result) {
  const clang::FunctionDecl* callee = expr.getDirectCallee();
  if (callee == nullptr) throw Unsupported{"calls through pointers are not supported", expr.getExprLoc()};
  const std::string_view name = callee->getName();
  if (callee->isDefined()) return callProgramFunction(expr, *callee, result);
  if (name == "printf") return {callPrintf(expr)};
  if (name.starts_with(kClangPrefix)) return callClangBuiltin(expr, name.substr(kClangPrefix.size()));
  // Clang declares these three anew for each call.
  const bool isClangs =
      callee->getCanonicalDecl()->isImplicit() || name == "to_global" || name == "to_local" || name == "to_private";
  if (isClangs || program_.settings.library || name.starts_with("intel_sub_group_")) return callBuiltin(expr, name);
  return callProgramFunction(expr, *callee, result);
}

Values FunctionLowering::callProgramFunction(const clang::CallExpr& expr, const clang::FunctionDecl& callee,
                                             const Place& result) {
  if (callee.isVariadic()) throw Unsupported{"variadic functions are not supported", expr.getExprLoc()};
  Values arguments;
  std::vector<ir::Type> resultTypes;
  if (Types::isAggregate(expr.getType())) {
    arguments.push_back(b_.addressOf(result));
  } else if (!expr.getType()->isVoidType()) {
    const Number type = types_.numberOf(expr.getType());
    resultTypes.assign(type.count, type.scalar);
  }
  for (const Expr* argument : expr.arguments()) {
    if (Types::isAggregate(argument->getType())) {
      const Place copy = allocate(argument->getType());
      initialize(copy, argument->getType(), *argument);
      arguments.push_back(copy.base);
    } else {
      llvm::append_range(arguments, value(*argument));
    }
  }
  return b_.call(program_.symbolOf(callee), std::move(arguments), resultTypes);
}

Values FunctionLowering::callBuiltin(const clang::CallExpr& expr, std::string_view name) {
  BuiltinCall builtin{.name = name, .result = types_.describe(expr.getType())};
  for (const Expr* argument : expr.arguments()) {
    if (Types::isAggregate(argument->getType())) throw Unsupported{"'" + std::string(name) + "' is not supported"};
    builtin.args.push_back({types_.describe(argument->getType()), value(*argument)});
  }
  try {
    return emitBuiltin(b_, builtin);
  } catch (const ir::CompileError& error) {
    throw Unsupported{error.what()};
  }
}

Value* FunctionLowering::printfString(const Expr& expr) {
  if (const auto* choice = dyn_cast<clang::ConditionalOperator>(expr.IgnoreParenCasts())) {
    return b_.choose(
        condition(*choice->getCond()), [&] { return Values{printfString(*choice->getTrueExpr())}; },
        [&] { return Values{printfString(*choice->getFalseExpr())}; })[0];
  }
  const clang::StringLiteral* text = stringBehind(expr);
  if (text == nullptr) throw Unsupported{"printf needs a string literal here", expr.getExprLoc()};
  return program_.printfTable.emitIndex(b_, text->getBytes().split('\0').first.str());
}

Value* FunctionLowering::callPrintf(const clang::CallExpr& expr) {
  if (expr.getNumArgs() == 0) throw Unsupported{"printf needs a format"};
  Value* format = printfString(*expr.getArg(0));
  const clang::StringLiteral* text = stringBehind(*expr.getArg(0));
  const std::string conversions = text != nullptr ? conversionsOf(text->getBytes()) : "";
  std::vector<SourceValue> args;
  for (unsigned i = 1; i < expr.getNumArgs(); ++i) {
    const Expr* argument = expr.getArg(i);
    const bool isString = i <= conversions.size() ? conversions[i - 1] == 's' : stringBehind(*argument) != nullptr;
    if (isString) {
      args.push_back({{.kind = SourceType::Kind::Number}, {printfString(*argument)}});
      continue;
    }
    if (Types::isAggregate(argument->getType()))
      throw Unsupported{"printf cannot print a struct", argument->getExprLoc()};
    // A float stays a float, so that printing one needs no doubles.
    const auto* promotion = dyn_cast<clang::ImplicitCastExpr>(argument);
    if (promotion != nullptr && promotion->getCastKind() == clang::CK_FloatingCast) argument = promotion->getSubExpr();
    SourceValue& printed = args.emplace_back(SourceValue{types_.describe(argument->getType()), value(*argument)});
    if (printed.type.number.isWide) printed = {{SourceType::Kind::Number, printed.type.number.element()}, {printed[0]}};
  }
  return emitPrintf(b_, format, args);
}

}  // namespace cl2cm::frontend
