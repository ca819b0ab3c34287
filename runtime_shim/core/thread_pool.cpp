#include "runtime_shim/core/thread_pool.h"

#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <climits>
#include <utility>

#include "common/observer/launch.h"
#include "runtime_shim/core/threads.h"

namespace cl2cm::runtime {
namespace {

// All in nanoseconds.
constexpr float kWorthSharing = 6'000;
constexpr float kMinChunkCost = 1'500;
constexpr float kWorthWaking = 10'000;  // for each helper after the first
constexpr uint64_t kSpinTime = 100'000;

void relax() {
#if defined(__x86_64__)
  __builtin_ia32_pause();
#elif defined(__aarch64__)
  asm volatile("yield");
#endif
}

void awaitChange(std::atomic<uint32_t>& word, uint32_t value, std::atomic<uint32_t>& sleepers) {
  for (const uint64_t deadline = now() + kSpinTime; now() < deadline;) {
    for (int i = 0; i < 16; ++i) {
      if (word.load() != value) return;
      relax();
    }
  }
  ++sleepers;
  while (word.load() == value) syscall(SYS_futex, &word, FUTEX_WAIT_PRIVATE, value, nullptr);
  --sleepers;
}

void wake(std::atomic<uint32_t>& word, const std::atomic<uint32_t>& sleepers, unsigned count) {
  if (sleepers.load() > 0) syscall(SYS_futex, &word, FUTEX_WAKE_PRIVATE, count);
}

}  // namespace

float ThreadPool::run(Task task, uint64_t count, float itemCost) {
  // Alone, the caller goes in steps, since the guess may be wrong and the helpers may come free.
  const uint64_t step = threads() == 1 ? count : (count + 3) / 4;
  const uint64_t start = now();
  for (uint64_t done = 0; done < count;) {
    const uint64_t left = count - done;
    if (left > 1 && threads() > 1 && static_cast<float>(left) * itemCost > kWorthSharing && !busy_.exchange(true)) {
      itemCost = runShared(task, done, count, itemCost);
      busy_ = false;
      break;
    }
    const uint64_t end = done + std::min(step, left);
    task.call(task.closure, done, end, 0);
    done = end;
    itemCost = static_cast<float>(now() - start) / static_cast<float>(done);
  }
  return itemCost;
}

float ThreadPool::runShared(Task task, uint64_t begin, uint64_t end, float itemCost) {
  const uint64_t count = end - begin;
  shareCount_ = static_cast<unsigned>(std::min<uint64_t>(threads(), count));
  while (helpers_ + 1 < shareCount_ && startThread("cl2cm-worker", [this, thread = helpers_ + 1] { help(thread); })) {
    ++helpers_;
  }
  const uint64_t shareSize = count / shareCount_;
  for (unsigned i = 0; i < shareCount_; ++i) {
    shares_[i].next.store(begin, std::memory_order_relaxed);
    begin += shareSize + (i < count % shareCount_);
    shares_[i].end = begin;
  }
  task_ = task;
  minChunk_ = std::max<uint64_t>(1, static_cast<uint64_t>(std::min(kMinChunkCost / itemCost, shareSize / 8.0f)));
  ++job_;

  // Waking costs the caller time, so a short job wakes few. If it outlasts the guess, the rest follow.
  const float guess = static_cast<float>(count) * itemCost;
  const unsigned wanted = shareCount_ - 1;
  unsigned woken = static_cast<unsigned>(std::min(1 + guess / kWorthWaking, static_cast<float>(wanted)));
  wake(job_, sleepingHelpers_, woken);
  const uint64_t start = now();
  const uint64_t done = work(0, [&] {
    if (woken == wanted || static_cast<float>(now() - start) < guess) return;
    wake(job_, sleepingHelpers_, wanted - std::exchange(woken, wanted));
  });
  if (done > 0) itemCost = static_cast<float>(now() - start) / static_cast<float>(done);

  ++job_;
  for (uint32_t working = working_; working > 0; working = working_) awaitChange(working_, working, sleepingCallers_);
  return itemCost;
}

// Chunks shrink towards the end of a share, so that the threads finish together.
template <typename AfterChunk>
uint64_t ThreadPool::work(unsigned thread, const AfterChunk& afterChunk) {
  uint64_t done = 0;
  for (unsigned i = 0; i < shareCount_; ++i) {
    Share& share = shares_[(thread + i) % shareCount_];
    for (uint64_t begin = share.next.load(std::memory_order_relaxed); begin < share.end;) {
      const uint64_t end = std::min(share.end, begin + std::max(minChunk_, (share.end - begin) / 6));
      if (!share.next.compare_exchange_weak(begin, end, std::memory_order_relaxed)) continue;
      task_.call(task_.closure, begin, end, thread);
      done += end - begin;
      afterChunk();
      begin = share.next.load(std::memory_order_relaxed);
    }
  }
  return done;
}

void ThreadPool::help(unsigned thread) {
  for (;;) {
    const uint32_t job = job_;
    if (job % 2 == 1) {
      ++working_;
      if (job_ == job) work(thread, [] {});
      if (--working_ == 0) wake(working_, sleepingCallers_, INT_MAX);
    }
    awaitChange(job_, job, sleepingHelpers_);
  }
}

void ThreadPool::afterFork() {
  helpers_ = 0;
  busy_ = false;
  job_ = working_ = sleepingHelpers_ = sleepingCallers_ = 0;
}

}  // namespace cl2cm::runtime
