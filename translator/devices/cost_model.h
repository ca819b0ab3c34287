// What code costs: its size on any device, and its time on one.
#pragma once

#include "translator/devices/device.h"
#include "translator/devices/prices.h"
#include "translator/ir/ir.h"

namespace cl2cm::devices {

// Roughly the machine instructions that one lane needs, counting loops once.
unsigned sizeOf(const ir::Instruction& instruction);
unsigned sizeOf(const ir::Block& block);

// Whether a block may run for work-items that would skip it, and its size is at most `budget`.
bool isCheapAndHarmless(const ir::Block& block, unsigned budget);

// The cycles from an instruction's operands to its result, on a core that does not switch threads.
double latencyOf(const ir::Instruction& instruction, bool isVector, bool gathers);

// All prices are in cycles of throughput.
class CostModel {
 public:
  explicit CostModel(const Device& target)
      : device(target), prices(target.switchesThreads ? kThreadedPrices : kOutOfOrderPrices) {}

  double registers(ir::Type type) const;
  // An instruction without blocks that touches no memory, as if its result had this type.
  double operation(const ir::Instruction& instruction, ir::Type type) const;
  double plainOperation(ir::Type type) const;
  double block(ir::Type type, bool isStore) const;
  double scattered(ir::Type type, bool isStore) const;
  // A function of SIMD IR, with each instruction counted once.
  double of(const ir::Function& function) const;

  const Device& device;
  const Prices& prices;
};

}  // namespace cl2cm::devices
