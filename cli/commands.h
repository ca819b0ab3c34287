// The subcommands that run in this program. What they throw is reported as bad input.
#pragma once

#include <string>
#include <vector>

#include "cli/host_process.h"
#include "cli/runtime_options.h"

namespace cl2cm::cli {

struct RunOptions {
  RuntimeOptions runtime;
  std::string trace;
  std::vector<std::string> command;
};

Exit run(const RunOptions& options);

}  // namespace cl2cm::cli
