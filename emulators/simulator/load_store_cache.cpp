// The messages of the load-store cache (LSC), from Xe-HPG on.
#include "emulators/simulator/accesses.h"

namespace cl2cm::sim {
namespace {

enum LscOperation : uint32_t {
  kLoad = 0x00,
  kLoadChannels = 0x02,
  kLoadRectangle = 0x03,
  kStore = 0x04,
  kStoreChannels = 0x06,
  kStoreRectangle = 0x07,
  kFirstAtomic = 0x08,
  kLastAtomic = 0x1a,
  kFence = 0x1f,
};

enum AddressModel : uint32_t { kFlat, kBindlessState, kScratchState, kBindingTable };

int32_t signedField(uint32_t word, unsigned first, unsigned count) {
  return static_cast<int32_t>(word << (32 - first - count)) >> (32 - count);
}

const SurfaceState& surfaceOf(const Message& message) {
  if (message.bits(29, 2) == kBindlessState) return bindlessSurface(message);
  if (message.bits(29, 2) != kBindingTable) message.refuse();
  return surfaceAt(message, message.extendedDescriptor >> 24);
}

AddressSpace spaceOf(const Message& message) {
  if (message.function == SharedFunction::Slm) return AddressSpace::slm(message);
  switch (message.bits(29, 2)) {
    case kFlat: return AddressSpace::stateless(message, message.bits(7, 2) == 3);
    case kScratchState: return AddressSpace::scratch(message);
    case kBindingTable: return AddressSpace::ofIndex(message, message.extendedDescriptor >> 24);
    default: return AddressSpace::ofSurface(surfaceOf(message));
  }
}

// Xe2 adds a constant to each address, from whatever bits the surface leaves free.
int32_t immediateOffset(const Message& message) {
  if (message.thread.code->machine.family < Family::Xe2) return 0;
  switch (message.bits(29, 2)) {
    case kFlat: return signedField(message.extendedDescriptor, 12, 20);
    case kBindingTable: return signedField(message.extendedDescriptor, 12, 12);
    default: {
      const uint32_t word = message.instruction.addressOffset;
      return signedField(field(word, 19, 13) << 4 | field(word, 12, 4), 0, 17);
    }
  }
}

LaneAddresses addressesOf(const Message& message) {
  if (message.bits(7, 2) < 2) message.refuse();
  const unsigned size = 1u << message.bits(7, 2);
  // A message is laid out for all lanes of the machine's narrow or wide mode.
  const unsigned lanes = std::max<unsigned>(message.instruction.lanes, message.registerBytes / 4);
  const bool isShort = message.rowBytes(lanes, size) > message.bits(25, 4) * message.registerBytes;
  return {isShort ? message.instruction.lanes : lanes, 0, size, immediateOffset(message)};
}

LaneElements elementsOf(const Message& message) {
  const unsigned code = message.bits(9, 3);
  if (code < 2 || code > 5) message.refuse();
  const unsigned bytes = 1u << code % 4;
  return {bytes, std::max(bytes, 4u), 1, 1, true};
}

void accessVector(const Message& message, bool writes) {
  constexpr unsigned kLengths[] = {1, 2, 3, 4, 8, 16, 32, 64};
  const unsigned length = kLengths[message.bits(12, 3)];
  const LaneAddresses addresses = addressesOf(message);
  LaneElements elements = elementsOf(message);
  const bool isBlock = message.bits(15, 1) != 0;
  if ((isBlock || length > 1) && elements.memoryBytes < 4) message.refuse();
  if (isBlock) {
    if (message.instruction.lanes != 1) throw Fault("a transposed message has one lane");
    return accessBlock(message, writes ? "LSC block store" : "LSC block load", spaceOf(message),
                       {addresses.of(message, 0), length * elements.memoryBytes, elements.memoryBytes,
                        writes ? message.bits(25, 4) * message.registerBytes : 0},
                       writes);
  }
  if (length > 8) message.refuse();
  elements.chosen = lowBits(length);
  if (length > 1) elements.alignment = 4;
  accessLanes(message, writes ? "LSC store" : "LSC load", spaceOf(message), addresses, elements, writes);
}

void accessChannels(const Message& message, bool writes) {
  const unsigned channels = message.bits(12, 4);
  if (channels == 0 || message.bits(9, 3) != 2) message.refuse();
  if (message.function == SharedFunction::Typed) {
    return accessPixels(message, surfaceOf(message), 0,
                        std::max<unsigned>(message.instruction.lanes, message.registerBytes / 4), channels, writes);
  }
  accessLanes(message, writes ? "LSC quad store" : "LSC quad load", spaceOf(message), addressesOf(message),
              {.chosen = channels}, writes);
}

void accessRectangle(const Message& message, bool writes) {
  if (message.function != SharedFunction::Typed) message.refuse();
  const uint32_t size = message.read(28);
  accessMediaBlock(message, surfaceOf(message),
                   {message.read<int32_t>(20), message.read<int32_t>(24), field(size, 0, 8) + 1, field(size, 8, 8) + 1},
                   writes);
}

void update(const Message& message, uint32_t operation) {
  using enum AtomicOperation;
  constexpr AtomicOperation kOperations[] = {Increment,
                                             Decrement,
                                             Load,
                                             Store,
                                             Add,
                                             Subtract,
                                             SignedMin,
                                             SignedMax,
                                             UnsignedMin,
                                             UnsignedMax,
                                             CompareExchange,
                                             FloatAdd,
                                             FloatSubtract,
                                             FloatMin,
                                             FloatMax,
                                             FloatCompareExchange,
                                             And,
                                             Or,
                                             Xor};
  const unsigned bytes = elementsOf(message).memoryBytes;
  if (message.function == SharedFunction::Typed || bytes < 4) message.refuse();
  updateAtomically(message, spaceOf(message), addressesOf(message), kOperations[operation - kFirstAtomic], bytes);
}

}  // namespace

void serveLoadStoreCache(Message& message) {
  const uint32_t operation = message.bits(0, 6);
  if (message.thread.code->machine.family < Family::XeHpg) message.refuse();
  if (operation >= kFirstAtomic && operation <= kLastAtomic) return update(message, operation);
  switch (operation) {
    case kLoad:
    case kStore:
      if (message.function == SharedFunction::Typed) message.refuse();
      return accessVector(message, operation == kStore);
    case kLoadChannels:
    case kStoreChannels: return accessChannels(message, operation == kStoreChannels);
    case kLoadRectangle:
    case kStoreRectangle: return accessRectangle(message, operation == kStoreRectangle);
    case kFence: return fence(message);
    default: message.refuse();
  }
}

}  // namespace cl2cm::sim
