// How a host hands its launches to `cl2cm diff`. Each launch has a connection of its own, so forks and closed
// descriptors do no harm:
//   1. The host sends the kernel's name and the program's id. Diff closes the connection, or answers kWanted or
//      kWantedWithProgram.
//   2. The host sends the program if asked, and the launch. Diff answers with the launch, now with the bytes that it
//      may touch, and the descriptor of shared memory.
//   3. The host copies those bytes there, says so, runs the launch and sends the outcome.
//   4. Until diff closes the connection, the host answers each WindowRequest by copying that part of the result behind
//      the blocks. So the result is never held twice, and the two timings stay apart.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "common/system/files.h"

namespace cl2cm::diff {

inline constexpr std::string_view kWanted = "wanted";
inline constexpr std::string_view kWantedWithProgram = "wanted with its program";
inline constexpr uint64_t kWindowBytes = 1 << 20;

struct WindowRequest {
  uint64_t block = 0;
  uint64_t offset = 0;
  uint64_t size = 0;  // at most kWindowBytes
};

// Throws std::system_error.
support::Descriptor listenForLaunches(const std::string& sessionDirectory);
bool sessionWantsLaunches(const std::string& sessionDirectory);
support::Descriptor connectToDiff(const std::string& sessionDirectory);

bool sendDescriptor(int channel, int file);
// Not open when the stream has ended.
support::Descriptor receiveDescriptor(int channel);

}  // namespace cl2cm::diff
