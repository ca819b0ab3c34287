#pragma once

#include <cstdint>
#include <string>

namespace cl2cm::runtime {

struct HostCpu {
  std::string name;
  std::string identity;  // differs between processors that may not run each other's code
  uint32_t vectorBytes = 16;
  uint32_t megahertz = 0;
};

HostCpu describeHostCpu();

}  // namespace cl2cm::runtime
