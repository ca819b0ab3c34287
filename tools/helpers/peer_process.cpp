#include "tools/helpers/peer_process.h"

#include <fmt/format.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include <cerrno>
#include <csignal>
#include <system_error>

#include "common/contract/message_stream.h"

namespace cl2cm::helpers {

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

std::string PeerProcess::receive(std::chrono::milliseconds timeLimit, const std::atomic<bool>* interrupted) {
  constexpr int kPollMilliseconds = 50;
  const auto start = std::chrono::steady_clock::now();
  for (pollfd stream{channel(), POLLIN, 0}; poll(&stream, 1, kPollMilliseconds) <= 0;) {
    if (interrupted && *interrupted) throw std::runtime_error("was interrupted");
    if (timeLimit.count() != 0 && std::chrono::steady_clock::now() - start > timeLimit) {
      throw std::runtime_error(fmt::format("gave no answer within {:g} s", timeLimit.count() / 1e3));
    }
  }
  std::optional<std::string> message = receiveMessage(channel(), timeLimit);
  if (!message) throw std::runtime_error("crashed: it " + stop().describe());
  return std::move(*message);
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

}  // namespace cl2cm::helpers
