#include <cm_rt.h>

#include "common/system/installation.h"
#include "runtime_shim/cm_backend/flavor.h"

namespace cl2cm::runtime::cm {

Flavor flavor() {
  return {.backend = "cm-emu",
          .deviceName = "cl2cm CM on a software CmDevice",
          .library = support::installedPath("lib/cl2cm/libcl2cm-cmrt.so"),
          .remedy = "install the cl2cm-compiler package",
          .recompilesHotKernels = true,
          .code = TargetKind::SoftwareDevice,
          .loadProgram = [](CmDevice& device, VariantResult& compiled, CmProgram*& program) {
            return device.LoadProgram(compiled.code.data(), compiled.code.size(), program);
          }};
}

}  // namespace cl2cm::runtime::cm
