// Runs an unmodified program on cl2cm or on POCL.
#pragma once

#include <string>
#include <vector>

#include "tests/support/command.h"
#include "tests/support/compare.h"

namespace cl2cm::test {

using Words = std::vector<std::string>;

struct HostRun : CommandResult {
  // From the summary line of `cl2cm run`. Most hosts exit with 0 even when they fall back to their own code.
  unsigned kernels = 0;
  unsigned launches = 0;
};

// These record a test failure unless the program exits with 0 and no launch fails.
HostRun runOnCl2cm(const Words& command, const CommandOptions& options = {});
CommandResult runOnPocl(const Words& command, CommandOptions options = {});
CommandResult runPlain(const Words& command, const CommandOptions& options = {});

Words splitWords(const std::string& text);

// As describeDifference, for raw output.
std::string describeOutputDifference(const std::string& actual, const std::string& expected, const char* type,
                                     double tolerance);

// Names an instance of a parameterised test after the `name` of its case.
inline constexpr auto kCaseName = [](const auto& info) { return std::string(info.param.name); };

}  // namespace cl2cm::test
