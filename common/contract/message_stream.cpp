#include "common/contract/message_stream.h"

#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <cerrno>
#include <cstdint>

namespace cl2cm {
namespace {

using Clock = std::chrono::steady_clock;

constexpr uint64_t kMagic = 0x67736d6d63326c63;  // "cl2cmmsg"

struct Header {
  uint64_t magic;
  uint64_t size;
};

bool sendBytes(int fd, const void* data, size_t size) {
  for (const char* next = static_cast<const char*>(data); size > 0;) {
    ssize_t count = send(fd, next, size, MSG_NOSIGNAL);
    if (count < 0 && errno == ENOTSOCK) count = write(fd, next, size);
    if (count < 0 && errno == EINTR) continue;
    if (count < 0) return false;
    next += count;
    size -= count;
  }
  return true;
}

bool awaitInput(int fd, std::chrono::milliseconds timeLimit) {
  const auto deadline = Clock::now() + timeLimit;
  for (auto left = timeLimit; left.count() > 0;) {
    pollfd stream{fd, POLLIN, 0};
    if (poll(&stream, 1, static_cast<int>(left.count())) > 0) return true;
    left = std::chrono::duration_cast<std::chrono::milliseconds>(deadline - Clock::now());
  }
  errno = ETIMEDOUT;
  return false;
}

bool receiveBytes(int fd, void* data, size_t size, std::chrono::milliseconds timeLimit) {
  for (char* next = static_cast<char*>(data); size > 0;) {
    if (timeLimit.count() && !awaitInput(fd, timeLimit)) return false;
    errno = 0;
    const ssize_t count = read(fd, next, size);
    if (count < 0 && errno == EINTR) continue;
    if (count <= 0) return false;
    next += count;
    size -= count;
  }
  return true;
}

}  // namespace

bool sendMessage(int fd, std::string_view message) {
  const Header header{kMagic, message.size()};
  return sendBytes(fd, &header, sizeof header) && sendBytes(fd, message.data(), message.size());
}

std::optional<std::string> receiveMessage(int fd, std::chrono::milliseconds timeLimit) {
  Header header{};
  if (!receiveBytes(fd, &header, sizeof header, timeLimit) || header.magic != kMagic) return std::nullopt;
  std::string message(header.size, '\0');
  if (!receiveBytes(fd, message.data(), message.size(), timeLimit)) return std::nullopt;
  return message;
}

}  // namespace cl2cm
