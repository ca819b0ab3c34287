// A recorded series of commands. Each run gives the queue commands of its own, so that they overlap, fail and are
// observed as any others.
#pragma once

#include <CL/cl_ext.h>

#include <functional>
#include <span>
#include <vector>

#include "runtime_shim/core/event.h"

namespace cl2cm::runtime {

class CommandBuffer
    : public Object<CommandBuffer, cl_command_buffer_khr, ObjectKind::CommandBuffer, CL_INVALID_COMMAND_BUFFER_KHR> {
 public:
  using Maker = std::function<std::unique_ptr<Command>(const Queue&)>;

  CommandBuffer(Queue& queue, std::vector<cl_properties> properties)
      : queue(&queue), properties(std::move(properties)) {}

  // Throws unless a command that follows these sync points can be added.
  void checkAddition(std::span<const cl_uint> after) const;
  // Returns the command's sync point. A barrier has no maker.
  cl_uint add(cl_command_type type, Maker make, std::span<const cl_uint> after);
  void finalize() { require(!isFinal_.exchange(true), CL_INVALID_OPERATION); }
  bool isFinal() const { return isFinal_; }

  // The events of one run, of which the last stands for the whole.
  std::vector<Ref<Event>> instantiate(Queue& target, std::vector<Ref<Event>> waitList) const;

  const Ref<Queue> queue;
  const std::vector<cl_properties> properties;

 private:
  // Sync points count from 1. Zero stands for the start of a run.
  struct Step {
    cl_command_type type;
    Maker make;
    std::vector<cl_uint> after;
  };

  std::vector<Step> steps_;
  cl_uint lastBarrier_ = 0;
  std::atomic<bool> isFinal_ = false;
};

}  // namespace cl2cm::runtime
