// The CM that each testdata kernel must give. scripts/update-goldens runs this with CL2CM_UPDATE_GOLDENS set.
#include <gtest/gtest.h>

#include <cstdlib>
#include <regex>
#include <set>

#include "tests/support/command.h"
#include "tests/support/files.h"
#include "tests/support/launches.h"

namespace cl2cm::test {
namespace {

std::string goldenPath(const std::string& kernel) { return sourcePath("testdata/expected_cm/" + kernel + ".cpp"); }

std::vector<std::string> argumentNames(const TestKernel& kernel) {
  const std::string source = readFile(kernel.path);
  const size_t first = source.find("void " + kernel.name + "(");
  const std::string list = source.substr(first, source.find(')', first) + 1 - first);
  const std::regex name(R"((\w+)\s*[,)])");
  return {std::sregex_token_iterator(list.begin(), list.end(), name, 1), std::sregex_token_iterator()};
}

// Asks for the variant that the kernel's launches run.
std::vector<std::string> commandFor(const TestKernel& kernel) {
  std::vector<std::string> command{"translate", kernel.path, "--kernel", kernel.name};
  if (!kernel.options.empty()) command.push_back(kernel.options);
  const Launch& launch = kernel.launches[0];
  std::string localSize;
  for (const size_t extent : launch.local) localSize += (localSize.empty() ? "" : ",") + std::to_string(extent);
  if (!localSize.empty()) command.push_back("--local-size=" + localSize);

  const std::vector<std::string> names = argumentNames(kernel);
  for (size_t i = 0; i < launch.arguments.size(); ++i) {
    const LaunchArgument& argument = launch.arguments[i];
    const std::vector<std::string>& words = argument.words;
    const std::string option = "--arg=" + names.at(i) + "=";
    if (argument.kind == LaunchArgument::Kind::Local) command.push_back(option + std::to_string(argument.localBytes));
    if (argument.kind == LaunchArgument::Kind::Image) command.push_back(option + words[0] + "," + words[1]);
    if (argument.kind == LaunchArgument::Kind::Sampler) {
      command.push_back(option + words[1] + "," + words[2] + (words[0] == "normalized" ? ",normalized" : ""));
    }
  }
  return command;
}

class Golden : public testing::TestWithParam<std::string> {};

TEST_P(Golden, Matches) {
  const CommandResult result = runCl2cm(commandFor(findTestKernel(GetParam())));
  ASSERT_EQ(result.status, 0) << result.err;
  if (std::getenv("CL2CM_UPDATE_GOLDENS") != nullptr) writeFile(goldenPath(GetParam()), result.out);
  const std::string actual = makeScratchFolder() + "/actual.cpp";
  writeFile(actual, result.out);
  const CommandResult difference = runCommand({"diff", "-u", goldenPath(GetParam()), actual});
  EXPECT_EQ(difference.status, 0) << difference.err << difference.out.substr(0, 2000)
                                  << "\nIf the change is meant, run scripts/update-goldens.";
}

INSTANTIATE_TEST_SUITE_P(, Golden, testing::ValuesIn(testKernelNames()), [](const auto& info) { return info.param; });

TEST(Goldens, BelongToKernels) {
  std::set<std::string> expected;
  for (const std::string& name : testKernelNames()) expected.insert(goldenPath(name));
  for (const std::string& path : listFiles(sourcePath("testdata/expected_cm"), ".cpp")) {
    EXPECT_TRUE(expected.contains(path)) << path;
  }
}

}  // namespace
}  // namespace cl2cm::test
