#include "runtime_shim/core/failure.h"

#include <new>
#include <stdexcept>

#include "common/system/settings.h"
#include "runtime_shim/core/error.h"

namespace cl2cm::runtime {

cl_int reportCurrentFailure() {
  try {
    throw;
  } catch (const Error& error) {
    if (!error.message.empty()) support::warn(error.message);
    return error.code;
  } catch (const std::bad_alloc&) {
    return CL_OUT_OF_HOST_MEMORY;
  } catch (const std::exception& error) {
    support::warn(error.what());
    return CL_OUT_OF_RESOURCES;
  }
}

}  // namespace cl2cm::runtime
