// The files of `diff --save`. The frame of common/storage/container.h holds the description. From version 2 on,
// Zstandard frames follow it, with the bytes that the launch may touch and then the reference's changes to them.
#pragma once

#include <atomic>
#include <string>
#include <string_view>

#include "tools/replay_case/launch_case.h"

namespace cl2cm::diff {

// The file appears whole or not at all. Throws std::runtime_error, also once `interrupted` is set.
void writeCaseFile(const std::string& path, const SavedCase& saved, const std::atomic<bool>* interrupted = nullptr);
// Throws DecodeError.
SavedCase decodeCaseFile(std::string_view bytes);
// The same for what follows the first line, whose checksum would stop a fuzzer.
SavedCase decodeCaseBody(std::string_view body, std::string_view memory, bool isVersion1);

}  // namespace cl2cm::diff
