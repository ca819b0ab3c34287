// A host that launches the testdata kernels once each, at their realistic sizes.
// Usage: cl2cm run --backend sim [--gpu TARGET] --cost FILE.json -- gpu_cost [KERNEL...]
#include <cstdio>
#include <stdexcept>
#include <string>
#include <vector>

#include "tests/support/files.h"
#include "tests/support/launches.h"

int main(int argc, char** argv) try {
  using namespace cl2cm::test;
  loadDrivers({Driver::Cl2cm});
  const Device device(Driver::Cl2cm);
  int status = 0;
  for (const std::string& name : argc > 1 ? std::vector<std::string>(argv + 1, argv + argc) : testKernelNames()) {
    try {
      const TestKernel& kernel = findTestKernel(name);
      runLaunch(device, device.build(readFile(kernel.path), kernel.options), name, kernel.makeRealisticLaunch());
    } catch (const std::runtime_error& error) {
      fprintf(stderr, "%s: %s\n", name.c_str(), error.what());
      status = 1;
    }
  }
  return status;
} catch (const std::exception& error) {
  fprintf(stderr, "%s\n", error.what());
  return 1;
}
