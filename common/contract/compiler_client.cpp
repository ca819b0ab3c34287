#include "common/contract/compiler_client.h"

#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <system_error>

#include "common/contract/message_stream.h"
#include "common/contract/serialization.h"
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
    support::DetachedProcess compiler = support::startDetachedProcess({support::compilerPath(), "serve"}, true);
    process_ = compiler.id;
    socket_ = compiler.channel.release();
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
