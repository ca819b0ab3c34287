#include <gtest/gtest.h>

#include "tests/hosts/host.h"
#include "tests/support/drivers.h"
#include "tests/support/files.h"

namespace cl2cm::test {
namespace {

struct Filter {
  const char* name;
  std::string graph;  // from the sources to the last OpenCL filter
  const char* format = "yuv420p";
  int frames = 2;
};

// testsrc2 makes only even sizes. FFmpeg uploads odd ones only in formats without subsampling.
std::string video(const std::string& format, const std::string& size = "160:120") {
  return "testsrc2=size=160x120:rate=10,scale=" + size + ",format=" + format + ",hwupload";
}

Filter simple(const char* name, const std::string& filter, const char* format = "yuv420p",
              const std::string& size = "160:120") {
  return {name, video(format, size) + "," + filter, format};
}

Words command(const Filter& filter) {
  Words words =
      splitWords("ffmpeg -nostdin -v error -init_hw_device opencl=cl:0.0 -filter_hw_device cl -filter_complex");
  words.insert(words.end(), {filter.graph + ",hwdownload,format=" + filter.format, "-frames:v",
                             std::to_string(filter.frames), "-f", "rawvideo", "-"});
  return words;
}

class Ffmpeg : public testing::TestWithParam<Filter> {};

TEST_P(Ffmpeg, IsWithinOneLevelOfPocl) {
  const CommandOptions options{.folder = makeScratchFolder()};
  writeFile(options.folder + "/soften.cl", readFile(sourcePath("testdata/opencl/soften.cl")));
  writeFile(options.folder + "/rings.cl", R"(
    __kernel void rings(__write_only image2d_t dst, uint frame) {
      int2 position = (int2)(get_global_id(0), get_global_id(1));
      float radius = length(convert_float2(position - get_image_dim(dst) / 2));
      write_imagef(dst, position, 0.5f + 0.5f * sin(radius * (float4)(0.1f, 0.2f, 0.3f, 0.0f) + frame));
    })");
  const HostRun run = runOnCl2cm(command(GetParam()), options);
  EXPECT_GE(run.launches, GetParam().frames);
  EXPECT_EQ(describeOutputDifference(run.out, runOnPocl(command(GetParam()), options).out, "uchar", 1), "");
}

INSTANTIATE_TEST_SUITE_P(Quick, Ffmpeg,
                         testing::Values(simple("unsharp", "unsharp_opencl"),
                                         simple("unsharp_odd", "unsharp_opencl", "yuv444p", "147:51"),
                                         simple("transpose", "transpose_opencl=1"),
                                         simple("transpose_odd", "transpose_opencl=1", "yuv444p", "147:51"),
                                         simple("sobel", "sobel_opencl"),
                                         simple("sobel_odd", "sobel_opencl", "yuv444p", "147:51")),
                         kCaseName);

INSTANTIATE_TEST_SUITE_P(
    DISABLED_Full, Ffmpeg,
    testing::Values(
        simple("avgblur", "avgblur_opencl=3"), simple("boxblur", "boxblur_opencl=2:1"),
        simple("colorkey", "colorkey_opencl=red:0.3:0.1", "rgba"),
        simple("convolution", "convolution_opencl=0 -1 0 -1 5 -1 0 -1 0"), simple("dilation", "dilation_opencl"),
        simple("erosion", "erosion_opencl"), simple("nlmeans", "nlmeans_opencl=s=5:p=3:r=5"),
        Filter{"openclsrc", "openclsrc=source=rings.cl:kernel=rings:size=160x120:format=rgba", "rgba"},
        Filter{"overlay", video("yuv420p") + "[a];" + video("yuva420p", "64:48") + "[b];[a][b]overlay_opencl=16:16"},
        simple("pad", "pad_opencl=200:150:16:16:blue"), simple("prewitt", "prewitt_opencl"),
        simple("program", "program_opencl=soften.cl:soften", "rgba"),
        Filter{"remap",
               video("rgba") +
                   "[a];nullsrc=size=160x120:rate=10,format=gray16,geq=lum=W-1-X+Y/8,hwupload[x];"
                   "nullsrc=size=160x120:rate=10,format=gray16,geq=lum=Y/2+X/4,hwupload[y];[a][x][y]remap_opencl",
               "rgba"},
        simple("roberts", "roberts_opencl"), simple("unsharp_large", "unsharp_opencl=lx=19:ly=19"),
        Filter{"xfade",
               video("yuv420p") + "[a];smptebars=size=160x120:rate=10,format=yuv420p,hwupload[b];"
                                  "[a][b]xfade_opencl=transition=fade:duration=1:offset=0",
               "yuv420p", 4}),
    kCaseName);

// POCL has no two-channel images, so it runs the planar form of the same frames.
TEST(FfmpegNv12, GivesThePixelsOfPlanarFrames) {
  const auto planarOutput = [](const char* format) {
    Words words = command({"", video("yuv420p,format=" + std::string(format)) + ",transpose_opencl=1", format});
    words.insert(words.end() - 1, {"-pix_fmt", "yuv420p"});
    return words;
  };
  EXPECT_EQ(describeOutputDifference(runOnCl2cm(planarOutput("nv12")).out, runOnPocl(planarOutput("yuv420p")).out,
                                     "uchar", 0),
            "");
}

// brief_descriptors is left out: it asks which of two filtered samples is darker, and rounding decides among equal
// ones.
TEST(FfmpegDeshake, DISABLED_LaunchesAgreeWithPocl) {
  Words words = splitWords(
      "diff --kernel harris_response --kernel refine_features --kernel match_descriptors "
      "--kernel transform --kernel crop_upscale --backend " +
      backendName() + " --");
  const Words host = command({"",
                              "testsrc2=size=200x160:rate=10,crop=160:120:20+8*sin(n*2):20+8*cos(n*3),format=yuv420p,"
                              "hwupload,deshake_opencl"});
  words.insert(words.end(), host.begin(), host.end());
  const CommandResult result = runCl2cm(words);
  EXPECT_EQ(result.status, 0) << result.err;
}

// The peak is given, because its detection races between work-groups.
TEST(FfmpegTonemap, DISABLED_IsWithinOneLevelOfOclgrind) {
  const Words words = command(
      {"",
       "testsrc2=size=64x64,format=p010,setparams=color_primaries=bt2020:color_trc=smpte2084:"
       "colorspace=bt2020nc:range=tv,hwupload,tonemap_opencl=tonemap=hable:t=bt709:m=bt709:p=bt709:format=nv12:peak=10",
       "nv12", 1});
  const CommandResult reference =
      runPlain(words, {{"OCL_ICD_VENDORS=" + icdFile(Driver::Oclgrind), "OCLGRIND_NUM_THREADS=1",
                        "OCLGRIND_BUILD_OPTIONS=-cl-opt-disable"}});
  EXPECT_EQ(describeOutputDifference(runOnCl2cm(words).out, reference.out, "uchar", 1), "");
}

}  // namespace
}  // namespace cl2cm::test
