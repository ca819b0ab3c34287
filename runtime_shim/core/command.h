#pragma once

#include <vector>

#include "common/observer/observer.h"
#include "runtime_shim/core/backend.h"

namespace cl2cm::runtime {

class Event;

struct ByteRange {
  const std::byte* begin = nullptr;
  size_t size = 0;
  bool isWritten = false;
};

class Command {
 public:
  virtual ~Command() = default;
  // `time` starts as now, and the command may narrow it. An end of zero stands for the moment of return.
  virtual void run(Interval& time) = 0;
  virtual void describe(CommandRecord&) const {}
  // Work of the runtime's own that must end first.
  virtual Event* prerequisite() const { return nullptr; }

  // A command with a demand may run beside others, and must list all that it touches.
  virtual std::optional<Demand> demand() const { return std::nullopt; }
  virtual void listTouchedBytes(std::vector<ByteRange>&) const {}
  // Whether freeing this shared memory must wait for the command.
  virtual bool mayUse(const Allocation&) const { return false; }

  // The device that takes this command while it is still at work on those before it, if there is one. The command is
  // then started instead of run, and gives null if it has run to its end after all.
  virtual const Backend* pipeline() const { return nullptr; }
  virtual std::shared_ptr<DeviceWork> start(Interval&) { return nullptr; }
};

}  // namespace cl2cm::runtime
