#pragma once

#include <set>
#include <unordered_map>

#include "translator/analysis/scalars.h"
#include "translator/cm/interface.h"
#include "translator/cm/variables.h"

namespace cl2cm::cm {

struct PrintedFunction {
  std::string name;
  std::string comment;
  std::string signature;
  std::string body;
  std::vector<CType> paramTypes;
  std::vector<CType> resultTypes;
  std::vector<const Input*> inputs;  // passed after the parameters
  bool usesSlm = false;
  unsigned peakBytes = 0;
};

// What the functions of one kernel share while they are printed.
struct KernelContext {
  const LoweredKernel& kernel;
  SourceFile& file;
  Interface interface;
  std::map<std::string, PrintedFunction> printed;  // by IR name
};

// Prints one function, after those that it calls. Its parts lie in the print_*.cpp files.
class FunctionPrinter {
 public:
  FunctionPrinter(KernelContext& context, const ir::Function& function);
  PrintedFunction print(std::string name);

 private:
  struct Declared {
    std::string name;
    CType type = CType::Int;
  };
  struct Copy {
    const ir::Value* to;
    const ir::Value* from;
  };

  // function_printer.cpp: variables and statements.
  void line(const std::string& text);
  void open(const std::string& text);
  void leaveBlock();
  void close();
  void noteLine(ir::Location location);
  std::string takeComments(ir::Location location);
  bool isDeclared(const ir::Value* value) const { return declared_.contains(variables_.variableOf(value)); }
  const Declared& introduce(const ir::Value* value, std::optional<CType> natural);
  const Declared& declare(const ir::Value* value, std::optional<CType> natural = {});
  CType typeFor(const ir::Value* value, std::optional<CType> natural = {}) const;
  std::string assignment(const ir::Value* value, const Expression& source);
  void assign(const ir::Value* value, const Expression& source) { line(assignment(value, source) + ";"); }
  void printStatement(const ir::Instruction& instruction);
  void printSelect(const ir::Instruction& select);
  void printCall(const ir::Instruction& call);
  void printReturn(const ir::Instruction& yield);
  std::string signature();
  std::string counterAt(unsigned depth);
  const std::string& use(const Input& input);

  // print_control.cpp
  void printStatements(const ir::Block& block, const ir::Instruction* skipped = nullptr);
  std::vector<Copy> copiesOf(const ir::Values& to, std::span<ir::Value* const> from) const;
  void printCopies(std::vector<Copy> copies);
  bool isEmpty(const ir::Block& arm) const;
  void declareAround(const ir::Instruction& statement);
  void printIf(const ir::Instruction& branch);
  void printLoop(const ir::Instruction& loop);
  const ir::Value* findCounter(const ir::Instruction& loop, const ir::Instruction& exit) const;
  void printBreak(const ir::Instruction& exit);

  // print_arithmetic.cpp
  Expression expression(const ir::Value* value);
  Expression compute(const ir::Instruction& instruction);
  std::optional<Bounds> boundsOf(const ir::Value* value, CType type);
  bool isStoredAtOnce(const ir::Value* value) const;
  std::pair<Expression, Expression> wrappingOperands(const ir::Instruction& instruction);
  Expression idiom(const ir::Instruction& call);
  Expression reduction(const ir::Instruction& instruction);
  Expression exactOperand(const ir::Value* value, bool isSigned);
  Expression wrappingOperand(const ir::Value* value);
  Expression constant(ir::Type type, const std::vector<uint64_t>& bits);
  Expression constantPattern(ir::Type type, const std::vector<uint64_t>& bits);
  Expression scalarConstant(uint64_t bits, ir::Scalar scalar);
  std::string constantArray(ir::Scalar scalar, CType element, const std::vector<uint64_t>& bits, std::string_view name);
  std::string declareConstant(ir::Type type, CType element, const std::vector<uint64_t>& bits, std::string_view name);
  Expression input(const ir::Instruction& instruction);
  Expression integerArithmetic(const ir::Instruction& instruction);
  Expression bitwise(const ir::Instruction& instruction);
  Expression shift(const ir::Instruction& instruction);
  Expression division(const ir::Instruction& instruction);
  Expression comparison(const ir::Instruction& instruction);
  Expression conversion(const ir::Instruction& instruction);
  Expression floatArithmetic(const ir::Instruction& instruction);
  Expression floatBuiltin(const ir::Instruction& instruction);
  Expression builtin(std::string_view name, CType result, ir::Type shape, std::vector<Expression> arguments);
  Expression laneHelper(std::string_view name, CType type, ir::Type shape, const std::vector<Expression>& arguments);
  Expression call(const ir::Instruction& instruction);

  // print_regions.cpp
  Expression region(const ir::Instruction& shuffle);
  Expression permute(const ir::Instruction& instruction);
  bool printEnlargement(const ir::Instruction& shuffle, const Expression& source);
  void printShuffle(const ir::Instruction& shuffle);

  // print_memory.cpp
  void declareArray(const ir::Instruction& variable);
  const Declared& arrayOf(const ir::Value* object);
  std::pair<std::string, CType> arrayView(const ir::Instruction& access);
  Expression registerLoad(const ir::Instruction& access);
  void printRegisterStore(const ir::Instruction& access);
  void printAccess(const ir::Instruction& access);
  void printBlockAccess(const ir::Instruction& access);
  void printChannelAccess(const ir::Instruction& access);
  Expression accessCall(const ir::Instruction& access);
  Expression load(const ir::Instruction& access);
  void printAtomic(const ir::Instruction& access);
  void printFence(const ir::Instruction& instruction);
  std::string argument(const ir::Value* value, CType type);
  std::string mask(const ir::Instruction& access);
  std::string destination(const ir::Instruction& access);
  CType storedType(const Expression& value, ir::Type type) const;

  KernelContext& context_;
  const LoweredKernel& kernel_;
  const ir::Function& function_;
  Names& names_;
  Variables variables_;
  analysis::Scalars scalars_;
  PrintedFunction result_;
  std::set<const Input*> inputs_;
  std::unordered_map<const Variable*, Declared> declared_;
  std::unordered_map<const ir::Instruction*, Declared> arrays_;
  std::map<std::string, Declared> constantTables_;
  std::vector<std::map<std::string, std::string>> constantScopes_{1};  // local vectors, by their initialiser
  std::multimap<std::pair<uint32_t, uint32_t>, const ir::Comment*> comments_;
  std::set<std::pair<uint32_t, uint32_t>> pendingLines_;
  std::set<std::string> notes_;  // our own comments on the next statement
  std::vector<std::string> resultParams_;
  std::string prologue_;
  std::vector<std::string> counters_;  // of unrolled loops, by depth
};

}  // namespace cl2cm::cm
