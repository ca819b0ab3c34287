// Runs every kernel of testdata/opencl on this process's back end and on POCL, and compares all memory.
#include <gtest/gtest.h>

#include <algorithm>

#include "tests/support/files.h"
#include "tests/support/launches.h"

namespace cl2cm::test {
namespace {

class Kernel : public testing::TestWithParam<std::string> {};

TEST_P(Kernel, AgreesWithPocl) {
  const TestKernel& kernel = findTestKernel(GetParam());
  const std::string source = readFile(kernel.path);
  const Device ours(Driver::Cl2cm);
  const Device pocl(Driver::Pocl);
  const Program program = ours.build(source, kernel.options);
  const Program reference = pocl.build(source, kernel.options);

  for (const Launch& launch : kernel.launches) {
    SCOPED_TRACE(backendName() + ", " + launch.label);
    const std::vector<Bytes> actual = runLaunch(ours, program, kernel.name, launch);
    // POCL compiles anew for each local size that it picks.
    Launch referenceLaunch = launch;
    if (launch.local.empty()) referenceLaunch.local.assign(launch.global.size(), 1);
    const std::vector<Bytes> expected = runLaunch(pocl, reference, kernel.name, referenceLaunch);

    bool wroteSomething = false;
    for (size_t i = 0; i < expected.size(); ++i) {
      if (expected[i].empty()) continue;
      const LaunchArgument& argument = launch.arguments[i];
      const bool written = expected[i] != argument.bytes;
      wroteSomething |= written;
      EXPECT_EQ(describeDifference(actual[i], expected[i], argument.element, written ? kernel.tolerance : 0), "")
          << "argument " << i;
    }
    EXPECT_TRUE(wroteSomething);
  }
}

INSTANTIATE_TEST_SUITE_P(, Kernel, testing::ValuesIn(testKernelNames()), [](const auto& info) { return info.param; });

TEST(Testdata, EveryFileHasALaunch) {
  for (const std::string& path : listFiles(sourcePath("testdata/opencl"), ".cl")) {
    EXPECT_GT(std::ranges::count(testKernels(), path, &TestKernel::path), 0) << path;
  }
}

}  // namespace
}  // namespace cl2cm::test
