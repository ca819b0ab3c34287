#pragma once

#include <unordered_map>

#include "translator/passes/simplifier.h"

namespace cl2cm::passes {

// Builds a function anew from an old body, one instruction at a time, through a Simplifier. A pass overrides rewrite()
// for the instructions that it changes. The old body stays whole meanwhile, so analyses of it remain valid.
class Rewriter {
 public:
  Rewriter(const ir::Module& module, ir::Function& target);
  virtual ~Rewriter();

  // Replaces the target's body by its rewritten self.
  void run();
  // Fills the empty target from another function.
  void runFrom(const ir::Function& source);

 protected:
  virtual void rewrite(const ir::Instruction& old) { copy(old); }
  // The new body's instructions, and the values that it returns.
  virtual ir::Values rewriteBody(const ir::Block& old) { return rewriteBlock(old); }

  // A merge is a result of an `if` or a loop, or a loop's parameter. A pass may carry one as several parts.
  virtual size_t partCount(const ir::Value* /*merge*/) { return 1; }
  virtual ir::Values split(const ir::Value* /*merge*/, ir::Value* oldIncoming) { return {map(oldIncoming)}; }
  virtual ir::Value* join(const ir::Value* /*merge*/, std::span<ir::Value* const> parts) { return parts[0]; }

  void copy(const ir::Instruction& old);
  // Copies an `if` with another condition.
  void copyIf(const ir::Instruction& old, ir::Value* condition);
  // Copies an instruction without blocks, with other operands.
  void copyWith(const ir::Instruction& old, ir::Values operands, const ir::Attributes& attrs);
  // Copies a loop that starts from other values.
  void copyLoop(const ir::Instruction& old, const ir::Values& initial);
  void rewriteInstruction(const ir::Instruction& old);
  // Rewrites a block's instructions into the current block, and returns what it yields.
  ir::Values rewriteBlock(const ir::Block& old);

  ir::Value* map(ir::Value* old);
  ir::Values map(const ir::Values& old);
  std::function<ir::Value*(ir::Value*)> mapper() {
    return [this](ir::Value* old) { return map(old); };
  }
  // The new value inherits the old one's name, unless it has its own.
  void bind(const ir::Value* old, ir::Value* value);
  void bind(const std::vector<std::unique_ptr<ir::Value>>& old, const ir::Values& values);

  Simplifier b;
  analysis::Scalars before;  // of the old body
  std::unordered_map<const ir::Value*, ir::Value*> mapping;

 private:
  using Merges = std::vector<std::unique_ptr<ir::Value>>;

  void rewriteInstructions(const ir::Block& old);
  void buildFrom(const ir::Block& oldBody);

  void passOnRanges(const ir::Block& oldBody);
  void copyBreak(const ir::Instruction& old);
  ir::Values splitAll(const Merges& merges, std::span<ir::Value* const> oldIncoming);
  void joinAll(const Merges& merges, const ir::Values& parts);
};

}  // namespace cl2cm::passes
