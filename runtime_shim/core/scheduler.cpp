#include "runtime_shim/core/scheduler.h"

#include <algorithm>
#include <chrono>
#include <thread>

#include "runtime_shim/core/failure.h"
#include "runtime_shim/core/overlap.h"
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
  if (!queue.isInOrder()) orderOutOfOrderCommand(event);
  if (Event* gate = event.command_ ? event.command_->prerequisite() : nullptr) event.waitList_.emplace_back(gate);
  event.retain();
  queue.unfinished_.append(event);
  if (!queue.isInOrder() && event.type == CL_COMMAND_BARRIER) queue.unfinishedBarrier_ = &event;
  if (!queue.isInOrder() || queue.unfinished_.size() == 1) arm(event);
  ++enqueued_;
  wakeDispatcher(false);
  if (queue.unfinished_.size() > std::max(kMaxUnfinished, 2 * queue.heldBack_) && callbackDepth == 0)
    throttle(lock, queue);
}

void Scheduler::throttle(Lock& lock, Queue& queue) {
  for (bool shrinks = true; shrinks && queue.unfinished_.size() > kMaxUnfinished / 2;) {
    Ref<Event> oldest = queue.unfinished_.front();
    waitLocked(lock, *oldest, {UINT64_MAX, true});
    shrinks = oldest->isFinished();
    queue.heldBack_ = shrinks ? 0 : queue.unfinished_.size();
    unlocked(lock, [&] { oldest = nullptr; });
  }
}

void Scheduler::orderOutOfOrderCommand(Event& event) {
  Queue& queue = *event.queue;
  event.followsAllEarlier_ =
      (event.type == CL_COMMAND_MARKER || event.type == CL_COMMAND_BARRIER) && event.waitList_.empty();
  if (event.followsAllEarlier_) {
    for (Event* earlier = queue.unfinished_.back(); earlier; earlier = Event::QueueList::previous(*earlier)) {
      event.waitList_.emplace_back(earlier);
      if (earlier->followsAllEarlier_) break;
    }
    std::ranges::reverse(event.waitList_);
  } else if (queue.unfinishedBarrier_) {
    event.waitList_.emplace_back(queue.unfinishedBarrier_);
  }
}

// For a command whose turn has come in its queue.
void Scheduler::arm(Event& event) {
  Event* input = firstUnfinishedInput(event);
  (input ? input->watchers_ : ready_).append(event);
}

Event* Scheduler::firstUnfinishedInput(Event& event) {
  for (size_t& i = event.finishedPrefix_; i < event.waitList_.size(); ++i) {
    if (!event.waitList_[i]->isFinished()) return event.waitList_[i].get();
  }
  return nullptr;
}

// What an unfinished event is held up by: a user event, a gate, a running command or one that can run now.
Event& Scheduler::nextStepTowards(Event& event, Path& path) {
  for (Event* step = path.empty() ? &event : path.back().get();; path.emplace_back(step)) {
    if (step->queue && step->queue->isInOrder()) step = step->queue->unfinished_.front();
    Event* input = isRunnable(*step) ? firstUnfinishedInput(*step) : nullptr;
    if (!input) return *step;
    step = input;
  }
}

void Scheduler::flush() {
  const Lock lock(mutex_);
  if (!flushed_ && ready_.front()) wakeDispatcher(true);
}

void Scheduler::wait(Event& event) {
  const bool isObserved = !observers_.empty() && event.context;
  const uint64_t start = isObserved ? now() : 0;
  {
    Lock lock(mutex_);
    waitLocked(lock, event, {event.id});
  }
  if (!isObserved) return;
  for (const auto& observer : observers_) observer->waited(event.id, {start, now()});
}

void Scheduler::finish(Queue& queue) { finishQueue(queue, false); }

void Scheduler::drain(Queue& queue) {
  if (callbackDepth == 0) finishQueue(queue, true);
}

void Scheduler::finishQueue(Queue& queue, bool stopsAtUserEvent) {
  const uint64_t start = observers_.empty() ? 0 : now();
  Ref<Event> last;
  std::vector<Ref<Event>> others;
  {
    Lock lock(mutex_);
    if (!queue.unfinished_.back()) return awaitCallbacks(lock);
    last = queue.unfinished_.back();
    for (Event* event = queue.unfinished_.front(); !queue.isInOrder() && event;
         event = Event::QueueList::next(*event)) {
      others.emplace_back(event);
    }
    for (const Ref<Event>& event : others) {
      // An input of the same queue has been waited for already, so a user event is in its way.
      const Event* input = isRunnable(*event) ? firstUnfinishedInput(*event) : nullptr;
      if (!input || input->queue.get() != &queue) waitLocked(lock, *event, {last->id, stopsAtUserEvent});
    }
    waitLocked(lock, *last, {last->id, stopsAtUserEvent});
  }
  for (const auto& observer : observers_) observer->waited(last->id, {start, now()});
}

// References are dropped without the lock, since the last one may end a context, which calls the host back.
void Scheduler::waitLocked(Lock& lock, Event& event, WaitPolicy policy) {
  Path path;
  const struct Release {
    ~Release() {
      if (!path.empty()) unlocked(lock, [&] { path.clear(); });
    }
    Lock& lock;
    Path& path;
  } release{lock, path};
  while (!event.isFinished()) {
    if (!path.empty() && path.back()->isFinished()) {
      unlocked(lock, [&] { path.pop_back(); });
      continue;
    }
    Event& step = nextStepTowards(event, path);
    if (policy.stopsAtUserEvent && step.type == CL_COMMAND_USER) break;
    if (isRunnable(step) && (hasStackForKernels() || !wakeDispatcher(true))) {
      if (ready_.size() > 1) wakeDispatcher(false);
      execute(lock, step, policy.lastId);
      continue;
    }
    if (ready_.front()) wakeDispatcher(true);
    ++sleepingWaiters_;
    progress_.wait(lock);
    --sleepingWaiters_;
  }
  if (ready_.front()) wakeDispatcher(false);
  awaitCallbacks(lock);
}

// Hosts often expect callbacks to have run when a wait returns. But a callback may itself be waiting for the host.
void Scheduler::awaitCallbacks(Lock& lock) {
  if (!dispatcherInCallbacks_ || callbackDepth > 0) return;
  ++sleepingWaiters_;
  progress_.wait_for(lock, kCallbackPatience, [&] { return !dispatcherInCallbacks_; });
  --sleepingWaiters_;
}

// A host thread takes along only commands of the same queue, as it may not be waiting for others.
void Scheduler::gatherOverlapping(Batch& batch, uint64_t lastId) const {
  Event& first = *batch.items[0];
  const Queue& queue = *first.queue;
  const bool followsQueue = queue.isInOrder() && (!isDispatcher || ready_.size() == 1);
  // The times of an in-order queue's commands must not overlap.
  if (followsQueue && queue.isProfiled()) return;
  const auto next = followsQueue ? Event::QueueList::next : Event::StageList::next;
  Overlap overlap(pool_.threads());
  const auto admit = [&](const Event& event) {
    const auto awaitsStart = [](const Event::Callback& callback) { return callback.status > CL_COMPLETE; };
    return event.command_ && std::ranges::none_of(event.callbacks_, awaitsStart) && overlap.admit(*event.command_);
  };
  if (!next(first) || !admit(first)) return;
  for (Event* event = next(first); event && batch.size < std::size(batch.items); event = next(*event)) {
    const bool isWanted = isDispatcher || (event->queue.get() == &queue && event->id <= lastId);
    if (!isWanted || firstUnfinishedInput(*event) || !admit(*event)) break;
    batch.items[batch.size++] = event;
  }
  batch.nanoseconds = overlap.nanoseconds();
}

void Scheduler::execute(Lock& lock, Event& event, uint64_t lastId) {
  Batch batch;
  batch.items[batch.size++] = &event;
  gatherOverlapping(batch, lastId);
  for (Event* member : batch.events()) {
    if (!member->queue->isInOrder() || member == member->queue->unfinished_.front()) ready_.remove(*member);
    running_.append(*member);
    member->status_ = CL_RUNNING;
  }
  callBack(lock, event);
  unlocked(lock, [&] {
    if (batch.size == 1) {
      perform(event);
    } else {
      pool_.run(batch.size, batch.nanoseconds / static_cast<float>(batch.size),
                [&](uint64_t begin, uint64_t end, unsigned) {
                  while (begin < end) perform(*batch.items[begin++]);
                });
    }
    for (Event* member : batch.events()) conclude(*member);
  });
  for (Event* member : batch.events()) retire(*member, member->failure_.code);
  for (Event* member : batch.events()) callBack(lock, *member);
  unlocked(lock, [&] {
    for (Event* member : batch.events()) member->release();
  });
}

// This may be on a thread of the pool, and so calls nothing of the host's.
void Scheduler::perform(Event& event) const {
  const bool timed = !observers_.empty() || event.queue->isProfiled();
  event.runTime_.begin = timed ? now() : 0;
  if (std::ranges::any_of(event.waitList_, [](const Ref<Event>& input) { return input->status() < 0; })) {
    event.failure_.code = CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;
  } else if (event.command_) {
    try {
      event.command_->run(event.runTime_);
    } catch (...) {
      event.failure_ = currentFailure();
    }
  }
  if (timed && event.runTime_.end == 0) event.runTime_.end = now();
}

void Scheduler::conclude(Event& event) {
  const cl_int status = event.failure_.code;
  catchFailure([&] {
    report(event, [&](Observer& observer, const CommandRecord& record) {
      observer.completed(record, event.runTime_, status);
    });
  });
  ++callbackDepth;
  if (status != CL_COMPLETE && status != CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST) {
    event.queue->noteFault(reportFailure(event.failure_));
    CommandRecord record;
    event.command_->describe(record);
    event.context->reportLostWork(record.launch ? record.launch->signature->name : std::string_view(), event.failure_);
  }
  event.command_.reset();
  event.waitList_.clear();
  --callbackDepth;
}

void Scheduler::retire(Event& event, cl_int status) {
  Queue& queue = *event.queue;
  if (queue.unfinishedBarrier_ == &event) queue.unfinishedBarrier_ = nullptr;
  running_.remove(event);
  queue.unfinished_.remove(event);
  settle(event, status);
  Event* next = queue.unfinished_.front();
  if (!next) queue.heldBack_ = 0;
  if (next && queue.isInOrder() && isRunnable(*next)) arm(*next);
}

void Scheduler::settle(Event& event, cl_int status) {
  event.status_ = status;
  while (Event* watcher = event.watchers_.front()) {
    event.watchers_.remove(*watcher);
    arm(*watcher);
  }
  if (sleepingWaiters_ > 0) progress_.notify_all();
}

void Scheduler::callBack(Lock& lock, Event& event) {
  const cl_int status = event.status_;
  for (;;) {
    const auto due =
        std::ranges::find_if(event.callbacks_, [&](const auto& callback) { return status <= callback.status; });
    if (due == event.callbacks_.end()) break;
    const Event::Callback callback = *due;
    event.callbacks_.erase(due);
    if (isDispatcher) dispatcherInCallbacks_ = true;
    // Later commands need not wait for a slow callback.
    if (ready_.front()) wakeDispatcher(false);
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
  settle(event, status);
  callBack(lock, event);
  if (ready_.front()) wakeDispatcher(true);
  return true;
}

Ref<Event> Scheduler::makeGate() {
  Ref<Event> gate = makeRef<Event>();
  gate->retain();
  const Lock lock(mutex_);
  closedGates_.append(*gate);
  return gate;
}

void Scheduler::openGate(Event& gate) {
  const Lock lock(mutex_);
  if (gate.isFinished()) return;
  const bool isWatched = gate.watchers_.front();
  closedGates_.remove(gate);
  settle(gate, CL_COMPLETE);
  gate.release();
  if (isWatched) wakeDispatcher(false);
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
    Event* event = exiting_ && sleepingWaiters_ == 0 && !flushed_ ? nullptr : ready_.front();
    if (event && (flushed_ || sleepingWaiters_ > 0 || now() - event->queuedTime_ > kGrace)) {
      dispatcher_ = Dispatcher::Working;
      execute(lock, *event, UINT64_MAX);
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
  while (Event* event = running_.front()) {
    retire(*event, CL_OUT_OF_RESOURCES);
    event->queue->noteFault(CL_OUT_OF_RESOURCES);
  }
  while (Event* gate = closedGates_.front()) {
    closedGates_.remove(*gate);
    settle(*gate, CL_COMPLETE);
  }
}

}  // namespace cl2cm::runtime
