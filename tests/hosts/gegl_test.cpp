#include <gtest/gtest.h>

#include <algorithm>

#include "tests/hosts/host.h"
#include "tests/support/files.h"

namespace cl2cm::test {
namespace {

// An operation's name, followed by its properties.
class Gegl : public testing::TestWithParam<const char*> {};

TEST_P(Gegl, IsWithinOneLevelOfPocl) {
  const std::string folder = makeScratchFolder();
  const CommandOptions options{{"GEGL_USE_OPENCL=cpu", "GEGL_THREADS=1", "XDG_CACHE_HOME=" + folder}, folder};
  runPlain(splitWords("ffmpeg -v error -f lavfi -i testsrc2=size=160x120 -frames:v 1 -pix_fmt rgba in.png"), options);
  const auto apply = [](const std::string& output) {
    return splitWords("gegl in.png -o " + output + " -- gegl:" + GetParam());
  };
  const auto pixels = [&](const std::string& file) {
    return runPlain(splitWords("ffmpeg -v error -i " + file + " -pix_fmt rgba -f rawvideo -"), options).out;
  };

  EXPECT_GT(runOnCl2cm(apply("ours.png"), options).launches, 0);
  runOnPocl(apply("pocl.png"), options);
  EXPECT_EQ(describeOutputDifference(pixels("ours.png"), pixels("pocl.png"), "uchar", 1), "");
}

std::string operationName(const testing::TestParamInfo<const char*>& info) {
  std::string name = splitWords(info.param)[0];
  std::ranges::replace(name, '-', '_');
  return name;
}

INSTANTIATE_TEST_SUITE_P(Quick, Gegl, testing::Values("box-blur radius=3"), operationName);
INSTANTIATE_TEST_SUITE_P(DISABLED_Full, Gegl,
                         testing::Values("bilateral-filter", "brightness-contrast contrast=1.4",
                                         "color-temperature intended-temperature=4000", "edge-laplace",
                                         "exposure exposure=0.7", "gaussian-blur filter=fir", "gaussian-blur-selective",
                                         "invert-linear", "levels in-high=0.7", "mono-mixer", "motion-blur-linear",
                                         "noise-hurl", "noise-reduction", "oilify", "pixelize", "posterize", "snn-mean",
                                         "stretch-contrast", "threshold", "value-invert", "vignette"),
                         operationName);

}  // namespace
}  // namespace cl2cm::test
