// The code for NEON, run as AArch64 instructions: testdata against POCL, and generated kernels against the evaluator.
#include <gtest/gtest.h>

#include <cstdlib>

#include "tests/arm/emulated_arm.h"
#include "tests/generator/evaluator.h"
#include "tests/generator/generator.h"
#include "tests/generator/printer.h"
#include "tests/support/files.h"

namespace cl2cm::test {
namespace {

using Kind = LaunchArgument::Kind;

EmulatedArm& arm() {
  static EmulatedArm machine;
  return machine;
}

class Testdata : public testing::TestWithParam<std::string> {};

TEST_P(Testdata, AgreesWithPocl) {
  const TestKernel& kernel = findTestKernel(GetParam());
  const std::string source = readFile(kernel.path);
  // The last launch has odd sizes, so it runs both interior and edge code.
  Launch launch = kernel.launches.back();
  const std::vector<Bytes> actual = arm().run(arm().build(source, kernel.options), kernel.name, launch);

  if (launch.local.empty()) launch.local.assign(launch.global.size(), 1);
  const Device pocl(Driver::Pocl);
  const std::vector<Bytes> expected = runLaunch(pocl, pocl.build(source, kernel.options), kernel.name, launch);
  for (size_t i = 0; i < expected.size(); ++i) {
    const LaunchArgument& argument = launch.arguments[i];
    const double tolerance = expected[i] != argument.bytes ? kernel.tolerance : 0;
    EXPECT_EQ(describeDifference(actual[i], expected[i], argument.element, tolerance), "") << "argument " << i;
  }
}

INSTANTIATE_TEST_SUITE_P(, Testdata, testing::ValuesIn(testKernelNames()), [](const auto& info) { return info.param; });

Launch launchOf(const generator::Program& program) {
  const auto range = [](const std::array<size_t, 2>& size) { return size[0] ? Range{size[0], size[1]} : Range(); };
  Launch launch{
      .global = range(program.globalSize), .local = range(program.localSize), .offset = range(program.globalOffset)};
  for (const int index : program.functions[0].parameters) {
    const generator::Region& region = program.regions[index];
    launch.arguments.push_back(
        {.kind = region.space == generator::Space::Argument ? Kind::Value : Kind::Buffer, .bytes = region.initial});
  }
  return launch;
}

TEST(Generated, AgreesWithTheEvaluator) {
  const char* wanted = std::getenv("CL2CM_ARM_SEEDS");
  const uint64_t seeds = wanted != nullptr ? std::stoull(wanted) : 25;
  for (uint64_t seed = 0; seed < seeds; ++seed) {
    generator::Program program = generator::generate(seed);
    const std::vector<Bytes> expected = generator::evaluate(program).value();
    const Launch launch = launchOf(program);
    const std::vector<Bytes> actual = arm().run(arm().build(print(program), "-w"), generator::kKernelName, launch);
    for (size_t i = 0; i < actual.size(); ++i) {
      if (launch.arguments[i].kind != Kind::Buffer) continue;
      EXPECT_EQ(
          describeDifference(actual[i], expected[program.functions[0].parameters[i]], launch.arguments[i].element), "")
          << "seed " << seed << ", argument " << i;
    }
  }
}

}  // namespace
}  // namespace cl2cm::test
