// A CM kernel that is loaded on the device, and launches bound by its contract.
#pragma once

#include <memory>

#include "runtime_shim/cm_backend/device.h"
#include "runtime_shim/cm_backend/surfaces.h"
#include "runtime_shim/core/backend.h"

namespace cl2cm::runtime::cm {

struct KernelText {
  toolchain::CmSource source;
  CmContract contract;  // one of the source's
  bool isEdited = false;
};

// Throws Error.
std::unique_ptr<Variant> loadKernel(Device& device, Surfaces& surfaces, Services& services, KernelText text);

}  // namespace cl2cm::runtime::cm
