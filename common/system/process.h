// Child processes, in a way that is safe inside a threaded host.
#pragma once

#include <sys/types.h>

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "common/system/files.h"

namespace cl2cm::support {

struct ProcessOptions {
  std::chrono::milliseconds timeLimit{0};  // none when zero; the child's whole process group is killed
  uint64_t memoryLimit = 0;                // likewise, in resident bytes of the child itself
  std::string workingDirectory;
  std::vector<std::string> environment;  // NAME=VALUE sets a variable and NAME removes it
};

struct ProcessResult {
  int exitCode = -1;  // -1 unless the child exited and its status could be read
  int signal = 0;
  bool timedOut = false;
  bool outOfMemory = false;
  std::string output;
  std::string errors;

  bool succeeded() const { return exitCode == 0; }
  // For example "exited with status 1" or "was killed by signal 11 (Segmentation fault)".
  std::string describe() const;
};

// Runs argv[0], searched on PATH, with empty input. Throws std::system_error when it cannot be started.
ProcessResult runProcess(const std::vector<std::string>& argv, const ProcessOptions& options = {});

// Starts a child in a process group of its own, with default signal handling. Its standard descriptors are the three
// given, or /dev/null for -1, and it inherits no others. The limits are left to the caller.
pid_t startProcess(const std::vector<std::string>& argv, const ProcessOptions& options, int input, int output,
                   int errors);

struct DetachedProcess {
  pid_t id = -1;
  Descriptor channel;  // a socket to its descriptors 0 and 1
};

// The same for a helper that is not the caller's child: wait() does not see it and no SIGCHLD comes.
DetachedProcess startDetachedProcess(const std::vector<std::string>& argv, bool sharesStderr);

uint64_t residentBytes(pid_t process);

std::optional<std::string> findProgram(const std::string& name);

}  // namespace cl2cm::support
