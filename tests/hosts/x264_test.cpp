// x264 relies on lock-step work-items, which POCL lacks, so its own CPU lookahead is the reference.
#include <gtest/gtest.h>

#include <cstdio>

#include "tests/hosts/host.h"
#include "tests/support/files.h"

namespace cl2cm::test {
namespace {

double globalPsnr(const std::string& log) { return std::stod(log.substr(log.rfind("Global:") + 7)); }

void expectAsGoodAsCpuLookahead(const std::string& source, const std::string& flags, unsigned kernels) {
  const CommandOptions options{.folder = makeScratchFolder()};
  runPlain(splitWords("ffmpeg -v error -f lavfi -i " + source + " -pix_fmt yuv420p in.y4m"), options);
  const std::string encode = "x264 --threads 1 --psnr --no-progress " + flags + " -o - in.y4m";
  const CommandResult reference = runPlain(splitWords(encode), options);
  const HostRun run = runOnCl2cm(splitWords(encode + " --opencl"), options);
  ASSERT_NE(run.err.find("OpenCL acceleration enabled"), std::string::npos) << run.err;
  EXPECT_GE(run.kernels, kernels);

  std::printf("%zu bytes at %.3f dB; the CPU lookahead gives %zu bytes at %.3f dB\n", run.out.size(),
              globalPsnr(run.err), reference.out.size(), globalPsnr(reference.err));
  EXPECT_LE(run.out.size(), 1.01 * reference.out.size());
  EXPECT_GE(globalPsnr(run.err), globalPsnr(reference.err) - 0.1);
  // This run loads the program binary that the first one saved.
  EXPECT_TRUE(runOnCl2cm(splitWords(encode + " --opencl"), options).out == run.out) << "the stream changed";
}

TEST(X264, IsRepeatableAndAsGoodAsItsCpuLookahead) {
  expectAsGoodAsCpuLookahead("testsrc2=size=320x240:rate=25:duration=1.2", "--tune psnr", 8);
}

// The quantiser is fixed. Otherwise rate control, fed other costs, settles on a larger and better stream.
TEST(X264, DISABLED_ReachesEveryKernelOnAFade) {
  expectAsGoodAsCpuLookahead("testsrc2=size=320x240:rate=25:duration=1.2,fade=in:0:30",
                             "--qp 20 --aq-mode 0 --no-mbtree", 12);
}

}  // namespace
}  // namespace cl2cm::test
