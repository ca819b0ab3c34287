// The data port. Outside a surface, reads give zero and writes vanish, as on a GPU. Leaving shared local memory is
// a fault, because Intel's emulator corrupts its heap then.
#include <algorithm>
#include <atomic>
#include <bit>
#include <cstring>
#include <utility>

#include "emulators/cm_device/surface_state.h"
#include "emulators/cm_device/thread.h"
#include "emulators/simulator/filter.h"

namespace cl2cm::cmrt {
namespace {

using cm_detail::AtomicOp;
using cm_detail::kSlmSurface;

const Binding& bound(unsigned surface, Binding::Kind kind) {
  const Thread& thread = currentThread();
  if (surface == kSlmSurface) return thread.slm;
  if (surface >= thread.dispatch->bindings.size()) fault("surface {} is not a parameter of the kernel", surface);
  const Binding& binding = thread.dispatch->bindings[surface];
  if (binding.kind == kind) return binding;
  if (kind == Binding::Kind::Surface2D) fault("media block I/O needs a 2-D surface, and none is bound");
  if (kind == Binding::Kind::Sampled) fault("the sampler needs a surface from CreateSamplerSurface2DUP");
  if (binding.kind != Binding::Kind::Null) fault("a 2-D surface is accessed as a buffer");
  return binding;
}

void checkAlignment(unsigned offset, unsigned alignment, const char* access) {
  if ((offset & (alignment - 1)) != 0) fault("{} at byte {}, which is not a multiple of {}", access, offset, alignment);
}

// How many of the bytes at an offset lie inside.
size_t inside(unsigned surface, const Binding& buffer, unsigned offset, size_t bytes) {
  if (offset + bytes <= buffer.size) return bytes;
  if (surface == kSlmSurface) fault("byte {} lies outside the {} bytes of cm_slm_init", offset, buffer.size);
  return offset < buffer.size ? buffer.size - offset : 0;
}

void readBlock(unsigned surface, unsigned offset, unsigned alignment, void* to, unsigned bytes) {
  const Binding& buffer = bound(surface, Binding::Kind::Buffer);
  checkAlignment(offset, alignment, "a block read");
  const size_t count = inside(surface, buffer, offset, bytes);
  if (count != bytes) std::memset(to, 0, bytes);
  if (count != 0) std::memcpy(to, buffer.data + offset, count);
}

void writeBlock(unsigned surface, unsigned offset, const void* from, unsigned bytes) {
  const Binding& buffer = bound(surface, Binding::Kind::Buffer);
  checkAlignment(offset, 16, "a block write");
  if (const size_t count = inside(surface, buffer, offset, bytes)) std::memcpy(buffer.data + offset, from, count);
}

void readMedia(unsigned surface, int x, int y, int width, int pitch, int rows, void* to) {
  const Binding& image = bound(surface, Binding::Kind::Surface2D);
  checkAlignment(x, image.pixelBytes, "a media block read");
  const int64_t left = x;
  const bool clamps = left < 0 || left + width > image.width;
  if (clamps && image.width % 4 != 0) fault("a media block read leaves a surface whose rows are not whole dwords");
  for (int64_t row = 0; row < rows; ++row) {
    const std::byte* from = image.data + std::clamp<int64_t>(y + row, 0, image.height - 1) * image.pitch;
    std::byte* line = static_cast<std::byte*>(to) + row * pitch;
    if (!clamps) {
      std::memcpy(line, from + x, width);
      continue;
    }
    for (int i = 0; i < width; ++i) {
      const int within = i % image.pixelBytes;
      line[i] = from[std::clamp<int64_t>(left + i - within, 0, image.width - image.pixelBytes) + within];
    }
  }
}

void writeMedia(unsigned surface, int x, int y, int width, int pitch, int rows, const void* from) {
  const Binding& image = bound(surface, Binding::Kind::Surface2D);
  checkAlignment(x, 4, "a media block write");
  const int64_t begin = std::max(x, 0);
  const int64_t end = std::min<int64_t>(int64_t{x} + width, image.width);
  for (int64_t row = 0; row < rows && begin < end; ++row) {
    if (y + row < 0 || y + row >= image.height) continue;
    std::memcpy(image.data + (y + row) * image.pitch + begin,
                static_cast<const std::byte*>(from) + row * pitch + (begin - x), end - begin);
  }
}

// Calls access(lane, address) for each active lane whose element lies inside.
template <typename Access>
void forEachLane(unsigned surface, unsigned base, const unsigned* offsets, int lanes, unsigned mask, unsigned bytes,
                 unsigned alignment, Access access) {
  const Binding& buffer = bound(surface, Binding::Kind::Buffer);
  for (int lane = 0; lane < lanes; ++lane) {
    if ((mask >> lane & 1) == 0) continue;
    const unsigned offset = base + offsets[lane];
    checkAlignment(offset, alignment, "a dword access");
    if (inside(surface, buffer, offset, bytes) == bytes) access(lane, buffer.data + offset);
  }
}

void copyElement(void* to, const void* from, unsigned bytes) {
  switch (bytes) {
    case 1: std::memcpy(to, from, 1); break;
    case 2: std::memcpy(to, from, 2); break;
    default: std::memcpy(to, from, 4); break;
  }
}

void gather(unsigned surface, unsigned base, const unsigned* offsets, int lanes, unsigned mask, unsigned bytes,
            unsigned alignment, unsigned* to) {
  std::fill_n(to, lanes, 0);
  forEachLane(surface, base, offsets, lanes, mask, bytes, alignment,
              [=](int lane, const std::byte* address) { copyElement(to + lane, address, bytes); });
}

void scatter(unsigned surface, unsigned base, const unsigned* offsets, int lanes, unsigned mask, unsigned bytes,
             unsigned alignment, const unsigned* from) {
  forEachLane(surface, base, offsets, lanes, mask, bytes, alignment,
              [=](int lane, std::byte* address) { copyElement(address, from + lane, bytes); });
}

unsigned combine(AtomicOp op, unsigned old, unsigned value, unsigned expected) {
  switch (op) {
    case AtomicOp::Add: return old + value;
    case AtomicOp::Sub: return old - value;
    case AtomicOp::Inc: return old + 1;
    case AtomicOp::Dec: return old - 1;
    case AtomicOp::Min: return std::min(old, value);
    case AtomicOp::Max: return std::max(old, value);
    case AtomicOp::Xchg: return value;
    case AtomicOp::CmpXchg: return old == expected ? value : old;
    case AtomicOp::And: return old & value;
    case AtomicOp::Or: return old | value;
    case AtomicOp::Xor: return old ^ value;
    case AtomicOp::MinSigned: return std::min(static_cast<int>(old), static_cast<int>(value));
    case AtomicOp::MaxSigned: return std::max(static_cast<int>(old), static_cast<int>(value));
  }
  return old;
}

void atomic(AtomicOp op, unsigned surface, const unsigned* offsets, int lanes, unsigned mask, const unsigned* value,
            const unsigned* expected, unsigned* old) {
  for (int lane = 0; lane < lanes; ++lane) {
    if ((mask >> lane & 1) != 0) old[lane] = 0;
  }
  forEachLane(surface, 0, offsets, lanes, mask, 4, 4, [=](int lane, std::byte* address) {
    const std::atomic_ref word(*reinterpret_cast<unsigned*>(address));
    old[lane] = word.load();
    while (!word.compare_exchange_weak(old[lane], combine(op, old[lane], value[lane], expected[lane]))) {
    }
  });
}

void sample(unsigned surface, unsigned sampler, unsigned channels, const float* u, const float* v, float* to) {
  constexpr int kLanes = 16;
  const std::vector<uint32_t>& samplers = currentThread().dispatch->samplers;
  if (sampler >= samplers.size()) fault("sampler {} is not a parameter of the kernel", sampler);
  if (surface == kSlmSurface) fault("the sampler cannot read SLM");
  const SurfaceState image = surfaceOf(bound(surface, Binding::Kind::Sampled));
  for (int lane = 0; lane < kLanes; ++lane) {
    const sim::Colour colour = sim::sample(image, samplers[sampler], {u[lane], v[lane], 0});
    float* place = to + lane;
    for (unsigned channel = 0; channel < colour.size(); ++channel) {
      if ((channels >> channel & 1) != 0) *std::exchange(place, place + kLanes) = std::bit_cast<float>(colour[channel]);
    }
  }
}

void initSlm(unsigned bytes) {
  Thread& thread = currentThread();
  const unsigned limit = thread.dispatch->entry->slmBytes;
  if (bytes > limit) fault("cm_slm_init asks for {} bytes, but the contract says slm={}", bytes, limit);
  thread.slm.size = bytes;
}

unsigned allocateSlm(unsigned bytes) {
  Thread& thread = currentThread();
  if (bytes > thread.slm.size) fault("cm_slm_alloc asks for more than the {} bytes of cm_slm_init", thread.slm.size);
  if (thread.allocatedSlm) fault("cm_slm_alloc is called twice; allocate once and lay the memory out by offsets");
  thread.allocatedSlm = true;
  return 0;
}

}  // namespace

void addMemoryServices(cm_detail::DeviceServices& services) {
  services.fence = [] { std::atomic_thread_fence(std::memory_order_seq_cst); };
  services.initSlm = initSlm;
  services.allocateSlm = allocateSlm;
  services.readBlock = readBlock;
  services.writeBlock = writeBlock;
  services.readMedia = readMedia;
  services.writeMedia = writeMedia;
  services.gather = gather;
  services.scatter = scatter;
  services.atomic = atomic;
  services.sample = sample;
}

}  // namespace cl2cm::cmrt
