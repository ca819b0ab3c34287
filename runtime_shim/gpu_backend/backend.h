// The back end that runs printed CM, on whichever driver a module opens.
#pragma once

#include <functional>

#include "runtime_shim/gpu_backend/gpu.h"

namespace cl2cm::runtime::gpu {

struct VariantLoad {
  Backend& backend;
  Services& services;
  const GpuTarget& gpu;
  const BuiltProgram& program;
  const KernelSignature& kernel;
  std::function<std::unique_ptr<Variant>()> loadOurs;
};

struct GpuModule {
  Gpus gpus;  // the best first
  std::function<std::unique_ptr<Variant>(const VariantLoad&)> loadVariant = [](const VariantLoad& load) {
    return load.loadOurs();
  };
};

// Each file of modules/ defines this. It throws an error whose message says why there is no usable device.
GpuModule openModule();

}  // namespace cl2cm::runtime::gpu
