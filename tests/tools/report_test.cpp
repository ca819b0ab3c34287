// Why a kernel is slow: compile --report, run --report and the same in a trace.
#include <nlohmann/json.hpp>

#include "tests/tools/fixture.h"

namespace cl2cm::test {
namespace {

using testing::ContainsRegex;

class SlowKernels : public ToolTest {
 protected:
  std::string compiled(const std::string& kernel) const {
    return cl2cm({"compile", dataPath("slow.cl"), "--target", "cpu", "--cpu", "host", "--kernel", kernel, "--report",
                  "-o", "slow.so"})
        .out;
  }
  static Words slow(const Words& steps) { return host({"source:" + dataPath("slow.cl")}) + steps; }
};

TEST_F(SlowKernels, CompileNamesTheLinesThatGatherDivergeOrSpill) {
  const std::string scattered = compiled("scattered");
  EXPECT_THAT(scattered, HasSubstr("kernel scattered\n  plan: "));
  EXPECT_THAT(scattered, ContainsRegex("slow.cl:4: int x = out[^\n]*\n    a gather[^\n]*\n      to improve: "));
  EXPECT_THAT(scattered, ContainsRegex("slow.cl:5: while [^\n]*\n(    [^\n]*\n)*    work-items leave the loop"));
  EXPECT_THAT(compiled("clamped"), HasSubstr("no line gathers, diverges or spills"));
  EXPECT_THAT(compiled("crowded"), ContainsRegex("slow.cl:[0-9]+: [^\n]*\n    spills: "));
}

TEST_F(SlowKernels, RunGivesTheLocalSizeAndTheInteriorShare) {
  // Of the eight gangs, the first reaches the clamp.
  const CommandResult result =
      cl2cm(Words{"run", "--report"} + slow({"local:64", "buffer:clamped"}), {"CL2CM_GANG=32"});
  EXPECT_THAT(result.err, ContainsRegex("kernel clamped: .* in 1 launch, 100.0% of the kernels' time"));
  EXPECT_THAT(result.err, HasSubstr("plan: gangs of 32 x 1 work-items"));
  EXPECT_THAT(result.err, HasSubstr("local size: 64,1,1\n  interior version: 87.5% of the gangs\n"));
  EXPECT_THAT(result.err, testing::EndsWith("1 kernel, 1 launch\n"));
}

TEST_F(SlowKernels, RunDescribesTheRivalPlanThatRan) {
  const auto planOf = [&](const std::string& rival) {
    const std::string report =
        cl2cm(Words{"run", "--report"} + slow({"buffer:scattered"}), {"CL2CM_PLAN=" + rival}).err;
    const size_t start = report.find("plan: ");
    return report.substr(start, report.find('\n', start) - start);
  };
  EXPECT_NE(planOf("1"), planOf("0"));
}

TEST_F(SlowKernels, TheTraceExplainsEachLaunch) {
  cl2cm(Words{"run", "--trace", "t.json"} + slow({"buffer:clamped", "buffer:scattered", "abort"}), {"CL2CM_GANG=32"});
  std::map<std::string, nlohmann::json> launches;
  const auto trace = nlohmann::json::parse(readFile(path("t.json")));
  for (const auto& event : trace.at("traceEvents")) {
    if (event.value("cat", "") == "kernel") launches[event.at("name")] = event.at("args");
  }
  EXPECT_EQ(launches["clamped"].at("interior"), 0.875);
  EXPECT_THAT(launches["clamped"].at("plan").get<std::string>(), HasSubstr("gangs of 32 x 1"));
  EXPECT_THAT(launches["scattered"].at("remarks").dump(), HasSubstr("program.cl:4: a gather"));
}

}  // namespace
}  // namespace cl2cm::test
