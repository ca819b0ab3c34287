#include <cm_rt.h>
#include <dlfcn.h>
#include <sched.h>
#include <unistd.h>

#include <thread>

#include "common/system/files.h"
#include "runtime_shim/cm_backend/device.h"
#include "runtime_shim/gpu_backend/backend.h"

namespace cl2cm::runtime::gpu {
namespace {

// The emulator ends the process if a program's file is gone before it deletes it, so this must outlive the emulator.
const support::TempDirectory& programDirectory() {
  static const support::TempDirectory directory;
  return directory;
}

// The emulator writes each program into the current directory, so it loads on a thread with a directory of its own.
int loadProgram(CmDevice& device, VariantResult& compiled, CmProgram*& program) {
  const support::TempDirectory& directory = programDirectory();
  int status = CM_FAILURE;
  std::thread([&] {
    if (unshare(CLONE_FS) == 0 && chdir(directory.path().c_str()) != 0) return;
    status = device.LoadProgram(compiled.code.data(), compiled.code.size(), program);
  }).join();
  return status;
}

}  // namespace

GpuModule openModule() {
  programDirectory();
  // The runtime needs this library and does not know where it lies. A failure shows when the runtime is loaded.
  dlopen(CL2CM_INTEL_EMU_PREFIX "/lib/libcm.so", RTLD_NOW | RTLD_LOCAL);
  return {openCmDevice({.backend = "intel-emu",
                        .deviceName = "cl2cm CM on Intel's CM emulator",
                        .code = TargetKind::IntelEmulator,
                        .emulatorPrefix = CL2CM_INTEL_EMU_PREFIX},
                       {.path = CL2CM_INTEL_EMU_PREFIX "/lib/libigfxcmrt_emu.so",
                        .remedy = "build cl2cm again with CL2CM_INTEL_EMU_PREFIX set to where the emulator is",
                        .measuresTime = false,
                        .loadProgram = loadProgram})};
}

}  // namespace cl2cm::runtime::gpu
