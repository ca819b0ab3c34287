// The GPUs that the simulator can be.
#pragma once

#include <algorithm>
#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>

namespace cl2cm::sim {

enum class Family : uint8_t { Gen9, Gen11, XeLp, XeHpg, Xe2 };

struct GpuModel {
  std::string_view name;  // as ocloc spells it
  Family family;
  std::string_view igaName;  // as iga64 spells it
  uint32_t igaPlatform;      // iga_gen_t
  unsigned registerBytes;
  bool doubles;
  bool longs;  // 64-bit integer operands
};

inline constexpr GpuModel kMachines[] = {
    {"skl", Family::Gen9, "9", 0x90000, 32, true, true},
    {"icllp", Family::Gen11, "11", 0xb0000, 32, false, false},
    {"tgllp", Family::XeLp, "12p1", 0x1000000, 32, false, false},
    {"dg2", Family::XeHpg, "xehpg", 0x1000002, 32, false, false},
    {"mtl", Family::XeHpg, "xehpg", 0x1000002, 32, true, false},
    {"lnl", Family::Xe2, "xe2", 0x2000000, 64, true, true},
    {"bmg", Family::Xe2, "xe2", 0x2000000, 64, true, true},
    {"ptl", Family::Xe2, "xe3", 0x3000000, 64, true, true},
};

// Code that breaks a rule of the hardware, or that the simulator does not know.
class Fault : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

inline const GpuModel& findMachine(std::string_view name) {
  const GpuModel* machine = std::ranges::find(kMachines, name, &GpuModel::name);
  if (machine == std::end(kMachines)) throw Fault("the simulator has no GPU named " + std::string(name));
  return *machine;
}

}  // namespace cl2cm::sim
