// Moves values between operands and the lanes that an operation computes on.
#pragma once

#include <array>
#include <cstdint>

#include "emulators/simulator/hardware_thread.h"

namespace cl2cm::sim {

// T is int64_t, float or double. Integers are wider than their types, as the hardware's intermediate results are.
template <typename T>
using Lanes = std::array<T, kMaxLanes>;

// Applies the source's modifiers and the thread's denormal mode.
template <typename T>
void readSource(const HardwareThread& thread, const MachineInstruction& instruction, const Operand& source,
                Lanes<T>& values);

// Converts to the operand's type and saturates, in place too, so that a condition can test what was written.
template <typename T>
void writeDestination(HardwareThread& thread, const MachineInstruction& instruction, const Operand& destination,
                      Lanes<T>& values, uint32_t mask);

// The accumulator element that a lane uses where the instruction names none.
int64_t& implicitAccumulator(HardwareThread& thread, const MachineInstruction& instruction, unsigned lane);

void writeFlags(HardwareThread& thread, const MachineInstruction& instruction, uint32_t bits, uint32_t mask);

}  // namespace cl2cm::sim
