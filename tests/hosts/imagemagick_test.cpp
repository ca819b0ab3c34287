// Debian's ImageMagick has no OpenCL, so this needs version 7's `magick` on PATH, configured with --enable-opencl.
#include <gtest/gtest.h>

#include <regex>

#include "tests/hosts/host.h"
#include "tests/support/files.h"

namespace cl2cm::test {
namespace {

struct Effect {
  const char* name;
  const char* arguments;
};

class ImageMagick : public testing::TestWithParam<Effect> {};

// The first use times the device against ImageMagick's own code, and later ones take the winner. Here the device wins.
template <typename Run>
CommandOptions makeWorkplace(const Run& run) {
  const std::string folder = makeScratchFolder();
  runPlain(splitWords("ffmpeg -v error -f lavfi -i testsrc2=size=320x240 -frames:v 1 in.ppm"), {.folder = folder});
  CommandOptions options{{"MAGICK_OCL_DEVICE=true", "MAGICK_OPENCL_CACHE_DIR=" + folder}, folder, 300};
  run(splitWords("magick in.ppm -blur 0x2 null:"), options);
  const std::string profile = folder + "/ImageMagick/ImagemagickOpenCLDeviceProfile.xml";
  writeFile(profile, std::regex_replace(readFile(profile), std::regex(R"("CPU" score="[^"]*)"), R"("CPU" score="999)"));
  return options;
}

TEST_P(ImageMagick, IsWithinOneLevelOfPocl) {
  static const CommandOptions ours = makeWorkplace(runOnCl2cm);
  static const CommandOptions pocl = makeWorkplace(runOnPocl);
  // Some kernels take only four channels.
  const Words command = splitWords(std::string("magick in.ppm -alpha on ") + GetParam().arguments + " -depth 8 rgb:-");

  const HostRun run = runOnCl2cm(command, ours);
  EXPECT_GT(run.launches, 0);
  EXPECT_EQ(describeOutputDifference(run.out, runOnPocl(command, pocl).out, "uchar", 1), "");
}

INSTANTIATE_TEST_SUITE_P(DISABLED_Full, ImageMagick,
                         testing::ValuesIn(std::vector<Effect>{{"blur", "-blur 0x2"},
                                                               {"contrast", "-contrast"},
                                                               {"despeckle", "-despeckle"},
                                                               {"equalize", "-equalize"},
                                                               {"function", "-function sinusoid 2,90"},
                                                               {"grayscale", "-grayscale rec709luma"},
                                                               {"local_contrast", "-local-contrast 10x40"},
                                                               {"modulate", "-modulate 110,80,120"},
                                                               {"motion_blur", "-motion-blur 0x3+30"},
                                                               {"resize", "-resize 61%"},
                                                               {"rotational_blur", "-rotational-blur 4"},
                                                               {"wavelet_denoise", "-wavelet-denoise 5%"}}),
                         kCaseName);

}  // namespace
}  // namespace cl2cm::test
