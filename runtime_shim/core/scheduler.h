#pragma once

#include <condition_variable>
#include <mutex>
#include <span>
#include <vector>

#include "runtime_shim/core/event.h"

namespace cl2cm::runtime {

// Runs commands in an order that their queues and wait lists allow.
//
// A host thread that waits runs the commands that it waits for, so a launch followed by clFinish wakes no thread. What
// nobody waits for is run by the dispatcher thread: at once after a flush, and otherwise at its next tick.
class Scheduler {
 public:
  explicit Scheduler(std::span<const std::unique_ptr<Observer>> observers) : observers_(observers) {}

  void enqueue(Event& event);
  void flush();
  void wait(Event& event);
  void finish(Queue& queue);
  // Like finish, but it returns when a user event is in the way, and does nothing inside a callback.
  void drain(Queue& queue);

  // Returns false if the status has been set before.
  bool setUserStatus(Event& event, cl_int status);
  void addCallback(Event& event, Event::Callback callback);

  // Stops the dispatcher from starting work on memory that the host is about to tear down.
  void stopForExit();
  void afterFork();

 private:
  using Lock = std::unique_lock<std::mutex>;
  enum class Dispatcher : uint8_t { Absent, Asleep, Ticking, Working };

  static Event* firstUnfinishedInput(Event& event);
  static Event& nextStepTowards(Event& event);
  Event* findRunnable() const;
  void orderOutOfOrderCommand(Event& event);
  void waitLocked(Lock& lock, Event& event, bool stopAtUserEvent);
  void awaitCallbacks(Lock& lock);
  void finishQueue(Queue& queue, bool stopAtUserEvent);
  void execute(Lock& lock, Event& event);
  cl_int runCommand(Event& event);
  void retire(Event& event);
  void setStatus(Lock& lock, Event& event, cl_int status);
  template <typename Report>
  void report(const Event& event, const Report& report);
  bool wakeDispatcher(bool urgently);
  void dispatch();

  std::span<const std::unique_ptr<Observer>> observers_;
  std::mutex& mutex_ = globalMutex(GlobalLock::Scheduler);
  std::vector<Queue*> activeQueues_;  // those with unfinished commands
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
