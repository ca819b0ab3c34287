// cl2cm diff and replay, on the faults of data/planted.cl.
#include <array>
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
  const CommandResult result =
      cl2cm(Words{"diff"} + planted({"buffer:crashes_reference", "buffer:count", "buffer:varies_on_reference"}));
  EXPECT_EQ(result.status, 2);
  EXPECT_THAT(result.err, HasSubstr("crashes_reference, launch 1: not compared\n  the reference crashed"));
  EXPECT_THAT(result.err, HasSubstr("1 agree, 0 differ, 1 vary on the reference, 1 not compared"));

  const CommandResult format = cl2cm(Words{"diff"} + planted({"rg:one_pixel"}));
  EXPECT_EQ(format.status, poclIsOld() ? 2 : 1);
  EXPECT_THAT(format.err, HasSubstr("RG/UNORM_INT8"));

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
  cl2cm(Words{"diff", "--save", "."} + planted({"buffer:one_element"}));
  for (const std::string& good : {readFile(dataPath("version1.case")), readFile(path("one_element-1.case"))}) {
    const auto flipped = [&](size_t at) { return std::string(good).replace(at, 1, 1, static_cast<char>(~good[at])); };
    for (const auto& [bytes, text] : std::vector<std::pair<std::string, std::string>>{
             {good.substr(0, good.size() - 1), "cut short"},
             {flipped(500), "damaged"},
             {flipped(good.size() - 2), "damaged"},
             {std::string(good).replace(std::string("cl2cm case ").size(), 1, "9"), "needs a later cl2cm"}}) {
      writeFile(path("bad.case"), bytes);
      const CommandResult result = cl2cm({"replay", "bad.case"});
      EXPECT_EQ(result.status, 1);
      EXPECT_THAT(result.err, HasSubstr(text));
    }
  }
}

TEST_F(Diff, GivesTheReferenceWhateverBuildsHere) {
  command({"mkdir", "-p", "my kernels/detail", "more"});
  writeFile(path("my kernels/a.h"), "\xEF\xBB\xBF#include \"detail/b.h\"\r\n");
  writeFile(path("my kernels/detail/b.h"), "#include <c.h>\n#ifndef __CL2CM__\n#include \"theirs.h\"\n#endif\n");
  writeFile(path("my kernels/detail/theirs.h"), "");
  writeFile(path("more/c.h"), "#define BASE 40\n");
  writeFile(path("absolute.h"), "#define ONE 1\n");
  std::string utf16 = "\xFF\xFE";
  for (const char c : "#include \"a.h\"\n#include \"" + path("absolute.h") + R"("
      kernel void k(global int* out) {
        global float* alias = out;
        T sum = MIX(BASE, ONE) + sizeof NAME + (SEPARATOR == ',');
        out[get_global_id(0)] = sum;
      })") {
    utf16 += {c, '\0'};
  }
  writeFile(path("in.cl"), utf16);
  const std::string options = R"x(-I"my kernels" -I 'more' -D T="unsigned int" -D MIX(a, b)=(a + b) -DNAME=\"a\ b\" )x"
                              R"x(-D SEPARATOR=',' -cl-nv-verbose -O2 -Wall -cl-std=CL1.0)x";
  const CommandResult result = cl2cm(Words{"diff"} + host({"options:" + options, "source:in.cl", "buffer:k", "print"}),
                                     {"TMPDIR=" + path("my kernels")});
  EXPECT_EQ(result.out, "46\n");
  EXPECT_EQ(result.status, 0) << result.err;
}

TEST_F(Diff, PrintsARepeatedMessageOnceWithTheOptions) {
  writeFile(path("in.cl"), "#ifndef __CL2CM__\n#error not here\n#endif\nkernel void NAME(global int* out) {}");
  Words steps;
  for (const std::string name : {"a", "b", "c"})
    steps = steps + Words{"options:-DNAME=" + name, "source:in.cl", "buffer:" + name};
  const CommandResult result = cl2cm(Words{"diff"} + host(steps));
  EXPECT_EQ(result.status, 2);
  EXPECT_THAT(result.err, HasSubstr("not here\n  build options: -DNAME=a\n  likewise b, c\n"));
  EXPECT_EQ(result.err.find("not here"), result.err.rfind("not here"));
}

TEST_F(Diff, GivesTheLoadersReason) {
  writeFile(path("gone.icd"), "libgone.so.1\n");
  EXPECT_THAT(cl2cm({"diff", "--reference", "./gone.icd", "--", "true"}).err,
              HasSubstr("did not load: libgone.so.1: cannot open shared object file"));
  EXPECT_THAT(cl2cm({"diff", "--reference", "libm.so.6", "--", "true"}).err, HasSubstr("is no OpenCL driver"));
}

TEST_F(Diff, NamesTheOutlier) {
  const std::string oclgrind = icdFile(Driver::Oclgrind);
  writeFile(path("in.cl"), "kernel void k(global int* out) {\n#if WRONG\nout[3] = 1;\n#endif\n}");
  const auto run = [&](const std::string& second, const std::string& wrong) {
    return cl2cm(Words{"diff", "--reference", "pocl", "--reference", second, "--json", "r.json"} +
                 host({"options:-DWRONG=" + wrong, "source:in.cl", "buffer:k"}));
  };
  CommandResult result = run(oclgrind, "__CL2CM__");
  EXPECT_EQ(result.status, 1);
  EXPECT_THAT(result.err, HasSubstr("the outlier is cl2cm, against pocl and"));
  EXPECT_THAT(readFile(path("r.json")), HasSubstr(R"("outlier": "cl2cm")"));

  const std::string onlyPocl = "defined(POCL_DEVICE_ADDRESS_BITS)";
  result = run(oclgrind, onlyPocl);
  EXPECT_EQ(result.status, 0);
  EXPECT_THAT(result.err, HasSubstr("the outlier is pocl, against cl2cm and"));
  result = run("cpu", onlyPocl);
  EXPECT_EQ(result.status, 1);
  EXPECT_THAT(result.err, HasSubstr("the outlier is pocl, against cl2cm and cpu; but those share a compiler"));
}

TEST_F(Diff, SortsByVerdictAndCountsNamesakesApart) {
  writeFile(path("other.cl"), "kernel void one_element(global int* out) { out[0] = 1; }");
  const CommandResult result = cl2cm(Words{"diff", "--per-kernel", "1"} +
                                     host({"source:other.cl", "buffer:one_element", "source:" + dataPath("planted.cl"),
                                           "rg:one_pixel", "buffer:one_element"}));
  EXPECT_THAT(result.err,
              testing::ContainsRegex("one_element .program 2. +0 +1 .*one_pixel +0 .*one_element .program 1. +1 "));
  EXPECT_THAT(result.err, HasSubstr("3 kernels, 3 launches"));
}

TEST_F(Diff, SeesEitherSideWriteThroughAConstPointer) {
  writeFile(path("in.cl"), "kernel void k(const global int* in) {\n#if WRITES\n((global int*)in)[9] = 7;\n#endif\n}");
  for (const auto& [writes, text] : {std::pair("__CL2CM__", "in[9] is 7, the reference has 0"),
                                     std::pair("!__CL2CM__", "in[9] is 0, the reference has 7")}) {
    const Words steps{std::string("options:-DWRITES=") + writes, "source:in.cl", "buffer:k"};
    EXPECT_THAT(cl2cm(Words{"diff", "--save", "."} + host(steps)).err, HasSubstr(text));
    EXPECT_THAT(cl2cm({"replay", "k-1.case"}).out, HasSubstr(text));
  }
}

TEST_F(Diff, FindsAndStoresOneElementOfALargeBuffer) {
  writeFile(path("in.cl"), R"(kernel void k(global float* out, int at) {
    out[at + get_global_id(0)] = 1;
  #ifdef __CL2CM__
    if (at > 0 && get_global_id(0) == 5) out[at + 5] = 2;
  #endif
  })");
  const CommandResult result =
      cl2cm(Words{"diff", "--save", ".", "--html", "r.html"} +
            host({"source:in.cl", "bytes:32000000", "at:0", "buffer:k", "at:7000000", "buffer:k"}));
  const std::string text = "out[7000005] is 2, the reference has 1; 1 of 8000000 values";
  EXPECT_THAT(result.err, HasSubstr(text));
  EXPECT_LT(readFile(path("k-2.case")).size(), 20000);
  EXPECT_THAT(cl2cm({"replay", "k-2.case"}).out, HasSubstr(text));
}

// The reference would keep it for its whole time limit, which is longer than the test's.
TEST_F(Diff, EndsAtASignalWithoutWaitingForTheReference) {
  writeFile(path("in.cl"), R"(kernel void k(volatile global int* out) {
  #ifndef __CL2CM__
    while (out[0] == 0) {}
  #endif
  })");
  const Words diff = Words{buildPath("bin/cl2cm"), "diff", "--timeout", "5000"} + host({"source:in.cl", "buffer:k"});
  const CommandResult result = command(Words{"bash", "-c", R"sh("$@" & until pid=$(pgrep -P $! cl2cm-worker) &&
      ls /proc/$pid/fd -l | grep -q 'cl2cm launch'; do sleep 0.05; done; kill -TERM $!; wait $!)sh",
                                             "bash"} +
                                       diff);
  EXPECT_EQ(result.status, 2);
  EXPECT_THAT(result.err, HasSubstr("killed by signal 15"));
}

template <typename T>
diff::Difference compareAs(const std::string& type, const std::vector<T>& actual, const std::vector<T>& expected,
                           const diff::Tolerance& tolerance = {}) {
  diff::LaunchCase launch;
  launch.signature.args = {{.name = "a", .canonicalTypeName = type + "*", .kind = ArgKind::GlobalBuffer}};
  launch.args = {{.block = 0, .size = actual.size() * sizeof(T)}};
  launch.blocks = {{launch.args[0].size}};
  const auto outcome = [&](const std::vector<T>& values) {
    return diff::Outcome{.fetch = [&values](size_t, uint64_t offset, uint64_t size) {
      return std::string_view(reinterpret_cast<const char*>(values.data()) + offset, size);
    }};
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

TEST(Comparison, CountsAlikeInEveryPieceOfALargeBuffer) {
  const std::vector<float> expected(1 << 20, 1);
  std::vector<float> actual(expected.size(), std::nextafter(1.0F, 2.0F));
  actual[300000] = 2;
  actual[600000] = -1;
  actual[900000] = 1.5;
  const diff::Difference difference = compareAs("float", actual, expected);
  EXPECT_EQ(difference.place(), "a[300000]");
  EXPECT_EQ(difference.count, 3);
  EXPECT_EQ(difference.maxAbsolute, 2);
  EXPECT_EQ(difference.maxUlp, 2.0 * 0x3f800000);
  actual[1000000] = NAN;
  EXPECT_EQ(compareAs("float", actual, expected).count, 4);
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
