#include "runtime_shim/core/memory.h"

#include <algorithm>

namespace cl2cm::runtime {
namespace {

constinit std::atomic<uint64_t> lastSerial = 0;

std::shared_ptr<Backing> backingFor(Context& context, cl_mem_flags flags, size_t size, void* hostPointer) {
  if (!(flags & CL_MEM_USE_HOST_PTR))
    return std::make_shared<Backing>(context.device, size, (flags & CL_MEM_COPY_HOST_PTR) != 0);
  std::shared_ptr<Backing> shared = context.sharedHeap.backingAt(hostPointer);
  if (!shared) return std::make_shared<Backing>(context.device, hostPointer, size);
  require(holds(shared->allocation, hostPointer, size), CL_INVALID_BUFFER_SIZE);
  return shared;
}

}  // namespace

Memory::Memory(Context& context, cl_mem_flags flags, size_t size, void* hostPointer, const ImageLayout& image)
    : context(&context),
      backing(backingFor(context, flags, size, hostPointer)),
      allocation(backing->allocation),
      flags(flags),
      offset(flags & CL_MEM_USE_HOST_PTR ? static_cast<std::byte*>(hostPointer) - allocation.data : 0),
      size(size),
      image(image),
      serial(++lastSerial) {}

Memory::Memory(Context& context, std::shared_ptr<Backing> whole)
    : context(&context),
      backing(std::move(whole)),
      allocation(backing->allocation),
      flags(CL_MEM_READ_WRITE),
      offset(0),
      size(allocation.size),
      serial(++lastSerial) {}

Memory::Memory(Memory& parent, cl_mem_flags flags, size_t offset, size_t size, const ImageLayout& image)
    : context(parent.context),
      parent(&parent),
      backing(parent.backing),
      allocation(backing->allocation),
      flags(flags),
      offset(parent.offset + offset),
      size(size),
      image(image),
      serial(++lastSerial) {}

Memory::~Memory() {
  invalidate();
  // A callback may free the memory that the host has lent.
  backing.reset();
  destructorCallbacks.callNewestFirst(handle());
}

void Memory::addMapping(void* pointer, const Transfer& range) {
  const std::lock_guard lock(globalMutex(GlobalLock::ObjectState));
  mappings_.emplace_back(pointer, range);
}

std::optional<Transfer> Memory::removeMapping(void* pointer) {
  const std::lock_guard lock(globalMutex(GlobalLock::ObjectState));
  const auto found = std::ranges::find(mappings_, pointer, &std::pair<void*, Transfer>::first);
  if (found == mappings_.end()) return std::nullopt;
  const Transfer range = found->second;
  mappings_.erase(found);
  return range;
}

cl_uint Memory::mappingCount() const {
  const std::lock_guard lock(globalMutex(GlobalLock::ObjectState));
  return static_cast<cl_uint>(mappings_.size());
}

}  // namespace cl2cm::runtime
