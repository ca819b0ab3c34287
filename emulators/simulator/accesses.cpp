#include "emulators/simulator/accesses.h"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <type_traits>

#include "emulators/simulator/pixels.h"

namespace cl2cm::sim {
namespace {

void checkAlignment(uint64_t address, unsigned alignment) {
  if (address % alignment == 0) return;
  throw Fault("its address " + std::to_string(address) + " is not a multiple of " + std::to_string(alignment));
}

void checkLanes(const Message& message, unsigned lanes) {
  if (message.instruction.lanes > lanes) throw Fault("the instruction has more lanes than its message");
}

template <typename T>
T combine(AtomicOperation operation, T old, T first, T second) {
  using Signed = std::make_signed_t<T>;
  using Real = std::conditional_t<sizeof(T) == 8, double, float>;
  const auto real = [](T bits) { return std::bit_cast<Real>(bits); };
  const auto bits = [](Real value) { return std::bit_cast<T>(value); };
  using enum AtomicOperation;
  switch (operation) {
    case Increment: return old + 1;
    case Decrement:
    case PreDecrement: return old - 1;
    case Load: return old;
    case Store: return first;
    case Add: return old + first;
    case Subtract: return old - first;
    case ReverseSubtract: return first - old;
    case SignedMin: return std::min<Signed>(old, first);
    case SignedMax: return std::max<Signed>(old, first);
    case UnsignedMin: return std::min(old, first);
    case UnsignedMax: return std::max(old, first);
    case And: return old & first;
    case Or: return old | first;
    case Xor: return old ^ first;
    case FloatAdd: return bits(real(old) + real(first));
    case FloatSubtract: return bits(real(old) - real(first));
    case FloatMin: return bits(std::fmin(real(old), real(first)));
    case FloatMax: return bits(std::fmax(real(old), real(first)));
    case CompareExchange: return old == first ? second : old;
    case FloatCompareExchange: return real(old) == real(first) ? second : old;
  }
  return old;
}

template <typename T>
void update(const Message& message, AddressSpace& space, const LaneAddresses& addresses, AtomicOperation operation) {
  const unsigned operands = operation <= AtomicOperation::Load             ? 0
                            : operation < AtomicOperation::CompareExchange ? 1
                                                                           : 2;
  const unsigned row = message.rowBytes(addresses.lanes, sizeof(T));
  message.forEachLane([&](unsigned lane) {
    auto operand = [&](unsigned i) {
      return i < operands ? message.read<T>(addresses.end(message) + i * row + lane * sizeof(T)) : T{};
    };
    const uint64_t address = addresses.of(message, lane);
    T old = 0;
    if (std::byte* place = space.find(address, sizeof(T))) {
      checkAlignment(address, sizeof(T));
      const std::atomic_ref word(*reinterpret_cast<T*>(place));
      old = word.load();
      while (!word.compare_exchange_weak(old, combine(operation, old, operand(0), operand(1)))) {
      }
      if (operation == AtomicOperation::PreDecrement) --old;
    }
    if (message.responseRegisters() != 0) storeAs(message.response(lane * sizeof(T), sizeof(T)), old);
  });
}

void readClamped(const SurfaceState& image, const std::byte* row, int64_t x, unsigned width, std::byte* to) {
  const int64_t pixel = bytesPerPixel(image);
  const int64_t rowBytes = image.extent[0] * pixel;
  if (x >= 0 && x + width <= rowBytes) return static_cast<void>(std::memcpy(to, row + x, width));
  // The edge repeats only where a row is whole dwords.
  const bool repeats = rowBytes % 4 == 0;
  for (int64_t at = x; at < x + width; ++at) {
    const int64_t within = at & (pixel - 1);
    const int64_t clamped = std::clamp<int64_t>(at - within, 0, rowBytes - pixel) + within;
    to[at - x] = clamped == at || repeats ? row[clamped] : static_cast<std::byte>(kPoison);
  }
}

}  // namespace

uint64_t LaneAddresses::of(const Message& message, unsigned lane) const {
  const unsigned place = start + lane * size;
  if (size == 8) return message.read<uint64_t>(place) + offset;
  return static_cast<uint32_t>((message.read(place) + offset) * scale);
}

void accessLanes(const Message& message, const char* name, AddressSpace space, const LaneAddresses& addresses,
                 const LaneElements& elements, bool writes) {
  checkLanes(message, addresses.lanes);
  message.count({name, space.name, elements.memoryBytes * std::popcount(elements.chosen)}, false);
  const unsigned row = message.rowBytes(addresses.lanes, elements.registerBytes);
  const unsigned data = writes ? addresses.end(message) : 0;
  message.forEachLane([&](unsigned lane) {
    const uint64_t address = addresses.of(message, lane);
    if (address % elements.alignment != 0 && space.find(address, 1) != nullptr)
      checkAlignment(address, elements.alignment);
    unsigned place = data + lane * elements.registerBytes;
    for (uint64_t rest = elements.chosen; rest != 0; rest &= rest - 1, place += row) {
      const uint64_t element = address + uint64_t{elements.memoryBytes} * std::countr_zero(rest);
      if (writes) {
        space.write(element, message.payload(place, elements.memoryBytes), elements.memoryBytes);
        continue;
      }
      std::byte* to = message.response(place, elements.registerBytes);
      if (elements.memoryBytes < 4) storeAs(to, elements.zeroExtends ? 0 : kPoison);
      space.read(element, to, elements.memoryBytes);
    }
  });
}

void updateAtomically(const Message& message, AddressSpace space, const LaneAddresses& addresses,
                      AtomicOperation operation, unsigned bytes) {
  static constexpr const char* kNames[] = {
      "atomic inc",  "atomic dec",  "atomic predec", "atomic load", "atomic store", "atomic add",  "atomic sub",
      "atomic rsub", "atomic imin", "atomic imax",   "atomic umin", "atomic umax",  "atomic and",  "atomic or",
      "atomic xor",  "atomic fadd", "atomic fsub",   "atomic fmin", "atomic fmax",  "atomic icas", "atomic fcas"};
  checkLanes(message, addresses.lanes);
  message.count({kNames[static_cast<unsigned>(operation)], space.name, bytes}, false);
  if (bytes == 8) return update<uint64_t>(message, space, addresses, operation);
  update<uint32_t>(message, space, addresses, operation);
}

void accessBlock(const Message& message, const char* name, AddressSpace space, const BlockTransfer& block,
                 bool writes) {
  checkAlignment(block.address, block.alignment);
  message.count({name, space.name, block.bytes}, true);
  if (writes) return space.write(block.address, message.payload(block.start, block.bytes), block.bytes);
  space.read(block.address, message.response(block.start, block.bytes), block.bytes);
}

void accessMediaBlock(const Message& message, const SurfaceState& image, const MediaBlock& block, bool writes) {
  const unsigned pitch = std::max(std::bit_ceil(block.width), 4u);
  if (image.shape != SurfaceState::Shape::Image2D) throw Fault("a media block needs a 2-D surface");
  if (pitch > 64 || pitch * block.height > 256) throw Fault("a media block has at most 256 bytes, 64 to a row");
  checkAlignment(static_cast<uint32_t>(block.x), writes ? 4 : std::min(bytesPerPixel(image), 4u));
  if (writes && block.width % 4 != 0) throw Fault("a media block write has rows of whole dwords");
  message.count({writes ? "media block write" : "media block read", "image", block.width * block.height}, true);
  const int64_t rows = image.extent[1];
  const int64_t begin = std::max(block.x, 0);
  const int64_t end = std::min(int64_t{block.x} + block.width, int64_t{image.extent[0]} * bytesPerPixel(image));
  for (unsigned row = 0; row < block.height; ++row) {
    const int64_t y = int64_t{block.y} + row;
    if (!writes) {
      readClamped(image, image.data + std::clamp<int64_t>(y, 0, rows - 1) * image.rowPitch, block.x, block.width,
                  message.response(row * pitch, block.width));
      continue;
    }
    const std::byte* from = message.payload(message.registerBytes + row * pitch, block.width);
    if (y >= 0 && y < rows && begin < end)
      std::memcpy(image.data + y * image.rowPitch + begin, from + (begin - block.x), end - begin);
  }
}

void accessPixels(const Message& message, const SurfaceState& image, unsigned start, unsigned lanes, unsigned channels,
                  bool writes) {
  checkLanes(message, lanes);
  message.count({writes ? "typed write" : "typed read", "image", bytesPerPixel(image)}, false);
  const unsigned row = message.rowBytes(lanes, 4);
  const unsigned rows = (message.payloadRegisters() * message.registerBytes - start) / row;
  const unsigned dataRows = writes ? std::popcount(channels) : 0;
  if (rows <= dataRows) throw Fault("its payload is too short for the message");
  message.forEachLane([&](unsigned lane) {
    Coordinates at{};
    for (unsigned i = 0; i < std::min(rows - dataRows, 3u); ++i)
      at[i] = message.read<int32_t>(start + i * row + lane * 4);
    std::byte* pixel = pixelAt(image, at);
    Colour colour = pixel != nullptr && !writes ? unpackPixel(image, pixel) : Colour{};
    unsigned place = (writes ? start + (rows - dataRows) * row : 0) + lane * 4;
    for (unsigned channel = 0; channel < 4; ++channel) {
      if ((channels >> channel & 1) == 0) continue;
      if (writes) {
        colour[channel] = message.read(place);
      } else {
        storeAs(message.response(place, 4), colour[channel]);
      }
      place += row;
    }
    if (writes && pixel != nullptr) packPixel(image, colour, pixel);
  });
}

void fence(const Message& message) {
  message.describe({"fence"});
  std::atomic_thread_fence(std::memory_order_seq_cst);
}

}  // namespace cl2cm::sim
