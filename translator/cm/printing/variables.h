// Leaves SSA form: decides which values are printed inside their user's expression and which share a variable.
#pragma once

#include <deque>
#include <unordered_map>
#include <unordered_set>

#include "translator/cm/lowered.h"

namespace cl2cm::cm {

struct Variable {
  ir::Values members;
  std::string sourceName;
  int signedness = 0;  // how many more uses take it as signed than as unsigned
};

class Variables {
 public:
  Variables(const LoweredKernel& kernel, const ir::Function& function);

  bool isUsed(const ir::Value* value) const { return !infoOf(value).uses.empty(); }
  // Whether an instruction is printed as a statement of its own.
  bool isStatement(const ir::Instruction& instruction) const;
  const ir::Instruction* firstUserOf(const ir::Value* value) const { return infoOf(value).firstUser; }
  int signednessOf(const ir::Value* value) const { return infoOf(value).signedness; }
  // Null for a constant and for a value that is printed where it is used.
  const Variable* variableOf(const ir::Value* value) const { return infoOf(value).variable; }
  bool hasNamed(const std::string& name) const { return sourceNames_.contains(name); }
  bool hasScalarNamed(const std::string& name) const { return scalarNames_.contains(name); }
  // The variables whose scope starts at this statement.
  std::vector<const Variable*> declaredAt(const ir::Instruction& statement) const;
  // Whether the expression of a value reads a variable.
  bool reads(const ir::Value* value, const Variable* variable) const;
  // Gives a value that has a variable to itself another one, if what that holds is no longer needed.
  bool reuse(const Variable& spent, const ir::Value* value);

 private:
  struct Span {
    int begin = 0;
    int end = 0;
  };
  struct Use {
    const ir::Instruction* statement;
    int position;
  };
  struct ValueInfo {
    std::vector<Use> uses;
    const ir::Instruction* firstUser = nullptr;
    int signedness = 0;
    bool needsVariable = false;
    Variable* variable = nullptr;
  };

  const ValueInfo& infoOf(const ir::Value* value) const;
  void number(const ir::Block& block, int& next);
  void findUses(const ir::Block& block);
  void useOperands(const ir::Instruction& instruction, const std::vector<Use>& uses);
  bool isInterim(const ir::Value* value) const;
  int declaredSignedness(const ir::Instruction& access) const;
  bool isInlined(const ir::Instruction& instruction);
  bool isExpression(const ir::Instruction& instruction) const;
  void addVariable(ir::Value* value);
  void coalesce(const ir::Block& block, std::unordered_map<std::string, ir::Value*>& lastOfName);
  void tryToShare(const ir::Value* a, const ir::Value* b);
  int definedAt(const ir::Value* value) const;
  bool isUsedWithin(const ir::Value* value, int after, int last) const;
  bool isLiveAt(const ir::Value* value, const ir::Value* definition) const;
  const ir::Instruction* homeOf(const Variable& variable) const;

  const LoweredKernel& kernel_;
  analysis::Scalars scalars_;
  std::unordered_map<const ir::Instruction*, Span> spans_;
  std::vector<int> writes_;  // positions of what changes memory
  std::unordered_map<const ir::Instruction*, unsigned> operationCounts_;
  std::unordered_map<const ir::Value*, ValueInfo> values_;
  std::deque<Variable> variables_;
  std::unordered_set<std::string> sourceNames_;
  std::unordered_set<std::string> scalarNames_;
  std::unordered_map<const ir::Instruction*, std::vector<const Variable*>> homes_;
};

}  // namespace cl2cm::cm
