#include "runtime_shim/api/entry.h"

#include <cstring>

namespace cl2cm::runtime {

cl_int runEntryPoint(const char* name, void (*invoke)(const void*), const void* body) {
  const Platform* timing = nullptr;
  uint64_t start = 0;
  const cl_int code = catchFailure([&] {
    if (const Platform& platform = Platform::instance(); platform.timesApiCalls()) {
      timing = &platform;
      start = now();
    }
    invoke(body);
  });
  if (!timing) return code;
  catchFailure([&] {
    for (const auto& observer : timing->observers()) observer->apiCall(name, {start, now()}, code);
  });
  return code;
}

void Info::bytes(const void* answer, size_t size) const {
  require(!destination || capacity >= size, CL_INVALID_VALUE);
  if (destination && size > 0) std::memcpy(destination, answer, size);
  if (sizeOut) *sizeOut = size;
}

}  // namespace cl2cm::runtime
