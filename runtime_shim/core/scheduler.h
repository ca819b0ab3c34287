#pragma once

#include <condition_variable>
#include <mutex>
#include <span>
#include <vector>

#include "runtime_shim/core/event.h"
#include "runtime_shim/core/thread_pool.h"

namespace cl2cm::runtime {

// Runs commands in an order that their queues and wait lists allow.
//
// A host thread that waits runs the commands that it waits for, so a launch followed by clFinish wakes no thread. What
// nobody waits for is run by the dispatcher thread: at once after a flush, and otherwise at its next tick. Either
// may take along commands that can overlap with the one at hand. Those of an in-order queue still finish in order.
//
// A launch with a pipeline is handed to its device as soon as all that it follows has been. Whoever waits for it
// collects it, and otherwise the dispatcher does so at the first tick after the device is done.
class Scheduler {
 public:
  Scheduler(std::span<const std::unique_ptr<Observer>> observers, ThreadPool& pool)
      : observers_(observers), pool_(pool) {}

  // They belong to one queue, and nothing comes between them.
  void enqueue(std::span<const Ref<Event>> events);
  void flush();
  void wait(Event& event);
  void finish(Queue& queue);
  // Like finish, but it returns when a user event is in the way, and does nothing inside a callback.
  void drain(Queue& queue);

  // The commands that must end before this shared memory may go.
  std::vector<Ref<Event>> usersOf(const Context& context, const Allocation& allocation);
  static bool isInCallback();

  // Returns false if the status has been set before.
  bool setUserStatus(Event& event, cl_int status);
  void addCallback(Event& event, Event::Callback callback);

  // Commands and threads may wait for a gate. In the child of a fork, all are open.
  Ref<Event> makeGate();
  void openGate(Event& gate);

  // Stops the dispatcher from starting work on memory that the host is about to tear down.
  void stopForExit();
  void afterFork();

 private:
  using Lock = std::unique_lock<std::mutex>;
  enum class Dispatcher : uint8_t { Absent, Asleep, Ticking, Working };

  // The events by which the one that a thread waits for is held up, each by the next.
  using Path = std::vector<Ref<Event>>;
  struct WaitPolicy {
    uint64_t lastId = 0;  // of the commands that may be taken along
    bool stopsAtUserEvent = false;
  };
  struct Batch {
    std::span<Event* const> events() const { return {items, size}; }
    Event* items[64];
    size_t size = 0;
    float nanoseconds = 0;
  };

  static Event* firstUnfinishedInput(Event& event);
  static Event& nextStepTowards(Event& event, Path& path);
  static void orderOutOfOrderCommand(Event& event);
  static Event* firstInputInTheWay(Event& event);
  Event& firstToTouchMemoryOf(Event& event) const;
  void append(Event& event);
  void throttle(Lock& lock, Queue& queue);
  void arm(Event& event);
  void waitLocked(Lock& lock, Event& event, WaitPolicy policy);
  void awaitCallbacks(Lock& lock);
  void finishQueue(Queue& queue, bool stopsAtUserEvent);
  void gatherOverlapping(Batch& batch, uint64_t lastId) const;
  void execute(Lock& lock, Event& event, uint64_t lastId);
  void handOver(Lock& lock, Event& event);
  bool handOverNext(Lock& lock, uint64_t lastId);
  bool collectFinishedWork(Lock& lock);
  bool isTimed(const Event& event) const { return !observers_.empty() || event.queue->isProfiled(); }
  template <typename Step>
  static void attempt(Event& event, const Step& step);
  void perform(Event& event) const;
  void awaitDevice(Event& event) const;
  void conclude(Event& event);
  void retire(Event& event, cl_int status);
  void settle(Event& event, cl_int status);
  void callBack(Lock& lock, Event& event);
  template <typename Report>
  void report(const Event& event, const Report& report);
  bool wakeDispatcher(bool urgently);
  void dispatch();

  std::span<const std::unique_ptr<Observer>> observers_;
  std::mutex& mutex_ = globalMutex(GlobalLock::Scheduler);
  ThreadPool& pool_;
  Event::StageList ready_;
  Event::StageList running_;
  Event::StageList inFlight_;
  Queue::BusyList busyQueues_;
  Event::QueueList closedGates_;  // each is retained
  std::condition_variable progress_;
  std::condition_variable dispatcherWork_;
  Dispatcher dispatcher_ = Dispatcher::Absent;
  unsigned sleepingWaiters_ = 0;
  uint64_t enqueued_ = 0;
  bool flushed_ = false;
  bool exiting_ = false;
  bool dispatcherInCallbacks_ = false;
};

}  // namespace cl2cm::runtime
