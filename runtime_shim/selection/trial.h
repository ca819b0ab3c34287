// Tries a back end in the helper process cl2cm-probe, where a broken installation can crash or hang at no cost.
//
// The helper takes the back end's name, and then "self-test" if that is wanted. After opening the device, and again
// after the self-test, it sends a message on descriptor 0: an empty one, or the reason why it goes no further.
#pragma once

#include <chrono>

#include "runtime_shim/selection/modules.h"

namespace cl2cm::runtime {

inline constexpr std::chrono::seconds kOpeningTimeLimit{5};
inline constexpr std::chrono::seconds kSelfTestTimeLimit{60};

struct TrialResult {
  std::string whyNot;     // empty if the back end works
  bool isBroken = false;  // rather than absent
};

TrialResult tryInHelper(const BackendModule& module, bool withSelfTest);

}  // namespace cl2cm::runtime
