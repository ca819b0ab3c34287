// Arguments, queries and the addresses of variables.
#include <cstddef>
#include <stdexcept>

#include "common/contract/cpu_kernel_abi.h"
#include "translator/cpu/function_emitter.h"

namespace cl2cm::cpu {

using ir::Op;
using llvm::Value;

// Loaded once, at the function's start, where it dominates every barrier too.
Value* FunctionEmitter::invariantLoad(llvm::Type* type, Value* pointer, uint64_t offset) {
  llvm::IRBuilder<> entry(b_.function().getEntryBlock().getTerminator());
  llvm::LoadInst* load =
      entry.CreateAlignedLoad(type, entry.CreatePtrAdd(pointer, entry.getInt64(offset)), llvm::Align(1));
  load->setMetadata(llvm::LLVMContext::MD_invariant_load, llvm::MDNode::get(b_.getContext(), {}));
  return load;
}

Value* FunctionEmitter::launchField(llvm::Type* type, size_t offset) {
  if (place_.launch == nullptr) throw std::logic_error("a pure function reads an input of the kernel");
  return invariantLoad(type, place_.launch, offset);
}

Value* FunctionEmitter::argumentPointer(int64_t index) {
  return invariantLoad(b_.getPtrTy(), launchField(b_.getPtrTy(), offsetof(CpuLaunch, args)), index * sizeof(void*));
}

Value* FunctionEmitter::imageField(int64_t index, ir::ImageField field) {
  Value* image = argumentPointer(index);
  switch (field) {
    case ir::ImageField::Width: return invariantLoad(b_.getInt32Ty(), image, offsetof(CpuImage, width));
    case ir::ImageField::Height: return invariantLoad(b_.getInt32Ty(), image, offsetof(CpuImage, height));
    case ir::ImageField::Depth: return invariantLoad(b_.getInt32Ty(), image, offsetof(CpuImage, depth));
    case ir::ImageField::RowPitch: return invariantLoad(b_.getInt32Ty(), image, offsetof(CpuImage, rowPitch));
    case ir::ImageField::SlicePitch: return invariantLoad(b_.getInt64Ty(), image, offsetof(CpuImage, slicePitch));
    case ir::ImageField::Data: return invariantLoad(b_.getInt64Ty(), image, offsetof(CpuImage, data));
    default: throw std::logic_error("an image's format was not specialised");
  }
}

Value* FunctionEmitter::query(const ir::Instruction& instruction) {
  const size_t dimension = instruction.attrs.offset;
  const size_t element = dimension * sizeof(uint64_t);
  switch (static_cast<ir::Query>(instruction.attrs.index)) {
    case ir::Query::GlobalSize: return launchField(b_.getInt64Ty(), offsetof(CpuLaunch, globalSize) + element);
    case ir::Query::GlobalOffset: return launchField(b_.getInt64Ty(), offsetof(CpuLaunch, globalOffset) + element);
    case ir::Query::WorkDim: return launchField(b_.getInt32Ty(), offsetof(CpuLaunch, workDim));
    case ir::Query::UnitId: return place_.unit.at(dimension);
    case ir::Query::GangId: return place_.gang;
    default: throw std::logic_error("a work-item query was not lowered");
  }
}

Value* FunctionEmitter::alignedAddress(Value* area, uint64_t offset, uint64_t alignment) {
  Value* address = b_.CreatePtrToInt(b_.CreatePtrAdd(area, b_.getInt64(offset)), b_.getInt64Ty());
  if (alignment <= kCpuScratchAlignment) return address;
  return b_.CreateAnd(b_.CreateAdd(address, b_.getInt64(alignment - 1)), ~(alignment - 1));
}

Value* FunctionEmitter::globalAddress(const std::string& symbol) {
  const ir::GlobalVariable* variable = context_.kernel.module.findGlobal(symbol);
  if (variable == nullptr) throw std::logic_error("use of the undefined variable " + symbol);
  if (variable->space != ir::Space::Local) return b_.CreatePtrToInt(context_.constantData(*variable), b_.getInt64Ty());
  return alignedAddress(place_.scratch, context_.localOffset(*variable), variable->alignment);
}

Value* FunctionEmitter::variableAddress(uint64_t bytes, uint64_t alignment) {
  if (alignment > kCpuScratchAlignment) bytes += alignment;
  if (frame_ == nullptr) return alignedAddress(place_.scratch, context_.reserveScratch(bytes, 1), alignment);
  const uint64_t offset = llvm::alignTo(frameEnd_, kCpuScratchAlignment);
  frameEnd_ = offset + bytes;
  return alignedAddress(frame_, offset, alignment);
}

Value* FunctionEmitter::emitInput(const ir::Instruction& instruction) {
  const ir::Attributes& attrs = instruction.attrs;
  llvm::Type* type = b_.rowType(instruction.result()->type);
  switch (instruction.op) {
    case Op::Arg: return invariantLoad(type, argumentPointer(attrs.index), attrs.offset);
    case Op::Buffer: {
      const auto& args = context_.kernel.signature().args;
      const bool isImage = static_cast<size_t>(attrs.index) < args.size() && args[attrs.index].kind == ArgKind::Image;
      return isImage ? imageField(attrs.index, ir::ImageField::Data)
                     : b_.CreatePtrToInt(argumentPointer(attrs.index), type);
    }
    case Op::ImageInfo:
      if (!instruction.operands[0]->isConstant()) throw std::logic_error("an image is not known");
      return b_.CreateSExtOrTrunc(
          imageField(instruction.operands[0]->asSigned(), static_cast<ir::ImageField>(attrs.index)), type);
    case Op::Query: return b_.CreateZExtOrTrunc(query(instruction), type);
    case Op::Global: return globalAddress(attrs.symbol);
    case Op::Variable: return variableAddress(attrs.offset, attrs.index);
    default: throw std::logic_error("no code for " + std::string(infoOf(instruction.op).spelling));
  }
}

}  // namespace cl2cm::cpu
