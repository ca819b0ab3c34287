// Sets Clang up for one program.
#include "translator/frontend/frontend.h"

#include <clang/Basic/Stack.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/TextDiagnosticPrinter.h>
#include <llvm/Support/thread.h>

#include "common/contract/build_options.h"
#include "translator/frontend/ast/parse_action.h"
#include "translator/frontend/limits.h"
#include "translator/frontend/predefined.h"
#include "translator/frontend/source_files.h"

namespace cl2cm::frontend {
namespace {

void runClang(const CompileRequest& request, const BuildOptions& options, bool withIntelFunctions, Result& result) {
  result = {.log = options.warnings};
  std::string fileName = request.fileName.empty() ? "program.cl" : request.fileName;
  if (fileName.starts_with('-')) fileName.insert(0, "./");
  const llvm::StringRef parent = llvm::sys::path::parent_path(fileName);
  const std::string folder = parent.empty() ? "." : parent.str();

  const auto files = llvm::makeIntrusiveRefCnt<SourceFiles>(request.workingDirectory, result);
  files->add(kBaseHeaderPath, baseHeader(withIntelFunctions));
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

  ParseAction action({request.library, options.relaxedMath, options.roundsCorrectly}, result.module);
  clang::TextDiagnosticPrinter printer(log, invocation->getDiagnosticOpts());
  clang::CompilerInstance compiler(invocation);
  compiler.setVirtualFileSystem(files);
  compiler.createDiagnostics(&printer, false);
  compiler.setVerboseOutputStream(log);
  if (compiler.ExecuteAction(action)) result.status = Status::Success;
}

// Clang and the lowering both recurse over the source. Only the pages that are touched cost memory.
void runOnLargeStack(llvm::function_ref<void()> work) {
  llvm::thread(std::optional<unsigned>(ParseAction::kStackBytes), [&] {
    // Clang moves to a small new stack when it nears this depth, and leaves a deeper stack alone.
    clang::noteBottomOfStack();
    [[maybe_unused]] void* volatile skipped = __builtin_alloca(clang::DesiredStackSize);
    work();
  }).join();
}

}  // namespace

Result compile(const CompileRequest& request) {
  std::vector<std::string> words = splitOptions(request.options);
  llvm::append_range(words, request.splitOptions);
  const BuildOptions options = parseBuildOptions(words);
  if (!options.error.empty()) return {.status = Status::InvalidOptions, .log = "error: " + options.error + "\n"};
  if (request.source.size() > kMaxSourceBytes) {
    return {.log = request.fileName + ": error: the source is larger than " + std::to_string(kMaxSourceBytes >> 20) +
                   " MiB\n"};
  }
  Result result;
  runOnLargeStack([&] {
    runClang(request, options, false, result);
    // Their declarations take as long to parse as a small program, so only those that miss them get them.
    if (result.log.find("undeclared identifier 'intel_sub_group_") != std::string::npos)
      runClang(request, options, true, result);
  });
  if (!result.ok()) result.module = {};
  return result;
}

}  // namespace cl2cm::frontend
