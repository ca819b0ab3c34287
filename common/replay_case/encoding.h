// Cases on a socket and in a file. Whatever is decoded is checked, so that its indices and sizes can be trusted.
#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <string_view>

#include "common/replay_case/launch_case.h"

namespace cl2cm::diff {

bool sendCase(int fd, const LaunchCase& launch);
bool sendOutcome(int fd, const Outcome& outcome);
// Nothing when the stream ends or the time passes, as for receiveMessage. They throw DecodeError for bad contents.
std::optional<LaunchCase> receiveCase(int fd);
std::optional<Outcome> receiveOutcome(int fd, std::chrono::milliseconds timeLimit = {});

// In the frame of common/storage/container.h.
std::string encodeCaseFile(const SavedCase& saved);
// Throws DecodeError.
SavedCase decodeCaseFile(std::string_view bytes);
// The same for what follows the first line, whose checksum would stop a fuzzer.
SavedCase decodeCaseBody(std::string_view bytes);

}  // namespace cl2cm::diff
