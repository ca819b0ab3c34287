// What a plan is expected to cost.
#pragma once

#include <vector>

#include "translator/analysis/workload.h"
#include "translator/devices/cost_model.h"
#include "translator/passes/plan.h"

namespace cl2cm::passes {

struct PricedPlan {
  Plan plan;
  double running = 0;  // cycles for each work-item
  double cycles = 0;   // the same, with a surcharge for the time that its code takes to compile
  double guessed = 0;  // the share of them that depends on data
  bool transposes = false;
  // The branches and loops that the plan treats in its own way: in turns, compacted, in step or along their rounds.
  std::vector<const ir::Instruction*> marked;
};

inline bool hasFewItems(std::array<uint32_t, 2> extents) { return extents[0] * extents[1] <= 8; }

// How many rounds a gang runs while the others of its unit wait.
inline constexpr uint32_t kRoundsPerPause = 16;

// `extents` are those of Specialization::extentHint. With `marksAll`, regions are marked whether that pays or not.
PricedPlan price(const Plan& plan, const analysis::Workload& workload, const devices::CostModel& model,
                 std::array<uint32_t, 2> extents, bool marksAll);

}  // namespace cl2cm::passes
