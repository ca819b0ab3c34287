// Compiles kernels to AArch64 code and runs them under qemu-user.
#pragma once

#include "common/contract/compiler_client.h"
#include "tests/support/launches.h"

namespace cl2cm::test {

// Failures throw std::runtime_error.
class EmulatedArm {
 public:
  EmulatedArm();

  BuildResult build(const std::string& source, const std::string& options);
  // Returns what runLaunch does.
  std::vector<Bytes> run(const BuildResult& program, const std::string& kernel, const Launch& launch);

 private:
  CompilerClient compiler_;
  std::string folder_;
};

}  // namespace cl2cm::test
