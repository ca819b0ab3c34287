#pragma once

#include <memory>
#include <vector>

#include "runtime_shim/core/event.h"
#include "runtime_shim/core/memory.h"

namespace cl2cm::runtime {

// The part that all clEnqueue* calls share.
class Submission {
 public:
  Submission(cl_command_queue queue, cl_uint waitCount, const cl_event* waitList, cl_event* eventOut);

  Queue& queue() const { return queue_; }
  // These check that the object belongs to the queue's context.
  Memory& memory(cl_mem handle) const;
  Memory& buffer(cl_mem handle) const;
  Memory& image(cl_mem handle) const;

  void submit(cl_command_type type, std::unique_ptr<Command> command, bool blocking = false);

 private:
  Queue& queue_;
  std::vector<Ref<Event>> waitList_;
  cl_event* eventOut_;
};

}  // namespace cl2cm::runtime
