// Length-prefixed messages on a socket or a pipe.
#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <string_view>

namespace cl2cm {

// False when the peer has gone. On a socket that raises no SIGPIPE.
bool sendMessage(int fd, std::string_view message);
// Nothing when the stream ends or is damaged, or when it stays silent for a non-zero `timeLimit` (errno is ETIMEDOUT).
std::optional<std::string> receiveMessage(int fd, std::chrono::milliseconds timeLimit = {});

}  // namespace cl2cm
