// cl2cm diff and replay, on the faults of data/planted.cl.
#include <cmath>

#include "tests/tools/fixture.h"
#include "tools/diff/comparison.h"

namespace cl2cm::test {
namespace {

using Diff = ToolTest;

TEST_F(Diff, AgreesDespitePaddingNanBitsSignedZerosAndSubBuffers) {
  const CommandResult result = cl2cm(Words{"diff"} + planted({"buffer:count", "print", "overlap:through_part",
                                                              "buffer:harmless", "buffer:floats_as_bytes"}));
  EXPECT_EQ(result.status, 0) << result.err;
  EXPECT_EQ(result.out, "1001\n");
  EXPECT_THAT(result.err, HasSubstr("4 kernels, 4 launches: 4 agree, 0 differ"));
}

TEST_F(Diff, NamesAndReplaysEachPlantedFault) {
  const CommandResult result =
      cl2cm(Words{"diff", "--save", "cases", "--json", "r.json", "--html", "r.html"} +
            planted({"buffer:one_element", "buffer:count", "buffer:past_tolerance", "rgba:one_pixel"}));
  EXPECT_EQ(result.status, 1);
  // The launch after a fault starts from the same wrong memory on both sides.
  EXPECT_THAT(result.err, HasSubstr("1 agree, 3 differ"));
  struct Fault {
    std::string name, text;
    Words forgiving;
  };
  for (const auto& [name, text, forgiving] : std::vector<Fault>{
           {"one_element-1", "(int): out[17] is -16, the reference has -17; 1 of 1024 values", {"--int", "1"}},
           {"past_tolerance-3", "(float2): out[9].y is 1.500002, the reference has 1.5; 1 of", {"--ulp", "17"}},
           {"one_pixel-4", "dst(5,3).g is 102, the reference has 100; 1 of 512 values", {"--levels", "2"}}}) {
    EXPECT_THAT(result.err, HasSubstr(text));
    const Words replay{"replay", "cases/" + name + ".case"};
    const CommandResult again = cl2cm(replay);
    EXPECT_EQ(again.status, 1);
    EXPECT_THAT(again.out, HasSubstr(text));
    EXPECT_EQ(cl2cm(replay + forgiving).status, 0);
  }
  const std::string json = readFile(path("r.json"));
  EXPECT_THAT(json, HasSubstr(R"("first": "dst(5,3).g")"));
  EXPECT_THAT(json, HasSubstr(R"("maxUlpError": 17.0)"));
  const std::string html = readFile(path("r.html"));
  EXPECT_THAT(html, HasSubstr("data:image/png;base64,iVBORw0KGgo"));
  EXPECT_THAT(html, HasSubstr("&lt;cm/cm.h&gt;"));
  EXPECT_THAT(html, HasSubstr("&lt;script&gt;"));
  EXPECT_THAT(html, Not(HasSubstr("<script")));
}

TEST_F(Diff, NeverCountsATroubledReferenceAsAgreeing) {
  const CommandResult result = cl2cm(Words{"diff"} + planted({"buffer:crashes_reference", "buffer:count",
                                                              "rg:one_pixel", "buffer:varies_on_reference"}));
  EXPECT_EQ(result.status, 2);
  EXPECT_THAT(result.err, HasSubstr("crashes_reference, launch 1: not compared\n  the reference crashed"));
  EXPECT_THAT(result.err, HasSubstr("RG/UNORM_INT8"));
  EXPECT_THAT(result.err, HasSubstr("1 agree, 0 differ, 1 vary on the reference, 2 not compared"));

  const CommandResult hang = cl2cm(Words{"diff", "--timeout", "1.5"} + planted({"buffer:hangs_reference"}));
  EXPECT_EQ(hang.status, 2);
  EXPECT_THAT(hang.err, HasSubstr("no answer within 1.5 s"));
}

TEST_F(Diff, NeedsALaunchAndAHostThatSucceeds) {
  EXPECT_EQ(cl2cm({"diff", "--", "true"}).status, 2);
  EXPECT_EQ(cl2cm(Words{"diff"} + planted({"buffer:count", "abort"})).status, 2);
}

TEST_F(Diff, FiltersAndRetypes) {
  const Words steps = planted({"buffer:count", "buffer:count", "buffer:one_element"});
  for (const auto& [options, text] : std::vector<std::pair<Words, std::string>>{
           {{"--kernel", "cou*", "--kernel", "other"}, "2 agree, 0 differ; 1 left out"},
           {{"--launches", "2-"}, "1 agree, 1 differ; 1 left out"},
           {{"--per-kernel", "1"}, "1 agree, 1 differ; 1 left out"},
           {{"--as", "one_*:out=short2"}, "(short2): out[17].x is -16"},
           {{"--reference", "cpu"}, "3 agree, 0 differ"}}) {
    EXPECT_THAT(cl2cm(Words{"diff"} + options + steps).err, HasSubstr(text));
  }
}

TEST_F(Diff, FindsAFaultInEditedCmAndReplaysItsRepair) {
  ASSERT_EQ(cl2cm(Words{"run", "--backend", "cm-emu", "--dump", "cm"} + planted({"buffer:count"})).status, 0);
  const std::string right = readFile(path("cm/count.cpp"));
  std::string wrong = right;
  for (size_t at = 0; (at = wrong.find("1000", at)) != std::string::npos;) wrong.replace(at, 4, "1002");
  writeFile(path("cm/count.cpp"), wrong);
  const CommandResult result =
      cl2cm(Words{"diff", "--backend", "cm-emu", "--override", "cm", "--save", ".", "--html", "r.html"} +
            planted({"buffer:count"}));
  EXPECT_THAT(result.err, HasSubstr("out[0] is 1002, the reference has 1000; 256 of 1024"));
  EXPECT_THAT(readFile(path("r.html")), HasSubstr("1002"));

  const Words replay{"replay", "count-1.case", "--backend", "cm-emu", "--override", "cm"};
  EXPECT_THAT(cl2cm(replay).out, HasSubstr("out[0] is 1002"));
  writeFile(path("cm/count.cpp"), right);
  EXPECT_EQ(cl2cm(replay).status, 0);
}

// Saved from shipped.cl with a header, now gone, that gave STEP 4 to cl2cm and 3 to POCL.
TEST_F(Diff, ReplaysAVersion1CaseWithoutItsIncludes) {
  for (const Words& reference : {Words{}, Words{"--reference", "pocl"}}) {
    const CommandResult result = cl2cm(Words{"replay", dataPath("version1.case")} + reference);
    EXPECT_THAT(result.out, HasSubstr("out[1] is 8, the reference has 6; 255 of 1024")) << result.err;
  }
}

TEST_F(Diff, RefusesDamagedAndLaterCases) {
  const std::string good = readFile(dataPath("version1.case"));
  for (const auto& [bytes, text] : std::vector<std::pair<std::string, std::string>>{
           {good.substr(0, good.size() - 1), "cut short"},
           {std::string(good).replace(500, 1, "\xfe"), "damaged"},
           {std::string(good).replace(good.find('1'), 1, "2"), "needs a later cl2cm"}}) {
    writeFile(path("bad.case"), bytes);
    const CommandResult result = cl2cm({"replay", "bad.case"});
    EXPECT_EQ(result.status, 1);
    EXPECT_THAT(result.err, HasSubstr(text));
  }
}

template <typename T>
diff::Difference compareAs(const std::string& type, const std::vector<T>& actual, const std::vector<T>& expected,
                           const diff::Tolerance& tolerance = {}) {
  diff::LaunchCase launch;
  launch.signature.args = {{.name = "a", .canonicalTypeName = type + "*", .kind = ArgKind::GlobalBuffer}};
  launch.args = {{.block = 0, .size = actual.size() * sizeof(T)}};
  const auto outcome = [&](const std::vector<T>& values) {
    return diff::Outcome{.blocks = {std::string(reinterpret_cast<const char*>(values.data()), launch.args[0].size)}};
  };
  return diff::compareArgument(launch, 0, outcome(actual), outcome(expected), tolerance);
}

TEST(Comparison, JudgesSmallValuesByTheMedianMagnitude) {
  EXPECT_EQ(compareAs<float>("float", {100, 100, 1e-5F}, {100, 100, 0}).count, 0);
  EXPECT_EQ(compareAs<float>("float", {100, 100, 1e-5F}, {100, 100, 0}, {.absolute = 0}).count, 1);
  EXPECT_EQ(compareAs<float>("float", {1e-20F, 2e-20F, 1e30F}, {1e-20F, 3e-20F, 1e30F}).count, 1);
}

TEST(Comparison, ToleratesNoNanOrInfinityAgainstANumber) {
  const diff::Difference difference =
      compareAs<float>("float", {NAN, INFINITY, -NAN}, {1, 3.4028235e38F, NAN}, {.ulp = UINT64_MAX});
  EXPECT_EQ(difference.count, 2);
  EXPECT_EQ(difference.actual, "nan");
  EXPECT_EQ(difference.maxUlp, INFINITY);
}

TEST(Comparison, KnowsHalvesLongsAndThreeVectors) {
  EXPECT_EQ(compareAs<uint16_t>("half", {0x3c00}, {0xc000}).maxAbsolute, 3);
  EXPECT_EQ(compareAs<uint64_t>("ulong", {UINT64_MAX}, {UINT64_MAX - 1}).actual, "18446744073709551615");
  const diff::Difference difference = compareAs<int>("int3", {1, 2, 3, 4, 5, 6, 7}, {1, 2, 3, 0, 5, 6, 0});
  EXPECT_EQ(difference.place(), "a[1].z");
  EXPECT_EQ(difference.count, 1);
  EXPECT_EQ(difference.total, 6);
}

}  // namespace
}  // namespace cl2cm::test
