#pragma once

#include <chrono>
#include <condition_variable>
#include <functional>
#include <mutex>
#include <string>
#include <thread>

namespace cl2cm::driver {

// While it lives, it caps the processor time and the memory of the process. Work inside Clang or LLVM cannot be
// cancelled, so past a limit it calls `lastWords` with a message, on a thread of its own, and ends the process.
// It also ends the process at a signal to terminate, and when nobody is left to read from the descriptor `replies`.
// No tool or temporary directory stays behind.
class Watchdog {
 public:
  Watchdog(std::chrono::seconds timeLimit, std::function<void(const std::string&)> lastWords, int replies = -1);
  ~Watchdog();

 private:
  void watch(std::chrono::seconds timeLimit, const std::function<void(const std::string&)>& lastWords);

  int replies_;
  std::mutex mutex_;
  std::condition_variable wakeUp_;
  bool finished_ = false;
  std::thread thread_;
};

}  // namespace cl2cm::driver
