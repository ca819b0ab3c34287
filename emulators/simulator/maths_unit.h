// The extended maths unit. Its results are as inexact as Intel's manuals allow, so that code which counts on more
// fails here too.
#pragma once

#include <cstdint>

#include "emulators/simulator/hardware_thread.h"

namespace cl2cm::sim {

float approximate(Opcode opcode, float a, float b);

// Executes invm, rsqtm or madm, the steps of a correctly rounded division or root.
template <typename T>
void refine(HardwareThread& thread, const MachineInstruction& instruction, uint32_t mask);

}  // namespace cl2cm::sim
