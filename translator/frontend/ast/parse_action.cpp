#include "translator/frontend/ast/parse_action.h"

#include <clang/AST/ASTConsumer.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Parse/Parser.h>
#include <clang/Sema/EnterExpressionEvaluationContext.h>

#include "translator/frontend/comments.h"
#include "translator/frontend/limits.h"

namespace cl2cm::frontend {
namespace {

constexpr intptr_t kMaxParserStackBytes = 16 << 20;

void reportError(clang::DiagnosticsEngine& diagnostics, clang::SourceLocation where, const std::string& message) {
  diagnostics.Report(where, diagnostics.getCustomDiagID(clang::DiagnosticsEngine::Error, "%0")) << message;
}

// Clang has no way to stop in the middle of a macro or an expression, so this throws through its parser.
class TokenLimits {
 public:
  explicit TokenLimits(const clang::Preprocessor& preprocessor)
      : preprocessor_(preprocessor), stackTop_(stackPosition()) {}

  void operator()(const clang::Token& token) {
    const auto refuse = [&](const std::string& message) { throw Unsupported{message, token.getLocation()}; };
    // Pasting can double the length of a token at each step.
    work_ += token.isAnnotation() ? 1 : 1 + token.getLength() / 16;
    if (work_ > kMaxPreprocessorTokens) {
      refuse("macro expansion handles more than " + std::to_string(kMaxPreprocessorTokens) + " tokens");
    }
    if (stackTop_ - stackPosition() > kMaxParserStackBytes) refuse("the code is nested too deeply");
    if (preprocessor_.getTokenCount() == parsedTokens_) return;
    parsedTokens_ = preprocessor_.getTokenCount();
    if (parsedTokens_ > kMaxTokens) refuse("the program has more than " + std::to_string(kMaxTokens) + " tokens");
    if (token.isOneOf(clang::tok::semi, clang::tok::comma, clang::tok::l_brace)) expressionStart_ = parsedTokens_;
    if (parsedTokens_ - expressionStart_ > kMaxExpressionTokens) {
      refuse("the expression has more than " + std::to_string(kMaxExpressionTokens) + " tokens");
    }
  }

 private:
  static intptr_t stackPosition() { return reinterpret_cast<intptr_t>(__builtin_frame_address(0)); }

  const clang::Preprocessor& preprocessor_;
  intptr_t stackTop_;
  size_t work_ = 0;
  size_t parsedTokens_ = 0;
  size_t expressionStart_ = 0;
};

class CommentCollector : public clang::CommentHandler {
 public:
  bool HandleComment(clang::Preprocessor& preprocessor, clang::SourceRange range) override {
    const clang::SourceManager& sources = preprocessor.getSourceManager();
    const auto [file, begin] = sources.getDecomposedLoc(range.getBegin());
    ranges[file].push_back({begin, sources.getFileOffset(range.getEnd())});
    return false;
  }

  std::map<clang::FileID, std::vector<TextRange>> ranges;
};

// As clang::ParseAST, which would not destroy its parser when TokenLimits throws.
void parse(clang::Sema& sema) {
  clang::Parser parser(sema.getPreprocessor(), sema, false);
  sema.getPreprocessor().EnterMainSourceFile();
  parser.Initialize();
  const clang::EnterExpressionEvaluationContext evaluated(
      sema, clang::Sema::ExpressionEvaluationContext::PotentiallyEvaluated);
  clang::Parser::DeclGroupPtrTy declarations;
  clang::Sema::ModuleImportState importState{};
  bool atEnd = parser.ParseFirstTopLevelDecl(declarations, importState);
  while (!atEnd) atEnd = parser.ParseTopLevelDecl(declarations, importState);
}

}  // namespace

std::unique_ptr<clang::ASTConsumer> ParseAction::CreateASTConsumer(clang::CompilerInstance&, llvm::StringRef) {
  return std::make_unique<clang::ASTConsumer>();
}

void ParseAction::ExecuteAction() {
  clang::CompilerInstance& compiler = getCompilerInstance();
  clang::DiagnosticsEngine& diagnostics = compiler.getDiagnostics();
  clang::Preprocessor& preprocessor = compiler.getPreprocessor();
  compiler.createSema(clang::TU_Complete, nullptr);
  preprocessor.setPreprocessToken(true);
  preprocessor.setTokenWatcher(TokenLimits(preprocessor));
  CommentCollector comments;
  preprocessor.addCommentHandler(&comments);
  try {
    parse(compiler.getSema());
    if (!diagnostics.hasErrorOccurred()) {
      ProgramLowering lowering(compiler.getASTContext(), module_, settings_);
      lowering.run();
      for (const auto& [file, ranges] : comments.ranges) {
        if (const auto index = lowering.indexOf(file)) {
          attachComments(compiler.getSourceManager().getBufferData(file), *index, ranges, module_.comments);
        }
      }
    }
  } catch (const Unsupported& error) {
    reportError(diagnostics, compiler.getSourceManager().getExpansionLoc(error.where), error.message);
  } catch (const std::exception& error) {
    reportError(diagnostics, {}, std::string("internal error in the front end: ") + error.what());
  }
  preprocessor.removeCommentHandler(&comments);
}

}  // namespace cl2cm::frontend
