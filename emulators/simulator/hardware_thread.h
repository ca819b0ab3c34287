// The state of a hardware thread and of its group, and the units that change it.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <vector>

#include "emulators/simulator/dispatch.h"
#include "emulators/simulator/profile.h"

namespace cl2cm::sim {

// What registers and SLM hold until they are written: a NaN in every float type, and a wild offset.
inline constexpr uint32_t kPoison = 0x7ffd7ffd;

// Where r0 says that a thread's indirect data and scratch space lie, for stateless 32-bit addresses.
inline constexpr uint32_t kIndirectDataOffset = 0x1000;
inline constexpr uint32_t kScratchOffset = 0x100000;

template <typename T>
T loadAs(const std::byte* from) {
  T value;
  std::memcpy(&value, from, sizeof value);
  return value;
}

template <typename T>
void storeAs(std::byte* to, T value) {
  std::memcpy(to, &value, sizeof value);
}

constexpr uint32_t lowBits(unsigned count) { return static_cast<uint32_t>((uint64_t{1} << count) - 1); }
constexpr uint32_t field(uint32_t word, unsigned first, unsigned count) { return word >> first & lowBits(count); }

struct ThreadGroup {
  const Dispatch& dispatch;
  std::vector<std::byte> slm;
  uint32_t barrierWord = 0;  // what r0.2 says of the group's barrier
  uint32_t signals = 0;      // since the barrier last opened
  uint32_t openings = 0;
  ExecutedCost cost;
  std::vector<MessageForm> forms;  // by instruction
};

struct HardwareThread {
  template <typename T>
  T get(unsigned offset) const {
    return loadAs<T>(registers.data() + offset);
  }
  template <typename T>
  void set(unsigned offset, T value) {
    storeAs(registers.data() + offset, value);
  }

  uint32_t enabled() const { return get<uint32_t>(kChannelEnableRegister); }
  void enable(uint32_t lanes) { set(kChannelEnableRegister, lanes); }

  // These two have a bit for each lane of the instruction, from its first.
  uint32_t enabledFor(const MachineInstruction& instruction) const {
    return (instruction.noMask ? ~0u : enabled() >> instruction.firstLane) & lowBits(instruction.lanes);
  }
  uint32_t predicateOf(const MachineInstruction& instruction) const;

  alignas(64) std::array<std::byte, kRegisterFileBytes> registers;
  std::array<int64_t, kAccumulatorBytes / 2> accumulators;  // an element's is that of its first word
  std::array<std::array<long double, kMaxLanes>, 8> extended;
  ThreadGroup* group = nullptr;
  const Code* code = nullptr;
  uint32_t next = 0;  // the index of an instruction
  uint32_t callMask = 0;
  std::vector<uint32_t> waiting;  // the lanes at each meeting point
  uint32_t awaitedOpening = 0;    // zero unless it has signalled the barrier
  bool ended = false;
  std::vector<std::byte> scratch;
  std::vector<std::byte> privateMemory;
};

// These throw Fault.
void compute(HardwareThread& thread, const MachineInstruction& instruction);
void branch(HardwareThread& thread, const MachineInstruction& instruction);
void send(HardwareThread& thread, const MachineInstruction& instruction);

// Makes the host round as the thread's control register says.
void adoptRoundingMode(const HardwareThread& thread);

}  // namespace cl2cm::sim
