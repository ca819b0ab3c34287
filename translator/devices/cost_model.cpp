#include "translator/devices/cost_model.h"

#include <cmath>

namespace cl2cm::devices {

using namespace ir;

namespace {

bool spend(const Block& block, unsigned& budget) {
  for (const auto& instruction : block.instructions) {
    if (instruction->op == Op::If) {
      if (!spend(*instruction->blocks[0], budget) || !spend(*instruction->blocks[1], budget)) return false;
    } else if (instruction->op != Op::Yield) {
      if (!instruction->isPure() || sizeOf(*instruction) > budget) return false;
      budget -= sizeOf(*instruction);
    }
  }
  return true;
}

// One message moves at most this much.
constexpr double kMessageBytes = 256;
constexpr double kWidestTiledRow = 64;

bool usesDivider(const Instruction& in) { return hasTrait(in.op, kElementwise) && sizeOf(in) >= 5; }

}  // namespace

unsigned sizeOf(const Instruction& instruction) {
  switch (instruction.op) {
    case Op::Arg:
    case Op::Buffer:
    case Op::ImageInfo:
    case Op::Query:
    case Op::Global:
    case Op::Variable:
    case Op::Bitcast:
    case Op::Bounded:
    case Op::Yield: return 0;
    case Op::SDiv:
    case Op::UDiv:
    case Op::SRem:
    case Op::URem: return instruction.operands[1]->isConstant() ? 3 : 10;
    case Op::FDiv:
    case Op::NativeExp2:
    case Op::NativeLog2:
    case Op::NativeSin:
    case Op::NativeCos:
    case Op::Sqrt: return 5;
    case Op::Call: return 20;
    default: break;
  }
  unsigned size = instruction.isAccess() ? 2 : 1;
  for (const auto& nested : instruction.blocks) size += sizeOf(*nested);
  return size;
}

unsigned sizeOf(const Block& block) {
  unsigned size = 0;
  for (const auto& instruction : block.instructions) size += sizeOf(*instruction);
  return size;
}

bool isCheapAndHarmless(const Block& block, unsigned budget) { return spend(block, budget); }

double latencyOf(const Instruction& instruction, bool isVector, bool gathers) {
  if (instruction.isAccess()) return instruction.isStore() ? 1 : !gathers ? 5 : isVector ? 26 : 9;
  if (usesDivider(instruction)) return isVector && hasTrait(instruction.op, kDivision) ? 40 : 14;
  if (instruction.op == Op::Mul && !instruction.operands[1]->isConstant()) return isVector ? 10 : 3;
  return hasTrait(instruction.op, kOnFloats) ? 4 : sizeOf(instruction) == 0 || !instruction.blocks.empty() ? 0 : 1;
}

double CostModel::registers(Type type) const {
  if (device.hasRegions)
    return std::ceil(type.count() * std::max(2.0, 1.0 * bytesOf(type.scalar)) / device.registerBytes);
  return type.rows * std::ceil(1.0 * type.cols * bytesOf(type.scalar) / device.registerBytes);
}

double CostModel::plainOperation(Type type) const {
  return registers(type) * (type.cols == 1 ? prices.scalar : prices.vector);
}

double CostModel::operation(const Instruction& instruction, Type type) const {
  const bool isLong = bytesOf(type.scalar) == 8;
  if (usesDivider(instruction)) {
    // The divider takes about as long for one element as for a short vector.
    constexpr double kShortVector = 5;
    const bool isInteger = hasTrait(instruction.op, kDivision);
    const bool byLanes = type.cols == 1 || (isInteger && isLong && !device.convertsLongs);
    const double elements = type.count() * (byLanes ? kShortVector : 1) * (isLong ? 2 : 1);
    return elements * prices.divider + (isInteger ? sizeOf(instruction) * plainOperation(type) : 0);
  }
  const bool multiplies = instruction.op == Op::Mul && type.cols > 1 && !instruction.operands[1]->isConstant();
  return plainOperation(type) * (multiplies ? bytesOf(type.scalar) / 2.0 : sizeOf(instruction));
}

double CostModel::block(Type type, bool isStore) const {
  // Rows that are too long for a 2-D block go one by one. That matters where four registers fill the largest message.
  const double rowBytes = 1.0 * type.cols * bytesOf(type.scalar);
  const bool goesByRows = rowBytes > kWidestTiledRow && 4 * device.registerBytes >= kMessageBytes;
  const double messages =
      goesByRows ? type.rows * std::ceil(rowBytes / kMessageBytes) : std::ceil(type.rows * rowBytes / kMessageBytes);
  return messages * prices.message + registers(type) * (isStore ? prices.store : prices.load);
}

double CostModel::scattered(Type type, bool isStore) const {
  if (type.cols == 1 && !device.hasSurfaces) return block(type, isStore);
  const double lane = (isStore ? prices.scatterLane : prices.gatherLane) * (device.hasFastGathers ? 1
                                                                            : device.hasGathers   ? 1.4
                                                                                                  : 2);
  // A message takes the addresses of two registers.
  return std::ceil(type.count() / (device.registerBytes / 2.0)) * prices.message + type.count() * lane +
         2 * plainOperation(type.with(Scalar::I32));
}

double CostModel::of(const Function& function) const {
  double total = 0;
  walk(*function.body, [&](const Instruction& in) {
    if (in.isAccess()) {
      const Type data = in.dataType();
      total += in.operands[kOffsetOperand]->type.isScalar() ? block(data, in.isStore()) : scattered(data, in.isStore());
      if (in.isMasked() && !device.masksAreFree) total += prices.branch + plainOperation(data);
    } else if (hasTrait(in.op, kControl) && in.op != Op::Call) {
      total += prices.branch / 2;
    } else if (!in.results.empty()) {
      total += operation(in, in.result()->type);
    }
  });
  return total;
}

}  // namespace cl2cm::devices
