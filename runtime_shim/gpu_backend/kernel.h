// A CM kernel that is loaded on the device, and launches bound by its contract.
#pragma once

#include <functional>
#include <memory>

#include "common/contract/cm_source.h"
#include "runtime_shim/gpu_backend/gpu.h"

namespace cl2cm::runtime::gpu {

struct KernelText {
  CmSource source;
  CmContract contract;  // one of the source's
  bool isEdited = false;
};

struct Recompilers {
  // Better code for a kernel that has run for long, where the device has any.
  std::function<VariantResult()> compileOptimized;
  // The variant for a large launch, which takes addresses in place of surfaces.
  std::function<std::unique_ptr<Variant>()> loadLarge;
};

// Throws Error.
std::unique_ptr<Variant> loadKernel(Gpu& gpu, KernelText text, VariantResult compiled, Recompilers recompilers);

}  // namespace cl2cm::runtime::gpu
