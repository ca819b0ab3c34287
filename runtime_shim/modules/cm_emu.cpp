#include <cm_rt.h>

#include "common/system/installation.h"
#include "runtime_shim/cm_backend/device.h"
#include "runtime_shim/gpu_backend/backend.h"

namespace cl2cm::runtime::gpu {

GpuModule openModule() {
  const auto loadProgram = [](CmDevice& device, VariantResult& compiled, CmProgram*& program) {
    return device.LoadProgram(compiled.code.data(), compiled.code.size(), program);
  };
  return {openCmDevice({.backend = "cm-emu",
                        .deviceName = "cl2cm CM on a software CmDevice",
                        .code = TargetKind::SoftwareDevice,
                        .recompilesHotKernels = true},
                       {.path = support::installedPath("lib/cl2cm/libcl2cm-cmrt.so"),
                        .remedy = "install the cl2cm-compiler package",
                        .loadProgram = loadProgram})};
}

}  // namespace cl2cm::runtime::gpu
