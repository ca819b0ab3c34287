#include "tests/hosts/host.h"

#include <gmock/gmock.h>

#include <cstdio>
#include <iterator>
#include <sstream>

#include "tests/support/drivers.h"

namespace cl2cm::test {

HostRun runOnCl2cm(const Words& command, const CommandOptions& options) {
  Words arguments{"run", "--backend", backendName(), "--"};
  arguments.insert(arguments.end(), command.begin(), command.end());
  HostRun run{runCl2cm(arguments, options)};
  EXPECT_EQ(run.status, 0) << run.err;

  const size_t start = run.err.rfind("cl2cm: back end ");
  if (start != std::string::npos) {
    const std::string summary = run.err.substr(start);
    std::sscanf(summary.c_str(), "cl2cm: back end %*s %u %*s %u", &run.kernels, &run.launches);
    // A host may try builds that are meant to fail.
    EXPECT_THAT(summary, testing::Not(testing::ContainsRegex("[0-9] failed")));
  }
  return run;
}

CommandResult runOnPocl(const Words& command, CommandOptions options) {
  options.environment.push_back("OCL_ICD_VENDORS=" + icdFile(Driver::Pocl));
  return runPlain(command, options);
}

CommandResult runPlain(const Words& command, const CommandOptions& options) {
  CommandResult result = runCommand(command, options);
  EXPECT_EQ(result.status, 0) << command.at(0) << ": " << result.err;
  return result;
}

Words splitWords(const std::string& text) {
  std::istringstream stream(text);
  return {std::istream_iterator<std::string>(stream), {}};
}

std::string describeOutputDifference(const std::string& actual, const std::string& expected, const char* type,
                                     double tolerance) {
  if (expected.empty()) return "the reference gave no output";
  const auto bytes = [](const std::string& text) {
    return std::span(reinterpret_cast<const uint8_t*>(text.data()), text.size());
  };
  return describeDifference(bytes(actual), bytes(expected), parseElementType(type), tolerance);
}

}  // namespace cl2cm::test
