#include "tools/replay_case/capture_channel.h"

#include <fcntl.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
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

// One byte, with room for one descriptor beside it.
struct DescriptorMessage {
  char byte = 0;
  iovec data{&byte, 1};
  alignas(cmsghdr) char control[CMSG_SPACE(sizeof(int))] = {};
  msghdr header{.msg_iov = &data, .msg_iovlen = 1, .msg_control = control, .msg_controllen = sizeof control};
};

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

bool sendDescriptor(int channel, int file) {
  DescriptorMessage message;
  cmsghdr* rights = CMSG_FIRSTHDR(&message.header);
  rights->cmsg_len = CMSG_LEN(sizeof file);
  rights->cmsg_level = SOL_SOCKET;
  rights->cmsg_type = SCM_RIGHTS;
  std::memcpy(CMSG_DATA(rights), &file, sizeof file);
  return TEMP_FAILURE_RETRY(sendmsg(channel, &message.header, MSG_NOSIGNAL)) == 1;
}

support::Descriptor receiveDescriptor(int channel) {
  DescriptorMessage message;
  int file = -1;
  if (TEMP_FAILURE_RETRY(recvmsg(channel, &message.header, MSG_CMSG_CLOEXEC)) == 1) {
    if (const cmsghdr* rights = CMSG_FIRSTHDR(&message.header)) std::memcpy(&file, CMSG_DATA(rights), sizeof file);
  }
  return support::Descriptor(file);
}

}  // namespace cl2cm::diff
