#include "translator/cm/lowered.h"

#include <algorithm>
#include <bit>

#include "translator/analysis/pressure.h"
#include "translator/devices/cost_model.h"

namespace cl2cm::cm {
namespace {

constexpr unsigned kLargestBlockMessage = 128;
constexpr unsigned kLargestMediaMessage = 256;
constexpr unsigned kWidestMediaMessage = 64;
// Of a window's test for edges, beyond what a test for the whole thread would take.
constexpr double kTestCycles = 8;

// Each object starts on an oword.
uint32_t endOf(const std::optional<ir::Placement>& place, ir::Placement::Kind kind) {
  return place && place->kind == kind
             ? place->offset + std::max((place->size + kOwordBytes - 1) / kOwordBytes, 1U) * kOwordBytes
             : 0;
}

double cyclesOf(const devices::CostModel& model, const ir::Instruction& in) {
  if (in.isAccess()) {
    const ir::Type data = in.dataType();
    if (in.op == ir::Op::ReadChannels || in.op == ir::Op::WriteChannels)
      return model.scattered({data.scalar, 1, data.cols}, in.isStore()) + model.plainOperation(data);
    if (!ir::hasTrait(in.op, ir::kBlock)) return model.scattered(data, in.isStore());
    const auto* owords = std::get_if<ir::OwordAttrs>(&in.attrs);
    const bool isWindow = in.op == ir::Op::LoadWindow || in.op == ir::Op::StoreWindow;
    if (isWindow && !in.as<ir::WindowAttrs>().view)
      return kTestCycles + data.rows * model.block({data.scalar, 1, data.cols}, in.isStore());
    // Rows of several media blocks that do not fill them are put together piece by piece.
    const unsigned rowBytes = data.cols * ir::bytesOf(data.scalar);
    const bool isPieced = rowBytes > kWidestMediaMessage && rowBytes % kWidestMediaMessage != 0;
    if (owords == nullptr)
      return model.block(data, in.isStore()) + (isWindow ? kTestCycles : 0) + (isPieced ? 6 * data.rows : 0);
    const bool shiftsOrTests = owords->form == ir::OwordForm::Partial && !asCountedMask(in.operands[ir::kMaskOperand]);
    return data.rows * model.block({data.scalar, 1, data.cols}, in.isStore()) +
           (shiftsOrTests ? 2 * model.plainOperation(data) : 0);
  }
  if (in.op == ir::Op::Barrier) return 2 * kTestCycles;
  if (in.op == ir::Op::PrefixSum) return 3 * model.plainOperation(in.result()->type);
  if (in.op == ir::Op::Select && asCountedSelect(in)) return kTestCycles;
  if (in.op == ir::Op::Shuffle && isHardTransposition(in)) {
    const unsigned steps = std::bit_width(in.result()->type.rows) / 2U;
    return steps * model.plainOperation(in.result()->type);
  }
  if (in.op == ir::Op::Shuffle && in.pattern().size() > 1 && in.result()->type.cols > 1) {
    const int32_t stride = in.pattern()[1] - in.pattern()[0];
    // An operand spans two registers at most.
    if (stride == 4 && ir::bytesOf(in.result()->type.scalar) == 4) return 2 * model.plainOperation(in.result()->type);
    if (stride > 4 && std::has_single_bit<unsigned>(stride)) return 2 * model.plainOperation(in.result()->type);
    return stride > 0 && in.pattern()[0] >= 0 && !std::has_single_bit<unsigned>(stride) ? in.result()->type.count() : 0;
  }
  // Other regions and counted masks cost no instruction of their own.
  if (ir::hasTrait(in.op, ir::kElementwise))
    return asCountedMask(in.result()) ? 0 : model.operation(in, in.operands.back()->type);
  return in.op == ir::Op::Any || in.op == ir::Op::Insert ? 2 * model.plainOperation(in.operands.back()->type) : 0;
}

double cyclesOf(const devices::CostModel& model, const ir::Module& module, const ir::Block& block) {
  constexpr double kUsualTrips = 8;
  double cycles = 0;
  for (const auto& in : block.instructions) {
    for (const auto& nested : in->blocks) {
      cycles += (in->op == ir::Op::Loop ? kUsualTrips : 1) * cyclesOf(model, module, *nested);
      if (in->isInteriorTest() || (in->op == ir::Op::If && in->operands[0]->isOp(ir::Op::Precondition))) break;
    }
    cycles += in->op == ir::Op::Call
                  ? cyclesOf(model, module, *module.findFunction(in->as<ir::CallAttrs>().callee)->body)
                  : cyclesOf(model, *in);
  }
  return cycles;
}

// Regions and widened operands are read where they lie.
bool isView(const ir::Instruction& in) {
  if (in.op == ir::Op::ZExt || in.op == ir::Op::SExt)
    return in.operands[0]->type.scalar != ir::Scalar::Bool && in.result()->type.scalar != ir::Scalar::I64;
  return in.op == ir::Op::Broadcast || in.op == ir::Op::Bitcast ||
         (in.op == ir::Op::Shuffle && in.operands.size() == 1 &&
          in.result()->type.count() <= in.operands[0]->type.count());
}

unsigned peakBytesOf(const LoweredKernel& kernel, const ir::Function& function) {
  const auto pressureOf = [&](const ir::Value* value) {
    analysis::Pressure own;
    const unsigned element = value->type.scalar == ir::Scalar::Bool ? 2 : ir::bytesOf(value->type.scalar);
    const bool isArray = value->isOp(ir::Op::Variable) && kernel.placeOf(value).kind == ir::Placement::Kind::Registers;
    if (!value->isConstant())
      own.bytes.back() = static_cast<int>(isArray ? kernel.placeOf(value).size : value->type.count() * element);
    return own;
  };
  return analysis::Liveness(function, pressureOf, isView).peakBytes();
}

}  // namespace

double mainPathCycles(const LoweredKernel& kernel) {
  return cyclesOf(devices::CostModel(kernel.simd.options.device), kernel.simd.module, *kernel.simd.entry().body);
}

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

std::optional<CountedMask> asCountedSelect(const ir::Instruction& select) {
  const std::optional<CountedMask> counted =
      select.op == ir::Op::Select ? asCountedMask(select.operands[0]) : std::nullopt;
  const ir::Type type = select.result()->type;
  const bool fits = counted && counted->fields == 1 && type.cols % 16 == 0 && type.cols > 64 &&
                    type.scalar != ir::Scalar::Bool && select.operands[2]->isSplat();
  return fits ? counted : std::nullopt;
}

bool isHardTransposition(const ir::Instruction& shuffle) {
  const ir::Type from = shuffle.operands[0]->type;
  if (shuffle.op != ir::Op::Shuffle || shuffle.operands.size() != 1 ||
      (from.rows == from.cols && ir::bytesOf(from.scalar) > 1) || from.rows < 8 || from.cols < 8 ||
      !std::has_single_bit(from.count()) || shuffle.result()->type != ir::Type(from.scalar, from.cols, from.rows))
    return false;
  for (int i = 0; i < std::ssize(shuffle.pattern()); ++i) {
    if (shuffle.pattern()[i] != i % from.rows * from.cols + i / from.rows) return false;
  }
  return true;
}

bool readsSigned(const ir::Instruction& instruction, analysis::Scalars& scalars) {
  if (instruction.op != ir::Op::LShr) return ir::hasTrait(instruction.op, ir::kSigned);
  return ir::bitsOf(instruction.result()->type.scalar) >= 32 && scalars.range(instruction.operands[0]).isNonNegative();
}

LoweredKernel lowerForCm(passes::SimdKernel simd) {
  LoweredKernel kernel{.simd = std::move(simd)};
  kernel.lockStep = lockStepOf(kernel.simd);
  kernel.functions = ir::calledFrom(kernel.simd.module, kernel.simd.entry());
  for (const ir::Function* function : kernel.functions) nameFields(kernel.simd.signature(), *function);
  passes::runPasses(loweringPasses(), PassContext(kernel.simd), kernel.functions);
  for (const ir::GlobalVariable& global : kernel.simd.module.globals)
    kernel.slmBytes = std::max(kernel.slmBytes, endOf(global.placement, ir::Placement::Kind::Slm));
  const devices::Device& device = kernel.simd.options.device;
  for (const ir::Function* function : kernel.functions) {
    kernel.peakBytes = std::max(kernel.peakBytes, peakBytesOf(kernel, *function));
    ir::walk(*function->body, [&](const ir::Instruction& in) {
      // CM compilers would refuse the text without naming the OpenCL line.
      for (const auto& result : in.results) {
        if (device.bytesToHold(result->type, hasTrait(in.op, ir::kElementwise)) >= device.registerFileBytes())
          throw TileTooLarge(in.location, kernel);
      }
      if (in.op != ir::Op::Variable) return;
      const uint32_t end = endOf(in.as<ir::VariableAttrs>().placement, ir::Placement::Kind::Scratch);
      kernel.scratchBytesPerThread = std::max(kernel.scratchBytesPerThread, end);
    });
  }
  return kernel;
}

}  // namespace cl2cm::cm
