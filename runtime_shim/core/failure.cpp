#include "runtime_shim/core/failure.h"

#include <new>
#include <stdexcept>

#include "common/system/settings.h"

namespace cl2cm::runtime {

Error currentFailure() noexcept {
  try {
    try {
      throw;
    } catch (const Error& error) {
      return error;
    } catch (const std::bad_alloc&) {
      throw;
    } catch (const std::exception& error) {
      return {CL_OUT_OF_RESOURCES, error.what()};
    }
  } catch (...) {
    return {CL_OUT_OF_HOST_MEMORY};
  }
}

cl_int reportFailure(const Error& error) noexcept {
  if (!error.message.empty() && error.cause != Cause::InvalidCall) support::warn(error.message);
  return error.code;
}

}  // namespace cl2cm::runtime
