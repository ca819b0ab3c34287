// A loaded program. The device is built twice: with host_program.cpp it runs CM that was compiled for the host, and
// with simulated_program.cpp a GPU's machine code.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "common/contract/gpu_target.h"
#include "emulators/cm_device/dispatch.h"

namespace cl2cm::cmrt {

class KernelCode {
 public:
  virtual ~KernelCode() = default;
  // Says what went wrong, with the kernel's name, if a thread broke a rule of CM or of the hardware.
  virtual std::optional<std::string> run(ThreadSpace dispatch) const = 0;

  std::vector<unsigned> parameters;  // each one's size, or cm_detail::kSurfaceParameter or kSamplerParameter
};

class DeviceProgram {
 public:
  virtual ~DeviceProgram() = default;
  // Null if there is none. The program must outlive it.
  virtual std::unique_ptr<KernelCode> findKernel(const std::string& name) const = 0;
};

// These and findKernel throw std::runtime_error.
std::unique_ptr<DeviceProgram> loadProgram(std::string_view code, const GpuTarget& gpu, std::string_view options);
const GpuTarget& defaultGpu();

}  // namespace cl2cm::cmrt
