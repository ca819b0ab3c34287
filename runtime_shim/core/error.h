#pragma once

#include <CL/cl.h>

#include <string>

namespace cl2cm::runtime {

// Becomes the return code of an API call, or the status of a command. A message is for faults that the code alone does
// not explain, and is printed on stderr.
struct Error {
  cl_int code;
  std::string message;
};

[[noreturn, gnu::cold, gnu::noinline]] inline void fail(cl_int code) { throw Error{code, {}}; }

inline void require(bool condition, cl_int code) {
  if (!condition) fail(code);
}

}  // namespace cl2cm::runtime
