// Simulated counts repeat exactly, so they can be tested.
#include <gtest/gtest.h>

#include <nlohmann/json.hpp>
#include <string>

#include "tests/support/command.h"
#include "tests/support/files.h"

namespace cl2cm::test {
namespace {

TEST(ExecutedCost, IsBelowThatOfIntelsCompiler) {
  const std::string file = makeScratchFolder() + "/cost.json";
  const CommandResult result =
      runCl2cm({"run", "--backend", "sim", "--cost", file, "--", buildPath("bench/bin/gpu_cost"), "transpose_bytes",
                "row_sums", "nbody", "median_3x3"});
  ASSERT_EQ(result.status, 0) << result.err;
  EXPECT_NE(result.err.find("geometric mean"), std::string::npos) << result.err;
  const nlohmann::json costs = nlohmann::json::parse(readFile(file));
  EXPECT_EQ(costs["version"], 1);
  ASSERT_EQ(costs["kernels"].size(), 4);
  for (const nlohmann::json& kernel : costs["kernels"]) {
    SCOPED_TRACE(kernel.dump());
    EXPECT_GT(kernel["cl2cm"]["bytes"], 0);
    EXPECT_LT(kernel["cl2cm"]["cycles"], kernel["intel"]["cycles"]);
    EXPECT_LT(kernel["cl2cm"]["messages"], kernel["intel"]["messages"]);
  }
}

}  // namespace
}  // namespace cl2cm::test
