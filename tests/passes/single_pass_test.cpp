// Each pass alone: IR text in, IR text out. cases/PASS.ir holds cases that are separated by empty lines:
//   ; what the case shows
//   ; with OPTIONS     (of `cl2cm-compiler inspect`; optional)
//   the IR
//   ; stays            (or "; becomes", and then the result or the error)
#include <gmock/gmock.h>

#include <algorithm>
#include <cstdlib>
#include <iterator>
#include <sstream>

#include "tests/support/command.h"
#include "tests/support/files.h"

namespace cl2cm::test {
namespace {

struct Case {
  std::string heading;
  std::string input;
  std::optional<std::string> output;  // none if it stays
};

std::vector<std::string> wordsAfter(const std::string& marker, const std::string& text) {
  const size_t start = text.find(marker);
  if (start == std::string::npos) return {};
  std::istringstream line(text.substr(start + marker.size(), text.find('\n', start) - start - marker.size()));
  return {std::istream_iterator<std::string>(line), {}};
}

std::vector<Case> parseCases(const std::string& text) {
  std::vector<Case> cases(1);
  std::istringstream lines(text);
  for (std::string line; std::getline(lines, line);) {
    Case& last = cases.back();
    if (line.empty()) {
      cases.emplace_back();
    } else if (line == "; becomes") {
      last.output.emplace();
    } else if (line != "; stays") {
      (last.output ? *last.output : line.starts_with(';') ? last.heading : last.input) += line + '\n';
    }
  }
  return cases;
}

std::string runAlone(const std::string& pass, const Case& each) {
  const std::string path = makeScratchFolder() + "/case.ir";
  writeFile(path, each.input);
  std::vector<std::string> command{buildPath("lib/cl2cm/cl2cm-compiler"), "inspect", path, "--pass", pass};
  std::ranges::copy(wordsAfter("; with ", each.heading), std::back_inserter(command));
  const CommandResult result = runCommand(command);
  return result.status == 0 ? result.out : result.err;
}

// The compiler lists them when it is asked for one that it lacks.
std::vector<std::string> allPasses() { return wordsAfter("the passes are:", runAlone("?", {})); }

class Pass : public testing::TestWithParam<std::string> {};

TEST_P(Pass, GivesTheExpectedText) {
  const std::string path = sourcePath("tests/passes/cases/" + GetParam() + ".ir");
  const bool updates = std::getenv("CL2CM_UPDATE_GOLDENS") != nullptr;
  std::vector<Case> cases = parseCases(readFile(path));
  std::string updated;
  for (Case& each : cases) {
    SCOPED_TRACE(each.heading);
    const std::string result = runAlone(GetParam(), each);
    if (updates && each.output) each.output = result;
    EXPECT_EQ(result, each.output.value_or(each.input));
    EXPECT_NE(each.output, each.input);
    updated += (updated.empty() ? "" : "\n") + each.heading + each.input +
               (each.output ? "; becomes\n" + *each.output : "; stays\n");
  }
  if (updates) writeFile(path, updated);
  const auto changes = [](const Case& each) { return each.output.has_value(); };
  EXPECT_TRUE(std::ranges::any_of(cases, changes)) << "no case changes";
  EXPECT_FALSE(std::ranges::all_of(cases, changes)) << "no case must stay as it is";
}

INSTANTIATE_TEST_SUITE_P(Alone, Pass, testing::ValuesIn(allPasses()), [](const auto& info) {
  std::string name = info.param;
  std::ranges::replace(name, '-', '_');
  return name;
});

}  // namespace
}  // namespace cl2cm::test
