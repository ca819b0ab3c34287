// No GPU family is a target, and so none is taken by `auto`, unless its machine code passes here.
#include <gtest/gtest.h>

#include <filesystem>
#include <string>

#include "common/contract/gpu_target.h"
#include "tests/support/command.h"
#include "tests/support/files.h"

namespace cl2cm::test {
namespace {

class GpuFamily : public testing::TestWithParam<std::string> {
 protected:
  void SetUp() override {
    if (findGpuTarget(GetParam())->generation > findGpuTarget("dg2")->generation &&
        !std::filesystem::exists(buildPath("lib/cl2cm/current-gpu/ocloc")))
      GTEST_SKIP() << "this GPU needs the optional `scripts/install-packages current-gpu`";
  }

  // Media blocks, untyped messages, SLM with barriers, and atomics.
  static void expectPoclsResults(const std::string& calibrates) {
    const CommandResult result = runCommand(
        {buildPath("tests/bin/kernels_test"), "--gtest_filter=*/transpose_bytes:*/particles:*/histogram"},
        {.environment = {"CL2CM_BACKEND=sim", "CL2CM_GPU=" + GetParam(), "CL2CM_SIM_CALIBRATE=" + calibrates}});
    EXPECT_NE(result.out.find("[  PASSED  ] 3 tests"), std::string::npos) << result.out << result.err;
  }
};

TEST_P(GpuFamily, OurCodeGivesPoclsResults) { expectPoclsResults("0"); }
TEST_P(GpuFamily, IntelsCodeGivesPoclsResults) { expectPoclsResults("1"); }

INSTANTIATE_TEST_SUITE_P(, GpuFamily, testing::ValuesIn(gpuTargetNames()), [](const auto& info) { return info.param; });

}  // namespace
}  // namespace cl2cm::test
