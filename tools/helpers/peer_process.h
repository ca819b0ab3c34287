// A child that is spoken to through a socket on its descriptor 0, and that ends with this object.
#pragma once

#include <atomic>
#include <chrono>

#include "common/system/files.h"
#include "common/system/process.h"

namespace cl2cm::helpers {

class PeerProcess {
 public:
  // Throws std::system_error.
  PeerProcess(const std::vector<std::string>& argv, const std::vector<std::string>& environment, int errors = -1);
  PeerProcess(const PeerProcess&) = delete;
  PeerProcess& operator=(const PeerProcess&) = delete;
  ~PeerProcess() { stop(); }

  int channel() const { return channel_.get(); }
  // Its next message, within a time limit unless that is zero. Throws std::runtime_error, which says what it did
  // instead.
  std::string receive(std::chrono::milliseconds timeLimit, const std::atomic<bool>* interrupted);

 private:
  // Kills the child unless it has ended, and says how it did.
  support::ProcessResult stop();

  support::Descriptor channel_;
  pid_t child_ = 0;
};

}  // namespace cl2cm::helpers
