#include "runtime_shim/cm_backend/status.h"

#include <cm_rt.h>

#include "runtime_shim/core/error.h"

namespace cl2cm::runtime::gpu {
namespace {

const char* explain(int status) {
  switch (status) {
    case CM_OUT_OF_HOST_MEMORY:
    case CM_SURFACE_ALLOCATION_FAILURE: return " (out of memory)";
    case CM_INVALID_COMMON_ISA: return " (the driver cannot read the program)";
    case CM_INVALID_GENX_BINARY: return " (the machine code is for another GPU)";
    case CM_JITDLL_LOAD_FAILURE:
    case CM_JITDLL_OLDER_THAN_ISA:
      return " (cmc's code needs the driver's JIT; install libigc-dev, or take cmc off PATH)";
    case CM_JIT_COMPILE_FAILURE: return " (the driver's JIT failed)";
    case CM_EXCEED_SURFACE_AMOUNT: return " (too many surfaces)";
    default: return "";
  }
}

}  // namespace

void checkCm(int status, const char* call) {
  if (status == CM_SUCCESS) return;
  throw Error{CL_OUT_OF_RESOURCES,
              std::string(call) + " failed with CM error " + std::to_string(status) + explain(status)};
}

}  // namespace cl2cm::runtime::gpu
