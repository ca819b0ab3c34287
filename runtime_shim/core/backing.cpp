#include "runtime_shim/core/backing.h"

#include <algorithm>
#include <cstring>

#include "runtime_shim/core/platform.h"
#include "runtime_shim/core/transfer.h"

namespace cl2cm::runtime {

Backing::Backing(ComputeDevice& device, void* lent, size_t size)
    : allocation{.data = static_cast<std::byte*>(lent), .size = size, .ownedByHost = true}, device_(device.root()) {}

Backing::Backing(ComputeDevice& device, size_t size, bool isOverwritten)
    : allocation{.size = size}, device_(device.root()) {
  allocate(false);
  isPrepared_ = !block_.isMapped();
  if (!block_.isMapped() && !isOverwritten) std::memset(allocation.data, 0, size);
}

Backing::Backing(ComputeDevice& device, size_t size, Sharing sharing, size_t alignment)
    : allocation{.size = size, .sharing = sharing}, device_(device.root()) {
  allocate(alignment > kBufferAlignment);
  block_.useHugePages();
}

Backing::~Backing() {
  for (const auto& observer : device_.observers()) observer->memoryReleased(allocation);
  if (allocation.deviceState.load()) device_.backend().releaseMemory(allocation);
}

void Backing::allocate(bool pageAligned) {
  if (device_.backend().provideMemory(allocation)) return;
  block_ = HostBlock(allocation.size, pageAligned || device_.info().pageAlignedMemory);
  allocation.data = block_.data();
}

void Backing::syncToHost(bool willWrite) { device_.syncToHost(allocation, willWrite); }

void Backing::prepareBlock(size_t bytes, bool overwritesThem) {
  constexpr size_t kMuch = 1 << 20;
  constexpr std::byte kZero[1]{};
  const size_t size = allocation.size;
  const bool isSparse = bytes < std::min(size / 8, kMuch);
  const std::lock_guard lock(globalMutex(GlobalLock::FirstUse));
  if (isPrepared_) return;
  if (!isSparse) block_.useHugePages();
  if (!std::exchange(hasContents_, true) && !block_.isZeroed() && !(overwritesThem && bytes == size)) {
    if (isSparse) {
      block_.discardPages();
    } else {
      fillBox(device_.pool(), {block_.data()}, {size, 1, 1}, kZero);
    }
  }
  // Many small uses add up to one large one.
  sparseBytes_ += std::max<size_t>(bytes, 4096);
  if (isSparse && sparseBytes_ >= kMuch) block_.useHugePages();
  isPrepared_ = !isSparse || sparseBytes_ >= kMuch;
}

}  // namespace cl2cm::runtime
