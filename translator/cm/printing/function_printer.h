#pragma once

#include <functional>
#include <map>
#include <set>
#include <unordered_map>

#include "translator/analysis/scalars.h"
#include "translator/cm/printing/cm_file.h"
#include "translator/cm/printing/interface.h"
#include "translator/cm/printing/variables.h"

namespace cl2cm::cm {

// How a function that has been printed is called.
struct Callee {
  std::string name;
  std::vector<CType> paramTypes;
  std::vector<CType> resultTypes;
  std::vector<const Input*> inputs;  // passed after the parameters
  bool isTemplate = false;
};

std::multimap<std::string, const ir::NamedNumber*> numbersBySpelling(const ir::Module& module);

// What the functions of one kernel share while they are printed.
struct KernelContext {
  const LoweredKernel& kernel;
  CmFile& file;
  Interface interface;
  std::map<std::string, Callee> callees;  // by IR name
  // The source's named numbers, by the spelling of their size.
  std::multimap<std::string, const ir::NamedNumber*> numbers = numbersBySpelling(kernel.simd.module);
};

// Builds the syntax tree of one function, after those that it calls. Its parts lie in the print_*.cpp files.
class FunctionPrinter {
 public:
  FunctionPrinter(KernelContext& context, const ir::Function& function);
  // Neither of the two has its name yet.
  std::pair<Definition, Callee> print();

 private:
  struct Copy {
    const ir::Value* to;
    const ir::Value* from;
  };

  // function_printer.cpp: variables and statements.
  Statement begin(Statement::Kind kind, Expressions head, std::string prefix = "");
  void add(Statement statement) { statements_.push_back(std::move(statement)); }
  void evaluate(Expression expression, std::string declaredType = "");
  void addGuarded(Expression condition, Expression effect);
  Statements nested(const std::function<void()>& fill);
  void noteLine(ir::Location location);
  void takeComments(uint32_t file, uint32_t line, std::vector<std::string>& comments);
  const Expression& introduce(const ir::Value* value, std::optional<CType> natural);
  const Expression& declare(const ir::Value* value, std::optional<CType> natural = {});
  CType typeFor(const ir::Value* value, std::optional<CType> natural = {});
  void reuseTemporary(const ir::Value* value, CType type);
  Statement assignment(const ir::Value* value, Expression source);
  void assign(const ir::Value* value, Expression source) { add(assignment(value, std::move(source))); }
  void printStatement(const ir::Instruction& instruction);
  void printSelect(const ir::Instruction& select);
  Expression callOf(const ir::Instruction& instruction);
  void printCall(const ir::Instruction& instruction);
  std::vector<std::string> printReturn(const ir::Instruction& yield);
  void declareLocalMemory();
  std::string counterAt(unsigned depth);
  Expression use(const Input& input);

  // print_control.cpp
  void printStatements(const ir::Block& block, const ir::Instruction* skipped = nullptr);
  std::vector<Copy> copiesOf(const ir::Values& to, std::span<ir::Value* const> from) const;
  void printCopies(std::vector<Copy> copies);
  void declareAround(const ir::Instruction& statement);
  bool endsFunction(const ir::Instruction& branch) const;
  void printIf(const ir::Instruction& branch);
  void printLoop(const ir::Instruction& loop);
  const ir::Value* findCounter(const ir::Instruction& loop, const ir::Instruction& exit) const;
  void printBreak(const ir::Instruction& exit);

  // print_constants.cpp
  Expression constant(ir::Type type, const std::vector<uint64_t>& bits);
  Expression constantPattern(ir::Type type, const std::vector<uint64_t>& bits);
  Expression declareConstant(ir::Type type, CType element, const std::vector<uint64_t>& bits, const std::string& name);
  void nameNumbers(Expressions& expressions, std::optional<ir::Location> user);
  const Expression& constantTable(const ir::Value* object);

  // print_arithmetic.cpp
  Expression expression(const ir::Value* value);
  Expression argument(const ir::Value* value, CType type);
  Expression exactOperand(const ir::Value* value, bool isSigned);
  Expression widened(const ir::Value* value);
  std::pair<Expression, Expression> widenedOperands(const ir::Instruction& instruction);
  std::optional<Bounds> boundsOf(const ir::Value* value, CType type);
  bool isStoredAtOnce(const ir::Value* value) const;
  bool cannotOverflow(const ir::Instruction& instruction, CType type);
  Expression wrapping(const ir::Instruction& instruction, Expression a, std::string_view symbol, Expression b);
  Expression compute(const ir::Instruction& instruction);
  Expression operation(const ir::Instruction& instruction);
  Expression input(const ir::Instruction& instruction);
  Expression integerArithmetic(const ir::Instruction& instruction);
  Expression bitwise(const ir::Instruction& instruction);
  Expression shift(const ir::Instruction& instruction);
  Expression division(const ir::Instruction& instruction);
  Expression comparison(const ir::Instruction& instruction);
  Expression conversion(const ir::Instruction& instruction);
  Expression integerBuiltin(const ir::Instruction& instruction);
  Expression summand(const ir::Instruction& sum, size_t position);
  Expression choice(const ir::Instruction& select);
  Expression floatArithmetic(const ir::Instruction& instruction);
  Expression floatBuiltin(const ir::Instruction& instruction);

  // print_regions.cpp
  Expression region(const ir::Instruction& shuffle);
  Expression permute(const ir::Instruction& instruction);
  bool printEnlargement(const ir::Instruction& shuffle, const Expression& source);
  void printShuffle(const ir::Instruction& shuffle);

  // print_memory.cpp
  void declareArray(const ir::Instruction& variable);
  Expression arrayOf(const ir::Instruction& access);
  Expression registersAt(const ir::Instruction& access);
  void printRegisterStore(const ir::Instruction& access);
  Expression mask(const ir::Instruction& access);
  Expressions placeOf(const ir::Instruction& access);
  Expression accessCall(const ir::Instruction& access);
  void printWindow(const ir::Instruction& access);
  void printMessage(const ir::Instruction& access);
  Expression flatCall(const ir::Instruction& access);
  void printFlatAccess(const ir::Instruction& access);
  void printAtomic(const ir::Instruction& access);
  void printAccess(const ir::Instruction& access);
  void printFence(const ir::Instruction& instruction);

  KernelContext& context_;
  const LoweredKernel& kernel_;
  const ir::Function& function_;
  Names& names_;
  Variables variables_;
  analysis::Scalars scalars_;
  Callee callee_;
  std::set<const Input*> inputs_;
  Statements prologue_;
  Statements statements_;  // of the current block
  std::unordered_map<const Variable*, Expression> declared_;
  std::unordered_map<std::string, const Variable*> temporaries_;  // in scope, by name
  std::unordered_map<const ir::Instruction*, Expression> arrays_;
  std::map<std::string, Expression> constantTables_;
  std::vector<std::map<std::string, Expression>> constantScopes_{1};  // local vectors, by their initialiser
  std::multimap<std::pair<uint32_t, uint32_t>, const ir::Comment*> comments_;
  std::set<std::pair<uint32_t, uint32_t>> pendingLines_;  // of the source, that the next statement stands for
  std::set<std::string> notes_;                           // our own comments on the next statement
  const ir::Block* outermost_ = function_.body.get();     // what is printed at the level of the function
  ir::Location location_;
  std::vector<std::string> counters_;  // of unrolled loops, by depth
};

// The type in which an expression goes to memory, or leaves its function.
CType storedType(const Expression& value, ir::Type type);

}  // namespace cl2cm::cm
