#include "common/system/process.h"

#include <fcntl.h>
#include <poll.h>
#include <sched.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <functional>
#include <string_view>
#include <system_error>
#include <thread>

// The C library's clone under its other name, which sanitizers do not mistake for a fork.
extern "C" int __clone(int (*function)(void*), void* stack, int flags, void* argument, ...);

namespace cl2cm::support {
namespace {

using Clock = std::chrono::steady_clock;

std::string_view variableName(std::string_view entry) { return entry.substr(0, entry.find('=')); }

std::vector<char*> childEnvironment(const std::vector<std::string>& changes) {
  std::vector<char*> entries;
  for (char** entry = environ; entry && *entry; ++entry) entries.push_back(*entry);
  for (const std::string& change : changes) {
    std::erase_if(entries, [&](const char* entry) { return variableName(entry) == variableName(change); });
    if (change.find('=') != std::string::npos) entries.push_back(const_cast<char*>(change.c_str()));
  }
  entries.push_back(nullptr);
  return entries;
}

struct Pipe {
  Pipe() {
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0) throw std::system_error(errno, std::generic_category(), "cannot create a pipe");
    reader = Descriptor(ends[0]);
    writer = Descriptor(ends[1]);
  }
  Descriptor reader;
  Descriptor writer;
};

// Returns false when a limit is passed before both streams end.
bool collectOutput(int output, int errors, const std::function<bool()>& passedLimit, ProcessResult& result) {
  pollfd streams[] = {{output, POLLIN, 0}, {errors, POLLIN, 0}};
  std::string* texts[] = {&result.output, &result.errors};
  while (streams[0].fd >= 0 || streams[1].fd >= 0) {
    if (passedLimit()) return false;
    if (poll(streams, 2, 50) <= 0) continue;
    for (int i = 0; i < 2; ++i) {
      if (!streams[i].revents) continue;
      char chunk[16384];
      const ssize_t count = read(streams[i].fd, chunk, sizeof chunk);
      if (count > 0) {
        texts[i]->append(chunk, count);
      } else if (count == 0 || errno != EINTR) {
        streams[i].fd = -1;
      }
    }
  }
  return true;
}

bool awaitExit(pid_t child, Clock::time_point deadline, ProcessResult& result) {
  const int flags = deadline == Clock::time_point::max() ? 0 : WNOHANG;
  for (;;) {
    int status = 0;
    const pid_t found = waitpid(child, &status, flags);
    if (found == child && WIFEXITED(status)) result.exitCode = WEXITSTATUS(status);
    if (found == child && WIFSIGNALED(status)) result.signal = WTERMSIG(status);
    if (found == child || (found < 0 && errno != EINTR)) return true;
    if (Clock::now() >= deadline) return false;
    std::this_thread::sleep_for(std::chrono::microseconds(500));
  }
}

}  // namespace

std::string ProcessResult::describe() const {
  if (timedOut) return "passed its time limit";
  if (outOfMemory) return "passed its memory limit";
  if (signal) return "was killed by signal " + std::to_string(signal) + " (" + strsignal(signal) + ")";
  return exitCode < 0 ? "ended with an unknown status" : "exited with status " + std::to_string(exitCode);
}

pid_t startProcess(const std::vector<std::string>& argv, const ProcessOptions& options, int input, int output,
                   int errors) {
  std::vector<char*> arguments;
  for (const std::string& argument : argv) arguments.push_back(const_cast<char*>(argument.c_str()));
  arguments.push_back(nullptr);
  const std::vector<char*> environment = childEnvironment(options.environment);

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  // A source below 3 could be overwritten before its turn, so those are copied first.
  Descriptor copies[3];
  const int sources[] = {input, output, errors};
  for (int fd = 0; fd < 3; ++fd) {
    const bool isInTheWay = sources[fd] >= 0 && sources[fd] < 3 && sources[fd] != fd;
    if (isInTheWay) copies[fd] = Descriptor(fcntl(sources[fd], F_DUPFD_CLOEXEC, 3));
    const int source = isInTheWay ? copies[fd].get() : sources[fd];
    if (source >= 0) {
      posix_spawn_file_actions_adddup2(&actions, source, fd);
    } else {
      posix_spawn_file_actions_addopen(&actions, fd, "/dev/null", O_RDWR, 0);
    }
  }
  posix_spawn_file_actions_addclosefrom_np(&actions, 3);
  if (!options.workingDirectory.empty()) {
    posix_spawn_file_actions_addchdir_np(&actions, options.workingDirectory.c_str());
  }

  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  sigset_t signals;
  sigemptyset(&signals);
  posix_spawnattr_setsigmask(&attributes, &signals);
  sigfillset(&signals);
  posix_spawnattr_setsigdefault(&attributes, &signals);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);

  pid_t child = 0;
  const int error = posix_spawnp(&child, arguments[0], &actions, &attributes, arguments.data(), environment.data());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  if (error) throw std::system_error(error, std::generic_category(), "cannot run " + argv[0]);
  return child;
}

DetachedProcess startDetachedProcess(const std::vector<std::string>& argv, bool sharesStderr) {
  int ends[2];
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0) {
    throw std::system_error(errno, std::generic_category(), "cannot connect to " + argv[0]);
  }
  Descriptor ours(ends[0]);
  const Descriptor theirs(ends[1]);
  const bool hasStderr = ends[0] != STDERR_FILENO && ends[1] != STDERR_FILENO && fcntl(STDERR_FILENO, F_GETFD) == 0;
  const int errors = sharesStderr && hasStderr ? STDERR_FILENO : -1;
  // If the caller has closed a standard stream, what it prints must not reach the helper.
  if (ours.get() <= STDERR_FILENO) ours = Descriptor(fcntl(ours.get(), F_DUPFD_CLOEXEC, STDERR_FILENO + 1));

  pid_t server = -1;
  std::exception_ptr failure;
  auto start = [&] {
    try {
      server = startProcess(argv, {}, theirs.get(), theirs.get(), errors);
    } catch (...) {
      failure = std::current_exception();
    }
  };
  const auto entry = [](void* function) {
    (*static_cast<decltype(start)*>(function))();
    return 0;
  };

  // A go-between borrows this thread's memory, starts the server and exits without a signal, leaving it an orphan.
  std::vector<char> stack(256 << 10);
  sigset_t all;
  sigset_t previous;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &previous);
  const pid_t between = __clone(entry, stack.data() + stack.size(), CLONE_VM | CLONE_VFORK, &start);
  if (between > 0) waitpid(between, nullptr, __WCLONE);
  pthread_sigmask(SIG_SETMASK, &previous, nullptr);

  if (between <= 0) start();
  if (failure) std::rethrow_exception(failure);
  return {server, std::move(ours)};
}

ProcessResult runProcess(const std::vector<std::string>& argv, const ProcessOptions& options) {
  Pipe output;
  Pipe errors;
  const pid_t child = startProcess(argv, options, -1, output.writer.get(), errors.writer.get());
  const Leftover running([child] {
    kill(-child, SIGKILL);
    waitpid(child, nullptr, 0);
  });
  output.writer = Descriptor();
  errors.writer = Descriptor();

  const auto deadline = options.timeLimit.count() ? Clock::now() + options.timeLimit : Clock::time_point::max();
  ProcessResult result;
  const auto passedLimit = [&] {
    result.outOfMemory = options.memoryLimit != 0 && residentBytes(child) > options.memoryLimit;
    return result.outOfMemory || Clock::now() >= deadline;
  };
  if (!collectOutput(output.reader.get(), errors.reader.get(), passedLimit, result) ||
      !awaitExit(child, deadline, result)) {
    kill(-child, SIGKILL);
    awaitExit(child, Clock::time_point::max(), result);
    result.exitCode = -1;
    result.timedOut = !result.outOfMemory;
  }
  return result;
}

uint64_t residentBytes(pid_t process) {
  unsigned long long pages = 0;
  std::sscanf(readFile("/proc/" + std::to_string(process) + "/statm").value_or("").c_str(), "%*u %llu", &pages);
  return pages * sysconf(_SC_PAGESIZE);
}

std::optional<std::string> findProgram(const std::string& name) {
  if (name.find('/') != std::string::npos) return access(name.c_str(), X_OK) == 0 ? std::optional(name) : std::nullopt;
  const char* variable = std::getenv("PATH");
  for (std::string_view rest = variable ? variable : "/usr/bin:/bin"; !rest.empty();) {
    const size_t end = std::min(rest.find(':'), rest.size());
    const std::string path = std::string(rest.substr(0, end)) + "/" + name;
    if (end > 0 && access(path.c_str(), X_OK) == 0) return path;
    rest.remove_prefix(std::min(end + 1, rest.size()));
  }
  return std::nullopt;
}

}  // namespace cl2cm::support
