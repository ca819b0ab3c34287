// Queues, events and commands. Whatever changes in them belongs to the Scheduler and its lock.
#pragma once

#include <deque>
#include <memory>
#include <vector>

#include "common/observer/observer.h"
#include "runtime_shim/core/backend.h"
#include "runtime_shim/core/context.h"

namespace cl2cm::runtime {

class Event;

class Command {
 public:
  virtual ~Command() = default;
  // `time` starts as now, and the command may narrow it. An end of zero stands for the moment of return.
  virtual void run(Interval& time) = 0;
  virtual void describe(CommandRecord&) const {}
};

class Queue : public Object<Queue, cl_command_queue, ObjectKind::Queue, CL_INVALID_COMMAND_QUEUE> {
 public:
  Queue(Context& context, cl_command_queue_properties flags, std::vector<cl_queue_properties> properties);
  ~Queue();

  Device& device() const { return context->device; }
  bool isInOrder() const { return !(flags & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE); }
  // A command's failure is also reported once by the next wait on its queue, since few hosts look at every event.
  void noteFault(cl_int code) { fault_ = code; }
  cl_int takeFault() { return fault_ == CL_SUCCESS ? CL_SUCCESS : fault_.exchange(CL_SUCCESS); }

  const Ref<Context> context;
  const cl_command_queue_properties flags;
  const std::vector<cl_queue_properties> properties;
  const uint64_t id;

 private:
  friend class Scheduler;
  std::atomic<cl_int> fault_ = CL_SUCCESS;
  std::deque<Ref<Event>> unfinished_;
  Event* unfinishedBarrier_ = nullptr;  // the latest, in an out-of-order queue
};

class Event : public Object<Event, cl_event, ObjectKind::Event, CL_INVALID_EVENT> {
 public:
  struct Callback {
    cl_int status;
    void(CL_CALLBACK* function)(cl_event, cl_int, void*);
    void* userData;
  };

  // A user event.
  explicit Event(Context& context);
  // A command that does nothing, such as a marker, is null.
  Event(Queue& queue, cl_command_type type, std::vector<Ref<Event>> waitList, std::unique_ptr<Command> command);

  cl_int status() const { return status_; }
  bool isFinished() const { return status_ <= CL_COMPLETE; }
  uint64_t queuedTime() const { return queuedTime_; }
  // Valid once the event is finished.
  Interval runTime() const { return runTime_; }

  const Ref<Context> context;
  const Ref<Queue> queue;  // null for a user event
  const cl_command_type type;
  const uint64_t id;

 private:
  friend class Scheduler;
  std::atomic<cl_int> status_ = CL_SUBMITTED;
  std::vector<Ref<Event>> waitList_;
  size_t finishedPrefix_ = 0;  // of the wait list
  std::unique_ptr<Command> command_;
  std::vector<Callback> callbacks_;
  uint64_t queuedTime_ = 0;
  Interval runTime_;
};

}  // namespace cl2cm::runtime
