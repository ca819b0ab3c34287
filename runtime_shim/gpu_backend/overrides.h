// --override: the user's edited CM in place of the translation.
#pragma once

#include <optional>
#include <string>

#include "common/contract/kernel_signature.h"
#include "runtime_shim/gpu_backend/kernel.h"

namespace cl2cm::runtime::gpu {

// Why a contract cannot serve a kernel that is launched so, or nothing if it can.
std::optional<std::string> misfit(const CmContract& contract, const KernelSignature& kernel,
                                  const Specialization& specialization);

// The file in `directory` that has a contract for the CM function `name`. Throws Error when files have one and none
// of them fits.
std::optional<KernelText> findOverride(const std::string& directory, const std::string& name,
                                       const BuiltProgram& program, const KernelSignature& kernel,
                                       const Specialization& specialization);

}  // namespace cl2cm::runtime::gpu
