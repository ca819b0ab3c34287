// What the passes share that run a branch or a loop at another time, or in another lane.
#pragma once

#include "translator/analysis/lane_shapes.h"
#include "translator/passes/rewriter.h"

namespace cl2cm::passes {

class RegionRewriter : public Rewriter {
 public:
  RegionRewriter(const ir::Module& module, ir::Function& function, analysis::GangShape gang)
      : Rewriter(module, function), gang_(gang), shapes_(function, gang) {}

 protected:
  // An array with an element of a value for each of some work-items.
  struct Slots {
    ir::Value* address;
    ir::Scalar type;
    ir::Scalar stored() const;
  };
  // A loop that may have been left before its end.
  struct Stretch {
    ir::Value* isUnfinished;
    ir::Values results;  // of a finished loop
    ir::Values params;   // with which an unfinished one goes on
  };

  // The plan's mark was a guess. Uniform code may share one copy of a variable among the lanes, and must run only once.
  bool diverges(const ir::Instruction& region) const;
  // What the blocks use from outside, each once.
  static ir::Values inputsOf(std::span<const std::unique_ptr<ir::Block>> blocks);
  // Calls `body` with the old values standing for others.
  void withValues(const ir::Values& old, const ir::Values& others, const std::function<void()>& body);
  // `stops` is asked after each round, with the number of rounds so far.
  Stretch runUntil(const ir::Instruction& loop, ir::Values initial, const std::function<ir::Value*(ir::Value*)>& stops);

  void write(const Slots& slots, ir::Value* index, ir::Value* value, ir::Op op = ir::Op::Store);
  ir::Value* read(const Slots& slots, ir::Value* index);
  void onlyIf(ir::Value* condition, const std::function<void()>& body);
  ir::Values zerosLike(const ir::Values& values);
  ir::Value* lane();
  void pause();

  analysis::GangShape gang_;
  analysis::LaneShapes shapes_;
};

}  // namespace cl2cm::passes
