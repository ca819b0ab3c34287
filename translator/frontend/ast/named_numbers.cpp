#include <clang/Basic/SourceManager.h>
#include <clang/Lex/Lexer.h>

#include "translator/frontend/ast/program_lowering.h"

namespace cl2cm::frontend {
namespace {

// The macro without parameters whose whole body the expression is.
llvm::StringRef macroOf(const clang::Expr& expr, const clang::ASTContext& context) {
  const clang::SourceManager& sources = context.getSourceManager();
  const auto inBody = [&](clang::SourceLocation where) {
    while (sources.isMacroArgExpansion(where)) where = sources.getImmediateSpellingLoc(where);
    return where;
  };
  const clang::SourceLocation first = inBody(expr.getBeginLoc());
  const clang::SourceLocation last = inBody(expr.getEndLoc());
  if (!first.isMacroID() || sources.getFileID(first) != sources.getFileID(last) ||
      sources.isInSystemHeader(sources.getSpellingLoc(first)))
    return {};
  const unsigned length =
      clang::Lexer::MeasureTokenLength(sources.getSpellingLoc(last), sources, context.getLangOpts());
  const clang::CharSourceRange use = sources.getImmediateExpansionRange(first);
  const bool isWhole = use.getBegin() == use.getEnd() && sources.isAtStartOfImmediateMacroExpansion(first) &&
                       sources.isAtEndOfImmediateMacroExpansion(last.getLocWithOffset(static_cast<int>(length)));
  return isWhole ? clang::Lexer::getImmediateMacroName(first, sources, context.getLangOpts()) : "";
}

llvm::StringRef nameOf(const clang::Expr& expr, const clang::ASTContext& context) {
  if (const auto* reference = llvm::dyn_cast<clang::DeclRefExpr>(&expr)) return reference->getDecl()->getName();
  // Clang finds the ends of any other expression by walking down it.
  const auto* sign = llvm::dyn_cast<clang::UnaryOperator>(&expr);
  const bool isShort = llvm::isa<clang::ParenExpr, clang::IntegerLiteral, clang::FloatingLiteral>(
      sign != nullptr ? sign->getSubExpr() : &expr);
  return isShort ? macroOf(expr, context) : "";
}

}  // namespace

void ProgramLowering::noteNumber(const clang::Expr& expr, ir::Location user) {
  const clang::QualType type = expr.getType();
  if (settings.library || !(type->isIntegerType() || type->isRealFloatingType())) return;
  const clang::Expr& written = *expr.IgnoreImpCasts();
  // A name stands for one kind of number.
  const llvm::StringRef name =
      written.getType()->isIntegerType() == type->isIntegerType() ? nameOf(written, context) : "";
  const auto bits = name.empty() ? std::nullopt : evaluate(expr);
  if (!bits || bits->size() != 1) return;
  const ir::Scalar scalar = types.numberOf(type).scalar;
  module_.numbers.push_back({user, name.str(), scalar, bits->front() & ir::maskOf(scalar)});
}

}  // namespace cl2cm::frontend
