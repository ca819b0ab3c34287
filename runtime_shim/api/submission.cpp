#include "runtime_shim/api/submission.h"

#include "runtime_shim/core/command_buffer.h"
#include "runtime_shim/core/platform.h"

namespace cl2cm::runtime {

Submission::Submission(cl_command_queue queue, cl_uint waitCount, const cl_event* waitList, cl_event* eventOut)
    : queue_(Queue::from(queue)), eventOut_(eventOut) {
  require((waitCount == 0) == (waitList == nullptr), CL_INVALID_EVENT_WAIT_LIST);
  for (const cl_event handle : std::span(waitList, waitCount)) {
    Event& event = Event::from(handle, CL_INVALID_EVENT_WAIT_LIST);
    require(event.context.get() == queue_.context.get(), CL_INVALID_CONTEXT);
    waitList_.emplace_back(&event);
  }
}

void Submission::submit(cl_command_type type, std::unique_ptr<Command> command, bool blocking) {
  Scheduler& scheduler = queue_.device().scheduler();
  const Ref<Event> event = makeRef<Event>(queue_, type, std::move(waitList_), std::move(command));
  scheduler.enqueue({&event, 1});
  if (blocking) {
    scheduler.wait(*event);
    const cl_int fault = queue_.takeFault();
    require(fault == CL_SUCCESS, fault);
    require(event->status() == CL_COMPLETE, event->status());
  }
  if (eventOut_) *eventOut_ = event->retainForHost();
}

void Submission::submit(const CommandBuffer& commands) {
  const std::vector<Ref<Event>> events = commands.instantiate(queue_, std::move(waitList_));
  queue_.device().scheduler().enqueue(events);
  if (eventOut_) *eventOut_ = events.back()->retainForHost();
}

}  // namespace cl2cm::runtime
