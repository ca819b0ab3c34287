// How the tools reach the program-scope variables of a kernel on cl2cm, as an extension function of the platform.
#pragma once

#include <CL/cl.h>

namespace cl2cm {

// Gives a buffer that the caller must release, or null.
using GetVariables = cl_mem(cl_kernel kernel);
inline constexpr const char* kGetVariablesName = "cl2cmGetVariables";

}  // namespace cl2cm
