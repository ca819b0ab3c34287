// Events, and the commands that only order others.
#include "runtime_shim/api/entry.h"
#include "runtime_shim/api/submission.h"

using namespace cl2cm::runtime;

namespace {

Scheduler& schedulerOf(const Event& event) { return event.context->device.scheduler(); }

std::vector<Ref<Event>> eventsOfOneContext(cl_uint count, const cl_event* handles) {
  require(count > 0 && handles, CL_INVALID_VALUE);
  std::vector<Ref<Event>> events;
  for (const cl_event handle : std::span(handles, count)) {
    events.emplace_back(&Event::from(handle));
    require(events.back()->context.get() == events.front()->context.get(), CL_INVALID_CONTEXT);
  }
  return events;
}

}  // namespace

cl_event clCreateUserEvent(cl_context context, cl_int* errorOut) {
  return create(errorOut, [&] { return makeRef<Event>(Context::from(context))->retainForHost(); });
}

cl_int clSetUserEventStatus(cl_event handle, cl_int status) {
  return call([&] {
    Event& event = Event::from(handle);
    require(!event.queue, CL_INVALID_EVENT);
    require(status <= CL_COMPLETE, CL_INVALID_VALUE);
    require(schedulerOf(event).setUserStatus(event, status), CL_INVALID_OPERATION);
  });
}

cl_int clRetainEvent(cl_event event) {
  return call([&] { Event::from(event).retainForHost(); });
}

cl_int clReleaseEvent(cl_event event) {
  return call([&] { Event::from(event).releaseForHost(); });
}

cl_int clWaitForEvents(cl_uint count, const cl_event* handles) {
  return call([&] {
    bool failed = false;
    for (const Ref<Event>& event : eventsOfOneContext(count, handles)) {
      schedulerOf(*event).wait(*event);
      failed |= event->status() < 0;
      failed |= event->queue && event->queue->takeFault() != CL_SUCCESS;
    }
    require(!failed, CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
  });
}

cl_int clSetEventCallback(cl_event handle, cl_int status, void(CL_CALLBACK* callback)(cl_event, cl_int, void*),
                          void* userData) {
  return call([&] {
    Event& event = Event::from(handle);
    require(callback && status >= CL_COMPLETE && status <= CL_SUBMITTED, CL_INVALID_VALUE);
    schedulerOf(event).addCallback(event, {status, callback, userData});
  });
}

cl_int clGetEventInfo(cl_event handle, cl_event_info name, size_t capacity, void* value, size_t* sizeOut) {
  return call([&] {
    const Event& event = Event::from(handle);
    const Info info{capacity, value, sizeOut};
    switch (name) {
      case CL_EVENT_COMMAND_QUEUE: return info.value<cl_command_queue>(event.queue.handleOrNull());
      case CL_EVENT_CONTEXT: return info.value<cl_context>(event.context->handle());
      case CL_EVENT_COMMAND_TYPE: return info.value<cl_command_type>(event.type);
      case CL_EVENT_REFERENCE_COUNT: return info.value<cl_uint>(event.hostReferences());
      case CL_EVENT_COMMAND_EXECUTION_STATUS:
        // A host that polls is not about to wait.
        if (event.status() == CL_SUBMITTED) schedulerOf(event).flush();
        return info.value<cl_int>(event.status());
      default: fail(CL_INVALID_VALUE);
    }
  });
}

cl_int clGetEventProfilingInfo(cl_event handle, cl_profiling_info name, size_t capacity, void* value, size_t* sizeOut) {
  return call([&] {
    const Event& event = Event::from(handle);
    require(event.queue && (event.queue->flags & CL_QUEUE_PROFILING_ENABLE) && event.status() == CL_COMPLETE,
            CL_PROFILING_INFO_NOT_AVAILABLE);
    const Info info{capacity, value, sizeOut};
    switch (name) {
      case CL_PROFILING_COMMAND_QUEUED:
      case CL_PROFILING_COMMAND_SUBMIT: return info.value<cl_ulong>(event.queuedTime());
      case CL_PROFILING_COMMAND_START: return info.value<cl_ulong>(event.runTime().begin);
      case CL_PROFILING_COMMAND_END:
      case CL_PROFILING_COMMAND_COMPLETE: return info.value<cl_ulong>(event.runTime().end);
      default: fail(CL_INVALID_VALUE);
    }
  });
}

cl_int clEnqueueMarkerWithWaitList(cl_command_queue queue, cl_uint waitCount, const cl_event* waitList,
                                   cl_event* eventOut) {
  return call([&] { Submission(queue, waitCount, waitList, eventOut).submit(CL_COMMAND_MARKER, nullptr); });
}

cl_int clEnqueueBarrierWithWaitList(cl_command_queue queue, cl_uint waitCount, const cl_event* waitList,
                                    cl_event* eventOut) {
  return call([&] { Submission(queue, waitCount, waitList, eventOut).submit(CL_COMMAND_BARRIER, nullptr); });
}

cl_int clEnqueueMarker(cl_command_queue queue, cl_event* eventOut) {
  return call([&] {
    Submission submission(queue, 0, nullptr, eventOut);
    require(eventOut, CL_INVALID_VALUE);
    submission.submit(CL_COMMAND_MARKER, nullptr);
  });
}

cl_int clEnqueueBarrier(cl_command_queue queue) {
  return call([&] { Submission(queue, 0, nullptr, nullptr).submit(CL_COMMAND_BARRIER, nullptr); });
}

cl_int clEnqueueWaitForEvents(cl_command_queue queue, cl_uint count, const cl_event* events) {
  return call([&] {
    eventsOfOneContext(count, events);
    Submission(queue, count, events, nullptr).submit(CL_COMMAND_BARRIER, nullptr);
  });
}
