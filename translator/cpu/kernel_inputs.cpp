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
  const size_t dimension = instruction.as<ir::QueryAttrs>().dimension;
  const size_t element = dimension * sizeof(uint64_t);
  switch (instruction.as<ir::QueryAttrs>().what) {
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

Value* FunctionEmitter::globalAddress(const ir::GlobalVariable& variable) {
  if (variable.space != ir::Space::Local) return b_.CreatePtrToInt(context_.constantData(variable), b_.getInt64Ty());
  return alignedAddress(place_.scratch, context_.localOffset(variable), variable.alignment);
}

Value* FunctionEmitter::variableAddress(uint64_t bytes, uint64_t alignment) {
  if (alignment > kCpuScratchAlignment) bytes += alignment;
  if (frame_ == nullptr) return alignedAddress(place_.scratch, context_.reserveScratch(bytes, 1), alignment);
  const uint64_t offset = llvm::alignTo(frameEnd_, kCpuScratchAlignment);
  frameEnd_ = offset + bytes;
  return alignedAddress(frame_, offset, alignment);
}

Value* FunctionEmitter::emitInput(const ir::Instruction& instruction) {
  llvm::Type* type = b_.rowType(instruction.result()->type);
  switch (instruction.op) {
    case Op::Arg: {
      const auto [argument, offset] = instruction.as<ir::ArgAttrs>();
      return invariantLoad(type, argumentPointer(argument), offset);
    }
    case Op::Buffer: {
      const auto& args = context_.kernel.signature().args;
      const uint32_t argument = instruction.as<ir::BufferAttrs>().argument;
      const bool isImage = argument < args.size() && args[argument].kind == ArgKind::Image;
      return isImage ? imageField(argument, ir::ImageField::Data) : b_.CreatePtrToInt(argumentPointer(argument), type);
    }
    case Op::ImageInfo:
      return b_.CreateSExtOrTrunc(
          imageField(instruction.operands[0]->asSigned(), instruction.as<ir::ImageAttrs>().field), type);
    case Op::Query: return b_.CreateZExtOrTrunc(query(instruction), type);
    case Op::Global: return globalAddress(context_.kernel.module.globalAt(instruction.result()));
    case Op::Variable:
      return variableAddress(instruction.as<ir::VariableAttrs>().bytes, instruction.as<ir::VariableAttrs>().alignment);
    default: throw std::logic_error("no code for " + std::string(infoOf(instruction.op).spelling));
  }
}

}  // namespace cl2cm::cpu
