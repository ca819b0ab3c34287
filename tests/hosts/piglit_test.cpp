// A part of piglit's cl profile. Its tests hold their own expected values.
#include <gtest/gtest.h>

#include <algorithm>

#include "tests/hosts/host.h"
#include "tests/support/files.h"

namespace cl2cm::test {
namespace {

const std::string kPiglit = "/usr/lib/" CL2CM_LIBRARY_ARCHITECTURE "/piglit/";

HostRun expectPass(const Words& command) {
  HostRun run = runOnCl2cm(command, {.folder = makeScratchFolder()});
  EXPECT_NE(run.out.find(R"(PIGLIT: {"result": "pass" })"), std::string::npos) << run.out << run.err;
  return run;
}

std::string testName(const testing::TestParamInfo<const char*>& info) {
  std::string name = info.param;
  std::ranges::replace_if(name, [](char letter) { return !std::isalnum(letter); }, '_');
  return name;
}

class PiglitKernel : public testing::TestWithParam<const char*> {};

TEST_P(PiglitKernel, Passes) {
  EXPECT_GT(expectPass({kPiglit + "bin/cl-program-tester", kPiglit + "tests/cl/program/execute/" + GetParam() + ".cl"})
                .launches,
            0);
}

INSTANTIATE_TEST_SUITE_P(Quick, PiglitKernel,
                         testing::Values("builtin/atomic/atomic_cmpxchg-local", "for-loop", "global-offset",
                                         "image-read-2d", "local-memory", "program-scope-arrays", "reserved-words",
                                         "switch-case"),
                         testName);

class PiglitApi : public testing::TestWithParam<const char*> {};

TEST_P(PiglitApi, Passes) { expectPass({kPiglit + "bin/cl-api-" + GetParam()}); }

INSTANTIATE_TEST_SUITE_P(Quick, PiglitApi,
                         testing::Values("build-program", "create-buffer", "create-image", "enqueue-copy-buffer-rect",
                                         "link-program", "set-kernel-arg"),
                         testName);

}  // namespace
}  // namespace cl2cm::test
