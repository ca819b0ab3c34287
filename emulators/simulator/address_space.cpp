#include "emulators/simulator/address_space.h"

#include <algorithm>
#include <sstream>

namespace cl2cm::sim {
namespace {

enum SpecialIndex : uint32_t { kScratch = 251, kBindless, kIncoherent, kSlm, kStateless };

constexpr uint64_t kPageBytes = 4096;

}  // namespace

const SurfaceState& bindlessSurface(const Message& message) {
  const uint32_t index = message.extendedDescriptor / kSurfaceStateBytes;
  if (index >= message.dispatch().bindless.size()) throw Fault("its bindless surface is no argument of the kernel");
  return message.dispatch().bindless[index];
}

const SurfaceState& surfaceAt(const Message& message, uint32_t index) {
  if (index == kBindless) return bindlessSurface(message);
  if (index >= message.dispatch().bindingTable.size())
    throw Fault("the binding table has no entry " + std::to_string(index));
  return message.dispatch().bindingTable[index];
}

AddressSpace AddressSpace::ofIndex(const Message& message, uint32_t index) {
  if (index == kSlm) return slm(message);
  if (index == kScratch) return scratch(message);
  if (index == kStateless || index == kIncoherent) return stateless(message, false);
  return ofSurface(surfaceAt(message, index));
}

AddressSpace AddressSpace::ofSurface(const SurfaceState& surface) {
  if (surface.shape > SurfaceState::Shape::Buffer) throw Fault("it addresses an image as a buffer");
  AddressSpace space;
  space.name = "buffer";
  space.data_ = surface.data;
  space.size_ = surface.size;
  return space;
}

// The upper bits of an address are ignored, and Intel's OpenCL compiler keeps a tag there.
AddressSpace AddressSpace::slm(const Message& message) {
  AddressSpace space;
  space.name = "SLM";
  space.data_ = message.thread.group->slm.data();
  space.size_ = message.thread.group->slm.size();
  space.wrap_ = lowBits(message.thread.code->machine.family >= Family::XeHpg ? 24 : 16);
  return space;
}

AddressSpace AddressSpace::scratch(const Message& message) {
  if (message.thread.scratch.empty()) throw Fault("it uses scratch space, and the driver has set none aside");
  AddressSpace space;
  space.name = "scratch";
  space.data_ = message.thread.scratch.data();
  space.size_ = message.thread.scratch.size();
  return space;
}

AddressSpace AddressSpace::stateless(const Message& message, bool has64Bits) {
  AddressSpace space;
  space.name = has64Bits ? "A64" : "A32";
  space.wrap_ = has64Bits ? UINT64_MAX : UINT32_MAX;
  space.thread_ = &message.thread;
  return space;
}

// Memory is mapped by the page, so the rest of a mapping's last page is there, though nothing can count on its
// contents.
std::byte* AddressSpace::findMapping(uint64_t address, unsigned bytes) {
  bool isMapped = false;
  auto holds = [&](uint64_t base, const void* data, uint64_t size) {
    base_ = base;
    data_ = static_cast<std::byte*>(const_cast<void*>(data));
    size_ = size;
    isMapped |= size != 0 && address >= base / kPageBytes * kPageBytes &&
                address / kPageBytes <= (base + size - 1) / kPageBytes;
    return address - base < size && bytes <= size - (address - base);
  };
  const Dispatch& dispatch = thread_->group->dispatch;
  bool found;
  if (wrap_ == UINT32_MAX) {
    found = holds(kScratchOffset, thread_->scratch.data(), thread_->scratch.size()) ||
            holds(kIndirectDataOffset, dispatch.indirectData.data(), dispatch.indirectData.size());
  } else {
    found = std::ranges::any_of(dispatch.resident,
                                [&](const MappedRange& range) {
                                  return holds(reinterpret_cast<uintptr_t>(range.address), range.data, range.size);
                                }) ||
            holds(kPrivateAddress, thread_->privateMemory.data(), thread_->privateMemory.size());
  }
  if (found) return data_ + (address - base_);
  if (isMapped) return nullptr;
  std::ostringstream text;
  text << "page fault at the stateless address " << std::showbase << std::hex << address;
  throw Fault(text.str());
}

void AddressSpace::read(uint64_t address, std::byte* to, unsigned bytes) {
  if (const std::byte* from = find(address, bytes)) {
    std::memcpy(to, from, bytes);
  } else if (bytes <= 4) {
    std::memset(to, 0, bytes);
  } else {
    for (unsigned i = 0; i < bytes; i += 4) read(address + i, to + i, 4);
  }
}

void AddressSpace::write(uint64_t address, const std::byte* from, unsigned bytes) {
  if (std::byte* to = find(address, bytes)) {
    std::memcpy(to, from, bytes);
  } else if (bytes > 4) {
    for (unsigned i = 0; i < bytes; i += 4) write(address + i, from + i, 4);
  }
}

}  // namespace cl2cm::sim
