// Queues and events. Whatever changes in them belongs to the Scheduler and its lock.
#pragma once

#include <memory>
#include <vector>

#include "runtime_shim/core/command.h"
#include "runtime_shim/core/context.h"
#include "runtime_shim/core/linked_list.h"

namespace cl2cm::runtime {

class Queue;

class Event : public Object<Event, cl_event, ObjectKind::Event, CL_INVALID_EVENT> {
 public:
  struct Callback {
    cl_int status;
    void(CL_CALLBACK* function)(cl_event, cl_int, void*);
    void* userData;
  };

  // A gate, which stands for work of the runtime's own and which no host sees.
  Event();
  // A user event.
  explicit Event(Context& context);
  // A command that does nothing, such as a marker, is null.
  Event(Queue& queue, cl_command_type type, std::vector<Ref<Event>> waitList, std::unique_ptr<Command> command);
  ~Event();

  cl_int status() const { return status_; }
  bool isFinished() const { return status_ <= CL_COMPLETE; }
  uint64_t queuedTime() const { return queuedTime_; }
  // Before it is enqueued.
  void backdateTo(const Event& earlier) { queuedTime_ = earlier.queuedTime_; }
  // Valid once the event is finished.
  Interval runTime() const { return runTime_; }

  const Ref<Context> context;  // null for a gate
  const Ref<Queue> queue;      // null for a gate or a user event
  const cl_command_type type = 0;
  const uint64_t id;

 private:
  friend class Queue;
  friend class Scheduler;
  ListLinks<Event> queueLinks_;
  ListLinks<Event> stageLinks_;
  using QueueList = LinkedList<Event, &Event::queueLinks_>;
  // A command whose turn has come is among the watchers of one of its inputs, then ready, and then running. One
  // with a pipeline is then in flight, and running once more while a thread waits for the device.
  using StageList = LinkedList<Event, &Event::stageLinks_>;

  bool mayFollow(const Event& earlier) const {
    return earlier.isFinished() || (earlier.isHandedOver_ && earlier.pipeline_ == pipeline_);
  }

  std::atomic<cl_int> status_ = CL_SUBMITTED;
  bool isArmed_ = false;  // its turn has come
  bool isInFlight_ = false;
  bool isHandedOver_ = false;       // its device has taken it
  bool followsAllEarlier_ = false;  // in an out-of-order queue
  std::vector<Ref<Event>> waitList_;
  size_t finishedPrefix_ = 0;  // of the wait list
  size_t followedPrefix_ = 0;  // the same for inputs that need only be handed over
  StageList watchers_;
  std::unique_ptr<Command> command_;
  const Backend* pipeline_ = nullptr;
  std::shared_ptr<DeviceWork> work_;
  Error failure_;
  std::vector<Callback> callbacks_;
  uint64_t queuedTime_ = 0;
  Interval runTime_;
};

class Queue : public Object<Queue, cl_command_queue, ObjectKind::Queue, CL_INVALID_COMMAND_QUEUE> {
 public:
  Queue(Context& context, ComputeDevice& device, cl_command_queue_properties flags,
        std::vector<cl_queue_properties> properties);
  ~Queue();

  ComputeDevice& device() const { return *device_; }
  bool isInOrder() const { return !(flags & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE); }
  bool isProfiled() const { return flags & CL_QUEUE_PROFILING_ENABLE; }
  // A command's failure is also reported once by the next wait on its queue, since few hosts look at every event.
  void noteFault(cl_int code) { fault_ = code; }
  cl_int takeFault() { return fault_ == CL_SUCCESS ? CL_SUCCESS : fault_.exchange(CL_SUCCESS); }

  const Ref<Context> context;
  const cl_command_queue_properties flags;
  const std::vector<cl_queue_properties> properties;
  const uint64_t id;

 private:
  friend class Scheduler;
  ListLinks<Queue> busyLinks_;
  using BusyList = LinkedList<Queue, &Queue::busyLinks_>;

  const Ref<ComputeDevice> device_;
  uint64_t lastEnd_ = 0;  // of a command with a pipeline
  std::atomic<cl_int> fault_ = CL_SUCCESS;
  Event::QueueList unfinished_;         // each is retained
  Event* unfinishedBarrier_ = nullptr;  // the latest, in an out-of-order queue
  size_t heldBack_ = 0;                 // how many were unfinished when a user event last kept the queue from shrinking
};

}  // namespace cl2cm::runtime
