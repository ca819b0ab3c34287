#pragma once

#include <CL/cl.h>

#include <cstdint>
#include <string>

namespace cl2cm::runtime {

enum class Cause : uint8_t {
  Other,
  InvalidCall,   // the host's own mistake, which is not printed
  Uncompilable,  // trying again gives the same
  NotStarted,    // of a launch that has touched no memory, so that another device may take it
};

// Becomes the return code of an API call, or the status of a command. A message is for faults that the code alone does
// not explain, and is printed on stderr.
struct Error {
  cl_int code = CL_SUCCESS;
  std::string message;
  Cause cause = Cause::Other;
};

[[noreturn, gnu::cold, gnu::noinline]] inline void fail(cl_int code) { throw Error{code, {}}; }

inline void require(bool condition, cl_int code) {
  if (!condition) fail(code);
}

}  // namespace cl2cm::runtime
