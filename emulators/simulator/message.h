// A message on its way from a thread to a shared function.
#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <string>

#include "emulators/simulator/hardware_thread.h"

namespace cl2cm::sim {

class Message {
 public:
  // Reads the descriptors and the payload.
  Message(HardwareThread& thread, const MachineInstruction& instruction, uint32_t lanes);

  uint32_t bits(unsigned first, unsigned count) const { return field(descriptor, first, count); }
  const Dispatch& dispatch() const { return thread.group->dispatch; }
  unsigned payloadRegisters() const { return payloadBytes_ / registerBytes; }
  unsigned responseRegisters() const { return bits(20, 5); }
  // What one value for each of that many lanes takes, in whole registers.
  unsigned rowBytes(unsigned laneCount, unsigned size) const {
    return (laneCount * size + registerBytes - 1) / registerBytes * registerBytes;
  }

  // Both payloads count as one. These two throw Fault where the instruction gives too few registers.
  const std::byte* payload(unsigned offset, unsigned bytes) const;
  std::byte* response(unsigned offset, unsigned bytes) const;
  template <typename T = uint32_t>
  T read(unsigned offset) const {
    return loadAs<T>(payload(offset, sizeof(T)));
  }

  template <typename Visit>
  void forEachLane(Visit visit) const {
    for (uint32_t rest = lanes; rest != 0; rest &= rest - 1) visit(static_cast<unsigned>(std::countr_zero(rest)));
  }

  void describe(const MessageForm& form) const;
  // Counts a message that moves data, in a block or for each lane.
  void count(const MessageForm& form, bool isBlock) const;
  [[noreturn]] void refuse() const;

  HardwareThread& thread;
  const MachineInstruction& instruction;
  const unsigned registerBytes;
  uint32_t lanes;  // those that take part
  uint32_t descriptor;
  uint32_t extendedDescriptor;
  SharedFunction function;

 private:
  void append(unsigned start, unsigned registers);

  unsigned payloadBytes_ = 0;
  std::array<std::byte, 48 * 64> payload_;
};

// The shared functions. They throw Fault.
void serveDataCache0(Message& message);
void serveDataCache1(Message& message);
void serveLoadStoreCache(Message& message);
void serveSampler(Message& message);

}  // namespace cl2cm::sim
