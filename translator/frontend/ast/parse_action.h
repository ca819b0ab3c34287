#pragma once

#include <clang/Frontend/FrontendAction.h>

#include "translator/frontend/ast/program_lowering.h"

namespace cl2cm::frontend {

// Parses within the limits of limits.h, and lowers the AST into `module`. Failures become Clang diagnostics.
class ParseAction : public clang::ASTFrontendAction {
 public:
  static constexpr unsigned kStackBytes = 256U << 20;  // what it needs of its thread

  ParseAction(ProgramLowering::Settings settings, ir::Module& module) : settings_(settings), module_(module) {}

 private:
  std::unique_ptr<clang::ASTConsumer> CreateASTConsumer(clang::CompilerInstance&, llvm::StringRef) override;
  void ExecuteAction() override;

  ProgramLowering::Settings settings_;
  ir::Module& module_;
};

}  // namespace cl2cm::frontend
