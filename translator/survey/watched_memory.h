// The memory of an interpreted launch, which notices what OpenCL leaves undefined.
#pragma once

#include <deque>
#include <string>
#include <vector>

#include "common/survey/survey_protocol.h"
#include "translator/ir/type.h"

namespace cl2cm::survey {

// What makes a launch invalid, as the end of a sentence about the kernel.
struct Violation {
  std::string what;
  Inputs blamed = 0;
};

struct MemoryObject {
  std::string name;
  ir::Space space = ir::Space::Private;
  uint64_t size = 0;
  std::string bytes;  // of a private object, `size` for each lane
  bool extensible = false;
  bool isUntyped = false;  // a buffer of bytes, so no packed struct excuses a misaligned access
  bool isWatched = false;  // for races
  Inputs input = 0;        // that its contents are
  Reach reach;
  std::vector<Inputs> origins;  // of what each word of a small object holds, or all of a large one

  // The last work-items that wrote and read a byte, and the barrier intervals in which they did.
  struct Shadow {
    uint32_t writer = 0;
    uint32_t written = 0;
    uint32_t reader = 0;
    uint32_t read = 0;
  };
  std::vector<Shadow> shadows;

  Inputs& originAt(uint64_t offset);
};

class WatchedMemory {
 public:
  // An access that has been checked.
  struct Target {
    MemoryObject* object;
    uint64_t offset;
    char* bytes;
  };

  // Gives its address.
  uint64_t add(MemoryObject object);
  MemoryObject& objectAt(uint64_t address);
  // However far it leads, the result belongs to the same object.
  static uint64_t advance(uint64_t address, uint64_t bytes);

  // These throw Violation. Work-items are numbered from 1.
  Target locate(uint64_t address, unsigned size, unsigned lane);
  // False if nothing has written these bytes of local memory.
  bool noteRead(const Target& target, unsigned size, uint32_t item);
  void write(const Target& target, unsigned size, uint64_t bits, uint32_t item, bool isAtomic);

  void startGroup(char garbage);
  void barrier() { ++interval_; }
  bool hasGrown() const { return hasGrown_; }

 private:
  bool isUnordered(uint32_t other, uint32_t when, uint32_t item) const {
    return other != 0 && other != item && (when == interval_ || when < groupStart_);
  }

  std::deque<MemoryObject> objects_;
  uint32_t interval_ = 0;
  uint32_t groupStart_ = 0;
  bool hasGrown_ = false;
};

}  // namespace cl2cm::survey
