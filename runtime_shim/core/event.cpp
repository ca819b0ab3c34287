#include "runtime_shim/core/event.h"

#include "runtime_shim/core/platform.h"

namespace cl2cm::runtime {
namespace {

constinit std::atomic<uint64_t> lastQueueId = 0;
constinit std::atomic<uint64_t> lastEventId = 0;

}  // namespace

Queue::Queue(Context& context, ComputeDevice& device, cl_command_queue_properties flags,
             std::vector<cl_queue_properties> properties)
    : context(&context), flags(flags), properties(std::move(properties)), id(++lastQueueId), device_(&device) {}

Queue::~Queue() = default;

Event::Event() : id(++lastEventId) {}

Event::~Event() = default;

Event::Event(Context& context) : context(&context), type(CL_COMMAND_USER), id(++lastEventId) {}

Event::Event(Queue& queue, cl_command_type type, std::vector<Ref<Event>> waitList, std::unique_ptr<Command> command)
    : context(queue.context),
      queue(&queue),
      type(type),
      id(++lastEventId),
      waitList_(std::move(waitList)),
      command_(std::move(command)),
      pipeline_(command_ ? command_->pipeline() : nullptr),
      queuedTime_(now()) {}

}  // namespace cl2cm::runtime
