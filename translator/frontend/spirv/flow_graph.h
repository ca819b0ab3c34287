// From blocks that jump anywhere to the tree of control_flow.h.
#pragma once

#include "translator/frontend/control_flow.h"

namespace cl2cm::frontend {

struct GraphNode {
  ir::Location location;
  std::function<void()> code;
  // With no successor the function returns. With several, `selector` picks: a truth between two, or else a number that
  // `cases` match to the successors after the first, which is the default.
  std::vector<size_t> successors;
  std::function<ir::Value*()> selector;
  std::vector<int64_t> cases;
  bool synchronizes = false;                          // work-items must get here together
  ir::Unrolling unrolling = ir::Unrolling::IfItPays;  // of the innermost loop around it
};

// Control starts at the first node. A node's callbacks run after those of each node that all paths to it pass, and
// never if no path reaches it. The emitter must stand at the start of the function.
Flow structureGraph(Emitter& emitter, std::vector<GraphNode> nodes);

}  // namespace cl2cm::frontend
