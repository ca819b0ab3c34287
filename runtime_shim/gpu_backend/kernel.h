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

// Throws Error. `compileOptimized` gives better code for a kernel that has run for long, where the device has any.
std::unique_ptr<Variant> loadKernel(Gpu& gpu, KernelText text, VariantResult compiled,
                                    std::function<VariantResult()> compileOptimized);

}  // namespace cl2cm::runtime::gpu
