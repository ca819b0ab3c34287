// cl2cm translate, as a user runs it.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>

#include "tests/support/command.h"
#include "tests/support/files.h"

namespace cl2cm::test {
namespace {

using testing::HasSubstr;
using testing::Not;

class Translate : public testing::Test {
 protected:
  CommandResult translate(const std::string& source, std::vector<std::string> options = {}) {
    writeFile(folder_ + "/in.cl", source);
    options.insert(options.begin(), {"translate", "in.cl"});
    return runCl2cm(options, {.folder = folder_});
  }

  static std::string testdata(const std::string& name) {
    return readFile(sourcePath("testdata/opencl/" + name + ".cl"));
  }

  // The kernel's own function, without the edge path and the helpers.
  std::string mainPath(const std::string& name) {
    const std::string text = translate(testdata(name)).out;
    const size_t first = text.find("_GENX_MAIN_");
    return text.substr(first, text.find("\n}\n", first) - first);
  }

  static size_t count(const std::string& text, const std::string& word) {
    size_t found = 0;
    for (size_t at = text.find(word); at != std::string::npos; at = text.find(word, at + 1)) ++found;
    return found;
  }

  const std::string folder_ = makeScratchFolder();
};

constexpr const char* kTwoKernels = R"(
// Doubles each value.
kernel void twice(global int* values) {
  // The only step.
  values[get_global_id(0)] *= FACTOR;
}
kernel void sample(read_only image2d_t image, sampler_t how, local float* tile, global float* out, global float* more, int n) {
  tile[get_local_id(0)] = read_imagef(image, how, (float2)(get_global_id(0), n)).x;
  barrier(CLK_LOCAL_MEM_FENCE);
  out[get_global_id(0)] = tile[0] + more[1];
})";

TEST_F(Translate, BoxFilterIsOneReadAndSharesItsRowSums) {
  const std::string text = mainPath("box_filter_rgb");
  EXPECT_EQ(count(text, "readClamped<"), 1);
  EXPECT_EQ(count(text, ".select<"), 6);
  EXPECT_THAT(text, Not(HasSubstr("gather")));
  EXPECT_LT(std::ranges::count(text, '\n'), 40);
}

TEST_F(Translate, RegularKernelsNeedNoGather) {
  for (const char* name :
       {"transpose_bytes", "nv12_to_planar", "downsample_2x", "upsample_2x", "sobel", "dilate_image"}) {
    const std::string text = mainPath(name);
    EXPECT_THAT(text, Not(HasSubstr("gather"))) << name;
    EXPECT_THAT(text, Not(HasSubstr("scatter"))) << name;
  }
}

TEST_F(Translate, ARowsAlgorithmStandsOnceAndMovesBlocks) {
  const std::string text = translate(testdata("saxpy")).out;
  EXPECT_THAT(text, HasSubstr("writeFirst<"));
  for (const char* word : {"_edge", "gather", "firstUnit"}) EXPECT_THAT(text, Not(HasSubstr(word)));
}

TEST_F(Translate, FieldsAndLocalArraysKeepTheirNames) {
  const std::string text = translate(R"(typedef struct { int header[37], width; float gain; } Info;
    kernel void k(global const Info* info, global float* out) {
      local float staged[64];
      staged[info->width] = info[(int)out[get_global_id(0)]].gain;
      barrier(CLK_LOCAL_MEM_FENCE);
      out[get_global_id(0)] = staged[0];
    })")
                               .out;
  for (const char* name : {"info_width = ", "info_gain =", "(staged, ", "uint width = 148;", "(info, Info::width)",
                           " * Info::kBytes + Info::gain"})
    EXPECT_THAT(text, HasSubstr(name));
}

TEST_F(Translate, AVectorParameterStaysOne) {
  const std::string text =
      translate("kernel void k(global float* out, float3 gain) { out[get_global_id(0)] *= gain.x + gain.z; }").out;
  for (const char* part : {"value arg=1 bytes=16", "vector<float, 4> gain", "gain[0] + gain[2]"})
    EXPECT_THAT(text, HasSubstr(part));
}

TEST_F(Translate, FunctionsArraysAndNumbersKeepTheirNames) {
  const std::string text = translate(R"(#define GAIN 1.5f
    enum { kBias = 12 };
    float walk(global const float* next, float at, int count, float scale) {
      for (int i = 0; i < count; ++i) at = next[(int)at] * scale + 1;
      return at;
    }
    kernel void k(global const float* in, global float* out, int n) {
      int x = get_global_id(0);
      float taps[12];
      for (int i = 0; i < 12; ++i) taps[i] = in[x + i * n];
      for (int round = 0; round < n; ++round)
        for (int i = 0; i < 12; ++i) taps[i] = taps[i] * GAIN + round;
      for (int i = 0; i < 12; ++i) out[x + i * n] = taps[i];
      out[x] = walk(in, taps[1], n + kBias, 0.25f) - walk(in, taps[2], n * 3, 0.75f);
    })",
                                     {"--tile=8"})
                               .out;
  for (const char* word : {"#define GAIN 1.5f", "* GAIN", "const int kBias = 12;", "taps.row(", "walk(taps.row(1)"})
    EXPECT_THAT(text, HasSubstr(word));
  EXPECT_EQ(count(text, "inline _GENX_"), 1);
}

TEST_F(Translate, TheComponentsOfAVectorStayTogether) {
  const std::string text =
      translate(R"(kernel void k(global const float4* in, global float4* out, global int* at, int n) {
      int x = get_global_id(0);
      float4 sum = 0;
      for (int i = 0; i < n; ++i) sum += in[at[x] + i * n];
      out[at[x]] = sum;
    })")
          .out;
  EXPECT_THAT(text, HasSubstr("sum += "));
  EXPECT_THAT(text, Not(HasSubstr("sum_x")));
}

TEST_F(Translate, KeepsCommentsAndTakesBuildOptions) {
  const CommandResult result = translate(kTwoKernels, {"-D", "FACTOR=77", "--kernel", "twice", "-cl-std=CL1.2"});
  ASSERT_EQ(result.status, 0) << result.err;
  EXPECT_THAT(result.out, HasSubstr("// Doubles each value.\nextern \"C\" _GENX_MAIN_ void twice("));
  EXPECT_THAT(result.out, HasSubstr("// The only step."));
  EXPECT_THAT(result.out, HasSubstr("#define FACTOR 77"));
  EXPECT_THAT(result.out, HasSubstr("#include <cm/cm.h>\n#include \"cl2cm_helpers.h\"\n"));
  EXPECT_EQ(count(result.out, "cl2cm contract"), 1);
}

TEST_F(Translate, KeepsDenormalsUnlessTheOptionsSayOtherwise) {
  const std::string source = testdata("saxpy");
  EXPECT_THAT(translate(source).out, HasSubstr("CM_DENORM_ALLOW"));
  EXPECT_THAT(translate(source, {"-cl-denorms-are-zero"}).out, HasSubstr("CM_DENORM_FTZ"));
}

TEST_F(Translate, OptionsReachTheContract) {
  const CommandResult result = translate(
      kTwoKernels, {"-DFACTOR=2", "--local-size", "32", "--arg", "image=r,float", "--arg", "how=clamp,linear", "--arg",
                    "tile=128", "--arg", "n=3", "--arg", "more=out", "--global-offset", "--tile", "16"});
  ASSERT_EQ(result.status, 0) << result.err;
  for (const char* fact :
       {"kernel twice unit=16,1,1", "kernel sample unit=32,1,1", "global-offset=any", "arg=0 order=4272 type=4318",
        "arg=1 sampler=36", "arg=2 local-bytes=128", "arg=4 overlaps=3", "arg=5 value=3"}) {
    EXPECT_THAT(result.out, HasSubstr(fact));
  }
}

TEST_F(Translate, OnlyATileNarrowsLockStep) {
  const std::string source = R"(kernel void pairs(global int* out, volatile local int* near) {
    near[get_local_id(0)] = out[get_global_id(0)];
    out[get_global_id(0)] = near[get_local_id(0) ^ 8];
  })";
  const CommandResult wide = translate(source, {"--local-size", "64"});
  EXPECT_THAT(wide.out, HasSubstr("unit=64,1,1 threads=1 "));
  EXPECT_THAT(wide.err, Not(HasSubstr("lock-step")));
  const CommandResult narrow = translate(source, {"--local-size", "64", "--tile", "8x1"});
  EXPECT_THAT(narrow.out, HasSubstr("unit=64,1,1 threads=8 "));
  EXPECT_THAT(narrow.err, HasSubstr("kernel pairs shares volatile local memory, but only 8 work-items"));
}

TEST_F(Translate, ASpillDoesNotEndLockStep) {
  writeFile(folder_ + "/in.cl", R"(kernel void k(global int* data) {
    local SHARED int near[64];
    int id = get_local_id(0), held[40];
    #pragma unroll
    for (int i = 0; i < 40; ++i) held[i] = data[data[id] + i * i];
    near[id] = id;
    data[id] = near[PARTNER];
    #pragma unroll
    for (int i = 0; i < 40; ++i) data[held[39 - i]] = held[i];
  })");
  const auto compile = [&](const std::string& shared, const std::string& partner) {
    return runCl2cm({"compile", "in.cl", "-DSHARED=" + shared, "-DPARTNER=" + partner, "--target=tgllp",
                     "--local-size=64", "--tile=32", "-o", "out.isa"},
                    {.folder = folder_});
  };
  const CommandResult wide = compile("volatile", "id^16");
  EXPECT_EQ(wide.status, 0);
  EXPECT_THAT(wide.err, HasSubstr("keeps values in SLM"));
  EXPECT_THAT(wide.out, testing::ContainsRegex("\nk +\\| +32 "));
  for (const CommandResult& narrowed : {compile("", "id^16"), compile("volatile", "id/4*4")}) {
    EXPECT_EQ(narrowed.status, 0);
    EXPECT_THAT(narrowed.err, HasSubstr("spills with 32 work-items"));
  }
}

// The second kernel has more local memory than either compiler allows.
TEST_F(Translate, CompilingOneKernelLeavesTheOthersAlone) {
  writeFile(folder_ + "/in.cl", R"(kernel void small(global int* p) { p[get_global_id(0)] = 1; }
    kernel void huge(global int* p) {
      local int big[100000];
      big[p[0]] = 1;
      barrier(CLK_LOCAL_MEM_FENCE);
      p[1] = big[p[2]];
    })");
  const CommandResult result =
      runCl2cm({"compile", "in.cl", "--kernel=small", "--target=tgllp", "-o", "k.isa"}, {.folder = folder_});
  EXPECT_EQ(result.status, 0);
  EXPECT_THAT(result.err, Not(HasSubstr("incomplete")));
}

TEST_F(Translate, SaysWhichDefaultsItAssumes) {
  const std::string all = translate(kTwoKernels, {"-DFACTOR=2"}).err;
  for (const char* said :
       {"--arg image=rgba,unorm_int8", "--arg how=clamp_to_edge,nearest", "--arg tile=4096",
        "no overlap of out, more (--arg more=out", "sample takes any local size", "--global-offset", "--large"})
    EXPECT_THAT(all, HasSubstr(said));
  EXPECT_THAT(all, Not(HasSubstr("twice")));
  EXPECT_EQ(translate(kTwoKernels, {"-DFACTOR=2", "--local-size=8", "--arg=image=r,float", "--arg=how=clamp,linear",
                                    "--arg=tile=32", "--arg=more=out", "--global-offset", "--large"})
                .err,
            "");
}

TEST_F(Translate, UsesOnlyWhatTheTargetHas) {
  const std::string source = "kernel void k(global float* a) { a[get_global_id(0)] -= 0.7 * a[0]; }";
  EXPECT_THAT(translate(source).err, HasSubstr("assumes a GPU with double precision"));
  ASSERT_EQ(translate(source, {"--target", "tgllp", "-o", "k.cpp"}).status, 0);
  const CommandResult compiled =
      runCl2cm({"compile", "k.cpp", "--target", "tgllp", "-o", "k.isa"}, {.folder = folder_});
  EXPECT_EQ(compiled.status, 0) << compiled.err;
}

TEST_F(Translate, AStandaloneFileHoldsItsHelpers) {
  const std::string source = R"(kernel void k(global int* a, global float* b) {
    int i = get_global_id(0);
    b[a[i]] = b[i] / b[atomic_inc(a + a[i] / i)];
  })";
  const std::string text = translate(source, {"--standalone", "-cl-fp32-correctly-rounded-divide-sqrt"}).out;
  EXPECT_EQ(count(text, "#include"), 1);
  EXPECT_THAT(text, Not(HasSubstr("readTile")));
  writeFile(folder_ + "/k.cpp", text);
  const CommandResult compiled =
      runCl2cm({"compile", "k.cpp", "--target", "tgllp", "-o", "k.isa"}, {.folder = folder_});
  EXPECT_EQ(compiled.status, 0) << compiled.err;
}

// As on a GPU that has doubles but no root for them.
TEST_F(Translate, ARootOfDoublesNeedsNoInstruction) {
  std::string text = translate(R"(kernel void k(global const ulong* in, global double* out) {
    int i = get_global_id(0);
    ulong bits = (in[i] + i) * 0x9e3779b97f4a7c15UL;
    double root = sqrt(as_double(i % 8 == 0 ? bits >> (i / 8 % 64) : i % 61 == 1 ? (bits & 1) * 0x7ff0000000000000UL : bits));
    out[i] = isnan(root) ? -1 : root;
  })")
                         .out;
  text.insert(text.find("#include \""), "#undef CM_HAS_IEEE_DIV_SQRT\n");
  writeFile(folder_ + "/k.cpp", text);
  const CommandResult result =
      runCl2cm({"check", "in.cl", "--cm=k.cpp", "--backend=cm-emu", "--global=50000", "--ulp=0", "--abs=0"},
               {.folder = folder_});
  EXPECT_EQ(result.status, 0) << result.err;
}

TEST_F(Translate, SignedScalarsThatMayWrapAreUnsigned) {
  const std::string text = translate("kernel void k(global int* out, int a) { *out = (int)((uint)a + 1u) > a; }").out;
  EXPECT_THAT(text, HasSubstr("a + 1u"));
}

TEST_F(Translate, ThePageLinksLinesAndKeepsTextAsText) {
  const std::string source =
      "kernel void k(global int* p) {\n  p[p[get_global_id(0)]] = 1;  // </div><script>alert(1)\n}";
  ASSERT_EQ(translate(source, {"--report", "--html", "k.html"}).status, 0);
  const std::string page = readFile(folder_ + "/k.html");
  EXPECT_THAT(page,
              testing::ContainsRegex("data-source=\"0:2\">  p\\[p.*remark gather.*data-source=\"0:2\"> *scatter"));
  EXPECT_EQ(count(page, "<script>"), 1);
}

TEST_F(Translate, ReportCallsAGatherAGatherAndGivesAdviceOnce) {
  const CommandResult result = translate(R"(kernel void k(global int* p) {
    local int shared[200];
    int i = get_local_id(0);
    shared[i + p[0]] = p[p[i]];
    barrier(CLK_LOCAL_MEM_FENCE);
    p[p[i + 64]] = shared[i + p[1]];
  })",
                                         {"--report", "--local-size=64", "-o", "out.cpp"});
  ASSERT_THAT(readFile(folder_ + "/out.cpp"), Not(HasSubstr("LocalBlock")));
  EXPECT_EQ(count(result.out, "local memory moves in blocks only"), 2);
  EXPECT_EQ(count(result.out, "start each row of local memory"), 1);
  EXPECT_THAT(result.out, Not(HasSubstr("block write")));
  EXPECT_THAT(result.out, HasSubstr("2 by blocks, 4 scattered"));
}

TEST_F(Translate, BadInputLeavesTheOutputWhole) {
  struct Fault {
    std::string source;
    std::vector<std::string> options;
    int status;
    const char* message;
  };
  const std::string good = "kernel void k(global int* p, read_only image2d_t image) { p[0] = 1; }";
  const Fault faults[] = {
      {"kernel void k(global int* p) {\n  p[0] = missing;\n}", {}, 1, "in.cl:2:10: error"},
      {"kernel void k(global int* p) {\n  local int big[20000];\n  big[p[0]] = 1;\n  barrier(CLK_LOCAL_MEM_FENCE);\n"
       "  p[1] = big[p[2]];\n}",
       {},
       1,
       "local memory"},
      {"int f(int x) { return x; }", {}, 1, "has no kernel"},
      {good, {"--kernel", "other"}, 1, "no kernel 'other'; it has k"},
      {good, {"--arg", "image=rgb,float"}, 1, "no image has this format"},
      {good, {"--arg", "q=1"}, 1, "an argument 'q'"},
      {good, {"--emit-host", "missing/host.cpp"}, 1, "missing/host.cpp"},
      {good, {"--emit-host", "in.cl"}, 2, "different files"},
      {good, {"--html", "out.cpp"}, 2, "different files"},
      {good, {"--target", "cpu"}, 2, "--target"},
      {good, {"--local-size", "0,1"}, 2, "--local-size"},
      {good, {"--tile", "12x2"}, 2, "power of two"},
      {good, {"--frobnicate"}, 2, "--frobnicate"},
  };
  for (Fault fault : faults) {
    writeFile(folder_ + "/out.cpp", "edited by hand");
    fault.options.insert(fault.options.end(), {"-o", "out.cpp"});
    const CommandResult result = translate(fault.source, fault.options);
    EXPECT_EQ(result.status, fault.status) << fault.message;
    EXPECT_THAT(result.err, HasSubstr(fault.message));
    EXPECT_EQ(readFile(folder_ + "/out.cpp"), "edited by hand");
  }
}

TEST_F(Translate, ReportLeavesOutMasksAndBlocksThatAreNotPrinted) {
  const std::vector<std::string> options = {"--report", "-o", "out.cpp"};
  const CommandResult window = translate(testdata("soften"), options);
  EXPECT_THAT(window.out, HasSubstr("2 by blocks"));
  EXPECT_THAT(window.out, Not(HasSubstr("under masks")));
  const CommandResult inRegisters = translate(testdata("scan"), options);
  EXPECT_EQ(count(inRegisters.out, "one block read"), 1);
}

TEST_F(Translate, ReportNamesLinesCausesAndRegisters) {
  const CommandResult result =
      translate(R"(kernel void k(global const int* index, global const float* in, global float* out) {
    int i = index[get_global_id(0)];
    out[get_global_id(0)] = in[i];
  })",
                {"--report", "-o", "out.cpp"});
  ASSERT_EQ(result.status, 0) << result.err;
  EXPECT_THAT(result.out, HasSubstr("in.cl:2: int i = index[get_global_id(0)];\n  block: "));
  EXPECT_THAT(result.out, testing::ContainsRegex("in.cl:3: .*gather: .*to improve: "));
  EXPECT_THAT(result.out, testing::ContainsRegex("registers: .* of 128"));
}

TEST_F(Translate, HostBuildsAndRuns) {
  const CommandResult result = translate(R"(kernel void flip(global const uchar* src, global uchar* dst, int width) {
    dst[get_global_id(0) * width + get_global_id(1)] = src[get_global_id(1) * width + get_global_id(0)];
  })",
                                         {"-o", "flip.cpp", "--emit-host", "host.cpp"});
  ASSERT_EQ(result.status, 0) << result.err;
  const std::string library = buildPath("lib/cl2cm");
  std::vector<std::string> command{
      "clang++-22", "host.cpp", "-I/usr/include/igfxcmrt", "-L" + library, "-Wl,-rpath," + library, "-lcl2cm-cmrt",
      "-o",         "host"};
#ifdef __SANITIZE_ADDRESS__
  command.emplace_back("-fsanitize=address,undefined");
#endif
  const CommandResult build = runCommand(command, {.folder = folder_});
  ASSERT_EQ(build.status, 0) << build.err;

  // The host fills 1 MB with i % 61, launches 64 x 64 work-items and prints the FNV-1a hash of the output.
  uint32_t hash = 2166136261;
  for (uint32_t i = 0; i < 1 << 20; ++i) hash = (hash ^ (i < 64 * 64 ? i % 64 * 64 + i / 64 : i) % 61) * 16777619;
  const CommandResult run = runCommand({"./host", "flip.cpp"}, {.folder = folder_});
  ASSERT_EQ(run.status, 0) << run.err;
  ASSERT_THAT(run.out, testing::StartsWith("flip.dst "));
  EXPECT_EQ(std::stoul(run.out.substr(run.out.find(' ')), nullptr, 16), hash);
}

}  // namespace
}  // namespace cl2cm::test
