#include "tools/cli/host_process.h"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "common/system/files.h"

namespace cl2cm::cli {
namespace {

void execute(const std::vector<std::string>& command, const std::vector<std::string>& environment) {
  for (const std::string& change : environment) {
    if (change.find('=') == std::string::npos) {
      unsetenv(change.c_str());
    } else {
      putenv(const_cast<char*>(change.c_str()));
    }
  }
  std::vector<char*> arguments;
  for (const std::string& word : command) arguments.push_back(const_cast<char*>(word.c_str()));
  arguments.push_back(nullptr);
  execvp(arguments[0], arguments.data());
}

StartError startError(const std::string& program, int error) {
  return {"cannot run " + program + ": " + std::strerror(error), error == ENOENT ? 127 : 126};
}

}  // namespace

HostProcess::HostProcess(const std::vector<std::string>& command, const std::vector<std::string>& environment) {
  int ends[2];
  if (pipe2(ends, O_CLOEXEC) != 0) throw startError(command[0], errno);
  const support::Descriptor failureReader(ends[0]);
  support::Descriptor failureWriter(ends[1]);

  sigemptyset(&awaited_);
  for (const int signal : {SIGCHLD, SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGUSR1, SIGUSR2, SIGALRM}) {
    sigaddset(&awaited_, signal);
  }
  sigset_t originalMask;
  sigprocmask(SIG_BLOCK, &awaited_, &originalMask);
  const auto childAction = std::signal(SIGCHLD, SIG_DFL);

  child_ = fork();
  if (child_ < 0) throw startError(command[0], errno);
  if (child_ == 0) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);  // SIGKILL cannot be passed on
    std::signal(SIGCHLD, childAction);
    sigprocmask(SIG_SETMASK, &originalMask, nullptr);
    execute(command, environment);
    support::writeAll(failureWriter.get(), std::to_string(errno));
    _exit(127);
  }
  std::signal(SIGPIPE, SIG_IGN);  // a closed stderr must not replace the host's status
  failureWriter = support::Descriptor();
  if (const std::string error = support::readAll(failureReader.get()).value_or(""); !error.empty()) {
    waitpid(child_, nullptr, 0);
    throw startError(command[0], std::stoi(error));
  }
}

Exit HostProcess::wait() {
  int status = 0;
  while (waitpid(child_, &status, WNOHANG) == 0) {
    siginfo_t info{};
    const int signal = sigwaitinfo(&awaited_, &info);
    notice(signal);
    // A terminal signals the whole process group, so the host has those already.
    if (signal > 0 && signal != SIGCHLD && info.si_code != SI_KERNEL && info.si_pid != child_) kill(child_, signal);
  }
  if (WIFSIGNALED(status)) notice(WTERMSIG(status));
  return WIFSIGNALED(status) ? Exit{128 + WTERMSIG(status), WTERMSIG(status)} : Exit{WEXITSTATUS(status)};
}

void HostProcess::listenBriefly() {
  const timespec moment{0, 2'000'000};
  notice(sigtimedwait(&awaited_, nullptr, &moment));
}

void HostProcess::notice(int signal) const {
  const bool asksToEnd =
      signal == SIGINT || signal == SIGTERM || signal == SIGHUP || signal == SIGQUIT || signal == SIGKILL;
  if (asksToEnd && interrupted_) *interrupted_ = true;
}

void exitAs(Exit exit) {
  std::fflush(nullptr);
  if (exit.signal) {
    prctl(PR_SET_DUMPABLE, 0);  // a core file of ours would replace the host's
    std::signal(exit.signal, SIG_DFL);
    sigset_t only;
    sigemptyset(&only);
    sigaddset(&only, exit.signal);
    sigprocmask(SIG_UNBLOCK, &only, nullptr);
    raise(exit.signal);
  }
  std::exit(exit.status);
}

}  // namespace cl2cm::cli
