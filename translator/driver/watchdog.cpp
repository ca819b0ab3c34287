#include "translator/driver/watchdog.h"

#include <unistd.h>

#include <ctime>

#include <poll.h>
#include <atomic>
#include <csignal>
#include "common/system/leftovers.h"
#include "common/system/process.h"

namespace cl2cm::driver {
namespace {

constexpr uint64_t kMemoryLimitGiB = 3;
constexpr std::chrono::milliseconds kInterval{50};

// A signal handler can reach nothing else.
constinit std::atomic<int> caughtSignal = 0;

void handleEndingSignals(void (*handler)(int)) {
  for (const int signal : {SIGHUP, SIGINT, SIGTERM}) {
    if (std::signal(signal, handler) == SIG_IGN) std::signal(signal, SIG_IGN);
  }
}

bool hasHungUp(int descriptor) {
  pollfd stream{descriptor, 0, 0};
  return poll(&stream, 1, 0) > 0;
}

[[noreturn]] void end() {
  support::discardLeftovers();
  handleEndingSignals(SIG_DFL);
  if (caughtSignal != 0) std::raise(caughtSignal);
  _exit(1);
}

}  // namespace

Watchdog::Watchdog(std::chrono::seconds timeLimit, std::function<void(const std::string&)> lastWords, int replies)
    : replies_(replies), thread_(&Watchdog::watch, this, timeLimit, std::move(lastWords)) {
  handleEndingSignals([](int signal) { caughtSignal = signal; });
}

Watchdog::~Watchdog() {
  {
    const std::lock_guard lock(mutex_);
    finished_ = true;
  }
  wakeUp_.notify_one();
  thread_.join();
  handleEndingSignals(SIG_DFL);
  if (caughtSignal != 0) end();
}

void Watchdog::watch(std::chrono::seconds timeLimit, const std::function<void(const std::string&)>& lastWords) {
  const std::clock_t start = std::clock();
  std::unique_lock lock(mutex_);
  while (!wakeUp_.wait_for(lock, kInterval, [&] { return finished_; })) {
    if (caughtSignal != 0 || hasHungUp(replies_)) end();
    std::string excess;
    if ((std::clock() - start) / CLOCKS_PER_SEC >= timeLimit.count()) {
      excess = std::to_string(timeLimit.count()) + " seconds of processor time";
    }
    if (support::residentBytes(getpid()) >> 30 >= kMemoryLimitGiB)
      excess = std::to_string(kMemoryLimitGiB) + " GiB of memory";
    if (excess.empty()) continue;
    lastWords("error: the program is too complex: compiling it needs more than " + excess + "\n");
    end();
  }
}

}  // namespace cl2cm::driver
