// The data cache ports of Gen9 to Xe-HPG, and the constant cache, whose reads are those of port 0.
#include "emulators/simulator/accesses.h"

namespace cl2cm::sim {
namespace {

constexpr unsigned kHeaderBytes = 32;

bool hasHeader(const Message& message) { return message.bits(19, 1) != 0; }
unsigned afterHeader(const Message& message) { return hasHeader(message) ? kHeaderBytes : 0; }

uint32_t headerWord(const Message& message, unsigned index) {
  if (!hasHeader(message)) throw Fault("the message needs a header");
  return message.read(4 * index);
}

AddressSpace spaceOf(const Message& message) { return AddressSpace::ofIndex(message, message.bits(0, 8)); }
AddressSpace flatSpace(const Message& message) { return AddressSpace::stateless(message, true); }

// A stateless message with a header adds the base that lies there, which is how it reaches scratch space.
uint32_t headerBase(const Message& message) {
  const bool isStateless = message.bits(0, 8) == 253 || message.bits(0, 8) == 255;
  return isStateless && hasHeader(message) ? headerWord(message, 5) & ~0x3ffu : 0;
}

// One oword may lie in either half of a register.
BlockTransfer owordBlock(const Message& message, uint64_t address, unsigned alignment, bool writes) {
  const unsigned code = message.bits(8, 3);
  if (code > 5) message.refuse();
  return {address, code < 2 ? 16 : 8u << code, alignment, (writes ? kHeaderBytes : 0) + (code == 1 ? 16 : 0)};
}

void accessOwords(const Message& message, const char* name, unsigned unit, unsigned alignment, bool writes) {
  const uint32_t address = headerBase(message) + headerWord(message, 2) * unit;
  accessBlock(message, name, spaceOf(message), owordBlock(message, address, alignment, writes), writes);
}

void accessScratchBlock(const Message& message) {
  const bool writes = message.bits(17, 1) != 0;
  if ((headerWord(message, 5) & ~0x3ffu) != kScratchOffset)
    throw Fault("its header lacks the thread's scratch pointer");
  accessBlock(message, writes ? "scratch block write" : "scratch block read", AddressSpace::scratch(message),
              {message.bits(0, 12) * uint64_t{32}, 32u << message.bits(12, 2), 32, writes ? kHeaderBytes : 0}, writes);
}

void accessScattered(const Message& message, const char* name, unsigned unit, const LaneElements& elements,
                     bool writes) {
  const uint32_t offset = hasHeader(message) ? headerWord(message, 2) + headerBase(message) / unit : 0;
  accessLanes(message, name, spaceOf(message), {8u << message.bits(8, 1), afterHeader(message), 4, offset, unit},
              elements, writes);
}

LaneElements bytesOf(const Message& message) {
  if (message.bits(10, 2) == 3) message.refuse();
  return {.memoryBytes = 1u << message.bits(10, 2), .alignment = 1};
}

LaneElements vectorOf(const Message& message, unsigned size) {
  return {size, size, lowBits(1u << message.bits(10, 2)), 4};
}

// A set bit keeps a channel from moving.
unsigned channelsOf(const Message& message) {
  if (message.bits(8, 4) == 0xf) message.refuse();
  return message.bits(8, 4) ^ 0xf;
}

unsigned untypedLanes(const Message& message) {
  const unsigned mode = message.bits(12, 2);
  if (mode != 1 && mode != 2) message.refuse();
  return mode == 1 ? 16 : 8;
}

// Such a header's last word masks lanes.
LaneAddresses surfaceAddresses(Message& message, unsigned lanes) {
  if (hasHeader(message)) message.lanes &= headerWord(message, 7);
  return {lanes, afterHeader(message), 4, headerBase(message)};
}

AtomicOperation integerOperation(const Message& message) {
  using enum AtomicOperation;
  constexpr AtomicOperation kOperations[] = {And,       Or,          Xor,         Store,           Increment,
                                             Decrement, Add,         Subtract,    ReverseSubtract, SignedMax,
                                             SignedMin, UnsignedMax, UnsignedMin, CompareExchange, PreDecrement};
  if (message.bits(8, 4) == 0) message.refuse();
  return kOperations[message.bits(8, 4) - 1];
}

AtomicOperation floatOperation(const Message& message) {
  using enum AtomicOperation;
  constexpr AtomicOperation kOperations[] = {FloatMax, FloatMin, FloatCompareExchange, FloatAdd, FloatSubtract};
  if (message.bits(8, 3) - 1 >= std::size(kOperations)) message.refuse();
  return kOperations[message.bits(8, 3) - 1];
}

void accessUntyped(Message& message, bool writes) {
  const LaneAddresses addresses = surfaceAddresses(message, untypedLanes(message));
  accessLanes(message, writes ? "untyped write" : "untyped read", spaceOf(message), addresses,
              {.chosen = channelsOf(message)}, writes);
}

void updateSurface(Message& message, AtomicOperation operation) {
  const LaneAddresses addresses = surfaceAddresses(message, 16u >> message.bits(12, 1));
  updateAtomically(message, spaceOf(message), addresses, operation, 4);
}

void accessMedia(const Message& message, bool writes) {
  const uint32_t size = headerWord(message, 2);
  if (message.bits(8, 3) != 0) message.refuse();
  accessMediaBlock(message, surfaceAt(message, message.bits(0, 8)),
                   {message.read<int32_t>(0), message.read<int32_t>(4), field(size, 0, 6) + 1, field(size, 16, 6) + 1},
                   writes);
}

void accessTyped(Message& message, bool writes) {
  if (hasHeader(message)) message.lanes &= headerWord(message, 7) >> (message.bits(12, 2) == 2 ? 8 : 0);
  accessPixels(message, surfaceAt(message, message.bits(0, 8)), afterHeader(message), 8, channelsOf(message), writes);
}

void accessFlatScattered(const Message& message, bool writes) {
  const unsigned kind = message.bits(8, 2);
  if (kind == 3) message.refuse();
  constexpr const char* kNames[2][3] = {{"byte gather", "dword gather", "qword gather"},
                                        {"byte scatter", "dword scatter", "qword scatter"}};
  accessLanes(message, kNames[writes][kind], flatSpace(message), {8u << message.bits(12, 1), 0, 8},
              kind == 0 ? bytesOf(message) : vectorOf(message, 4 * kind), writes);
}

void accessFlatBlock(const Message& message, bool writes) {
  const unsigned kind = message.bits(11, 2);
  if (kind == 2) message.refuse();
  BlockTransfer block = owordBlock(message, message.read<uint64_t>(0), kind == 0 || writes ? 16 : 4, writes);
  if (kind == 3) block = {block.address, 32u << message.bits(8, 3), block.alignment, writes ? kHeaderBytes : 0};
  accessBlock(message, writes ? "oword block write" : "oword block read", flatSpace(message), block, writes);
}

}  // namespace

void serveDataCache0(Message& message) {
  const unsigned type = message.bits(14, 5);
  if (message.function == SharedFunction::ConstantCache && type > 3) message.refuse();
  if (message.bits(18, 1) != 0) return accessScratchBlock(message);
  switch (type) {
    case 0x0: return accessOwords(message, "oword block read", 16, 16, false);
    case 0x1:
      if (message.bits(13, 1) != 0 && message.thread.code->machine.family >= Family::XeHpg) message.refuse();
      return accessOwords(message, "unaligned oword block read", 1, 4, false);
    case 0x8: return accessOwords(message, "oword block write", 16, 16, true);
    case 0x3: return accessScattered(message, "dword gather", 4, {}, false);
    case 0xb: return accessScattered(message, "dword scatter", 4, {}, true);
    case 0x4: return accessScattered(message, "byte gather", 1, bytesOf(message), false);
    case 0xc: return accessScattered(message, "byte scatter", 1, bytesOf(message), true);
    case 0x5: return accessScattered(message, "qword gather", 1, vectorOf(message, 8), false);
    case 0xd: return accessScattered(message, "qword scatter", 1, vectorOf(message, 8), true);
    case 0x7: return fence(message);
    default: message.refuse();
  }
}

void serveDataCache1(Message& message) {
  switch (const unsigned type = message.bits(14, 5)) {
    case 0x01:
    case 0x09: return accessUntyped(message, type == 0x09);
    case 0x02: return updateSurface(message, integerOperation(message));
    case 0x1b: return updateSurface(message, floatOperation(message));
    case 0x04:
    case 0x0a: return accessMedia(message, type == 0x0a);
    case 0x05:
    case 0x0d: return accessTyped(message, type == 0x0d);
    case 0x10:
    case 0x1a: return accessFlatScattered(message, type == 0x1a);
    case 0x11:
    case 0x19:
      return accessLanes(message, type == 0x19 ? "untyped write" : "untyped read", flatSpace(message),
                         {untypedLanes(message), 0, 8}, {.chosen = channelsOf(message)}, type == 0x19);
    case 0x12:
      return updateAtomically(message, flatSpace(message), {8, 0, 8}, integerOperation(message),
                              4u << message.bits(12, 1));
    case 0x1d: return updateAtomically(message, flatSpace(message), {8, 0, 8}, floatOperation(message), 4);
    case 0x14:
    case 0x15: return accessFlatBlock(message, type == 0x15);
    default: message.refuse();
  }
}

}  // namespace cl2cm::sim
