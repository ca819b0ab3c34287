#pragma once

#include <memory>
#include <vector>

#include "runtime_shim/core/event.h"

namespace cl2cm::runtime {

class CommandBuffer;

// The part that all clEnqueue* calls share.
class Submission {
 public:
  Submission(cl_command_queue queue, cl_uint waitCount, const cl_event* waitList, cl_event* eventOut);

  Queue& queue() const { return queue_; }
  Context& context() const { return *queue_.context; }

  void submit(cl_command_type type, std::unique_ptr<Command> command, bool blocking = false);
  void submit(const CommandBuffer& commands);

 private:
  Queue& queue_;
  std::vector<Ref<Event>> waitList_;
  cl_event* eventOut_;
};

}  // namespace cl2cm::runtime
