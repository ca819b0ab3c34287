#pragma once

#include <memory>
#include <span>

#include "runtime_shim/core/event.h"
#include "runtime_shim/core/memory.h"

namespace cl2cm::runtime {

// A box of bytes in a memory object, or in the host's own memory when that is null.
struct TransferEnd {
  Ref<Memory> memory;
  Box box;
};

std::unique_ptr<Command> copyCommand(TransferEnd target, TransferEnd source, const Extent& extent);
std::unique_ptr<Command> fillCommand(TransferEnd target, const Extent& extent, std::span<const std::byte> pattern);
// A map or an unmap. Mapped memory is the object's own, so nothing is copied.
std::unique_ptr<Command> hostAccessCommand(Memory& memory, const Transfer& range, bool hostWrites);

Transfer describeRange(const TransferEnd& place, const Extent& extent, bool toHost);

}  // namespace cl2cm::runtime
