#include <cm_rt.h>

#include "runtime_shim/cm_backend/flavor.h"
#include "translator/gpu/gpu_compiler.h"

namespace cl2cm::runtime::cm {
namespace {

std::string compile(const toolchain::CmSource& source, const toolchain::GpuTarget& target, bool) {
  toolchain::GpuBinary binary = toolchain::compileForGpu(source, target, true);
  toolchain::checkSpillSpace(binary);
  return std::move(binary.container);
}

// There is no falling back from the JIT, since the code may count on it for spill space.
int loadProgram(CmDevice& device, std::string& code, CmProgram*& program) {
  if (toolchain::suitsDriverJit()) return device.LoadProgram(code.data(), code.size(), program);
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
