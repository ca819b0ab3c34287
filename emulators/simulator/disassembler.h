// Machine code to assembly, by Intel's IGA. Its syntax is the one interface that its releases keep: they renumber the
// enumerations of the other queries, and Debian ships no header for them.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "emulators/simulator/machine.h"

namespace cl2cm::sim {

struct AssemblyLine {
  uint32_t address = 0;
  std::string text;  // labels are L and an address; floats are in hexadecimal
};

// Throws Fault.
std::vector<AssemblyLine> disassemble(const GpuModel& machine, std::string_view code);

}  // namespace cl2cm::sim
