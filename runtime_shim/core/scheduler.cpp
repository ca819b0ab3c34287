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

void Scheduler::enqueue(std::span<const Ref<Event>> events) {
  for (const Ref<Event>& event : events) {
    report(*event,
           [&](Observer& observer, const CommandRecord& record) { observer.enqueued(record, event->queuedTime_); });
  }
  Queue& queue = *events[0]->queue;
  Lock lock(mutex_);
  for (const Ref<Event>& event : events) append(*event);
  ++enqueued_;
  wakeDispatcher(false);
  if (queue.unfinished_.size() > std::max(kMaxUnfinished, 2 * queue.heldBack_) && callbackDepth == 0)
    throttle(lock, queue);
}

void Scheduler::append(Event& event) {
  Queue& queue = *event.queue;
  if (!queue.isInOrder()) orderOutOfOrderCommand(event);
  if (Event* gate = event.command_ ? event.command_->prerequisite() : nullptr) event.waitList_.emplace_back(gate);
  event.retain();
  const Event* previous = queue.unfinished_.back();
  if (!previous) busyQueues_.append(queue);
  queue.unfinished_.append(event);
  if (!queue.isInOrder() && event.type == CL_COMMAND_BARRIER) queue.unfinishedBarrier_ = &event;
  if (!queue.isInOrder() || !previous || event.mayFollow(*previous)) arm(event);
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
  event.isArmed_ = true;
  Event* input = firstInputInTheWay(event);
  (input ? input->watchers_ : ready_).append(event);
}

Event* Scheduler::firstInputInTheWay(Event& event) {
  for (size_t& i = event.followedPrefix_; i < event.waitList_.size(); ++i) {
    if (!event.mayFollow(*event.waitList_[i])) return event.waitList_[i].get();
  }
  return nullptr;
}

Event* Scheduler::firstUnfinishedInput(Event& event) {
  for (size_t& i = event.finishedPrefix_; i < event.waitList_.size(); ++i) {
    if (!event.waitList_[i]->isFinished()) return event.waitList_[i].get();
  }
  return nullptr;
}

// What an unfinished event is held up by: a user event, a gate, a command that is running or in flight, or one that
// can run now.
Event& Scheduler::nextStepTowards(Event& event, Path& path) {
  for (Event* step = path.empty() ? &event : path.back().get();; path.emplace_back(step)) {
    if (step->queue && step->queue->isInOrder()) step = step->queue->unfinished_.front();
    Event* input = isRunnable(*step) || step->isInFlight_ ? firstUnfinishedInput(*step) : nullptr;
    if (!input) return *step;
    step = input;
  }
}

// Hosts forget to order commands of two queues, and get away with it on drivers that start each command at once.
Event& Scheduler::firstToTouchMemoryOf(Event& event) const {
  if (!event.command_) return event;
  for (Event* other = ready_.front(); other && other->id < event.id; other = Event::StageList::next(*other)) {
    if (other->queue.get() == event.queue.get()) break;
    const bool isBeside = other->command_ && &other->queue->device() == &event.queue->device();
    if (isBeside && !firstUnfinishedInput(*other) && conflict(*other->command_, *event.command_)) return *other;
  }
  return event;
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
    if (step.isInFlight_) {
      // The device gets all that it can take before this thread blocks.
      if (hasStackForKernels() && handOverNext(lock, policy.lastId)) continue;
      if (ready_.front()) wakeDispatcher(true);
      execute(lock, step, policy.lastId);
      continue;
    }
    if (isRunnable(step) && (hasStackForKernels() || !wakeDispatcher(true))) {
      if (ready_.size() > 1) wakeDispatcher(false);
      execute(lock, firstToTouchMemoryOf(step), policy.lastId);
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
    return event.command_ && !event.pipeline_ && std::ranges::none_of(event.callbacks_, awaitsStart) &&
           overlap.admit(*event.command_);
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
  if (event.pipeline_ && !event.isInFlight_) return handOver(lock, event);
  Batch batch;
  batch.items[batch.size++] = &event;
  if (!event.pipeline_) gatherOverlapping(batch, lastId);
  for (Event* member : batch.events()) {
    if (member->isArmed_) (std::exchange(member->isInFlight_, false) ? inFlight_ : ready_).remove(*member);
    running_.append(*member);
    member->status_ = CL_RUNNING;
  }
  callBack(lock, event);
  unlocked(lock, [&] {
    if (event.pipeline_) {
      awaitDevice(event);
    } else if (batch.size == 1) {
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

template <typename Step>
void Scheduler::attempt(Event& event, const Step& step) {
  if (std::ranges::any_of(event.waitList_, [](const Ref<Event>& input) { return input->status() < 0; })) {
    event.failure_ = {CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST};
    return;
  }
  try {
    step();
  } catch (...) {
    event.failure_ = currentFailure();
  }
}

// This may be on a thread of the pool, unless the command has no demand. Only such a one may call the host.
void Scheduler::perform(Event& event) const {
  event.runTime_.begin = isTimed(event) ? now() : 0;
  attempt(event, [&] {
    if (event.command_) event.command_->run(event.runTime_);
  });
  if (isTimed(event) && event.runTime_.end == 0) event.runTime_.end = now();
}

void Scheduler::handOver(Lock& lock, Event& event) {
  ready_.remove(event);
  running_.append(event);
  event.status_ = CL_RUNNING;
  callBack(lock, event);
  std::shared_ptr<DeviceWork> work;
  unlocked(lock, [&] {
    event.runTime_.begin = isTimed(event) ? now() : 0;
    attempt(event, [&] { work = event.command_->start(event.runTime_); });
  });
  event.work_ = std::move(work);
  running_.remove(event);
  inFlight_.append(event);
  event.isInFlight_ = true;
  event.isHandedOver_ = event.failure_.code == CL_SUCCESS;
  for (Event::StageList watchers = std::exchange(event.watchers_, {}); Event* watcher = watchers.front();) {
    watchers.remove(*watcher);
    arm(*watcher);
  }
  if (Event* next = Event::QueueList::next(event); next && !next->isArmed_ && next->mayFollow(event)) arm(*next);
  wakeDispatcher(false);
  if (sleepingWaiters_ > 0) progress_.notify_all();
}

bool Scheduler::handOverNext(Lock& lock, uint64_t lastId) {
  Event* event = ready_.front();
  while (event && !(event->pipeline_ && event->id <= lastId)) event = Event::StageList::next(*event);
  if (event) handOver(lock, *event);
  return event;
}

// A device works in order, so only its oldest launch is asked about. True if there is more for the dispatcher to do.
bool Scheduler::collectFinishedWork(Lock& lock) {
  std::vector<std::pair<Ref<Event>, std::shared_ptr<DeviceWork>>> oldest;
  for (Event* event = inFlight_.front(); event; event = Event::StageList::next(*event)) {
    const auto isBefore = [&](const auto& other) { return other.first->pipeline_ == event->pipeline_; };
    if (std::ranges::any_of(oldest, isBefore)) continue;
    const bool isFirst = !event->queue->isInOrder() || event == event->queue->unfinished_.front();
    if (isFirst && !firstUnfinishedInput(*event)) oldest.emplace_back(event, event->work_);
  }
  bool hasCollected = false;
  dispatcher_ = Dispatcher::Working;
  for (auto& [event, work] : oldest) {
    bool isDone = true;
    if (work) unlocked(lock, [&] { isDone = std::exchange(work, nullptr)->isDone(); });
    if (!isDone || !event->isInFlight_) continue;
    execute(lock, *event, 0);
    hasCollected = true;
  }
  unlocked(lock, [&] { oldest.clear(); });
  return hasCollected || (flushed_ && ready_.front());
}

void Scheduler::awaitDevice(Event& event) const {
  Interval& time = event.runTime_;
  if (event.isHandedOver_) {
    attempt(event, [&] {
      if (!event.work_) return;
      event.work_->await();
      const std::optional<Interval> measured = isTimed(event) ? event.work_->time() : std::nullopt;
      if (measured) time = {std::max(time.begin, measured->begin), measured->end};
    });
  }
  event.work_.reset();
  if (!isTimed(event)) return;
  if (time.end == 0) time.end = now();
  // The two clocks are matched anew each time, which must not make a queue's commands overlap.
  Queue& queue = *event.queue;
  if (queue.isInOrder()) time.begin = std::max(time.begin, queue.lastEnd_);
  time.end = std::max(time.end, time.begin);
  if (queue.isInOrder()) queue.lastEnd_ = time.end;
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
  if (!next) {
    queue.heldBack_ = 0;
    busyQueues_.remove(queue);
  } else if (!next->isArmed_ && isRunnable(*next)) {
    arm(*next);
  }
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

// A running command is counted without a look, as its thread may be destroying it.
std::vector<Ref<Event>> Scheduler::usersOf(const Context& context, const Allocation& allocation) {
  std::vector<Ref<Event>> users;
  const Lock lock(mutex_);
  for (Queue* queue = busyQueues_.front(); queue; queue = Queue::BusyList::next(*queue)) {
    if (queue->context.get() != &context) continue;
    for (Event* event = queue->unfinished_.back(); event; event = Event::QueueList::previous(*event)) {
      if (isRunnable(*event) && !(event->command_ && event->command_->mayUse(allocation))) continue;
      users.emplace_back(event);
      if (queue->isInOrder()) break;
    }
  }
  return users;
}

bool Scheduler::isInCallback() { return callbackDepth > 0; }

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
    if (inFlight_.front() && !exiting_ && collectFinishedWork(lock)) continue;
    flushed_ = false;
    if (exiting_) progress_.notify_all();
    idleTicks = event || inFlight_.front() || std::exchange(seen, enqueued_) != enqueued_ ? 0 : idleTicks + 1;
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
  while (Event* event = inFlight_.front()) {
    inFlight_.remove(*event);
    event->isInFlight_ = false;
    running_.append(*event);
  }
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
