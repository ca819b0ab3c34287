// Cases and outcomes as bytes, without the program and the contents of memory. The decoders throw DecodeError.
#pragma once

#include <string>
#include <string_view>

#include "tools/replay_case/launch_case.h"

namespace cl2cm::diff {

std::string encodeLaunch(const LaunchCase& launch);
// Its indices and sizes can be trusted.
LaunchCase decodeLaunch(std::string_view bytes);

// The first part of such bytes. A case of version 1 gives only the number of its blocks there.
LaunchCase decodeLaunchHeading(std::string_view json);
void checkLaunch(const LaunchCase& launch);

std::string encodeOutcome(const Outcome& outcome);
Outcome decodeOutcome(std::string_view bytes);

}  // namespace cl2cm::diff
