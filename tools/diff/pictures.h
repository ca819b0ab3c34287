// Pictures of one argument after a launch.
#pragma once

#include <string>

#include "tools/replay_case/launch_case.h"

namespace cl2cm::diff {

struct Pictures {
  std::string caption;
  // PNG files of the same size.
  std::string actual;
  std::string expected;
  std::string heatMap;
};

// A buffer is folded into rows. What is large is scaled down, and no difference gets lost in that.
Pictures draw(const LaunchCase& launch, size_t arg, const Outcome& actual, const Outcome& expected,
              const Tolerance& tolerance);

}  // namespace cl2cm::diff
