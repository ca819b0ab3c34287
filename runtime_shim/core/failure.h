#pragma once

#include <CL/cl.h>

namespace cl2cm::runtime {

// The code for the exception being handled, whose message, if any, goes to stderr.
cl_int reportCurrentFailure();

// No exception may reach the host.
template <typename Function>
cl_int catchFailure(const Function& function) {
  try {
    function();
    return CL_SUCCESS;
  } catch (...) {
    return reportCurrentFailure();
  }
}

}  // namespace cl2cm::runtime
