// Debian's ImageMagick has no OpenCL, so this needs a `convert` on PATH that was configured with --enable-opencl.
#include <gtest/gtest.h>

#include "tests/hosts/host.h"
#include "tests/support/files.h"

namespace cl2cm::test {
namespace {

struct Effect {
  const char* name;
  const char* arguments;
};

class ImageMagick : public testing::TestWithParam<Effect> {};

CommandOptions makeWorkplace() {
  const std::string folder = makeScratchFolder();
  runPlain(splitWords("ffmpeg -v error -f lavfi -i testsrc2=size=320x240 -frames:v 1 in.ppm"), {.folder = folder});
  return {{"MAGICK_OCL_DEVICE=CPU", "MAGICK_OPENCL_CACHE_DIR=" + folder}, folder};
}

TEST_P(ImageMagick, IsWithinOneLevelOfPocl) {
  static const CommandOptions ours = makeWorkplace();
  static const CommandOptions pocl = makeWorkplace();
  const Words command = splitWords(std::string("convert in.ppm ") + GetParam().arguments + " -depth 8 rgb:-");

  // The first use benchmarks the device, with launches that must not be counted.
  runOnCl2cm(command, ours);
  const HostRun run = runOnCl2cm(command, ours);
  EXPECT_GT(run.launches, 0);
  EXPECT_EQ(describeOutputDifference(run.out, runOnPocl(command, pocl).out, "uchar", 1), "");
}

INSTANTIATE_TEST_SUITE_P(DISABLED_Full, ImageMagick,
                         testing::ValuesIn(std::vector<Effect>{{"blur", "-blur 0x2"},
                                                               {"modulate", "-modulate 110,80,120"},
                                                               {"motion_blur", "-motion-blur 0x3+30"},
                                                               {"resize", "-resize 61%"},
                                                               {"unsharp", "-unsharp 0x2"}}),
                         kCaseName);

}  // namespace
}  // namespace cl2cm::test
