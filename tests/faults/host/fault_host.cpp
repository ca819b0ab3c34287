// A host that misbehaves, or meets trouble, in the way that its argument names. It exits with 0 if all went well.
#include <cstdio>

#include "tests/faults/host/steps.h"

extern "C" [[gnu::visibility("default")]] void workForPlugin() { cl2cm::test::compute(); }

int main(int, char** argv) try {
  using namespace cl2cm::test;
  Scenarios scenarios = processScenarios();
  scenarios.merge(compilerScenarios());
  scenarios.merge(memoryScenarios());
  const std::string name = argv[1];
  if (name != "otherDrivers" && name != "intelCpuRuntime") loadDrivers({Driver::Cl2cm});
  scenarios.at(name)();
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
