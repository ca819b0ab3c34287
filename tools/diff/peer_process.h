// A child that is spoken to through a socket on its descriptor 0, and that ends with this object.
#pragma once

#include "common/system/files.h"
#include "common/system/process.h"

namespace cl2cm::diff {

class PeerProcess {
 public:
  // Throws std::system_error.
  PeerProcess(const std::vector<std::string>& argv, const std::vector<std::string>& environment, int errors = -1);
  PeerProcess(const PeerProcess&) = delete;
  PeerProcess& operator=(const PeerProcess&) = delete;
  ~PeerProcess() { stop(); }

  int channel() const { return channel_.get(); }
  // Kills the child unless it has ended, and says how it did.
  support::ProcessResult stop();

 private:
  support::Descriptor channel_;
  pid_t child_ = 0;
};

}  // namespace cl2cm::diff
