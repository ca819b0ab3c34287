// On a GPU with addresses, a large launch reaches all of its arguments as one more buffer, whose offsets are addresses.
// That serves buffers past 2 GB and pointers that the host made. Each lane has its own address and needs its mask.
#pragma once

#include "translator/passes/pass.h"

namespace cl2cm::passes {

inline constexpr uint32_t kFlatMemory = 0xffff;

inline bool usesFlatMemory(const devices::Device& device, const Specialization& specialization) {
  return device.hasAddresses && specialization.large;
}

inline bool isFlat(const ir::Instruction& access) {
  const ir::Value* base = access.operands[ir::kBaseOperand];
  return base->isOp(ir::Op::Buffer) && base->def->as<ir::BufferAttrs>().argument == kFlatMemory;
}

}  // namespace cl2cm::passes
