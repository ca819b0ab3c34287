#include "tools/diff/peer_process.h"

#include <sys/socket.h>
#include <sys/wait.h>

#include <cerrno>
#include <csignal>
#include <system_error>

namespace cl2cm::diff {

PeerProcess::PeerProcess(const std::vector<std::string>& argv, const std::vector<std::string>& environment,
                         int errors) {
  int ends[2];
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0) {
    throw std::system_error(errno, std::generic_category(), "cannot create a socket");
  }
  channel_ = support::Descriptor(ends[0]);
  const support::Descriptor theirs(ends[1]);
  child_ = support::startProcess(argv, {.environment = environment}, theirs.get(), -1, errors);
}

support::ProcessResult PeerProcess::stop() {
  support::ProcessResult result;
  if (!child_) return result;
  kill(-child_, SIGKILL);
  int status = 0;
  if (waitpid(std::exchange(child_, 0), &status, 0) < 0) return result;
  if (WIFSIGNALED(status)) result.signal = WTERMSIG(status);
  if (WIFEXITED(status)) result.exitCode = WEXITSTATUS(status);
  return result;
}

}  // namespace cl2cm::diff
