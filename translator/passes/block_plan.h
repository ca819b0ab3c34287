// Decides which loads and stores become blocks, and which of them share one.
#pragma once

#include <deque>
#include <unordered_map>

#include "translator/analysis/lane_patterns.h"
#include "translator/passes/passes.h"
#include "translator/passes/window_plan.h"

namespace cl2cm::passes {

struct BlockAccess {
  struct Member {
    const ir::Instruction* access;
    std::vector<int32_t> cells;  // the element of the block that each lane uses
  };

  // If set, this is no block after all: each lane gathers or scatters `type.cols` consecutive elements at once, and
  // a member's only cell is its position among those.
  bool perLane = false;
  ir::Type type;
  std::vector<Member> members;  // in program order
  // The block is read at the first member and written at the last.
  const ir::Instruction* anchor = nullptr;
  // It starts this far from the first lane of this member, which is the anchor or an earlier one.
  const ir::Instruction* reference = nullptr;
  int64_t rowShift = 0;
  int64_t byteShift = 0;
  analysis::Polynomial pitch;
};

class BlockPlan {
 public:
  BlockPlan(const PassContext& context, const ir::Function& function, const analysis::LaneShapes& shapes,
            analysis::Scalars& scalars, analysis::GangShape gang, const WindowPlan& windows);

  // Null for an access that stays scalar or gathers.
  const BlockAccess* blockOf(const ir::Instruction& access) const;

 private:
  struct Candidate {
    const ir::Instruction* access;
    analysis::LanePattern pattern;  // without lanes for an irregular address
    size_t order = 0;
    int64_t row = 0;  // of the first lane, from that of the family's first access
    int64_t byte = 0;
  };
  // Accesses of one kind at constant distances, with nothing between them that keeps them apart.
  struct Family {
    std::vector<Candidate> members;
    std::vector<const ir::Instruction*> passedWrites;
    bool closed = false;
  };

  void planBlock(const ir::Block& block);
  bool join(Family& family, Candidate& candidate);
  bool joinAsItIs(Family& family, Candidate& candidate);
  void pass(Family& family, const ir::Instruction& instruction);
  bool conflict(const ir::Instruction& a, const ir::Instruction& b);
  bool needsMask(const ir::Instruction& access) const;
  bool sharesOverlaps(const ir::Instruction& access) const;
  bool hasRowPerLane(const Candidate& member) const;
  bool isCutShort(const ir::Block& block);
  bool prefersFields(std::span<const Candidate> members);
  void cluster(std::vector<Candidate> members);
  std::optional<BlockAccess> formBlock(std::span<const Candidate> members) const;
  std::optional<BlockAccess> formFields(std::span<const Candidate> members) const;
  void accept(BlockAccess block);

  const PassContext& context_;
  const analysis::LaneShapes& shapes_;
  analysis::Scalars& scalars_;
  analysis::LanePatterns patterns_;
  const WindowPlan& windows_;
  bool isEdge_;
  bool readsAhead_;
  std::deque<BlockAccess> blocks_;
  std::unordered_map<const ir::Instruction*, const BlockAccess*> blockOf_;
};

}  // namespace cl2cm::passes
