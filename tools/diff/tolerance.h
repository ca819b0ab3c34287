// How far two right results of a kernel may lie apart.
#pragma once

#include <optional>
#include <string>

#include "common/survey/survey_protocol.h"
#include "tools/replay_case/launch_case.h"

namespace cl2cm::diff {

// The user's choices.
struct ToleranceOptions {
  std::optional<uint64_t> ulp;
  std::optional<double> absolute;
  std::optional<uint64_t> levels;
  std::optional<uint64_t> integer;

  Tolerance applyTo(Tolerance tolerance) const;
};

// What the kernel's build options and built-in functions allow. Without the compiler, only the options are known.
Tolerance deriveTolerance(const LaunchCase& launch, const std::optional<survey::KernelTraits>& traits);

std::string describe(const Tolerance& tolerance);

}  // namespace cl2cm::diff
