#include "runtime_shim/core/memory.h"

#include <algorithm>
#include <cstring>

#include "runtime_shim/core/platform.h"

namespace cl2cm::runtime {
namespace {

constinit std::atomic<uint64_t> lastSerial = 0;

}  // namespace

Memory::Memory(Context& context, cl_mem_flags flags, size_t size, void* hostPointer, const ImageLayout& image)
    : context(&context),
      flags(flags),
      size(size),
      image(image),
      serial(++lastSerial),
      allocation(ownAllocation_),
      root_(*this) {
  allocation.size = size;
  allocation.ownedByHost = flags & CL_MEM_USE_HOST_PTR;
  if (allocation.ownedByHost) {
    allocation.data = static_cast<std::byte*>(hostPointer);
    return;
  }
  if (!context.device.backend().provideMemory(allocation)) {
    block_ = HostBlock(size, context.device.info().pageAlignedMemory);
    allocation.data = block_.data();
  }
  isPrepared_ = !block_.isMapped();
  if (!block_.isMapped() && !(flags & CL_MEM_COPY_HOST_PTR)) std::memset(allocation.data, 0, size);
}

void Memory::prepareBlock(size_t bytes, bool overwritesThem) {
  constexpr size_t kMuch = 1 << 20;
  constexpr std::byte kZero[1]{};
  const bool isSparse = bytes < std::min(size / 8, kMuch);
  const std::lock_guard lock(globalMutex(GlobalLock::FirstUse));
  if (isPrepared_) return;
  if (!isSparse) block_.useHugePages();
  if (!std::exchange(hasContents_, true) && !block_.isZeroed() && !(overwritesThem && bytes == size)) {
    if (isSparse) {
      block_.discardPages();
    } else {
      fillBox(context->device.pool(), {block_.data()}, {size, 1, 1}, kZero);
    }
  }
  // Many small uses add up to one large one.
  sparseBytes_ += std::max<size_t>(bytes, 4096);
  if (isSparse && sparseBytes_ >= kMuch) block_.useHugePages();
  isPrepared_ = !isSparse || sparseBytes_ >= kMuch;
}

Memory::Memory(Memory& parent, cl_mem_flags flags, size_t offset, size_t size, const ImageLayout& image)
    : context(parent.context),
      parent(&parent),
      flags(flags),
      offset(parent.offset + offset),
      size(size),
      image(image),
      serial(++lastSerial),
      allocation(parent.allocation),
      root_(parent.root_) {}

Memory::~Memory() {
  invalidate();
  if (!parent) {
    for (const auto& observer : context->device.observers()) observer->memoryReleased(allocation);
    if (allocation.deviceState.load()) context->device.backend().releaseMemory(allocation);
  }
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
