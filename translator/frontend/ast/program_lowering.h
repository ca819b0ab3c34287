// From a translation unit to a module: its functions, kernels and variables.
#pragma once

#include <deque>
#include <unordered_map>

#include "translator/frontend/ast/types.h"
#include "translator/frontend/emitter.h"
#include "translator/frontend/printf_calls.h"

namespace cl2cm::frontend {

class ProgramLowering {
 public:
  struct Settings {
    bool library = false;
    bool relaxedMath = false;
    bool roundsCorrectly = false;
  };

  ProgramLowering(clang::ASTContext& astContext, ir::Module& module, Settings programSettings)
      : context(astContext), types(astContext), settings(programSettings), module_(module) {}

  // Throws Unsupported.
  void run();

  // The index in Module::files, if any code of that file was translated.
  std::optional<uint32_t> indexOf(clang::FileID file) const;
  ir::Location locate(clang::SourceLocation where);

  // These three also see to it that what they name gets defined.
  std::string symbolOf(const clang::FunctionDecl& function);
  const std::string& symbolOf(const clang::StringLiteral& literal);
  // Null for a constant that has no fixed bytes, such as one that holds pointers.
  const std::string* symbolOf(const clang::VarDecl& variable);

  // The bits of each component, if Clang can work them out.
  std::optional<std::vector<uint64_t>> evaluate(const clang::Expr& expr) const;
  // Records the name, if the expression is all of a macro or names a constant. The user is the operation that takes it.
  void noteNumber(const clang::Expr& expr, ir::Location user);
  // Visits the parts of an initialiser that are not lists. A null part is zero.
  using PartVisitor = llvm::function_ref<void(const clang::Expr* part, clang::QualType type, int64_t offset)>;
  void forEachPart(const clang::Expr& initializer, clang::QualType type, int64_t offset, PartVisitor visit) const;
  // How many more instructions the program may have.
  size_t instructionBudget() const { return instructionBudget_; }

  clang::ASTContext& context;
  const Types types;
  const Settings settings;
  PrintfTable printfTable;

 private:
  void define(const clang::FunctionDecl& declaration);
  void defineEntry(const clang::FunctionDecl& kernel, const ir::Function& body);
  // The variable that a constant pointer points into, and how far.
  std::optional<ir::StoredAddress> addressIn(const clang::Expr& expr);
  // Nothing for a value with pointers, unless they can be listed.
  std::optional<std::vector<uint8_t>> bytesOf(const clang::Expr* initializer, clang::QualType type,
                                              std::vector<ir::StoredAddress>* addresses = nullptr);
  std::string inventName(const std::string& stem) const;

  ir::Module& module_;
  llvm::DenseMap<clang::FileID, uint32_t> files_;
  std::unordered_map<const clang::FunctionDecl*, std::string> functions_;
  std::unordered_map<const clang::VarDecl*, std::optional<std::string>> variables_;
  std::unordered_map<const clang::StringLiteral*, std::string> strings_;
  std::deque<const clang::FunctionDecl*> undefined_;
  size_t instructionBudget_ = 0;
  uint64_t constantBytes_ = 0;
};

}  // namespace cl2cm::frontend
