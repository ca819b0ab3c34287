// The tools on shared memory, command buffers, SPIR-V and program-scope variables.
#include <filesystem>

#include "tests/tools/fixture.h"

namespace cl2cm::test {
namespace {

using Modern = ToolTest;

Words shared(const Words& steps) { return host({"source:" + dataPath("shared.cl")}) + steps; }

TEST_F(Modern, DiffFollowsPointersAndReplaysThem) {
  const CommandResult result =
      cl2cm(Words{"diff", "--save", "cases", "--html", "r.html"} +
            shared({"shared:agrees", "shared:wrong_behind_pointers", "shared:wrong_before_pointer"}));
  EXPECT_EQ(result.status, 1);
  EXPECT_THAT(result.err, HasSubstr("1 agree, 2 differ"));
  for (const auto& [name, text] : {std::pair{"wrong_behind_pointers-2", "links@0[3] is 3.25, the reference has 3;"},
                                   {"wrong_behind_pointers-2", "links@8#1[7] is -8, the reference has -7;"},
                                   {"wrong_before_pointer-3", "(int): middle[-9] is 10, the reference has 9;"}}) {
    EXPECT_THAT(result.err, HasSubstr(text));
    EXPECT_THAT(cl2cm({"replay", std::string("cases/") + name + ".case"}).out, HasSubstr(text));
  }
  EXPECT_EQ(cl2cm({"replay", "cases/wrong_behind_pointers-2.case", "--reference", "cpu"}).status, 0);
}

TEST_F(Modern, DiffSaysWhenAReferenceLacksSharedMemory) {
  const CommandResult result = cl2cm(Words{"diff", "--reference", "cm-emu"} + shared({"shared:agrees"}));
  EXPECT_EQ(result.status, 2);
  EXPECT_THAT(result.err, HasSubstr("the reference lacks shared virtual memory; name one that has it"));
}

TEST_F(Modern, EachRecordedLaunchIsComparedAndTraced) {
  const CommandResult result = cl2cm(Words{"diff"} + planted({"recorded:count", "recorded:one_element"}));
  EXPECT_THAT(result.err, HasSubstr("4 launches: 2 agree, 2 differ"));
  EXPECT_EQ(cl2cm(Words{"run", "--trace", "t.json"} + planted({"recorded:count"})).status, 0);
  EXPECT_THAT(readFile(path("t.json")), testing::AllOf(HasSubstr("command buffer"), HasSubstr("\"count\"")));
}

TEST_F(Modern, SharedMemoryIsDumpedReportedAndServedFromALibrary) {
  const CommandResult result =
      cl2cm(Words{"run", "--dump", "cm", "--report", "--record", "recording"} + shared({"shared:agrees"}));
  ASSERT_EQ(result.status, 0) << result.err;
  EXPECT_THAT(readFile(path("cm/agrees.cpp")), HasSubstr("cl2cm contract"));
  ASSERT_EQ(cl2cm({"compile", "recording", "--target", "cpu", "-o", "libshared.so"}).status, 0);
  const CommandResult served = cl2cm(Words{"diff", "--library", "libshared.so"} + shared({"shared:agrees"}));
  EXPECT_EQ(served.status, 0) << served.err;
}

constexpr const char* kVariables = R"(
  int counts[256] = {5, 6};
  global int* second = counts + 1;
  kernel void tally(global int* out) { out[get_global_id(0)] = ++counts[get_global_id(0)]; }
  kernel void peek(global int* out) { out[get_global_id(0)] = *second; })";

// Intel's CPU runtime, which is optional.
Words intelEnvironment() { return {"LD_PRELOAD=" + intelCpuPrefix() + "/lib/libstdc++.so.6"}; }

TEST_F(Modern, VariablesTravelWithALaunch) {
  writeFile(path("k.cl"), kVariables);
  const Words steps =
      host({"options:-cl-std=CL2.0", "source:k.cl", "buffer:tally", "buffer:tally", "buffer:peek", "print"});
  const CommandResult ours = cl2cm(Words{"diff", "--reference", "cpu", "--launches", "2-"} + steps);
  EXPECT_EQ(ours.out, "8\n");
  EXPECT_THAT(ours.err, HasSubstr("2 agree, 0 differ"));
  EXPECT_THAT(cl2cm(Words{"diff"} + steps).err,
              HasSubstr(poclIsOld() ? "the reference lacks program-scope variables; name one" : "3 agree, 0 differ"));
  EXPECT_EQ(
      cl2cm({"check", "k.cl", "-cl-std=CL2.0", "--kernel", "tally", "--global", "256", "--reference", "cm-emu"}).status,
      0);

  if (!std::filesystem::exists(intelCpuPrefix()))
    GTEST_SKIP() << "the rest needs Intel's CPU runtime, which is optional";
  const Words intel{"diff", "--reference", icdFile(Driver::IntelCpu)};
  EXPECT_THAT(cl2cm(intel + steps, intelEnvironment()).err, HasSubstr("3 agree, 0 differ"));
  EXPECT_THAT(cl2cm(intel + Words{"--launches", "2-"} + steps, intelEnvironment()).err,
              HasSubstr("has not repeated every launch that changed them"));
}

TEST_F(Modern, SpirvWithALongKernelName) {
  const std::string name(300, 'k');
  writeFile(path("k.cl"),
            "kernel void " + name +
                "(global int* out) { out[get_global_id(0)] = get_global_id(0) * get_global_size(0) ^ 77; }");
  ASSERT_EQ(command({CL2CM_C_COMPILER, "--target=spirv64", "-O2", "-c", "k.cl", "-o", "k.spv"}).status, 0);
  const Words steps = host({"source:k.spv", "buffer:" + name});
  EXPECT_THAT(cl2cm(Words{"diff"} + steps).err,
              HasSubstr(poclIsOld() ? "the reference lacks SPIR-V; name one" : "1 agree, 0 differ"));
  ASSERT_EQ(
      cl2cm(Words{"run", "--dump", "cm", "--record", "recording", "--trace", "t.json", "--report"} + steps).status, 0);
  EXPECT_EQ(readFile(listFiles(path("cm"), ".spv").at(0)), readFile(path("k.spv")));
  ASSERT_EQ(cl2cm({"compile", "recording", "--target", "cpu", "--cpu", "host", "-o", "libk.so"}).status, 0);
  EXPECT_EQ(cl2cm(Words{"diff", "--reference", "cpu", "--library", "libk.so"} + steps).status, 0);

  const CommandResult costed = cl2cm(Words{"run", "--backend", "sim", "--gpu", "dg2", "--cost", "cost.json"} + steps);
  EXPECT_EQ(costed.status, 0);
  EXPECT_THAT(costed.err, testing::Not(HasSubstr("Intel's code")));
  EXPECT_THAT(cl2cm(Words{"diff", "--reference", "cpu"} + steps).err, HasSubstr("kkk...kkk"));

  const std::string dumped = listFiles(path("cm"), ".cpp").at(0);
  std::string text = readFile(dumped);
  for (size_t at = 0; (at = text.find("^ 77", at)) != std::string::npos;) text.replace(at, 4, "^ 78");
  writeFile(dumped, text);
  const Words edited{"diff", "--backend", "cm-emu", "--override", "cm",    "--reference",
                     "cpu",  "--save",    "cases",  "--html",     "r.html"};
  EXPECT_EQ(cl2cm(edited + steps).status, 1);
  EXPECT_EQ(cl2cm({"replay", listFiles(path("cases"), ".case").at(0)}).status, 0);
}

TEST_F(Modern, DiffSaysWhenAReferenceLacksPartialGroups) {
  const Words steps = host({"options:-cl-std=CL2.0", "source:k.cl", "local:100", "buffer:k"});
  writeFile(path("k.cl"), "kernel void k(global int* out) { out[get_global_id(0)] = get_local_size(0); }");
  EXPECT_THAT(cl2cm(Words{"diff"} + steps).err, HasSubstr("the reference lacks non-uniform work-groups; name one"));
  EXPECT_EQ(cl2cm(Words{"diff", "--reference", "cpu"} + steps).status, 0);
}

TEST_F(Modern, RunLetsSyclListOurDevice) {
  const Words print{"run", "--", "sh", "-c", "echo ${SYCL_DEVICE_ALLOWLIST-unset}"};
  EXPECT_EQ(cl2cm(print).out, "\n");
  EXPECT_EQ(cl2cm(print, {"SYCL_DEVICE_ALLOWLIST=DeviceType:gpu"}).out, "DeviceType:gpu\n");
}

}  // namespace
}  // namespace cl2cm::test
