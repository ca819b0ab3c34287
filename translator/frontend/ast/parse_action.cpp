#include "translator/frontend/ast/parse_action.h"

#include <clang/AST/ASTConsumer.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Parse/Parser.h>
#include <clang/Sema/EnterExpressionEvaluationContext.h>

#include "translator/frontend/ast/ambiguous_bytes.h"
#include "translator/frontend/ast/clang_builtins.h"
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
    countWork(token, token.isAnnotation() ? 1 : 1 + token.getLength() / 16);
    if (stackTop_ - stackPosition() > kMaxParserStackBytes) refuse("the code is nested too deeply");
    if (preprocessor_.getTokenCount() == parsedTokens_) return;
    parsedTokens_ = preprocessor_.getTokenCount();
    if (parsedTokens_ > kMaxTokens) refuse("the program has more than " + std::to_string(kMaxTokens) + " tokens");
    if (token.isOneOf(clang::tok::semi, clang::tok::comma, clang::tok::l_brace)) expressionStart_ = parsedTokens_;
    if (parsedTokens_ - expressionStart_ > kMaxExpressionTokens) {
      refuse("the expression has more than " + std::to_string(kMaxExpressionTokens) + " tokens");
    }
  }

  void countWork(const clang::Token& where, size_t tokens) {
    work_ += tokens;
    if (work_ <= kMaxPreprocessorTokens) return;
    throw Unsupported{"macro expansion handles more than " + std::to_string(kMaxPreprocessorTokens) + " tokens",
                      where.getLocation()};
  }

 private:
  static intptr_t stackPosition() { return reinterpret_cast<intptr_t>(__builtin_frame_address(0)); }

  const clang::Preprocessor& preprocessor_;
  intptr_t stackTop_;
  size_t work_ = 0;
  size_t parsedTokens_ = 0;
  size_t expressionStart_ = 0;
};

class PreprocessorWatch : public clang::PPCallbacks {
 public:
  PreprocessorWatch(const clang::Preprocessor& preprocessor, std::shared_ptr<TokenLimits> limits)
      : preprocessor_(preprocessor), limits_(std::move(limits)) {}

  // A macro that expands to nothing, or to other macros alone, passes no token on.
  void MacroExpands(const clang::Token& name, const clang::MacroDefinition& macro, clang::SourceRange,
                    const clang::MacroArgs*) override {
    const clang::MacroInfo* info = macro.getMacroInfo();
    limits_->countWork(name, 1 + (info != nullptr && info->isFunctionLike() ? info->getNumTokens() / 16 : 0));
  }

  void LexedFileChanged(clang::FileID file, LexedFileChangeReason reason, clang::SrcMgr::CharacteristicKind,
                        clang::FileID, clang::SourceLocation) override {
    if (reason == LexedFileChangeReason::EnterFile) checkAmbiguousBytes(preprocessor_, file);
  }

 private:
  const clang::Preprocessor& preprocessor_;
  std::shared_ptr<TokenLimits> limits_;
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
  forgetUnsupportedBuiltins(preprocessor.getIdentifierTable());
  compiler.createSema(clang::TU_Complete, nullptr);
  preprocessor.setPreprocessToken(true);
  const auto limits = std::make_shared<TokenLimits>(preprocessor);
  preprocessor.setTokenWatcher([limits](const clang::Token& token) { (*limits)(token); });
  preprocessor.addPPCallbacks(std::make_unique<PreprocessorWatch>(preprocessor, limits));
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
