#pragma once

#include <memory>

#include "runtime_shim/core/code_store.h"

namespace cl2cm::runtime {

// The GPU, with the CPU to run on the same memory whatever the GPU cannot take.
std::unique_ptr<Backend> createFallbackBackend(Backend& gpu, std::unique_ptr<Backend> cpu, CodeStore& code);

}  // namespace cl2cm::runtime
