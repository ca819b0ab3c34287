#include "runtime_shim/core/scheduler.h"

#include <algorithm>
#include <chrono>
#include <thread>

#include "runtime_shim/core/failure.h"
#include "runtime_shim/core/threads.h"

namespace cl2cm::runtime {
namespace {

using namespace std::chrono_literals;

constexpr auto kTick = 1ms;
constexpr unsigned kIdleTicksBeforeSleep = 30;
// Nanoseconds for which a command is left to its host thread, which is likely to wait for it.
constexpr uint64_t kGrace = 200'000;
constexpr auto kCallbackPatience = 20ms;
constexpr auto kExitPatience = 2s;
// Past this many, enqueuing runs commands, which bounds the memory of a host that never waits.
constexpr size_t kMaxUnfinished = 4096;

thread_local bool isDispatcher = false;
thread_local unsigned callbackDepth = 0;

bool isRunnable(const Event& step) { return step.queue && step.status() == CL_SUBMITTED; }

template <typename Function>
void unlocked(std::unique_lock<std::mutex>& lock, const Function& function) {
  lock.unlock();
  function();
  lock.lock();
}

}  // namespace

template <typename Report>
void Scheduler::report(const Event& event, const Report& report) {
  if (observers_.empty()) return;
  std::vector<uint64_t> inputs;
  for (const Ref<Event>& input : event.waitList_) inputs.push_back(input->id);
  CommandRecord record{event.id, event.queue->id, event.type, inputs};
  if (event.command_) event.command_->describe(record);
  for (const auto& observer : observers_) report(*observer, record);
}

void Scheduler::enqueue(Event& event) {
  report(event, [&](Observer& observer, const CommandRecord& record) { observer.enqueued(record, event.queuedTime_); });
  Queue& queue = *event.queue;
  Lock lock(mutex_);
  activeQueues_.reserve(activeQueues_.size() + 1);
  if (!queue.isInOrder()) orderOutOfOrderCommand(event);
  queue.unfinished_.emplace_back(&event);
  if (queue.unfinished_.size() == 1) activeQueues_.push_back(&queue);
  if (!queue.isInOrder() && event.type == CL_COMMAND_BARRIER) queue.unfinishedBarrier_ = &event;
  ++enqueued_;
  wakeDispatcher(false);
  if (queue.unfinished_.size() > kMaxUnfinished && callbackDepth == 0) {
    Ref<Event> older = queue.unfinished_[kMaxUnfinished / 2];
    if (nextStepTowards(*older).queue) waitLocked(lock, *older, true);
    lock.unlock();
  }
}

void Scheduler::orderOutOfOrderCommand(Event& event) {
  Queue& queue = *event.queue;
  if ((event.type == CL_COMMAND_MARKER || event.type == CL_COMMAND_BARRIER) && event.waitList_.empty()) {
    event.waitList_.assign(queue.unfinished_.begin(), queue.unfinished_.end());
  } else if (queue.unfinishedBarrier_) {
    event.waitList_.emplace_back(queue.unfinishedBarrier_);
  }
}

Event* Scheduler::firstUnfinishedInput(Event& event) {
  for (size_t& i = event.finishedPrefix_; i < event.waitList_.size(); ++i) {
    if (!event.waitList_[i]->isFinished()) return event.waitList_[i].get();
  }
  return nullptr;
}

// What an unfinished event is held up by: a user event, a running command or one that can run now.
Event& Scheduler::nextStepTowards(Event& event) {
  for (Event* step = &event;;) {
    if (step->queue && step->queue->isInOrder()) step = step->queue->unfinished_.front().get();
    Event* input = isRunnable(*step) ? firstUnfinishedInput(*step) : nullptr;
    if (!input) return *step;
    step = input;
  }
}

Event* Scheduler::findRunnable() const {
  Event* oldest = nullptr;
  for (Queue* queue : activeQueues_) {
    for (const Ref<Event>& event : queue->unfinished_) {
      const bool found = isRunnable(*event) && !firstUnfinishedInput(*event);
      if (found && (!oldest || event->id < oldest->id)) oldest = event.get();
      if (found || queue->isInOrder()) break;
    }
  }
  return oldest;
}

void Scheduler::flush() {
  const Lock lock(mutex_);
  if (!flushed_ && findRunnable()) wakeDispatcher(true);
}

void Scheduler::wait(Event& event) {
  const uint64_t start = observers_.empty() ? 0 : now();
  {
    Lock lock(mutex_);
    waitLocked(lock, event, false);
  }
  for (const auto& observer : observers_) observer->waited(event.id, {start, now()});
}

void Scheduler::finish(Queue& queue) { finishQueue(queue, false); }

void Scheduler::drain(Queue& queue) {
  if (callbackDepth == 0) finishQueue(queue, true);
}

void Scheduler::finishQueue(Queue& queue, bool stopAtUserEvent) {
  const uint64_t start = observers_.empty() ? 0 : now();
  Ref<Event> last;
  std::vector<Ref<Event>> others;
  {
    Lock lock(mutex_);
    if (queue.unfinished_.empty()) return awaitCallbacks(lock);
    last = queue.unfinished_.back();
    if (!queue.isInOrder()) others.assign(queue.unfinished_.begin(), queue.unfinished_.end());
    for (const Ref<Event>& event : others) waitLocked(lock, *event, stopAtUserEvent);
    waitLocked(lock, *last, stopAtUserEvent);
  }
  for (const auto& observer : observers_) observer->waited(last->id, {start, now()});
}

void Scheduler::waitLocked(Lock& lock, Event& event, bool stopAtUserEvent) {
  while (!event.isFinished()) {
    Event& step = nextStepTowards(event);
    if (stopAtUserEvent && !step.queue) break;
    if (isRunnable(step) && (hasStackForKernels() || !wakeDispatcher(true))) {
      execute(lock, step);
      if (activeQueues_.size() > 1) wakeDispatcher(false);
      continue;
    }
    if (findRunnable()) wakeDispatcher(true);
    ++sleepingWaiters_;
    progress_.wait(lock);
    --sleepingWaiters_;
  }
  if (!activeQueues_.empty()) wakeDispatcher(false);
  awaitCallbacks(lock);
}

// Hosts often expect callbacks to have run when a wait returns. But a callback may itself be waiting for the host.
void Scheduler::awaitCallbacks(Lock& lock) {
  if (!dispatcherInCallbacks_ || callbackDepth > 0) return;
  ++sleepingWaiters_;
  progress_.wait_for(lock, kCallbackPatience, [&] { return !dispatcherInCallbacks_; });
  --sleepingWaiters_;
}

void Scheduler::execute(Lock& lock, Event& event) {
  Ref<Event> keep(&event);
  setStatus(lock, event, CL_RUNNING);
  cl_int status = CL_COMPLETE;
  unlocked(lock, [&] { status = runCommand(event); });
  retire(event);
  setStatus(lock, event, status);
  // The last reference may end a context, which calls the host back.
  unlocked(lock, [&] { keep = nullptr; });
}

cl_int Scheduler::runCommand(Event& event) {
  const bool timed = !observers_.empty() || (event.queue->flags & CL_QUEUE_PROFILING_ENABLE);
  Interval time{timed ? now() : 0, 0};
  cl_int status = CL_COMPLETE;
  if (std::ranges::any_of(event.waitList_, [](const Ref<Event>& input) { return input->status() < 0; })) {
    status = CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;
  } else if (event.command_) {
    status = catchFailure([&] { event.command_->run(time); });
    if (status != CL_COMPLETE) event.queue->noteFault(status);
  }
  if (timed && time.end == 0) time.end = now();
  event.runTime_ = time;
  catchFailure([&] {
    report(event, [&](Observer& observer, const CommandRecord& record) { observer.completed(record, time, status); });
  });
  ++callbackDepth;
  event.command_.reset();
  event.waitList_.clear();
  --callbackDepth;
  return status;
}

void Scheduler::retire(Event& event) {
  Queue& queue = *event.queue;
  if (queue.unfinishedBarrier_ == &event) queue.unfinishedBarrier_ = nullptr;
  queue.unfinished_.erase(std::ranges::find(queue.unfinished_, &event, &Ref<Event>::get));
  if (queue.unfinished_.empty()) std::erase(activeQueues_, &queue);
}

void Scheduler::setStatus(Lock& lock, Event& event, cl_int status) {
  event.status_ = status;
  if (status <= CL_COMPLETE && sleepingWaiters_ > 0) progress_.notify_all();
  for (;;) {
    const auto due =
        std::ranges::find_if(event.callbacks_, [&](const auto& callback) { return status <= callback.status; });
    if (due == event.callbacks_.end()) break;
    const Event::Callback callback = *due;
    event.callbacks_.erase(due);
    if (isDispatcher) dispatcherInCallbacks_ = true;
    // Later commands need not wait for a slow callback.
    if (!activeQueues_.empty()) wakeDispatcher(false);
    ++callbackDepth;
    unlocked(lock,
             [&] { callback.function(event.handle(), status < 0 ? status : callback.status, callback.userData); });
    --callbackDepth;
  }
  if (isDispatcher && std::exchange(dispatcherInCallbacks_, false)) progress_.notify_all();
}

bool Scheduler::setUserStatus(Event& event, cl_int status) {
  const Ref<Event> keep(&event);
  Lock lock(mutex_);
  if (event.isFinished()) return false;
  setStatus(lock, event, status);
  if (findRunnable()) wakeDispatcher(true);
  return true;
}

void Scheduler::addCallback(Event& event, Event::Callback callback) {
  const Ref<Event> keep(&event);
  Lock lock(mutex_);
  const cl_int status = event.status_;
  if (status > callback.status) return event.callbacks_.push_back(callback);
  lock.unlock();
  callback.function(event.handle(), status < 0 ? status : callback.status, callback.userData);
}

// Returns false if there is no dispatcher and none can be started.
bool Scheduler::wakeDispatcher(bool urgently) {
  flushed_ |= urgently;
  if (dispatcher_ == Dispatcher::Absent) {
    if (!startThread("cl2cm-queue", [this] { dispatch(); })) return false;
    dispatcher_ = Dispatcher::Ticking;
  } else if (dispatcher_ == Dispatcher::Asleep || (dispatcher_ == Dispatcher::Ticking && urgently)) {
    dispatcher_ = Dispatcher::Ticking;
    dispatcherWork_.notify_one();
  }
  return true;
}

void Scheduler::dispatch() {
  isDispatcher = true;
  Lock lock(mutex_);
  uint64_t seen = 0;
  for (unsigned idleTicks = 0;;) {
    Event* event = exiting_ && sleepingWaiters_ == 0 && !flushed_ ? nullptr : findRunnable();
    if (event && (flushed_ || sleepingWaiters_ > 0 || now() - event->queuedTime_ > kGrace)) {
      dispatcher_ = Dispatcher::Working;
      execute(lock, *event);
      continue;
    }
    flushed_ = false;
    if (exiting_) progress_.notify_all();
    idleTicks = event || std::exchange(seen, enqueued_) != enqueued_ ? 0 : idleTicks + 1;
    if (idleTicks < kIdleTicksBeforeSleep) {
      dispatcher_ = Dispatcher::Ticking;
      dispatcherWork_.wait_for(lock, kTick);
    } else {
      dispatcher_ = Dispatcher::Asleep;
      dispatcherWork_.wait(lock);
    }
  }
}

void Scheduler::stopForExit() {
  // A signal handler may call exit on the very thread that holds the lock.
  Lock lock(mutex_, std::defer_lock);
  for (const auto deadline = std::chrono::steady_clock::now() + kExitPatience; !lock.try_lock();) {
    if (std::chrono::steady_clock::now() > deadline) return;
    std::this_thread::sleep_for(kTick);
  }
  exiting_ = true;
  flushed_ = false;
  if (!isDispatcher) progress_.wait_for(lock, kExitPatience, [&] { return dispatcher_ != Dispatcher::Working; });
}

// A command that another thread was running is half done in the child. It fails there, and its objects leak.
void Scheduler::afterFork() {
  reinitialize(progress_);
  reinitialize(dispatcherWork_);
  dispatcher_ = Dispatcher::Absent;
  sleepingWaiters_ = 0;
  flushed_ = dispatcherInCallbacks_ = false;
  std::vector<Event*> interrupted;
  for (Queue* queue : activeQueues_) {
    for (const Ref<Event>& event : queue->unfinished_) {
      if (event->status() == CL_RUNNING) interrupted.push_back(event.get());
    }
  }
  for (Event* event : interrupted) {
    event->retain();
    retire(*event);
    event->status_ = CL_OUT_OF_RESOURCES;
    event->queue->noteFault(CL_OUT_OF_RESOURCES);
  }
}

}  // namespace cl2cm::runtime
