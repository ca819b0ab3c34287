// The runtime's side of common/observer/observer.h.
#pragma once

#include "common/observer/observer.h"
#include "runtime_shim/core/backend.h"

namespace cl2cm::runtime {

// Empty unless the environment asks for a tool.
std::vector<std::unique_ptr<Observer>> loadObservers();

ObservedDevice describeToObservers(const DeviceInfo& device, Services& services, std::string_view note);

}  // namespace cl2cm::runtime
