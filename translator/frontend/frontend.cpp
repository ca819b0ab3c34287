// Sets Clang up for one program and hands its AST to ProgramLowering.
#include "translator/frontend/frontend.h"

#include <clang/AST/ASTConsumer.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendAction.h>
#include <clang/Frontend/TextDiagnosticPrinter.h>
#include <clang/Lex/Preprocessor.h>
#include <llvm/Support/thread.h>

#include "translator/frontend/ast/program_lowering.h"
#include "translator/frontend/comments.h"
#include "translator/frontend/limits.h"
#include "translator/frontend/options.h"
#include "translator/frontend/predefined.h"
#include "translator/frontend/source_files.h"

namespace cl2cm::frontend {
namespace {

// Clang and the lowering both recurse over expressions. Only the pages that are touched cost memory.
constexpr unsigned kStackBytes = 512U << 20;

void reportError(clang::DiagnosticsEngine& diagnostics, clang::SourceLocation where, const std::string& message) {
  diagnostics.Report(where, diagnostics.getCustomDiagID(clang::DiagnosticsEngine::Error, "%0")) << message;
}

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

class Lowerer : public clang::ASTConsumer {
 public:
  Lowerer(ProgramLowering::Settings settings, const CommentCollector& comments, Result& result)
      : settings_(settings), comments_(comments), result_(result) {}

  void HandleTranslationUnit(clang::ASTContext& context) override {
    if (context.getDiagnostics().hasErrorOccurred()) return;
    // No exception may pass through Clang.
    try {
      ProgramLowering lowering(context, result_.module, settings_);
      lowering.run();
      for (const auto& [file, ranges] : comments_.ranges) {
        if (const auto index = lowering.indexOf(file)) {
          attachComments(context.getSourceManager().getBufferData(file), *index, ranges, result_.module.comments);
        }
      }
      result_.status = Status::Success;
    } catch (const Unsupported& error) {
      reportError(context.getDiagnostics(), error.where, error.message);
    } catch (const std::exception& error) {
      reportError(context.getDiagnostics(), {}, std::string("internal error in the front end: ") + error.what());
    }
  }

 private:
  ProgramLowering::Settings settings_;
  const CommentCollector& comments_;
  Result& result_;
};

class LowerAction : public clang::ASTFrontendAction {
 public:
  LowerAction(ProgramLowering::Settings settings, Result& result) : settings_(settings), result_(result) {}

 private:
  std::unique_ptr<clang::ASTConsumer> CreateASTConsumer(clang::CompilerInstance& compiler, llvm::StringRef) override {
    if (!settings_.library) compiler.getPreprocessor().addCommentHandler(&comments_);
    return std::make_unique<Lowerer>(settings_, comments_, result_);
  }

  ProgramLowering::Settings settings_;
  CommentCollector comments_;
  Result& result_;
};

void runClang(const CompileRequest& request, const Options& options, Result& result) {
  std::string fileName = request.fileName.empty() ? "program.cl" : request.fileName;
  if (fileName.starts_with('-')) fileName.insert(0, "./");
  const llvm::StringRef parent = llvm::sys::path::parent_path(fileName);
  const std::string folder = parent.empty() ? "." : parent.str();

  const auto files = llvm::makeIntrusiveRefCnt<SourceFiles>(request.workingDirectory, result);
  files->add(kBaseHeaderPath, baseHeader());
  files->add(fileName, normalizeSource(request.source));
  for (const SourceFile& header : request.headers) {
    files->add(header.name.starts_with('/') ? header.name : folder + "/" + header.name, normalizeSource(header.text));
  }
  for (const SourceFile& saved : request.savedFiles) files->add(saved.name, normalizeSource(saved.text));

  std::vector<std::string> words = languageArguments(request, options.standard);
  if (!request.headers.empty()) words.insert(words.end(), {"-I", folder});
  llvm::append_range(words, options.clangArguments);
  words.insert(words.end(), {"-I", folder, fileName});
  std::vector<const char*> arguments;
  for (const std::string& word : words) arguments.push_back(word.c_str());

  llvm::raw_string_ostream log(result.log);
  clang::DiagnosticOptions plain;
  clang::TextDiagnosticPrinter argumentPrinter(log, plain);
  clang::DiagnosticsEngine argumentDiagnostics(clang::DiagnosticIDs::create(), plain, &argumentPrinter, false);
  const auto invocation = std::make_shared<clang::CompilerInvocation>();
  if (!clang::CompilerInvocation::CreateFromArgs(*invocation, arguments, argumentDiagnostics)) {
    result.status = Status::InvalidOptions;
    return;
  }

  LowerAction action({request.library, options.relaxedMath}, result);
  clang::TextDiagnosticPrinter printer(log, invocation->getDiagnosticOpts());
  clang::CompilerInstance compiler(invocation);
  compiler.setVirtualFileSystem(files);
  compiler.createDiagnostics(&printer, false);
  compiler.setVerboseOutputStream(log);
  if (!compiler.ExecuteAction(action)) result.status = Status::Failed;
}

}  // namespace

Result compile(const CompileRequest& request) {
  std::vector<std::string> words = splitOptions(request.options);
  llvm::append_range(words, request.splitOptions);
  const Options options = parseOptions(words);
  if (!options.error.empty()) return {.status = Status::InvalidOptions, .log = "error: " + options.error + "\n"};
  if (request.source.size() > kMaxSourceBytes) {
    return {.log = request.fileName + ": error: the source is larger than " + std::to_string(kMaxSourceBytes >> 20) +
                   " MiB\n"};
  }
  Result result{.log = options.warnings};
  llvm::thread(std::optional(kStackBytes), [&] { runClang(request, options, result); }).join();
  if (!result.ok()) result.module = {};
  return result;
}

}  // namespace cl2cm::frontend
