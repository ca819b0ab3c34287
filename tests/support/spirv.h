#pragma once

#include <stdexcept>
#include <string>

namespace cl2cm::test {

struct NoSpirv : std::runtime_error {
  using std::runtime_error::runtime_error;
};

inline bool isSpirv(const std::string& bytes) { return bytes.starts_with("\x03\x02\x23\x07"); }

// `compiler` is the start of a command that takes Clang's options. With CL2CM_TEST_SPIRV set to one, Device::build
// sends cl2cm every source that way.
std::string compileToSpirv(const std::string& compiler, const std::string& source, const std::string& options = "");

}  // namespace cl2cm::test
