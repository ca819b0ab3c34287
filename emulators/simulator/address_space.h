// What the addresses of a message refer to.
#pragma once

#include <cstddef>
#include <cstdint>

#include "emulators/simulator/message.h"

namespace cl2cm::sim {

class AddressSpace {
 public:
  // An index of the binding table, or one of the numbers that stand for SLM, stateless memory or a bindless surface.
  static AddressSpace ofIndex(const Message& message, uint32_t index);
  static AddressSpace ofSurface(const SurfaceState& surface);
  static AddressSpace slm(const Message& message);
  static AddressSpace scratch(const Message& message);
  // With 32-bit addresses, these reach only what the driver put beside the thread.
  static AddressSpace stateless(const Message& message, bool has64Bits);

  // Null outside a surface, where reads give zero and writes vanish. Throws Fault for memory that is not mapped.
  std::byte* find(uint64_t address, unsigned bytes) {
    const uint64_t offset = (address & wrap_) - base_;
    if (offset < size_ && bytes <= size_ - offset) return data_ + offset;
    return thread_ != nullptr ? findMapping(address & wrap_, bytes) : nullptr;
  }
  // These two move whole dwords, or less than one, and check the bounds of each.
  void read(uint64_t address, std::byte* to, unsigned bytes);
  void write(uint64_t address, const std::byte* from, unsigned bytes);

  const char* name = "";

 private:
  std::byte* findMapping(uint64_t address, unsigned bytes);

  std::byte* data_ = nullptr;
  uint64_t base_ = 0;
  uint64_t size_ = 0;
  uint64_t wrap_ = UINT32_MAX;
  HardwareThread* thread_ = nullptr;  // if stateless
};

const SurfaceState& surfaceAt(const Message& message, uint32_t index);
const SurfaceState& bindlessSurface(const Message& message);

}  // namespace cl2cm::sim
