#include "runtime_shim/core/thread_pool.h"

#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <bit>
#include <climits>
#include <utility>

#include "common/observer/launch.h"
#include "runtime_shim/core/fork_safety.h"
#include "runtime_shim/core/threads.h"

namespace cl2cm::runtime {
namespace {

// All in nanoseconds.
constexpr float kMinShareCost = 3'000;
constexpr float kMinChunkCost = 1'500;
constexpr uint64_t kSpinTime = 100'000;

// A helper that is slow to take an offer holds nobody up: the caller does its share and takes the offer back.
enum HelperState : uint32_t { kIdle, kOffered, kWorking };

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

void wake(std::atomic<uint32_t>& word, const std::atomic<uint32_t>& sleepers) {
  if (sleepers.load() > 0) syscall(SYS_futex, &word, FUTEX_WAKE_PRIVATE, INT_MAX);
}

}  // namespace

struct ThreadPool::Job {
  // The list of helpers is left unset, as most of it is never used.
  explicit Job(Task task) : task(task) {}

  Task task;
  unsigned shares = 1;  // threads that are hired later have none
  uint64_t minChunk = 1;
  uint64_t chunksPerShare = 1;
  std::atomic<bool> isHandedOut = false;
  uint16_t helpers[kMaxThreads];  // by thread, from 1
  alignas(128) Share callersShare;
  unsigned threads = 1;
};

ThreadPool::ThreadPool(unsigned threads) : helpers_(threads - 1), idle_((threads + 62) / 64) { afterFork(); }

unsigned ThreadPool::threadsFor(uint64_t count, float itemCost, unsigned limit) const {
  const auto most = static_cast<float>(std::min<uint64_t>({threads(), limit, count}));
  return static_cast<unsigned>(std::max(std::min(static_cast<float>(count) * itemCost / kMinShareCost, most), 1.0f));
}

float ThreadPool::run(Task task, uint64_t count, float itemCost) {
  // Alone, the caller goes in steps, since the guess may be wrong.
  const uint64_t step = task.maxThreads == 1 ? count : (count + 3) / 4;
  const uint64_t start = now();
  for (uint64_t done = 0; done < count;) {
    if (threadsFor(count - done, itemCost, task.maxThreads) > 1) {
      Job job(task);
      return runShared(job, done, count, itemCost);
    }
    const uint64_t end = std::min(done + step, count);
    task.call(task.closure, done, end, 0);
    done = end;
    itemCost = static_cast<float>(now() - start) / static_cast<float>(done);
  }
  return itemCost;
}

float ThreadPool::runShared(Job& job, uint64_t begin, uint64_t end, float itemCost) {
  const uint64_t count = end - begin;
  hire(job, threadsFor(count, itemCost, job.task.maxThreads));
  job.shares = job.threads;
  const uint64_t shareSize = count / job.shares;
  job.minChunk = std::max<uint64_t>(1, static_cast<uint64_t>(std::min(kMinChunkCost / itemCost, shareSize / 8.0f)));
  job.chunksPerShare = 6 * threads() / job.shares;
  for (unsigned thread = 0; thread < job.shares; ++thread) {
    Share& share = shareOf(job, thread);
    share.next.store(begin, std::memory_order_relaxed);
    begin += shareSize + (thread < count % job.shares);
    share.end = begin;
  }
  // From the last, so that a helper finds those that it is to wake with their offers made.
  for (unsigned thread = job.shares; --thread > 0;) offer(job, thread);
  wakeNext(job, 0);

  const uint64_t start = now();
  const uint64_t done = work(job, 0, [&](uint64_t doneSoFar) {
    // The guess may have been too low, or helpers may have come free.
    if (job.threads == job.task.maxThreads) return;
    const unsigned first = job.threads;
    const uint64_t left = count - std::min(count, doneSoFar * first);
    hire(job, threadsFor(left, static_cast<float>(now() - start) / static_cast<float>(doneSoFar), job.task.maxThreads));
    for (unsigned thread = first; thread < job.threads; ++thread) {
      offer(job, thread);
      wake(helpers_[job.helpers[thread]].state, helpers_[job.helpers[thread]].isAsleep);
    }
  });
  if (done > 0) itemCost = static_cast<float>(now() - start) / static_cast<float>(done);
  dismiss(job);
  return itemCost;
}

// The lowest first, so that jobs in a row get the same ones.
void ThreadPool::hire(Job& job, unsigned threads) {
  for (size_t set = 0; set < idle_.size() && job.threads < threads; ++set) {
    uint64_t wanted = 0;
    uint64_t rest = idle_[set].bits.load(std::memory_order_relaxed);
    for (unsigned i = job.threads; i < threads && rest != 0; ++i, rest &= rest - 1) wanted |= rest & -rest;
    if (wanted == 0) continue;
    for (uint64_t taken = idle_[set].bits.fetch_and(~wanted) & wanted; taken != 0; taken &= taken - 1) {
      job.helpers[job.threads++] = static_cast<uint16_t>(64 * set + std::countr_zero(taken));
    }
  }
}

void ThreadPool::offer(Job& job, unsigned thread) {
  Helper& helper = helpers_[job.helpers[thread]];
  helper.job = &job;
  helper.thread = thread;
  helper.state = kOffered;
  if (!helper.isStarted) helper.isStarted = startThread("cl2cm-worker", [this, &helper] { help(helper); });
}

void ThreadPool::dismiss(const Job& job) {
  uint64_t freed[kMaxThreads / 64] = {};
  for (unsigned thread = 1; thread < job.threads; ++thread) {
    const unsigned number = job.helpers[thread];
    Helper& helper = helpers_[number];
    uint32_t state = helper.state;
    if (state == kOffered) helper.state.compare_exchange_strong(state, kIdle);
    if (state == kWorking) awaitChange(helper.state, kWorking, helper.callerIsAsleep);
    freed[number / 64] |= uint64_t{1} << number % 64;
  }
  for (size_t set = 0; set < idle_.size(); ++set) {
    if (freed[set] != 0) idle_[set].bits |= freed[set];
  }
}

ThreadPool::Share& ThreadPool::shareOf(Job& job, unsigned thread) {
  return thread == 0 ? job.callersShare : helpers_[job.helpers[thread]].share;
}

// Waking a thread takes microseconds, so each wakes two more.
void ThreadPool::wakeNext(const Job& job, unsigned thread) {
  for (unsigned next = 2 * thread + 1; next < std::min(2 * thread + 3, job.shares); ++next) {
    wake(helpers_[job.helpers[next]].state, helpers_[job.helpers[next]].isAsleep);
  }
}

// Chunks shrink towards the end of a share, so that the threads finish together. The first thread to find all shares
// empty spares the others the search.
template <typename AfterChunk>
uint64_t ThreadPool::work(Job& job, unsigned thread, const AfterChunk& afterChunk) {
  uint64_t done = 0;
  for (unsigned i = 0; i < job.shares; ++i) {
    if (job.isHandedOut.load(std::memory_order_relaxed)) return done;
    Share& share = shareOf(job, (thread + i) % job.shares);
    for (uint64_t begin = share.next.load(std::memory_order_relaxed); begin < share.end;) {
      const uint64_t end =
          std::min(share.end, begin + std::max(job.minChunk, (share.end - begin) / job.chunksPerShare));
      if (!share.next.compare_exchange_weak(begin, end, std::memory_order_relaxed)) continue;
      job.task.call(job.task.closure, begin, end, thread);
      done += end - begin;
      afterChunk(done);
      begin = share.next.load(std::memory_order_relaxed);
    }
  }
  if (job.shares > 2) job.isHandedOut.store(true, std::memory_order_relaxed);
  return done;
}

void ThreadPool::help(Helper& helper) {
  for (;;) {
    awaitChange(helper.state, kIdle, helper.isAsleep);
    if (uint32_t offered = kOffered; !helper.state.compare_exchange_strong(offered, kWorking)) continue;
    wakeNext(*helper.job, helper.thread);
    work(*helper.job, helper.thread, [](uint64_t) {});
    helper.state = kIdle;
    wake(helper.state, helper.callerIsAsleep);
  }
}

void ThreadPool::afterFork() {
  for (size_t number = 0; number < helpers_.size(); ++number) {
    reinitialize(helpers_[number]);
    idle_[number / 64].bits |= uint64_t{1} << number % 64;
  }
}

}  // namespace cl2cm::runtime
