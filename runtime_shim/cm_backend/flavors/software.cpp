#include <cm_rt.h>

#include "common/system/installation.h"
#include "runtime_shim/cm_backend/flavor.h"
#include "translator/gpu/host_compiler.h"

namespace cl2cm::runtime::cm {

Flavor flavor() {
  return {.backend = "cm-emu",
          .deviceName = "cl2cm CM on a software CmDevice",
          .library = support::installedPath("lib/cl2cm/libcl2cm-cmrt.so"),
          .remedy = "install the cl2cm-compiler package",
          .recompilesHotKernels = true,
          .compilerIdentity = toolchain::hostCompilerIdentity,
          .compile = toolchain::compileForSoftwareDevice,
          .loadProgram = [](CmDevice& device, std::string& code, CmProgram*& program) {
            return device.LoadProgram(code.data(), code.size(), program);
          }};
}

}  // namespace cl2cm::runtime::cm
