#include <gtest/gtest.h>

#include <filesystem>

#include "tests/hosts/host.h"
#include "tests/support/files.h"

namespace cl2cm::test {
namespace {

TEST(Sycl, RunsBuffersSharedMemoryGroupsReductionsAndAtomics) {
  const std::string prefix = buildPath("peers/dpcpp");
  if (!std::filesystem::exists(prefix)) GTEST_SKIP() << "the optional DPC++ compiler is not in " << prefix;
  const std::string program = makeScratchFolder() + "/features";
  runPlain({prefix + "/bin/icpx", "-fsycl", "-O2", sourcePath("tests/hosts/sycl/features.cpp"), "-o", program,
            "-Wl,-rpath," + prefix + "/lib"});
  const HostRun run = runOnCl2cm({program});
  EXPECT_EQ(run.out, "ok\nok\nok\nok\nok\nok\nok\n");
  EXPECT_GE(run.launches, 7);
}

}  // namespace
}  // namespace cl2cm::test
