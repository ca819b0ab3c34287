// Build options, as hosts really write them.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "common/contract/compiler_protocol.h"

namespace cl2cm {

struct BuildOptions {
  std::vector<std::string> clangArguments;
  std::vector<std::string> includeDirectories;
  // The options but for directories and those that cannot change the code. Equal lists ask for the same program.
  std::vector<std::string> meaningful;
  std::string standard = "CL1.2";
  bool relaxedMath = false;
  bool flushesDenormals = false;
  bool roundsCorrectly = false;  // in divisions and square roots of floats
  bool describesArguments = false;
  bool wantsUniformGroups = false;
  std::string warnings;  // lines for the build log
  std::string error;     // about the first invalid option; empty if there is none
};

struct LinkOptions {
  bool valid = true;
  bool createsLibrary = false;
};

// Splits at white space, except inside quotes and inside the parentheses of a macro definition.
std::vector<std::string> splitOptions(std::string_view text);
// The words as a host would write them.
std::string joinOptions(const std::vector<std::string>& words);
// Removes the build options from the words of a command line, and returns them.
std::vector<std::string> extractBuildOptions(std::vector<std::string>& words);

BuildOptions parseBuildOptions(const std::vector<std::string>& words);
inline BuildOptions parseBuildOptions(std::string_view text) { return parseBuildOptions(splitOptions(text)); }
LinkOptions parseLinkOptions(std::string_view text);

// Only if every unit of the program allows it.
bool mayFlushDenormals(const BuildRequest& request);

}  // namespace cl2cm
