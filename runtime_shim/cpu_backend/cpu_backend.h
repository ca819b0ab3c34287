#pragma once

#include <memory>

#include "runtime_shim/core/backend.h"
#include "runtime_shim/core/thread_pool.h"

namespace cl2cm::runtime {

std::unique_ptr<Backend> createCpuBackend(Services& services, ThreadPool& pool);

}  // namespace cl2cm::runtime
