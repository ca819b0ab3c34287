// Turns a running launch into a case.
#pragma once

#include "tools/observers/observers.h"
#include "tools/replay_case/launch_case.h"

namespace cl2cm::observers {

// The memory behind one block of a case.
struct Region {
  const std::byte* begin = nullptr;
  size_t size = 0;
  const LaunchArg* image = nullptr;
  bool isShared = false;

  // Writes a part of it to the case's memory, with an image's rows tightly packed.
  void copyTo(int file, uint64_t place, uint64_t offset, uint64_t count) const;
};

// Everything but the contents of memory, which lies in `regions`.
diff::LaunchCase describeLaunch(const Launch& launch, std::vector<Region>& regions);

}  // namespace cl2cm::observers
