// What every way of compiling CM text shares.
#pragma once

#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "common/contract/cm_contract.h"
#include "common/system/process.h"

namespace cl2cm::toolchain {

// The message names the cause and, where there is one, the remedy.
class ToolchainError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

struct CmSource {
  std::string name;  // for diagnostics
  std::string text;
  std::vector<CmContract> contracts;
};

// Throws ToolchainError unless the text has at least one contract, and all are well formed.
CmSource readCmSource(std::string name, std::string text);

// Whether the text asks for denormals through _GENX_FLOAT_CONTROL_.
bool keepsDenormals(std::string_view text);

// The text, followed by checks that each kernel's parameters are those of its contract. It needs our cm/cm.h.
std::string checkedText(const CmSource& source);

// The directory that holds our cm/cm.h, and a hash of all that lies there.
std::string headerDirectory();
std::string headerIdentity();

struct Tool {
  std::vector<std::string> names;  // the first that is on PATH is taken
  std::string package;
};

std::optional<std::string> findTool(const Tool& tool);
std::string requireTool(const Tool& tool);

// Changes when the tool is replaced, without running it.
std::string toolIdentity(const Tool& tool);

// Runs a tool under the time limit. Throws when it cannot start, crashes or runs out of time, but not when it exits
// with a failure.
support::ProcessResult runTool(const std::vector<std::string>& argv, support::ProcessOptions options);

// The same, and a failure is reported with the tool's own words.
support::ProcessResult runToolChecked(const std::vector<std::string>& argv, const support::ProcessOptions& options);

std::string readProduct(const std::string& path);

}  // namespace cl2cm::toolchain
