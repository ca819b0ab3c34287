#pragma once

#include <memory>
#include <span>

#include "runtime_shim/core/event.h"
#include "runtime_shim/core/memory.h"

namespace cl2cm::runtime {

// A box of bytes in a memory object, or else in shared memory, or else in the host's own.
struct TransferEnd {
  Ref<Memory> memory;
  Box box;
  std::shared_ptr<Backing> shared;

  Backing* backing() const { return memory ? memory->backing.get() : shared.get(); }
};

// A command that a command buffer can repeat.
class TransferCommand : public Command {
 public:
  virtual std::unique_ptr<TransferCommand> clone() const = 0;
};

std::unique_ptr<TransferCommand> copyCommand(const Context& context, TransferEnd target, TransferEnd source,
                                             const Extent& extent);
std::unique_ptr<TransferCommand> fillCommand(const Context& context, TransferEnd target, const Extent& extent,
                                             std::span<const std::byte> pattern);
// A map or an unmap. Mapped memory is the object's own, so nothing is copied.
std::unique_ptr<Command> hostAccessCommand(TransferEnd place, const Transfer& range, bool hostWrites);

// Empty for the host's own memory.
Transfer describeRange(const TransferEnd& place, const Extent& extent, bool toHost);

}  // namespace cl2cm::runtime
