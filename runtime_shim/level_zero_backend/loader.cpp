#include "runtime_shim/level_zero_backend/loader.h"

#include <dlfcn.h>
#include <fmt/core.h>

#include "runtime_shim/core/error.h"

namespace cl2cm::runtime::gpu {
namespace {

std::string nameOf(ze_result_t result) {
  switch (result) {
#define NAME(error) \
  case ZE_RESULT_ERROR_##error: return "ZE_RESULT_ERROR_" #error;
    NAME(DEVICE_LOST)
    NAME(INVALID_ARGUMENT)
    NAME(INVALID_GROUP_SIZE_DIMENSION)
    NAME(INVALID_KERNEL_NAME)
    NAME(INVALID_NATIVE_BINARY)
    NAME(MODULE_BUILD_FAILURE)
    NAME(OUT_OF_DEVICE_MEMORY)
    NAME(OUT_OF_HOST_MEMORY)
    NAME(UNINITIALIZED)
    NAME(UNKNOWN)
    NAME(UNSUPPORTED_FEATURE)
    NAME(UNSUPPORTED_SIZE)
#undef NAME
    default: return fmt::format("Level Zero error {:#x}", static_cast<unsigned>(result));
  }
}

cl_int codeOf(ze_result_t result) {
  switch (result) {
    case ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY:
    case ZE_RESULT_ERROR_UNSUPPORTED_SIZE: return CL_MEM_OBJECT_ALLOCATION_FAILURE;
    case ZE_RESULT_ERROR_OUT_OF_HOST_MEMORY: return CL_OUT_OF_HOST_MEMORY;
    default: return CL_OUT_OF_RESOURCES;
  }
}

void* require(void* found) {
  if (found == nullptr) throw Error{CL_DEVICE_NOT_AVAILABLE, std::string(dlerror()) + "; install the package libze1"};
  return found;
}

}  // namespace

LevelZeroLoader::LevelZeroLoader() {
  void* library = require(dlopen("libze_loader.so.1", RTLD_NOW | RTLD_LOCAL));
#define FIND(name) name = reinterpret_cast<decltype(name)>(require(dlsym(library, #name)));
  CL2CM_LEVEL_ZERO_FUNCTIONS(FIND)
#undef FIND
}

void checkZe(ze_result_t result, const char* call, const std::string& details) {
  if (result == ZE_RESULT_SUCCESS) return;
  throw Error{codeOf(result),
              fmt::format("{} failed with {}{}{}", call, nameOf(result), details.empty() ? "" : ": ", details)};
}

}  // namespace cl2cm::runtime::gpu
