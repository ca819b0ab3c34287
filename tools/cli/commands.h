// The subcommands that run in this program. What they throw is reported as bad input.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "tools/cli/host_process.h"
#include "tools/cli/runtime_options.h"
#include "tools/diff/launch_server.h"

namespace cl2cm::cli {

struct RunOptions {
  RuntimeOptions runtime;
  std::string trace;
  std::string record;
  bool report = false;
  std::string cost;
  std::vector<std::string> command;
};

struct ComparisonOptions {
  RuntimeOptions runtime;
  std::vector<std::string> references;
  double timeoutSeconds = 60;
  std::string html;
  std::string json;
  diff::DiffOptions diff;
};

struct CheckOptions {
  ComparisonOptions comparison;
  std::string file;
  std::vector<std::string> buildOptions;
  std::string cm;
  std::vector<std::string> arguments;  // NAME=VALUE
  std::vector<uint64_t> globalSize;
  std::vector<uint64_t> localSize;
  uint64_t seed = 1;
};

Exit checkKernels(const CheckOptions& options);
Exit run(const RunOptions& options);
Exit diffProgram(const ComparisonOptions& options, const std::vector<std::string>& command);
Exit replay(const ComparisonOptions& options, const std::string& casePath);
Exit doctor(bool isFull);
// Prints the device of this process's back end, for `doctor`.
Exit describeDevice();

}  // namespace cl2cm::cli
