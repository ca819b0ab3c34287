#include "runtime_shim/core/command_buffer.h"

namespace cl2cm::runtime {
namespace {

// Ends a run, and takes its time from the start.
class ClosingCommand final : public Command {
 public:
  explicit ClosingCommand(Ref<Event> opening) : opening_(std::move(opening)) {}
  void run(Interval& time) override { time.begin = opening_->runTime().begin; }

 private:
  Ref<Event> opening_;
};

}  // namespace

void CommandBuffer::checkAddition(std::span<const cl_uint> after) const {
  require(!isFinal_, CL_INVALID_OPERATION);
  const std::lock_guard lock(globalMutex(GlobalLock::ObjectState));
  for (const cl_uint point : after) require(point >= 1 && point <= steps_.size(), CL_INVALID_SYNC_POINT_WAIT_LIST_KHR);
}

cl_uint CommandBuffer::add(cl_command_type type, Maker make, std::span<const cl_uint> after) {
  Step step{type, std::move(make), {after.begin(), after.end()}};
  const std::lock_guard lock(globalMutex(GlobalLock::ObjectState));
  require(!isFinal_, CL_INVALID_OPERATION);
  const auto previous = static_cast<cl_uint>(steps_.size());
  if (queue->isInOrder()) {
    step.after = {previous};
  } else if (!step.make && after.empty()) {
    for (cl_uint point = 0; point <= previous; ++point) step.after.push_back(point);
  } else {
    step.after.push_back(lastBarrier_);
  }
  if (!step.make) lastBarrier_ = previous + 1;
  steps_.push_back(std::move(step));
  return previous + 1;
}

std::vector<Ref<Event>> CommandBuffer::instantiate(Queue& target, std::vector<Ref<Event>> waitList) const {
  std::vector<Ref<Event>> events;
  events.reserve(steps_.size() + 2);
  const Ref<Event> opening = makeRef<Event>(target, CL_COMMAND_COMMAND_BUFFER_KHR, std::move(waitList), nullptr);
  events.push_back(opening);
  for (const Step& step : steps_) {
    // An in-order queue keeps the order by itself, and can then overlap the commands that are independent.
    std::vector<Ref<Event>> inputs;
    if (target.isInOrder()) inputs.push_back(opening);
    for (size_t i = 0; !target.isInOrder() && i < step.after.size(); ++i) inputs.push_back(events[step.after[i]]);
    events.push_back(makeRef<Event>(target, step.type, std::move(inputs), step.make ? step.make(target) : nullptr));
  }
  auto closing = std::make_unique<ClosingCommand>(opening);
  events.push_back(makeRef<Event>(target, CL_COMMAND_COMMAND_BUFFER_KHR, events, std::move(closing)));
  events.back()->backdateTo(*opening);
  return events;
}

}  // namespace cl2cm::runtime
