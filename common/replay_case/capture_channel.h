// How a host hands its launches to `cl2cm diff`. Each launch has a connection of its own, so forks and closed
// descriptors do no harm:
//   1. The host sends the kernel's name, and diff answers kWanted or closes the connection.
//   2. The host sends the case, runs the launch and sends the outcome.
//   3. The host waits until diff closes the connection. That bounds memory and keeps the two timings apart.
#pragma once

#include <string>
#include <string_view>

#include "common/system/files.h"

namespace cl2cm::diff {

inline constexpr std::string_view kWanted = "wanted";

// Throws std::system_error.
support::Descriptor listenForLaunches(const std::string& sessionDirectory);
bool sessionWantsLaunches(const std::string& sessionDirectory);
support::Descriptor connectToDiff(const std::string& sessionDirectory);

}  // namespace cl2cm::diff
