// A kernel's machine code, ready to execute.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "emulators/simulator/instruction.h"
#include "emulators/simulator/machine.h"

namespace cl2cm::sim {

class Code {
 public:
  // Throws Fault if IGA cannot decode the bytes. An instruction that breaks a rule fails only when it executes.
  Code(const GpuModel& machine, std::string name, std::string origin, std::string_view bytes, unsigned registers = 128);

  // Throws Fault unless an instruction starts there.
  uint32_t indexAt(uint32_t address) const;

  const GpuModel& machine;
  const std::string name;
  const std::string origin;  // "cm" or "opencl"
  const std::string fingerprint;
  const unsigned generalBytes;
  std::vector<MachineInstruction> instructions;  // the last stands for the end, and may not execute
  unsigned meetingPoints = 0;

 private:
  void prepare(MachineInstruction& instruction);
  void link(uint32_t index);
};

}  // namespace cl2cm::sim
