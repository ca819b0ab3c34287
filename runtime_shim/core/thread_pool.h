#pragma once

#include <atomic>
#include <cstdint>
#include <vector>

namespace cl2cm::runtime {

// Spreads a range over the calling thread and helpers, one per further core. Helpers start when first needed, spin
// briefly after a job and then sleep.
class ThreadPool {
 public:
  explicit ThreadPool(unsigned threads) : shares_(threads) {}
  unsigned threads() const { return static_cast<unsigned>(shares_.size()); }

  // Calls body(begin, end, thread) on disjoint parts of [0, count), where thread < threads(). It must not throw.
  // `itemCost` is a guess in nanoseconds that keeps short jobs on the caller. Returns the cost that was measured.
  template <typename Body>
  float run(uint64_t count, float itemCost, const Body& body) {
    const auto call = [](const void* closure, uint64_t begin, uint64_t end, unsigned thread) {
      (*static_cast<const Body*>(closure))(begin, end, thread);
    };
    return run({call, &body}, count, itemCost);
  }

  void afterFork();

 private:
  struct Task {
    void (*call)(const void* closure, uint64_t begin, uint64_t end, unsigned thread);
    const void* closure;
  };
  // Each thread starts on the same part of every range, which keeps data in its cache, and then helps the others.
  struct alignas(128) Share {
    std::atomic<uint64_t> next = 0;
    uint64_t end = 0;
  };

  float run(Task task, uint64_t count, float itemCost);
  float runShared(Task task, uint64_t begin, uint64_t end, float itemCost);
  template <typename AfterChunk>
  uint64_t work(unsigned thread, const AfterChunk& afterChunk);
  void help(unsigned thread);

  std::vector<Share> shares_;
  std::atomic<bool> busy_ = false;
  unsigned helpers_ = 0;

  alignas(128) std::atomic<uint32_t> job_ = 0;  // odd while helpers may join
  Task task_{};
  uint64_t minChunk_ = 1;
  unsigned shareCount_ = 0;
  std::atomic<uint32_t> sleepingHelpers_ = 0;

  alignas(128) std::atomic<uint32_t> working_ = 0;
  std::atomic<uint32_t> sleepingCallers_ = 0;
};

}  // namespace cl2cm::runtime
