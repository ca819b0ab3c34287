#pragma once

#include <unordered_map>

#include "translator/analysis/scalars.h"
#include "translator/ir/builder.h"

namespace cl2cm::passes {

// A builder that folds constants, applies algebraic rules and reuses equal values that are in scope. In
// lowered code it keeps to the rules that choose no form: constants and identities.
class Simplifier : public ir::Builder {
 public:
  Simplifier(const ir::Module& module, ir::Function& function) : Builder(function), module_(module) {}

  ir::Value* emit(ir::Op op, ir::Type type, ir::Values operands, const ir::Attributes& attrs = {}) override;
  void enter(ir::Block& block) override;
  void leave() override;

  // Records a 1x1 condition's value for the rest of the current block.
  void assume(ir::Value* condition, bool truth);
  // The value itself, or a constant if it is a condition that is assumed.
  ir::Value* resolve(ir::Value* value);

  analysis::Range range(const ir::Value* value) { return scalars.range(value); }

  analysis::Scalars scalars;  // of the code that is being built

 private:
  struct Expression {
    ir::Op op;
    ir::Type type;
    ir::Values operands;
    ir::Attributes attrs;
    bool operator==(const Expression& other) const;
    bool noSignedWrap() const;
  };
  struct Hash {
    size_t operator()(const Expression& expression) const;
  };
  struct Scope {
    std::vector<const Expression*> expressions;
    std::vector<const ir::Value*> conditions;
  };

  // Each rule returns an equal value, or null to have the expression built as it is.
  ir::Value* simplify(const Expression& e);
  ir::Value* foldConstants(const Expression& e);
  ir::Value* foldLoad(const Expression& e);
  ir::Value* simplifyFloat(const Expression& e);
  ir::Value* simplifySelect(const Expression& e);
  ir::Value* simplifyLogic(const Expression& e);
  // In integer_rules.cpp.
  ir::Value* simplifyInteger(const Expression& e);
  ir::Value* simplifyIdentities(const Expression& e);
  ir::Value* gatherConstants(const Expression& e);
  ir::Value* simplifyWithConstant(const Expression& e);
  ir::Value* simplifyBySign(const Expression& e);
  ir::Value* simplifyCompare(const Expression& e);
  ir::Value* simplifyResize(const Expression& e);
  ir::Value* computeIn32Bits(const Expression& e);
  // In shuffle_rules.cpp.
  ir::Value* simplifyBroadcast(const Expression& e);
  ir::Value* simplifyShuffle(const Expression& e);

  const ir::Module& module_;

  std::unordered_map<Expression, ir::Value*, Hash> available_;
  std::unordered_map<const ir::Value*, bool> assumed_;
  std::vector<Scope> scopes_{1};
};

}  // namespace cl2cm::passes
