#pragma once

#include <gmock/gmock.h>

#include "tests/support/command.h"
#include "tests/support/drivers.h"
#include "tests/support/files.h"

namespace cl2cm::test {

using testing::HasSubstr;
using testing::Not;
using Words = std::vector<std::string>;

inline Words operator+(Words first, const Words& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

inline std::string dataPath(const std::string& name) { return sourcePath("tests/tools/data/" + name); }
// See host/host.cpp for the steps.
inline Words host(const Words& steps) { return Words{"--", buildPath("tests/bin/tools_host")} + steps; }
inline Words planted(const Words& steps) { return host({"source:" + dataPath("planted.cl")}) + steps; }

// Runs commands on the CPU back end, in a folder of the test's own.
class ToolTest : public testing::Test {
 protected:
  ToolTest() { usePrivateCaches(); }

  CommandResult command(const Words& words, const Words& environment = {}) const {
    return runCommand(words, {Words{"CL2CM_BACKEND=cpu"} + environment, folder_});
  }
  CommandResult cl2cm(const Words& words, const Words& environment = {}) const {
    return command(Words{buildPath("bin/cl2cm")} + words, environment);
  }
  // POCL 3 is the reference that lacks things. Later ones have RG images, SPIR-V, sub-groups and OpenCL C 2.0's
  // features.
  bool poclIsOld() const {
    const CommandResult info = command({"clinfo", "--raw"}, {"OCL_ICD_VENDORS=" + icdFile(Driver::Pocl)});
    EXPECT_THAT(info.out, HasSubstr("PoCL"));
    return info.out.find("PoCL 3.") != std::string::npos;
  }
  std::string path(const std::string& name) const { return folder_ + "/" + name; }

 private:
  std::string folder_ = makeScratchFolder();
};

}  // namespace cl2cm::test
