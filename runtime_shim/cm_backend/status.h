#pragma once

namespace cl2cm::runtime::gpu {

// Throws Error unless `status` is CM_SUCCESS.
void checkCm(int status, const char* call);

}  // namespace cl2cm::runtime::gpu
