#pragma once

#include <set>
#include <tuple>

#include "translator/analysis/strides.h"
#include "translator/passes/block_plan.h"
#include "translator/passes/rewriter.h"

namespace cl2cm::passes {

// Widens each value to the lanes in which it can differ, and turns divergence into masks.
// Code under a mask runs only while some lane is active, so uniform loads, stores and branches stay scalar.
class Vectorizer : public Rewriter {
 public:
  Vectorizer(const PassContext& context, ir::Function& function, analysis::GangShape gang,
             std::span<const analysis::Shape> paramShapes, bool inEdge);

 private:
  // The state of a loop that lanes leave at different times.
  struct DivergentLoop {
    ir::Value* outerMask;  // true if `alive` already accounts for it
    ir::Value* alive;
    ir::Values results;
    ir::Values kept;  // see paramsThatAreResults
  };

  ir::Values rewriteBody(const ir::Block& old) override;
  void rewrite(const ir::Instruction& old) override;
  ir::Values split(const ir::Value* merge, ir::Value* incoming) override;

  ir::Type typeOf(const ir::Value* old) const { return gang_.typeOf(old->type.scalar, shapes_.of(old)); }
  ir::Value* widened(ir::Value* old, ir::Type shape) { return b.broadcast(map(old), shape); }
  ir::Value* both(ir::Value* first, ir::Value* second) { return b.combine(ir::Op::And, first, second); }
  void remark(Remark::Kind kind, std::string text, std::string advice = {}, std::optional<Remark::Block> block = {});

  void rewriteOperation(const ir::Instruction& old);
  void rewriteCall(const ir::Instruction& old);
  bool needsNoGuard(const ir::Block& arm) const;
  void rewriteDivergentIf(const ir::Instruction& old);
  ir::Values runArm(const ir::Instruction& branch, bool truth, const ir::Values* otherwise);
  ir::Values paramsThatAreResults(const ir::Instruction& loop) const;
  void rewriteDivergentLoop(const ir::Instruction& old, analysis::Shape exits);
  void rewriteDivergentBreak(const ir::Instruction& old, DivergentLoop& loop);

  // In vectorize_memory.cpp.
  void rewriteAccess(const ir::Instruction& old);
  void rewriteTap(const ir::Instruction& old, const Tap& tap);
  void rewriteGather(const ir::Instruction& old, ir::Type lanes);
  void rewriteFields(const ir::Instruction& old, const BlockAccess& fields, ir::Type lanes);
  ir::Values gatherOperands(const ir::Instruction& old, ir::Type lanes);
  ir::Attributes gatherAttributes(const ir::Instruction& old, ir::Type data);
  void rewriteBlockLoad(const ir::Instruction& old, const BlockAccess& block, ir::Type lanes);
  void rewriteBlockStore(const ir::Instruction& old, const BlockAccess& block, ir::Type lanes);
  ir::Values blockOperands(const BlockAccess& block, ir::Type lanes, ir::Value* data);
  ir::Value* blockMask(const BlockAccess& block, ir::Type lanes);
  bool combinesIntoOneAddress(const ir::Instruction& atomic) const;

  const PassContext& context_;
  analysis::GangShape gang_;
  analysis::LaneShapes shapes_;
  WindowPlan windows_;
  BlockPlan blocks_;
  analysis::Strides strides_;
  std::unordered_map<const ir::Value*, unsigned> uses_;
  bool inEdge_;
  std::set<std::tuple<uint32_t, uint32_t, std::string>> remarked_;  // line, file and text
  analysis::Shape resultShape_ = analysis::kUniform;
  ir::Value* mask_;
  std::unordered_map<const ir::Instruction*, DivergentLoop> loops_;
  std::unordered_map<const Window*, ir::Value*> loadedWindows_;
  std::unordered_map<const BlockAccess*, ir::Values> loaded_;  // a block, or each field
};

}  // namespace cl2cm::passes
