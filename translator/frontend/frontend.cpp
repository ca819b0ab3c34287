// Sets Clang up for one program.
#include "translator/frontend/frontend.h"

#include <clang/Basic/Stack.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/TextDiagnosticPrinter.h>
#include <llvm/Support/thread.h>

#include "translator/frontend/ast/parse_action.h"
#include "translator/frontend/limits.h"
#include "translator/frontend/predefined.h"
#include "translator/frontend/source_files.h"

namespace cl2cm::frontend {
namespace {

// The built-in functions that a program sees, where they differ from the usual ones.
struct Visibility {
  bool intelFunctions = false;
  std::vector<std::string> hiddenExtensions;

  bool operator==(const Visibility&) const = default;
};

// Intel's declarations take as long to parse as a small program, so only those that miss them get them. An extension
// that a program never names must not break it, by taking a variable's name or by making sqrt(2) ambiguous.
Visibility visibilityAfter(const CompileRequest& request, const Result& failed) {
  const auto says = [&](const char* text) { return failed.log.find(text) != std::string::npos; };
  Visibility visibility{.intelFunctions = says("undeclared identifier 'intel_sub_group_")};
  const auto hide = [&](const std::string& extension) {
    const auto namesIt = [&](const SourceFile& file) { return file.text.find(extension) != std::string::npos; };
    if (!namesIt({"", request.source}) && llvm::none_of(request.headers, namesIt) &&
        llvm::none_of(request.savedFiles, namesIt) && llvm::none_of(failed.includedFiles, namesIt)) {
      visibility.hiddenExtensions.push_back(extension);
    }
  };
  if (says("redefinition of 'bit")) hide("cl_khr_extended_bit_ops");
  if (says("' is ambiguous") && !request.doubles) hide("cl_khr_fp16");
  return visibility;
}

void runClang(const CompileRequest& request, const BuildOptions& options, const Visibility& visibility,
              Result& result) {
  result = {.log = options.warnings};
  std::string fileName = request.fileName.empty() ? "program.cl" : request.fileName;
  if (fileName.starts_with('-')) fileName.insert(0, "./");
  const llvm::StringRef parent = llvm::sys::path::parent_path(fileName);
  const std::string folder = parent.empty() ? "." : parent.str();

  const auto files = llvm::makeIntrusiveRefCnt<SourceFiles>(request.workingDirectory, result);
  files->add(kBaseHeaderPath, baseHeader(visibility.intelFunctions));
  files->add(fileName, normalizeSource(request.source));
  for (const SourceFile& header : request.headers) {
    files->add(header.name.starts_with('/') ? header.name : folder + "/" + header.name, normalizeSource(header.text));
  }
  for (const SourceFile& saved : request.savedFiles) files->add(saved.name, normalizeSource(saved.text));

  std::vector<std::string> words = languageArguments(request, options.standard);
  for (const std::string& name : visibility.hiddenExtensions)
    words.insert(words.end(), {"-cl-ext=-" + name, "-U" + name});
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

BuildOptions optionsOf(const CompileRequest& request) {
  std::vector<std::string> words = splitOptions(request.options);
  llvm::append_range(words, request.splitOptions);
  return parseBuildOptions(words);
}

Result compile(const CompileRequest& request) {
  const BuildOptions options = optionsOf(request);
  if (!options.error.empty()) return {.status = Status::InvalidOptions, .log = "error: " + options.error + "\n"};
  if (request.source.size() > kMaxSourceBytes) {
    return {.log = request.fileName + ": error: the source is larger than " + std::to_string(kMaxSourceBytes >> 20) +
                   " MiB\n"};
  }
  Result result;
  runOnLargeStack([&] {
    runClang(request, options, {}, result);
    if (result.ok()) return;
    if (const Visibility other = visibilityAfter(request, result); other != Visibility())
      runClang(request, options, other, result);
  });
  if (!result.ok()) result.module = {};
  for (KernelSignature& kernel : result.module.kernels)
    kernel.takesPartialGroups = !options.standard.starts_with("CL1") && !options.wantsUniformGroups;
  return result;
}

}  // namespace cl2cm::frontend
