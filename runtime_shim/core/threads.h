#pragma once

#include <functional>

namespace cl2cm::runtime {

// Starts a detached thread that has room for any kernel's stack frame and takes none of the host's signals.
bool startThread(const char* name, std::function<void()> body);

// Whether the current thread's stack has enough room left to run kernels.
bool hasStackForKernels();

// Whether the caller is a library's constructor or destructor, during which dlopen blocks all other threads.
bool isInsideDynamicLoader();

// The cores that the affinity mask and the cgroup's quota leave to this process, or CL2CM_THREADS.
unsigned usableCores();

}  // namespace cl2cm::runtime
