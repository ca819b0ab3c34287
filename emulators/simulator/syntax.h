// Reads IGA's assembly syntax.
#pragma once

#include "emulators/simulator/instruction.h"
#include "emulators/simulator/machine.h"

namespace cl2cm::sim {

// Fills in what `instruction.text` says, with labels as addresses. Throws Fault.
void readSyntax(const GpuModel& machine, MachineInstruction& instruction);

}  // namespace cl2cm::sim
