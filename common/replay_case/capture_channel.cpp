#include "common/replay_case/capture_channel.h"

#include <fcntl.h>
#include <sys/socket.h>
#include <sys/un.h>

#include <cerrno>
#include <system_error>

namespace cl2cm::diff {
namespace {

constexpr const char* kSocketName = "/launches";

template <typename Attach>
support::Descriptor openSocket(const std::string& sessionDirectory, Attach attach) {
  sockaddr_un address{AF_UNIX, {}};
  std::string path = sessionDirectory + kSocketName;
  support::Descriptor directory;
  if (path.size() >= sizeof address.sun_path) {
    directory = support::Descriptor(open(sessionDirectory.c_str(), O_PATH | O_CLOEXEC));
    path = "/proc/self/fd/" + std::to_string(directory.get()) + kSocketName;
  }
  path.copy(address.sun_path, sizeof address.sun_path - 1);
  support::Descriptor channel(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0));
  while (attach(channel.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0) {
    if (errno != EINTR) return support::Descriptor();
  }
  return channel;
}

}  // namespace

support::Descriptor listenForLaunches(const std::string& sessionDirectory) {
  support::Descriptor listener = openSocket(sessionDirectory, bind);
  if (!listener || listen(listener.get(), SOMAXCONN) != 0) {
    throw std::system_error(errno, std::generic_category(), "cannot create a socket in " + sessionDirectory);
  }
  return listener;
}

bool sessionWantsLaunches(const std::string& sessionDirectory) {
  return support::fileExists(sessionDirectory + kSocketName);
}

support::Descriptor connectToDiff(const std::string& sessionDirectory) { return openSocket(sessionDirectory, connect); }

}  // namespace cl2cm::diff
