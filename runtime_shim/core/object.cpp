#include "runtime_shim/core/object.h"

#include <new>

#include "runtime_shim/core/fork_safety.h"

namespace cl2cm::runtime {
namespace {

constexpr size_t kQuarantinedSlots = 256;

struct FreeSlot {
  ObjectHeader header;
  FreeSlot* next;
};

struct SlotQueue {
  FreeSlot* oldest = nullptr;
  FreeSlot* newest = nullptr;
  size_t size = 0;
};

constinit SlotQueue freeSlots[static_cast<size_t>(ObjectKind::Count)];

}  // namespace

void* allocateObjectSlot(ObjectKind kind, size_t bytes) {
  {
    const std::lock_guard lock(globalMutex(GlobalLock::ObjectSlots));
    SlotQueue& queue = freeSlots[static_cast<size_t>(kind)];
    if (queue.size > kQuarantinedSlots) {
      --queue.size;
      return std::exchange(queue.oldest, queue.oldest->next);
    }
  }
  return ::operator new(bytes);
}

void freeObjectSlot(ObjectKind kind, void* memory) {
  auto* slot = new (memory) FreeSlot{{dispatchTable, 0}, nullptr};
  const std::lock_guard lock(globalMutex(GlobalLock::ObjectSlots));
  SlotQueue& queue = freeSlots[static_cast<size_t>(kind)];
  (queue.size++ ? queue.newest->next : queue.oldest) = slot;
  queue.newest = slot;
}

}  // namespace cl2cm::runtime
