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
  std::vector<const ir::Instruction*> turns;  // the branches and loops that run one work-item at a time
};

// `extents` are those of Specialization::extentHint.
PricedPlan price(const Plan& plan, const analysis::Workload& workload, const devices::CostModel& model,
                 std::array<uint32_t, 2> extents);

}  // namespace cl2cm::passes
