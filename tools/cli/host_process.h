// The user's program as a child that behaves as if it had been started directly.
#pragma once

#include <sys/types.h>

#include <atomic>
#include <csignal>
#include <stdexcept>
#include <string>
#include <vector>

namespace cl2cm::cli {

// How a command ends: with a status, or by a signal as its host did.
struct Exit {
  int status = 0;
  int signal = 0;
};

struct StartError : std::runtime_error {
  StartError(const std::string& message, int status) : std::runtime_error(message), status(status) {}
  int status;  // 126 or 127, as in a shell
};

class HostProcess {
 public:
  // The environment is changed as by support::ProcessOptions. No other thread may exist yet. Throws StartError.
  HostProcess(const std::vector<std::string>& command, const std::vector<std::string>& environment);

  // Passes on the signals that other processes send to this one meanwhile.
  Exit wait();
  // Waits a moment for a signal, once the host has ended.
  void listenBriefly();
  // The flag is set when a signal asks this process or the host to end.
  void reportInterruptions(std::atomic<bool>& flag) { interrupted_ = &flag; }

 private:
  void notice(int signal) const;

  pid_t child_ = 0;
  sigset_t awaited_;
  std::atomic<bool>* interrupted_ = nullptr;
};

[[noreturn]] void exitAs(Exit exit);

}  // namespace cl2cm::cli
