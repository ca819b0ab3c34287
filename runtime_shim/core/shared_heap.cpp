#include "runtime_shim/core/shared_heap.h"

#include "runtime_shim/core/fork_safety.h"

namespace cl2cm::runtime {

bool holds(const Allocation& allocation, const void* pointer, size_t size) {
  const uintptr_t offset = reinterpret_cast<uintptr_t>(pointer) - reinterpret_cast<uintptr_t>(allocation.data);
  return offset <= allocation.size && size <= allocation.size - offset;
}

void* SharedHeap::add(Entry entry) {
  const Allocation& allocation = entry.backing->allocation;
  const std::lock_guard lock(globalMutex(GlobalLock::ObjectState));
  entries_.emplace(allocation.data, std::move(entry));
  wasUsed_ = true;
  largeCount_ += allocation.size >= kLargeLaunchLimit;
  return allocation.data;
}

std::shared_ptr<Backing> SharedHeap::remove(const void* start) {
  const std::lock_guard lock(globalMutex(GlobalLock::ObjectState));
  const auto node = entries_.extract(start);
  if (!node) return nullptr;
  largeCount_ -= node.mapped().backing->allocation.size >= kLargeLaunchLimit;
  return node.mapped().backing;
}

std::optional<SharedHeap::Entry> SharedHeap::find(const void* pointer) const {
  if (!wasUsed_) return std::nullopt;
  const std::lock_guard lock(globalMutex(GlobalLock::ObjectState));
  auto found = entries_.upper_bound(pointer);
  if (found == entries_.begin() || !holds((--found)->second.backing->allocation, pointer, 0)) return std::nullopt;
  return found->second;
}

std::vector<std::shared_ptr<Backing>> SharedHeap::all() const {
  std::vector<std::shared_ptr<Backing>> backings;
  const std::lock_guard lock(globalMutex(GlobalLock::ObjectState));
  backings.reserve(entries_.size());
  for (const auto& [start, entry] : entries_) backings.push_back(entry.backing);
  return backings;
}

}  // namespace cl2cm::runtime
