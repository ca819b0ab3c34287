#include <cm_rt.h>

#include "cm_toolchain/compiler/gpu_compiler.h"
#include "runtime_shim/cm/flavor.h"

namespace cl2cm::runtime::cm {
namespace {

std::string compile(const toolchain::CmSource& source, const toolchain::GpuTarget& target, bool) {
  return toolchain::compileForGpu(source, target).container;
}

// The driver's JIT fits the code to the very chip and stepping. Without it, the container's own machine code serves.
int loadProgram(CmDevice& device, std::string& code, CmProgram*& program) {
  const int status = device.LoadProgram(code.data(), code.size(), program);
  if (status != CM_JITDLL_LOAD_FAILURE && status != CM_JITDLL_OLDER_THAN_ISA) return status;
  return device.LoadProgram(code.data(), code.size(), program, "nojitter");
}

}  // namespace

Flavor flavor() {
  return {.backend = "cm",
          .deviceName = "cl2cm CM on an Intel GPU",
          .library = "libigfxcmrt.so.7",
          .remedy = "install the package libigfxcmrt7",
          .isHardware = true,
          .compilerIdentity = toolchain::gpuCompilerIdentity,
          .compile = compile,
          .loadProgram = loadProgram};
}

}  // namespace cl2cm::runtime::cm
