// A loaded CM program.
#pragma once

#include <string>
#include <string_view>

#include "common/cm_header/cm/cm_device_abi.h"
#include "common/contract/gpu_target.h"

namespace cl2cm::cmrt {

class Program {
 public:
  // Takes what compileForSoftwareDevice made, or CM text with its contract. Throws std::runtime_error.
  Program(std::string_view code, const GpuTarget& gpu);
  Program(const Program&) = delete;
  ~Program();

  const cm_detail::KernelEntry* findKernel(const std::string& name) const;

 private:
  void* library_ = nullptr;
};

}  // namespace cl2cm::cmrt
