#include "emulators/cm_device/dispatch.h"

#include <sched.h>
#include <sys/mman.h>
#include <ucontext.h>
#ifdef __x86_64__
#include <xmmintrin.h>
#endif

#include <atomic>
#include <chrono>
#include <cstring>
#include <memory>
#include <mutex>
#include <system_error>
#include <thread>

#include "emulators/cm_device/thread.h"

namespace cl2cm::cmrt {
namespace {

// Unoptimised code gives every temporary a slot of its own. Only pages that are touched take memory.
constexpr size_t kStackBytes = size_t{64} << 20;
constexpr size_t kGuardBytes = size_t{64} << 10;
constexpr auto kTimeBeforeHelp = std::chrono::milliseconds(2);
constexpr std::byte kUninitialised{0xcd};

struct Fiber {
  Fiber()
      : stack(mmap(nullptr, kStackBytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0)) {
    if (stack == MAP_FAILED) throw std::bad_alloc();
    mprotect(stack, kGuardBytes, PROT_NONE);
    madvise(stack, kStackBytes, MADV_NOHUGEPAGE);
  }
  Fiber(const Fiber&) = delete;
  ~Fiber() { munmap(stack, kStackBytes); }

  void* stack;
  ucontext_t context{};
  Thread thread;
  bool finished = false;
};

// Fibers outlive a dispatch, so that their stacks are not faulted in anew.
class FiberPool {
 public:
  static FiberPool& instance() {
    static FiberPool& pool = *new FiberPool;
    return pool;
  }

  std::unique_ptr<Fiber> take() {
    const std::lock_guard lock(mutex_);
    if (idle_.empty()) return std::make_unique<Fiber>();
    std::unique_ptr<Fiber> fiber = std::move(idle_.back());
    idle_.pop_back();
    return fiber;
  }

  void give(std::unique_ptr<Fiber> fiber) {
    const std::lock_guard lock(mutex_);
    idle_.push_back(std::move(fiber));
  }

 private:
  std::mutex mutex_;
  std::vector<std::unique_ptr<Fiber>> idle_;
};

std::array<uint32_t, 3> coordinates(uint64_t linear, const std::array<uint32_t, 3>& extent) {
  return {static_cast<uint32_t>(linear % extent[0]), static_cast<uint32_t>(linear / extent[0] % extent[1]),
          static_cast<uint32_t>(linear / extent[0] / extent[1])};
}

uint64_t volume(const std::array<uint32_t, 3>& extent) { return uint64_t{extent[0]} * extent[1] * extent[2]; }

void setFloatMode([[maybe_unused]] bool keepsDenormals) {
#ifdef __x86_64__
  constexpr unsigned kAllMasked = 0x1f80;
  constexpr unsigned kFlushDenormals = 0x8040;
  _mm_setcsr(keepsDenormals ? kAllMasked : kAllMasked | kFlushDenormals);
#endif
}

// What the workers of one dispatch share.
class Job {
 public:
  explicit Job(const ThreadSpace& dispatch) : dispatch(dispatch) {}

  void work(bool isFirst);

  void fail(const std::string& message) {
    const std::lock_guard lock(mutex_);
    if (!failure_) failure_ = message;
    nextGroup_ = volume(dispatch.groups);
  }

  std::optional<uint64_t> takeGroup() {
    const uint64_t group = nextGroup_.fetch_add(1, std::memory_order_relaxed);
    return group < volume(dispatch.groups) ? std::optional(group) : std::nullopt;
  }

  // Most dispatches are over before a thread could start, so helpers come late and leave with the job.
  void callHelpersIfSlow() {
    if (calledHelpers_ || std::chrono::steady_clock::now() - start_ < kTimeBeforeHelp) return;
    calledHelpers_ = true;
    cpu_set_t cores;
    const int count = sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
    try {
      for (int i = 1; i < count && nextGroup_ < volume(dispatch.groups); ++i) {
        helpers_.emplace_back([this] { work(false); });
      }
    } catch (const std::system_error&) {
      // Fewer threads do the same work.
    }
  }

  std::optional<std::string> finish() {
    for (std::thread& helper : helpers_) helper.join();
    return failure_;
  }

  const ThreadSpace& dispatch;

 private:
  const std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  std::atomic<uint64_t> nextGroup_ = 0;
  std::mutex mutex_;
  std::optional<std::string> failure_;
  bool calledHelpers_ = false;
  std::vector<std::thread> helpers_;
};

// Runs whole groups on one host thread. A group's threads are fibers that take turns from barrier to barrier.
class Worker {
 public:
  Worker(Job& job, bool isFirst) : job_(job), isFirst_(isFirst), slm_(job.dispatch.entry->slmBytes) {
    for (uint64_t i = 0; i < volume(job.dispatch.threads); ++i) fibers_.push_back(FiberPool::instance().take());
  }
  Worker(const Worker&) = delete;
  ~Worker() {
    for (std::unique_ptr<Fiber>& fiber : fibers_) FiberPool::instance().give(std::move(fiber));
  }

  void run() {
    current = this;
    if (!beginGroup()) return;
    for (const std::unique_ptr<Fiber>& fiber : fibers_) {
      getcontext(&fiber->context);
      fiber->context.uc_stack = {.ss_sp = fiber->stack, .ss_size = kStackBytes};
      makecontext(&fiber->context, fiberMain, 0);
    }
    while (runGroup() && beginGroup()) {
    }
    if (message[0] != '\0') job_.fail(message);
  }

  Thread& thread() { return running_->thread; }
  bool isAlone() const { return fibers_.size() == 1; }
  void yield() { swapcontext(&running_->context, &scheduler_); }

  static inline thread_local Worker* current = nullptr;
  char message[400] = "";

 private:
  static void fiberMain() {
    Worker& worker = *current;
    const ThreadSpace& dispatch = worker.job_.dispatch;
    setFloatMode(dispatch.entry->keepsDenormals);
    for (;;) {
      dispatch.entry->run(dispatch.arguments.data());
      if (worker.isAlone() && worker.beginGroup()) continue;
      worker.running_->finished = true;
      worker.yield();
    }
  }

  bool beginGroup() {
    if (isFirst_) job_.callHelpersIfSlow();
    const std::optional<uint64_t> group = job_.takeGroup();
    if (!group) return false;
    const ThreadSpace& dispatch = job_.dispatch;
    std::ranges::fill(slm_, kUninitialised);
    for (size_t i = 0; i < fibers_.size(); ++i) {
      fibers_[i]->thread = {&dispatch,
                            coordinates(i, dispatch.threads),
                            coordinates(*group, dispatch.groups),
                            {.kind = Binding::Kind::Buffer, .data = slm_.data()}};
      fibers_[i]->finished = false;
    }
    return true;
  }

  bool runGroup() {
    for (;;) {
      size_t finished = 0;
      for (const std::unique_ptr<Fiber>& fiber : fibers_) {
        running_ = fiber.get();
        swapcontext(&scheduler_, &fiber->context);
        if (message[0] != '\0') return false;
        finished += fiber->finished;
      }
      if (finished == fibers_.size()) return true;
      if (finished != 0) {
        job_.fail("some threads of a group returned while others wait at cm_barrier, which hangs a GPU");
        return false;
      }
    }
  }

  Job& job_;
  const bool isFirst_;
  std::vector<std::byte> slm_;
  std::vector<std::unique_ptr<Fiber>> fibers_;
  Fiber* running_ = nullptr;
  ucontext_t scheduler_{};
};

void Job::work(bool isFirst) {
  try {
    Worker(*this, isFirst).run();
  } catch (const std::bad_alloc&) {
    if (isFirst) fail("there is no memory for the threads' stacks");
  }
}

unsigned query(cm_detail::ThreadQuery query, unsigned dimension) {
  if (dimension > 2) fault("a thread or group has no dimension {}", dimension);
  const Thread& thread = currentThread();
  switch (query) {
    case cm_detail::ThreadQuery::LocalId: return thread.localId[dimension];
    case cm_detail::ThreadQuery::LocalSize: return thread.dispatch->threads[dimension];
    case cm_detail::ThreadQuery::GroupId: return thread.groupId[dimension];
    case cm_detail::ThreadQuery::GroupCount: return thread.dispatch->groups[dimension];
  }
  return 0;
}

}  // namespace

Thread& currentThread() { return Worker::current->thread(); }

void faultWith(fmt::string_view format, fmt::format_args values) {
  Worker& worker = *Worker::current;
  const Thread& thread = worker.thread();
  fmt::format("thread {} of group {},{},{}: {}", thread.localId[0], thread.groupId[0], thread.groupId[1],
              thread.groupId[2], fmt::vformat(format, values))
      .copy(worker.message, sizeof worker.message - 1);
  for (;;) worker.yield();
}

const cm_detail::DeviceServices& deviceServices() {
  static const cm_detail::DeviceServices services = [] {
    cm_detail::DeviceServices table{};
    table.fault = [](const char* message) { fault("{}", message); };
    table.query = query;
    table.barrier = [] {
      if (!Worker::current->isAlone()) Worker::current->yield();
    };
    addMemoryServices(table);
    addRegisterServices(table);
    return table;
  }();
  return services;
}

std::optional<std::string> execute(const ThreadSpace& dispatch) {
  *dispatch.entry->services = &deviceServices();
  Job job(dispatch);
  job.work(true);
  return job.finish();
}

}  // namespace cl2cm::cmrt
