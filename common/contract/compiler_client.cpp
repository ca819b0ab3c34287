#include "common/contract/compiler_client.h"

#include <fcntl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <system_error>

#include "common/contract/message_stream.h"
#include "common/contract/serialization.h"
#include "common/system/files.h"
#include "common/system/installation.h"
#include "common/system/process.h"

namespace cl2cm {
namespace {

constexpr std::chrono::minutes kTimeLimit{5};

ino_t socketInode(int fd) {
  struct stat status{};
  return fstat(fd, &status) == 0 && S_ISSOCK(status.st_mode) ? status.st_ino : 0;
}

}  // namespace

BuildResult CompilerClient::build(const BuildRequest& request) {
  return exchange({.build = request}).build.value_or(BuildResult());
}

VariantResult CompilerClient::compile(VariantRequest request, const std::string& ir) {
  VariantResult result = exchange({.variant = request}).variant.value_or(VariantResult());
  if (!result.needsIr) return result;
  request.ir = ir;
  return exchange({.variant = std::move(request)}).variant.value_or(VariantResult());
}

Reply CompilerClient::exchange(const Request& request) {
  const std::string message = encode(request);
  // A second try tells a helper that was killed from a request that kills it.
  for (int attempt = 0; attempt < 2; ++attempt) {
    if (!isConnected()) start();
    std::optional<std::string> reply;
    try {
      if (sendMessage(socket_, message)) reply = receiveMessage(socket_, kTimeLimit);
    } catch (...) {
      disconnect();
      throw;
    }
    if (reply) return decode<Reply>(*reply);
    const bool timedOut = errno == ETIMEDOUT;
    if (timedOut && process_ > 0) kill(-process_, SIGKILL);
    disconnect();
    if (timedOut) throw CompilerUnreachable("the compiler was stopped after 5 minutes");
  }
  throw CompilerUnreachable("the compiler crashed or ran out of memory");
}

bool CompilerClient::isConnected() const { return socket_ >= 0 && socketInode(socket_) == socketInode_; }

void CompilerClient::start() {
  try {
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0) {
      throw std::system_error(errno, std::generic_category(), "cannot connect to the compiler");
    }
    support::Descriptor ours(ends[0]);
    const support::Descriptor theirs(ends[1]);
    const bool hasStderr = ends[0] != STDERR_FILENO && ends[1] != STDERR_FILENO && fcntl(STDERR_FILENO, F_GETFD) == 0;
    // If the host has closed a standard stream, what it prints must not reach the compiler.
    if (ours.get() <= STDERR_FILENO) ours = support::Descriptor(fcntl(ours.get(), F_DUPFD_CLOEXEC, STDERR_FILENO + 1));
    process_ = support::startDetachedProcess({support::compilerPath(), "serve"}, theirs.get(), theirs.get(),
                                             hasStderr ? STDERR_FILENO : -1);
    socket_ = ours.release();
    socketInode_ = socketInode(socket_);
  } catch (const std::system_error& error) {
    if (error.code() != std::errc::no_such_file_or_directory) throw CompilerUnreachable(error.what());
    throw CompilerUnreachable(
        error.what() + std::string("; install cl2cm-compiler, or name a library that holds the kernels"), true);
  }
}

void CompilerClient::disconnect() {
  if (isConnected()) close(socket_);
  socket_ = -1;
}

}  // namespace cl2cm
