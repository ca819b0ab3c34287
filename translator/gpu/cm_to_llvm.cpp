#include "translator/gpu/cm_to_llvm.h"

#include <clang/CodeGen/ModuleBuilder.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendAction.h>
#include <clang/Frontend/TextDiagnosticPrinter.h>
#include <clang/Lex/PreprocessorOptions.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/VirtualFileSystem.h>

namespace cl2cm::toolchain {
namespace {

// In no real folder, so that nothing beside the text goes into the code.
constexpr const char* kFileName = "/cl2cm/kernel.cpp";

class GenerateModule : public clang::ASTFrontendAction {
 public:
  explicit GenerateModule(llvm::LLVMContext& context) : context_(context) {}

  std::unique_ptr<llvm::Module> module;

 private:
  std::unique_ptr<clang::ASTConsumer> CreateASTConsumer(clang::CompilerInstance& compiler, llvm::StringRef) override {
    std::unique_ptr<clang::CodeGenerator> generator = clang::CreateLLVMCodeGen(compiler, kFileName, context_);
    generator_ = generator.get();
    return generator;
  }

  void EndSourceFileAction() override { module = std::unique_ptr<llvm::Module>(generator_->ReleaseModule()); }

  llvm::LLVMContext& context_;
  clang::CodeGenerator* generator_ = nullptr;
};

}  // namespace

std::unique_ptr<llvm::Module> compileToLlvm(const CmSource& source, const GpuTarget& target,
                                            llvm::LLVMContext& context) {
  const std::vector<std::string> dialect = dialectOptions(source, target);
  // CmDevice's format has 32-bit pointers. Lanes that were never set may be passed to functions. The end
  // of a variable's life would stand between a loop's test and its exit, and keep the loop from being rotated.
  std::vector<const char*> arguments{"-triple",
                                     "spir-unknown-unknown",
                                     "-O2",
                                     "-relaxed-aliasing",
                                     "-disable-lifetime-markers",
                                     "-nostdsysteminc",
                                     "-no-enable-noundef-analysis",
                                     "-fbracket-depth",
                                     "4096",
                                     "-ferror-limit",
                                     "5",
                                     kFileName};
  for (const std::string& option : dialect) arguments.push_back(option.c_str());

  std::string log;
  llvm::raw_string_ostream stream(log);
  clang::DiagnosticOptions plain;
  clang::TextDiagnosticPrinter argumentPrinter(stream, plain);
  clang::DiagnosticsEngine argumentDiagnostics(clang::DiagnosticIDs::create(), plain, &argumentPrinter, false);
  const auto invocation = std::make_shared<clang::CompilerInvocation>();
  if (!clang::CompilerInvocation::CreateFromArgs(*invocation, arguments, argumentDiagnostics))
    throw ToolchainError(log);
  invocation->getLangOpts().PreserveVec3Type = true;
  invocation->getPreprocessorOpts().addRemappedFile(
      kFileName, llvm::MemoryBuffer::getMemBufferCopy(checkedText(source), kFileName).release());

  GenerateModule action(context);
  clang::TextDiagnosticPrinter printer(stream, invocation->getDiagnosticOpts());
  clang::CompilerInstance compiler(invocation);
  compiler.setVirtualFileSystem(llvm::vfs::getRealFileSystem());
  compiler.createDiagnostics(&printer, false);
  compiler.setVerboseOutputStream(stream);
  if (!compiler.ExecuteAction(action)) throw ToolchainError(llvm::StringRef(log).rtrim().str());
  return std::move(action.module);
}

}  // namespace cl2cm::toolchain
