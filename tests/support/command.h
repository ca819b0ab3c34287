#pragma once

#include <string>
#include <vector>

namespace cl2cm::test {

struct CommandOptions {
  std::vector<std::string> environment;  // NAME=value, added to the test's own
  std::string folder;                    // the working directory, if not the test's own
  unsigned timeoutSeconds = 600;
};

struct CommandResult {
  int status = 0;  // as a shell gives it: 127 if not found, 128 plus the signal if killed, 124 after the time-out
  std::string out;
  std::string err;
};

// Runs a program from PATH, without a shell.
CommandResult runCommand(const std::vector<std::string>& arguments, const CommandOptions& options = {});

// Runs the cl2cm that was just built, with the test's private kernel cache.
CommandResult runCl2cm(std::vector<std::string> arguments, const CommandOptions& options = {});

}  // namespace cl2cm::test
