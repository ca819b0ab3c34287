#pragma once

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <vector>

namespace cl2cm::runtime {

// Spreads a range over the calling thread and helpers, one per further core. A job hires as many idle helpers as it can
// keep busy, so several may run at once, and a job may start jobs. Helpers start when first needed, spin briefly after
// a job and then sleep. No counter or lock is shared by all the threads of a job.
class ThreadPool {
 public:
  static constexpr unsigned kMaxThreads = 1024;

  explicit ThreadPool(unsigned threads);
  unsigned threads() const { return static_cast<unsigned>(helpers_.size()) + 1; }
  // How many threads a job would keep busy.
  unsigned threadsFor(uint64_t count, float itemCost, unsigned limit = kMaxThreads) const;

  // Calls body(begin, end, thread) on disjoint parts of [0, count), where thread < min(threads(), limit). It must not
  // throw.
  // `itemCost` is a guess in nanoseconds that keeps short jobs on the caller. Returns the cost that was measured.
  template <typename Body>
  float run(uint64_t count, float itemCost, const Body& body, unsigned limit = kMaxThreads) {
    const auto call = [](const void* closure, uint64_t begin, uint64_t end, unsigned thread) {
      (*static_cast<const Body*>(closure))(begin, end, thread);
    };
    return run({call, &body, std::min(limit, threads())}, count, itemCost);
  }

  void afterFork();

 private:
  struct Task {
    void (*call)(const void* closure, uint64_t begin, uint64_t end, unsigned thread);
    const void* closure;
    unsigned maxThreads;
  };
  // Each thread starts on the same part of every range, which keeps data in its cache, and then helps the others.
  struct Share {
    std::atomic<uint64_t> next = 0;
    uint64_t end = 0;
  };
  struct Job;
  struct alignas(128) Helper {
    std::atomic<uint32_t> state = 0;
    std::atomic<uint32_t> isAsleep = 0;
    std::atomic<uint32_t> callerIsAsleep = 0;
    bool isStarted = false;
    unsigned thread = 0;  // its number in the job
    Job* job = nullptr;
    Share share;
  };
  struct alignas(128) IdleSet {
    std::atomic<uint64_t> bits = 0;
  };

  float run(Task task, uint64_t count, float itemCost);
  float runShared(Job& job, uint64_t begin, uint64_t end, float itemCost);
  void hire(Job& job, unsigned threads);
  void offer(Job& job, unsigned thread);
  void dismiss(const Job& job);
  Share& shareOf(Job& job, unsigned thread);
  void wakeNext(const Job& job, unsigned thread);
  template <typename AfterChunk>
  uint64_t work(Job& job, unsigned thread, const AfterChunk& afterChunk);
  void help(Helper& helper);

  std::vector<Helper> helpers_;
  std::vector<IdleSet> idle_;  // a bit for each helper
};

}  // namespace cl2cm::runtime
