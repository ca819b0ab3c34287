// Other people's programs that cl2cm runs, such as compilers.
#pragma once

#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#include "common/system/process.h"

namespace cl2cm::support {

// The message names the cause and, where there is one, the remedy.
class ToolchainError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

struct Tool {
  std::vector<std::string> names;  // the first that is on PATH is taken
  std::string package;
};

std::optional<std::string> findTool(const Tool& tool);
std::string requireTool(const Tool& tool);

// Changes when the tool is replaced, without running it.
std::string toolIdentity(const Tool& tool);

// Runs a tool under limits of time and memory. Throws when it cannot start, crashes or passes one, but not when it
// exits with a failure.
ProcessResult runTool(const std::vector<std::string>& argv, ProcessOptions options);

// The same, and a failure is reported with the tool's own words.
ProcessResult runToolChecked(const std::vector<std::string>& argv, const ProcessOptions& options);

// A file that a tool should have written.
std::string readProduct(const std::string& path);

}  // namespace cl2cm::support
