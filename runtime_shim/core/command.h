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
};

}  // namespace cl2cm::runtime
