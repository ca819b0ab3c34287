#include "translator/driver/watchdog.h"

#include <unistd.h>

#include <cstdio>
#include <ctime>

#include "common/system/files.h"

namespace cl2cm::driver {
namespace {

constexpr uint64_t kMemoryLimitGiB = 3;
constexpr std::chrono::milliseconds kInterval{100};

uint64_t residentBytes() {
  unsigned long long pages = 0;
  std::sscanf(support::readFile("/proc/self/statm").value_or("").c_str(), "%*u %llu", &pages);
  return pages * sysconf(_SC_PAGESIZE);
}

}  // namespace

Watchdog::Watchdog(std::chrono::seconds timeLimit, std::function<void(const std::string&)> lastWords)
    : thread_(&Watchdog::watch, this, timeLimit, std::move(lastWords)) {}

Watchdog::~Watchdog() {
  {
    const std::lock_guard lock(mutex_);
    finished_ = true;
  }
  wakeUp_.notify_one();
  thread_.join();
}

void Watchdog::watch(std::chrono::seconds timeLimit, const std::function<void(const std::string&)>& lastWords) {
  const std::clock_t start = std::clock();
  std::unique_lock lock(mutex_);
  while (!wakeUp_.wait_for(lock, kInterval, [&] { return finished_; })) {
    std::string excess;
    if ((std::clock() - start) / CLOCKS_PER_SEC >= timeLimit.count()) {
      excess = std::to_string(timeLimit.count()) + " seconds of processor time";
    }
    if (residentBytes() >> 30 >= kMemoryLimitGiB) excess = std::to_string(kMemoryLimitGiB) + " GiB of memory";
    if (excess.empty()) continue;
    lastWords("error: the program is too complex: compiling it needs more than " + excess + "\n");
    _exit(1);
  }
}

}  // namespace cl2cm::driver
