#pragma once

#include "runtime_shim/core/error.h"

namespace cl2cm::runtime {

// The exception being handled.
Error currentFailure() noexcept;
// Prints its message, if that is called for, and returns its code.
cl_int reportFailure(const Error& error) noexcept;

// No exception may reach the host.
template <typename Function>
cl_int catchFailure(const Function& function) {
  try {
    function();
    return CL_SUCCESS;
  } catch (...) {
    return reportFailure(currentFailure());
  }
}

}  // namespace cl2cm::runtime
