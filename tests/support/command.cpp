#include "tests/support/command.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <stdexcept>

#include "tests/support/drivers.h"
#include "tests/support/files.h"

namespace cl2cm::test {

CommandResult runCommand(const std::vector<std::string>& arguments, const CommandOptions& options) {
  std::vector<std::string> words{"timeout", "--kill-after=5", std::to_string(options.timeoutSeconds), "env"};
  if (!options.folder.empty()) words.push_back("--chdir=" + options.folder);
  words.insert(words.end(), options.environment.begin(), options.environment.end());
  words.insert(words.end(), arguments.begin(), arguments.end());
  std::vector<char*> argv;
  for (std::string& word : words) argv.push_back(word.data());
  argv.push_back(nullptr);

  const std::string folder = makeScratchFolder();
  const std::string outPath = folder + "/out";
  const std::string errPath = folder + "/err";
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, outPath.c_str(), O_WRONLY | O_CREAT, 0600);
  posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, errPath.c_str(), O_WRONLY | O_CREAT, 0600);
  pid_t child = 0;
  const int error = posix_spawnp(&child, argv[0], &actions, nullptr, argv.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (error) throw std::runtime_error("cannot start " + arguments.at(0));

  int status = 0;
  while (waitpid(child, &status, 0) < 0) {
    if (errno != EINTR) throw std::runtime_error("cannot wait for " + arguments.at(0));
  }
  return {WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status), readFile(outPath), readFile(errPath)};
}

CommandResult runCl2cm(std::vector<std::string> arguments, const CommandOptions& options) {
  usePrivateCaches();
  arguments.insert(arguments.begin(), buildPath("bin/cl2cm"));
  return runCommand(arguments, options);
}

}  // namespace cl2cm::test
