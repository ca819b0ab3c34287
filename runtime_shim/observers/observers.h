// The parts of the tools that run inside the host. Each function returns null when its tool is not in use.
#pragma once

#include "runtime_shim/core/observer.h"

namespace cl2cm::runtime {

std::unique_ptr<Observer> createLaunchCounter();

}  // namespace cl2cm::runtime
