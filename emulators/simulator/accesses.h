// The accesses that the old data ports and the load-store cache both offer, each under descriptors of its own.
#pragma once

#include <cstdint>

#include "emulators/simulator/address_space.h"

namespace cl2cm::sim {

// Where a payload has an address for each lane. The data follows them.
struct LaneAddresses {
  unsigned lanes;  // that the payload has room for
  unsigned start = 0;
  unsigned size = 4;
  int64_t offset = 0;
  unsigned scale = 1;

  uint64_t of(const Message& message, unsigned lane) const;
  unsigned end(const Message& message) const { return start + message.rowBytes(lanes, size); }
};

// Each lane moves some of the elements that follow its address. In registers, each element has a row of lanes.
struct LaneElements {
  unsigned memoryBytes = 4;
  unsigned registerBytes = 4;
  uint64_t chosen = 1;  // a bit for each element
  unsigned alignment = 4;
  bool zeroExtends = false;  // otherwise the rest of a register's element is undefined
};

enum class AtomicOperation : uint8_t {
  Increment,
  Decrement,
  PreDecrement,
  Load,
  Store,
  Add,
  Subtract,
  ReverseSubtract,
  SignedMin,
  SignedMax,
  UnsignedMin,
  UnsignedMax,
  And,
  Or,
  Xor,
  FloatAdd,
  FloatSubtract,
  FloatMin,
  FloatMax,
  CompareExchange,
  FloatCompareExchange,
};

void accessLanes(const Message& message, const char* name, AddressSpace space, const LaneAddresses& addresses,
                 const LaneElements& elements, bool writes);
void updateAtomically(const Message& message, AddressSpace space, const LaneAddresses& addresses,
                      AtomicOperation operation, unsigned bytes);

struct BlockTransfer {
  uint64_t address;
  unsigned bytes;
  unsigned alignment;
  unsigned start;  // of the data in the payload or the response
};
void accessBlock(const Message& message, const char* name, AddressSpace space, const BlockTransfer& block, bool writes);

// A rectangle of bytes in an image. In registers, its rows are padded to a power of two.
struct MediaBlock {
  int32_t x;
  int32_t y;
  unsigned width;
  unsigned height;
};
void accessMediaBlock(const Message& message, const SurfaceState& image, const MediaBlock& block, bool writes);

// Whole pixels, converted from or to dwords, with a bit of `channels` for each row of the data.
void accessPixels(const Message& message, const SurfaceState& image, unsigned start, unsigned lanes, unsigned channels,
                  bool writes);

void fence(const Message& message);

}  // namespace cl2cm::sim
