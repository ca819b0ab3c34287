#include "translator/cm/lowered.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "translator/devices/cost_model.h"

namespace cl2cm::cm {
namespace {

constexpr unsigned kLargestBlockMessage = 128;
constexpr unsigned kLargestMediaMessage = 256;
constexpr unsigned kWidestMediaMessage = 64;

// Each object starts on an oword.
uint32_t endOf(const std::optional<ir::Placement>& place, ir::Placement::Kind kind) {
  return place && place->kind == kind
             ? place->offset + std::max((place->size + kOwordBytes - 1) / kOwordBytes, 1U) * kOwordBytes
             : 0;
}

double cyclesOf(const passes::SimdKernel& simd, const ir::Block& block) {
  constexpr double kMessageCycles = 4;
  constexpr double kLanesPerCycle = 2;  // of a gather or scatter
  constexpr double kUsualTrips = 8;
  const auto registers = [&](ir::Type type) {
    const unsigned bytes = type.count() * std::max(ir::bytesOf(type.scalar), 2U);
    return std::ceil(1.0 * bytes / simd.options.device.registerBytes);
  };
  double cycles = 0;
  for (const auto& in : block.instructions) {
    for (const auto& nested : in->blocks) {
      cycles += (in->op == ir::Op::Loop ? kUsualTrips : 1) * cyclesOf(simd, *nested);
      if (in->isInteriorTest()) break;
    }
    if (in->op == ir::Op::Call) {
      cycles += cyclesOf(simd, *simd.module.findFunction(in->as<ir::CallAttrs>().callee)->body);
    } else if (in->isAccess()) {
      const ir::Type data = in->dataType();
      const auto* owords = std::get_if<ir::OwordAttrs>(&in->attrs);
      const bool isPartial =
          owords != nullptr && owords->form == ir::OwordForm::Partial && !asCountedMask(in->operands[ir::kMaskOperand]);
      const bool isByRows = owords != nullptr;
      cycles +=
          kMessageCycles * (isByRows ? data.rows : 1) +
          (ir::hasTrait(in->op, ir::kBlock) ? registers(data) * (isPartial ? 3 : 1) : data.count() / kLanesPerCycle);
    } else if (ir::hasTrait(in->op, ir::kElementwise) && !asCountedMask(in->result())) {
      cycles += devices::sizeOf(*in) * registers(in->operands.back()->type);
    } else if (in->op == ir::Op::Any || in->op == ir::Op::Insert) {
      cycles += 2 * registers(in->operands.back()->type);
    }
  }
  return cycles;
}

}  // namespace

double mainPathCycles(const LoweredKernel& kernel) { return cyclesOf(kernel.simd, *kernel.simd.entry().body); }

bool isOneMessage(const ir::Instruction& access) {
  const ir::Type data = access.dataType();
  const unsigned rowBytes = data.cols * ir::bytesOf(data.scalar);
  if (access.op == ir::Op::ReadTile || access.op == ir::Op::WriteTile) {
    return data.cols > 1 && rowBytes <= kWidestMediaMessage && rowBytes >= 4 &&
           std::bit_ceil(rowBytes) * data.rows <= kLargestMediaMessage;
  }
  const auto* owords = std::get_if<ir::OwordAttrs>(&access.attrs);
  const bool isAligned =
      owords != nullptr && (owords->form == ir::OwordForm::DwordAligned || owords->form == ir::OwordForm::Aligned);
  return isAligned && data.rows == 1 && std::has_single_bit(rowBytes) && rowBytes >= 16 &&
         rowBytes <= kLargestBlockMessage;
}

bool readsSigned(const ir::Instruction& instruction, analysis::Scalars& scalars) {
  if (instruction.op != ir::Op::LShr) return ir::hasTrait(instruction.op, ir::kSigned);
  return ir::bitsOf(instruction.result()->type.scalar) >= 32 && scalars.range(instruction.operands[0]).isNonNegative();
}

LoweredKernel lowerForCm(passes::SimdKernel simd) {
  LoweredKernel kernel{.simd = std::move(simd)};
  kernel.functions = ir::calledFrom(kernel.simd.module, kernel.simd.entry());
  passes::runPasses(loweringPasses(), PassContext(kernel.simd), kernel.functions);
  for (const ir::GlobalVariable& global : kernel.simd.module.globals)
    kernel.slmBytes = std::max(kernel.slmBytes, endOf(global.placement, ir::Placement::Kind::Slm));
  for (const ir::Function* function : kernel.functions) {
    ir::walk(*function->body, [&](const ir::Instruction& in) {
      if (in.op != ir::Op::Variable) return;
      const uint32_t end = endOf(in.as<ir::VariableAttrs>().placement, ir::Placement::Kind::Scratch);
      kernel.scratchBytesPerThread = std::max(kernel.scratchBytesPerThread, end);
    });
  }
  return kernel;
}

}  // namespace cl2cm::cm
