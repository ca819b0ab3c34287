#pragma once

#include "translator/frontend/control_flow.h"

namespace cl2cm::frontend {

struct SwitchCase {
  Target label;
  bool isDefault = false;
  int64_t low = 0;
  int64_t high = 0;
};

struct Switch {
  ir::Location location;
  std::function<ir::Value*()> selector;
  Flows body;  // with a Label for each case
  std::vector<SwitchCase> cases;
  Target end = 0;
  Target spare = 0;  // unused elsewhere
};

// A chain of tests. The cases must stand directly in the body, which must have no other labels.
Flow switchAsTests(Emitter& emitter, Switch statement);
// A jump to one of the labels, wherever they are.
Flow switchAsJump(Emitter& emitter, Switch statement);

}  // namespace cl2cm::frontend
