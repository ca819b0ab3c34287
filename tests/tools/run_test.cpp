// cl2cm run, with and without a trace.
#include <csignal>
#include <map>
#include <nlohmann/json.hpp>

#include "tests/tools/fixture.h"
#include "tools/trace/timeline.h"

namespace cl2cm::test {
namespace {

using RunCommand = ToolTest;

TEST_F(RunCommand, EndsWithOneLineAndLeavesStdoutAlone) {
  const CommandResult result = cl2cm(Words{"run"} + planted({"buffer:count", "buffer:count", "print", "rg:one_pixel"}));
  EXPECT_EQ(result.status, 0);
  EXPECT_EQ(result.out, "2002\n");
  EXPECT_EQ(result.err, "cl2cm: back end cpu, 2 kernels, 3 launches\n");
}

TEST_F(RunCommand, CountsChildrenAndSurvivesTheirCrash) {
  const CommandResult result = cl2cm(Words{"run"} + planted({"buffer:count", "fork", "buffer:count", "abort"}));
  EXPECT_EQ(result.status, 128 + SIGABRT);
  EXPECT_THAT(result.err, HasSubstr("1 kernel, 3 launches"));
}

TEST_F(RunCommand, PassesWordsAndStatusAndWarnsWithoutLaunches) {
  const CommandResult result =
      cl2cm({"run", "--", "sh", "-c", "printf '<%s>' \"$@\"; exit 7", "sh", "[a,b]", "", "--"});
  EXPECT_EQ(result.status, 7);
  EXPECT_EQ(result.out, "<[a,b]><><-->");
  EXPECT_THAT(result.err, HasSubstr("warning: no kernel ran, as the host opened no OpenCL device\n"));
}

TEST_F(RunCommand, SaysOnlyWhatItKnowsOfARunWithoutLaunches) {
  writeFile(path("bad.cl"), "oops");
  for (const auto& [words, cause] :
       std::vector<std::pair<Words, std::string>>{{host({}), "no kernel ran, as the host built no OpenCL program\n"},
                                                  {planted({}), "no kernel ran, though the host built 1 program\n"},
                                                  {host({"source:bad.cl"}), "no kernel ran, and 1 build failed\n"},
                                                  {planted({"abort"}), "no kernel ran before a signal came\n"}}) {
    for (const char* command : {"run", "diff"})
      EXPECT_THAT(cl2cm(Words{command} + words).err, testing::EndsWith(cause));
  }
}

TEST_F(RunCommand, PassesSignalsOn) {
  const std::string script = "trap 'exit 9' TERM; (kill -TERM $PPID; sleep 0.5) & while :; do sleep 0.05; done";
  EXPECT_EQ(cl2cm({"run", "--", "sh", "-c", script}).status, 9);
}

TEST_F(RunCommand, RefusesBadUseBeforeTheHostStarts) {
  const Words echo{"--", "echo", "started"};
  writeFile(path("notes"), "not a recording");
  for (const auto& [words, status] :
       std::vector<std::pair<Words, int>>{{{}, 2},
                                          {{"run"}, 2},
                                          {{"run", "--", "./absent"}, 127},
                                          {Words{"run", "--backend", "fpga"} + echo, 2},
                                          {Words{"run", "--unknown"} + echo, 2},
                                          {Words{"run", "--trace", "absent/t.json"} + echo, 1},
                                          {Words{"run", "--override", "absent"} + echo, 1},
                                          {Words{"run", "--library", "notes"} + echo, 1},
                                          {Words{"run", "--record", "notes"} + echo, 1},
                                          {Words{"diff", "--ulp", "-1"} + echo, 2},
                                          {Words{"diff", "--launches", "5-2"} + echo, 2},
                                          {Words{"diff", "--as", "k:a=quad"} + echo, 2},
                                          {Words{"diff", "--reference", "absent"} + echo, 2},
                                          {Words{"diff", "--reference", "./notes"} + echo, 2},
                                          {{"replay", "notes"}, 1},
                                          {{"compile", "absent.cl", "--target", "cpu", "-o", "a.so"}, 1},
                                          {{"compile", "notes", "--target", "cpu", "-o", "notes"}, 2}}) {
    const CommandResult result = cl2cm(words);
    EXPECT_EQ(result.status, status) << testing::PrintToString(words);
    EXPECT_EQ(result.out, "");
    EXPECT_NE(result.err, "");
  }
  EXPECT_EQ(readFile(path("notes")), "not a recording");
}

TEST_F(RunCommand, DumpsCmWhileTheCpuRuns) {
  EXPECT_EQ(cl2cm(Words{"run", "--dump", "dump"} + planted({"buffer:count"})).status, 0);
  EXPECT_THAT(readFile(path("dump/count.cpp")), HasSubstr("<cm/cm.h>"));
}

class Trace : public ToolTest {
 protected:
  // By category, or for arrows by phase and name.
  std::map<std::string, int> countEvents() const {
    std::map<std::string, int> counts;
    const auto trace = nlohmann::json::parse(readFile(path("t.json")));
    for (const auto& event : trace.at("traceEvents")) {
      const std::string phase = event.at("ph");
      ++counts[phase == "X" ? event.value("cat", "") : phase + " " + event.value("name", "")];
    }
    return counts;
  }
};

TEST_F(Trace, HoldsEveryKindOfEventEvenAfterACrash) {
  const CommandResult result =
      cl2cm(Words{"run", "--trace", "t.json"} + planted({"buffer:count", "other:count", "bounce", "change", "abort"}));
  auto counts = countEvents();
  EXPECT_EQ(counts["kernel"], 2);
  EXPECT_EQ(counts["transfer"], 4);
  EXPECT_EQ(counts["build"], 2);
  EXPECT_EQ(counts["s enqueue"], 6);
  EXPECT_EQ(counts["s dependency"], 1);
  EXPECT_EQ(counts["f dependency"], 1);
  EXPECT_GT(counts["api"], 10);
  EXPECT_THAT(result.err, HasSubstr("back unchanged: 4.1 kB in 1 round trip,"));
  EXPECT_THAT(result.err, testing::EndsWith("1 kernel, 2 launches\n"));
}

TEST_F(Trace, TakesNeitherNewMemoryNorZerosForARoundTrip) {
  const CommandResult result = cl2cm(Words{"run", "--trace", "t.json"} + planted({"bounce", "bounce"}));
  EXPECT_THAT(result.err, HasSubstr("First use of new memory: 4.1 kB in 1 transfer,"));
  EXPECT_THAT(result.err, HasSubstr("back unchanged: nothing"));
}

TEST_F(Trace, CountsKernelsOfDifferentProgramsApart) {
  writeFile(path("other.cl"), "kernel void count(global int* out) { out[0] = 1; }");
  const CommandResult result = cl2cm(Words{"run", "--trace", "t.json"} +
                                     planted({"buffer:count", "buffer:count", "source:other.cl", "buffer:count"}));
  EXPECT_THAT(result.err, testing::ContainsRegex("count .program 1. +2 "));
  EXPECT_THAT(result.err, testing::ContainsRegex("count .program 2. +1 "));
  EXPECT_THAT(result.err, testing::EndsWith("2 kernels, 3 launches\n"));
}

TEST(TraceSummary, LeavesTheCostOfNewPagesOutOfARoundTrip) {
  using enum trace::EventKind;
  trace::ProcessLog log;
  const auto add = [&](trace::EventKind kind, uint64_t begin, uint64_t end, bool isFirstTouch) {
    log.events.push_back({{.kind = kind,
                           .isFirstTouch = isFirstTouch,
                           .begin = begin * 1'000'000,
                           .end = end * 1'000'000,
                           .id = end,
                           .detail = {1000, 7, 7}}});
  };
  add(ToHost, 0, 90, false);
  add(ToDevice, 100, 200, true);
  EXPECT_THAT(trace::formatSummary({log}), testing::EndsWith("1.0 kB in 1 round trip\n"));
  add(ToHost, 200, 203, false);
  add(ToDevice, 204, 207, false);
  EXPECT_THAT(trace::formatSummary({log}), testing::EndsWith("2 round trips, at least 12.00 ms of transfers\n"));
}

TEST_F(Trace, WorksThroughItsVariableAlone) {
  const Words words = planted({"buffer:count"});
  const CommandResult result =
      command({words.begin() + 1, words.end()},
              {"OCL_ICD_VENDORS=" + icdFile(Driver::Cl2cm), "CL2CM_ANY_DEVICE_TYPE=1", "CL2CM_TRACE=t.json"});
  EXPECT_EQ(countEvents()["kernel"], 1);
  EXPECT_THAT(result.err, HasSubstr("Top kernels"));
}

TEST(TraceSummary, FollowsTheDependencyThatEndedLast) {
  using enum trace::EventKind;
  trace::ProcessLog log;
  const auto add = [&](trace::EventKind kind, uint64_t begin, uint64_t end, uint64_t id, uint64_t queue,
                       const char* name = "") {
    log.events.push_back(
        {{kind, false, 0, kind == Launch ? 2U : 1U, begin * 1'000'000, end * 1'000'000, id, queue}, name});
  };
  add(Build, 0, 3, 0, 0);
  for (const uint64_t id : {1, 2, 3}) add(Enqueue, 4, 4, id, 0);
  add(Dependency, 4, 4, 3, 2);
  add(Launch, 4, 6, 1, 1, "aside");
  add(Launch, 5, 15, 2, 2, "slow");
  add(Launch, 19, 20, 3, 1, "last");
  const std::string summary = trace::formatSummary({log});
  const std::string path = summary.substr(summary.find("Critical path"));
  EXPECT_THAT(path, testing::StartsWith("Critical path: 20.00 ms"));
  for (const char* row :
       {"slow +1 +10.00 ms", ".queued. +2 +5.00 ms", ".building. +1 +3.00 ms", ".host. +1 +1.00 ms"}) {
    EXPECT_THAT(path, testing::ContainsRegex(row));
  }
  EXPECT_THAT(path, Not(HasSubstr("aside")));
  EXPECT_THAT(path, HasSubstr("Idle: 4.00 ms (25.0%)"));
}

}  // namespace
}  // namespace cl2cm::test
