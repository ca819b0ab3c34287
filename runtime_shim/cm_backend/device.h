// A GPU behind CmDevice: the media driver's, or a stand-in with its ABI.
#pragma once

#include "runtime_shim/gpu_backend/gpu.h"

class CmDevice;
class CmProgram;

namespace cl2cm::runtime::gpu {

// The loadProgram of the libraries that take a GPU's binary.
int loadContainer(CmDevice& device, VariantResult& compiled, CmProgram*& program);

struct CmLibrary {
  std::string path;    // exports CreateCmDevice
  const char* remedy;  // for when it does not load
  bool measuresTime = true;
  // `compiled` outlives the program.
  int (*loadProgram)(CmDevice& device, VariantResult& compiled, CmProgram*& program) = loadContainer;
};

// Throws Error, whose message says why there is no usable device.
Gpus openCmDevice(GpuFacts facts, CmLibrary library);

}  // namespace cl2cm::runtime::gpu
