// The SVM and USM allocations of a context.
#pragma once

#include <atomic>
#include <map>
#include <memory>
#include <optional>
#include <vector>

#include "runtime_shim/core/backing.h"

namespace cl2cm::runtime {

bool holds(const Allocation& allocation, const void* pointer, size_t size);

class SharedHeap {
 public:
  struct Entry {
    std::shared_ptr<Backing> backing;
    cl_uint unifiedType = 0;  // CL_MEM_TYPE_*_INTEL; zero for SVM
    cl_bitfield flags = 0;
    cl_device_id device = nullptr;
  };

  void* add(Entry entry);
  // Null unless an allocation starts there.
  std::shared_ptr<Backing> remove(const void* start);

  // A pointer just past the end belongs to its allocation, as none starts there.
  std::optional<Entry> find(const void* pointer) const;
  std::shared_ptr<Backing> backingAt(const void* pointer) const { return find(pointer).value_or(Entry()).backing; }
  // In the order of their addresses.
  std::vector<std::shared_ptr<Backing>> all() const;
  bool hasLargeAllocation() const { return largeCount_ > 0; }

 private:
  std::map<const void*, Entry> entries_;
  std::atomic<bool> wasUsed_ = false;
  std::atomic<size_t> largeCount_ = 0;
};

}  // namespace cl2cm::runtime
