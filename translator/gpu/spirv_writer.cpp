#include "translator/gpu/spirv_writer.h"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/ConstantFolding.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>

#include <cstring>
#include <map>
#include <spirv/unified1/spirv.hpp>

namespace cl2cm::toolchain {
namespace {

using llvm::CmpInst;
using llvm::dyn_cast;
using llvm::Instruction;
using llvm::isa;
using Words = std::vector<uint32_t>;
using Id = uint32_t;

constexpr uint32_t kSpirvVersion = 0x10400;

// Operations that take LLVM's operands in LLVM's order, by opcode or by predicate. Booleans have their own.
struct Translation {
  unsigned from;
  spv::Op op;
  spv::Op onBooleans = spv::OpNop;
};

constexpr Translation kOperations[] = {
    {Instruction::Add, spv::OpIAdd, spv::OpLogicalNotEqual},
    {Instruction::Sub, spv::OpISub, spv::OpLogicalNotEqual},
    {Instruction::Mul, spv::OpIMul, spv::OpLogicalAnd},
    {Instruction::And, spv::OpBitwiseAnd, spv::OpLogicalAnd},
    {Instruction::Or, spv::OpBitwiseOr, spv::OpLogicalOr},
    {Instruction::Xor, spv::OpBitwiseXor, spv::OpLogicalNotEqual},
    {Instruction::Select, spv::OpSelect, spv::OpSelect},
    {Instruction::BitCast, spv::OpBitcast, spv::OpBitcast},
    {Instruction::Freeze, spv::OpCopyObject, spv::OpCopyObject},
    {Instruction::ExtractElement, spv::OpVectorExtractDynamic, spv::OpVectorExtractDynamic},
    {Instruction::InsertElement, spv::OpVectorInsertDynamic, spv::OpVectorInsertDynamic},
    {Instruction::UDiv, spv::OpUDiv},
    {Instruction::SDiv, spv::OpSDiv},
    {Instruction::URem, spv::OpUMod},
    {Instruction::SRem, spv::OpSRem},
    {Instruction::Shl, spv::OpShiftLeftLogical},
    {Instruction::LShr, spv::OpShiftRightLogical},
    {Instruction::AShr, spv::OpShiftRightArithmetic},
    {Instruction::FNeg, spv::OpFNegate},
    {Instruction::FAdd, spv::OpFAdd},
    {Instruction::FSub, spv::OpFSub},
    {Instruction::FMul, spv::OpFMul},
    {Instruction::FDiv, spv::OpFDiv},
    {Instruction::Trunc, spv::OpUConvert},
    {Instruction::ZExt, spv::OpUConvert},
    {Instruction::SExt, spv::OpSConvert},
    {Instruction::FPTrunc, spv::OpFConvert},
    {Instruction::FPExt, spv::OpFConvert},
    {Instruction::FPToUI, spv::OpConvertFToU},
    {Instruction::FPToSI, spv::OpConvertFToS},
    {Instruction::UIToFP, spv::OpConvertUToF},
    {Instruction::SIToFP, spv::OpConvertSToF},
};

constexpr Translation kComparisons[] = {
    {CmpInst::ICMP_EQ, spv::OpIEqual, spv::OpLogicalEqual},
    {CmpInst::ICMP_NE, spv::OpINotEqual, spv::OpLogicalNotEqual},
    {CmpInst::ICMP_UGT, spv::OpUGreaterThan},
    {CmpInst::ICMP_UGE, spv::OpUGreaterThanEqual},
    {CmpInst::ICMP_ULT, spv::OpULessThan},
    {CmpInst::ICMP_ULE, spv::OpULessThanEqual},
    {CmpInst::ICMP_SGT, spv::OpSGreaterThan},
    {CmpInst::ICMP_SGE, spv::OpSGreaterThanEqual},
    {CmpInst::ICMP_SLT, spv::OpSLessThan},
    {CmpInst::ICMP_SLE, spv::OpSLessThanEqual},
    {CmpInst::FCMP_OEQ, spv::OpFOrdEqual},
    {CmpInst::FCMP_ONE, spv::OpFOrdNotEqual},
    {CmpInst::FCMP_OGT, spv::OpFOrdGreaterThan},
    {CmpInst::FCMP_OGE, spv::OpFOrdGreaterThanEqual},
    {CmpInst::FCMP_OLT, spv::OpFOrdLessThan},
    {CmpInst::FCMP_OLE, spv::OpFOrdLessThanEqual},
    {CmpInst::FCMP_ORD, spv::OpOrdered},
    {CmpInst::FCMP_UNO, spv::OpUnordered},
    {CmpInst::FCMP_UEQ, spv::OpFUnordEqual},
    {CmpInst::FCMP_UNE, spv::OpFUnordNotEqual},
    {CmpInst::FCMP_UGT, spv::OpFUnordGreaterThan},
    {CmpInst::FCMP_UGE, spv::OpFUnordGreaterThanEqual},
    {CmpInst::FCMP_ULT, spv::OpFUnordLessThan},
    {CmpInst::FCMP_ULE, spv::OpFUnordLessThanEqual},
};

Words operator+(Words first, const Words& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

Words literal(llvm::StringRef text) {
  Words words(text.size() / 4 + 1);
  std::memcpy(words.data(), text.data(), text.size());
  return words;
}

Words literal(const llvm::APInt& number) {
  const uint64_t bits = number.getLimitedValue();
  return number.getBitWidth() > 32 ? Words{static_cast<uint32_t>(bits), static_cast<uint32_t>(bits >> 32)}
                                   : Words{static_cast<uint32_t>(bits)};
}

void append(Words& section, spv::Op op, const Words& operands) {
  section.push_back(static_cast<uint32_t>(operands.size() + 1) << spv::WordCountShift | op);
  section.insert(section.end(), operands.begin(), operands.end());
}

bool isBoolean(const llvm::Value* value) { return value->getType()->isIntOrIntVectorTy(1); }

// The kernel sees these parameters as numbers, and the back end as pointers to opaque types.
bool isHandle(const CmParam& param) { return param.isSurface() || param.kind == CmParamKind::Sampler; }

const char* handleTypeName(const CmParam& param) {
  if (param.kind == CmParamKind::Sampler) return "p2opencl.sampler_t";
  return param.kind == CmParamKind::View || param.kind == CmParamKind::Picture ? "p1opencl.image2d_rw_t"
                                                                               : "p1intel.buffer_rw_t";
}

// Current back ends declare each 64-bit parameter that goes into an address a pointer, even an index, and the driver
// then refuses its value. Two dwords stay a number.
bool goesInHalves(const llvm::Argument& parameter) {
  return parameter.getType()->isIntegerTy(64) &&
         llvm::any_of(*parameter.getParent()->getParent(),
                      [](const llvm::Function& each) { return each.getName().starts_with("llvm.genx.svm."); });
}

class SpirvWriter {
 public:
  explicit SpirvWriter(bool forZebin) : forZebin_(forZebin) {}

  void addKernel(llvm::Function& kernel, const CmContract& contract, bool keepsDenormals) {
    kernel_ = contract.kernel;
    const Id id = next_++;
    append(entryPoints_, spv::OpEntryPoint, Words{spv::ExecutionModelKernel, id} + literal(contract.kernel));
    append(decorations_, spv::OpDecorate, {id, spv::DecorationVectorComputeFunctionINTEL});
    // With a sub-group size the back end reads the local id as words, as Level Zero passes it. CmDevice passes dwords.
    if (forZebin_) append(modes_, spv::OpExecutionMode, {id, spv::ExecutionModeSubgroupSize, 1});
    append(modes_, spv::OpExecutionMode, {id, spv::ExecutionModeSharedLocalMemorySizeINTEL, contract.slmBytes});
    const uint32_t denormals = keepsDenormals ? spv::ExecutionModeDenormPreserve : spv::ExecutionModeDenormFlushToZero;
    for (const uint32_t bits : {16, 32, 64}) {
      // Recent back ends keep denormals unless told otherwise. Elsewhere it would only cost an instruction.
      if (keepsDenormals || forZebin_) append(modes_, spv::OpExecutionMode, {id, denormals, bits});
    }

    Words signature{typeId(kernel.getReturnType())};
    for (const llvm::Argument& arg : kernel.args()) {
      const CmParam& param = contract.params.at(arg.getArgNo());
      const llvm::Type* halves = llvm::FixedVectorType::get(llvm::Type::getInt32Ty(kernel.getContext()), 2);
      signature.push_back(isHandle(param) ? handleType(param, signature[0])
                                          : typeId(goesInHalves(arg) ? halves : arg.getType()));
    }
    append(code_, spv::OpFunction,
           {signature[0], id, spv::FunctionControlMaskNone, declare(spv::OpTypeFunction, signature)});
    Words conversions;
    for (const llvm::Argument& arg : kernel.args()) {
      const CmParam& param = contract.params[arg.getArgNo()];
      const Id type = signature[arg.getArgNo() + 1];
      const Id value = isHandle(param) || goesInHalves(arg) ? next_++ : valueId(&arg);
      append(code_, spv::OpFunctionParameter, {type, value});
      if (goesInHalves(arg)) joinHalves(conversions, arg, value);
      if (!isHandle(param)) continue;
      if (param.kind == CmParamKind::View)
        append(decorations_, spv::OpDecorate, {value, spv::DecorationMediaBlockIOINTEL});
      const Id convert =
          import(std::string("llvm.genx.address.convert.i32.") + handleTypeName(param), {typeId(arg.getType()), type});
      append(conversions, spv::OpFunctionCall, {typeId(arg.getType()), valueId(&arg), convert, value});
    }

    const llvm::DominatorTree dominators(kernel);
    const llvm::LoopInfo loops(dominators);
    for (const llvm::BasicBlock* block : llvm::ReversePostOrderTraversal(&kernel)) {
      append(code_, spv::OpLabel, {valueId(block)});
      if (block->isEntryBlock()) code_.insert(code_.end(), conversions.begin(), conversions.end());
      for (const Instruction& in : *block) {
        if (in.isTerminator() && loops.isLoopHeader(block)) addLoopControl(*loops.getLoopFor(block));
        addInstruction(in);
      }
    }
    append(code_, spv::OpFunctionEnd, {});
  }

  std::string finish() const {
    Words words{spv::MagicNumber, kSpirvVersion, 0, next_, 0};
    for (const spv::Capability capability :
         {spv::CapabilityAddresses, spv::CapabilityLinkage, spv::CapabilityKernel, spv::CapabilityInt8,
          spv::CapabilityInt16, spv::CapabilityInt64, spv::CapabilityFloat16, spv::CapabilityFloat64,
          spv::CapabilityImageBasic, spv::CapabilityImageReadWrite, spv::CapabilityDenormPreserve,
          spv::CapabilityDenormFlushToZero, spv::CapabilitySubgroupDispatch, spv::CapabilityVectorComputeINTEL,
          spv::CapabilityVectorAnyINTEL, spv::CapabilityUnstructuredLoopControlsINTEL})
      append(words, spv::OpCapability, {static_cast<uint32_t>(capability)});
    for (const char* extension : {"SPV_INTEL_vector_compute", "SPV_INTEL_unstructured_loop_controls"})
      append(words, spv::OpExtension, literal(extension));
    append(words, spv::OpMemoryModel,
           {forZebin_ ? spv::AddressingModelPhysical64 : spv::AddressingModelPhysical32, spv::MemoryModelOpenCL});
    words = std::move(words) + entryPoints_ + modes_ + names_ + decorations_ + globals_ + imports_ + code_;
    return {reinterpret_cast<const char*>(words.data()), 4 * words.size()};
  }

 private:
  [[noreturn]] void fail(const std::string& why) const { throw ToolchainError("kernel " + kernel_ + ": " + why); }

  // The back end would see through a bit cast.
  void joinHalves(Words& code, const llvm::Argument& parameter, Id halves) {
    const Id wide = typeId(parameter.getType());
    const Id dword = typeId(llvm::Type::getInt32Ty(parameter.getContext()));
    const auto emit = [&](spv::Op op, Id type, const Words& operands) {
      append(code, op, Words{type, next_} + operands);
      return next_++;
    };
    const auto half = [&](uint32_t index) {
      return emit(spv::OpUConvert, wide, {emit(spv::OpCompositeExtract, dword, {halves, index})});
    };
    const Id high = emit(spv::OpShiftLeftLogical, wide, {half(1), declare(spv::OpConstant, {32, 0}, {wide})});
    append(code, spv::OpBitwiseOr, {wide, valueId(&parameter), half(0), high});
  }

  // A type or, with `type`, a constant. Each is declared once.
  Id declare(spv::Op op, const Words& operands, const Words& type = {}) {
    const auto [entry, isNew] = declared_.try_emplace(Words{static_cast<uint32_t>(op)} + type + operands, next_);
    if (isNew) append(globals_, op, type + Words{next_++} + operands);
    return entry->second;
  }

  Id typeId(const llvm::Type* type) {
    if (const auto* vector = dyn_cast<llvm::FixedVectorType>(type))
      return declare(spv::OpTypeVector, {typeId(vector->getElementType()), vector->getNumElements()});
    const unsigned bits = type->getScalarSizeInBits();
    if (type->isVoidTy()) return declare(spv::OpTypeVoid, {});
    if (type->isIntegerTy(1)) return declare(spv::OpTypeBool, {});
    if (!llvm::is_contained({8, 16, 32, 64}, bits))
      fail("it has a pointer, a global variable or an aggregate that cannot be kept in registers");
    return type->isIntegerTy() ? declare(spv::OpTypeInt, {bits, 0}) : declare(spv::OpTypeFloat, {bits});
  }

  Id handleType(const CmParam& param, Id voidType) {
    if (param.kind == CmParamKind::Sampler) return declare(spv::OpTypeSampler, {});
    if (param.kind != CmParamKind::View && param.kind != CmParamKind::Picture)
      return declare(spv::OpTypeBufferSurfaceINTEL, {spv::AccessQualifierReadWrite});
    return declare(spv::OpTypeImage,
                   {voidType, spv::Dim2D, 0, 0, 0, 0, spv::ImageFormatUnknown, spv::AccessQualifierReadWrite});
  }

  Id constantId(const llvm::Constant* constant) {
    const Words type{typeId(constant->getType())};
    if (isa<llvm::ConstantExpr>(constant)) constant = llvm::ConstantFoldConstant(constant, llvm::DataLayout());
    if (isa<llvm::UndefValue>(constant)) return declare(spv::OpUndef, {}, type);
    if (isa<llvm::ConstantExpr>(constant)) fail("it has a constant that depends on an address");
    if (const auto* vector = dyn_cast<llvm::FixedVectorType>(constant->getType())) {
      Words elements;
      for (unsigned i = 0; i < vector->getNumElements(); ++i)
        elements.push_back(valueId(constant->getAggregateElement(i)));
      return declare(spv::OpConstantComposite, elements, type);
    }
    if (isBoolean(constant))
      return declare(constant->isOneValue() ? spv::OpConstantTrue : spv::OpConstantFalse, {}, type);
    const auto* real = dyn_cast<llvm::ConstantFP>(constant);
    return declare(spv::OpConstant, literal(real ? real->getValue().bitcastToAPInt() : constant->getUniqueInteger()),
                   type);
  }

  Id valueId(const llvm::Value* value) {
    if (const Id known = values_.lookup(value)) return known;
    const auto* constant = dyn_cast<llvm::Constant>(value);
    const Id id = constant != nullptr ? constantId(constant) : next_++;
    return values_[value] = id;
  }

  // `signature` starts with the result's type.
  Id import(llvm::StringRef name, const Words& signature) {
    const auto [entry, isNew] = imported_.try_emplace(name, next_);
    if (!isNew) return entry->second;
    const Id id = next_++;
    append(names_, spv::OpName, Words{id} + literal(name));
    append(decorations_, spv::OpDecorate,
           Words{id, spv::DecorationLinkageAttributes} + literal(name) + Words{spv::LinkageTypeImport});
    append(imports_, spv::OpFunction,
           {signature[0], id, spv::FunctionControlMaskNone, declare(spv::OpTypeFunction, signature)});
    for (const Id type : llvm::drop_begin(signature)) append(imports_, spv::OpFunctionParameter, {type, next_++});
    append(imports_, spv::OpFunctionEnd, {});
    return id;
  }

  void addLoopControl(const llvm::Loop& loop) {
    if (const std::optional<int> count = llvm::getOptionalIntLoopAttribute(&loop, "llvm.loop.unroll.count")) {
      append(code_, spv::OpLoopControlINTEL, {spv::LoopControlPartialCountMask, static_cast<uint32_t>(*count)});
    } else if (llvm::getBooleanLoopAttribute(&loop, "llvm.loop.unroll.enable")) {
      append(code_, spv::OpLoopControlINTEL, {spv::LoopControlUnrollMask});
    } else if (llvm::getBooleanLoopAttribute(&loop, "llvm.loop.unroll.disable")) {
      append(code_, spv::OpLoopControlINTEL, {spv::LoopControlDontUnrollMask});
    }
  }

  void define(const Instruction& in, spv::Op op, const Words& operands) {
    append(code_, op, Words{typeId(in.getType()), valueId(&in)} + operands);
  }

  void addTerminator(const Instruction& in) {
    const auto label = [&](unsigned index) { return valueId(in.getSuccessor(index)); };
    if (const auto* choice = dyn_cast<llvm::SwitchInst>(&in)) {
      Words operands{valueId(choice->getCondition()), label(0)};
      for (const auto& option : choice->cases())
        operands = operands + literal(option.getCaseValue()->getValue()) + Words{label(option.getSuccessorIndex())};
      append(code_, spv::OpSwitch, operands);
    } else if (in.getNumSuccessors() == 2) {
      append(code_, spv::OpBranchConditional, {valueId(in.getOperand(0)), label(0), label(1)});
    } else if (in.getNumSuccessors() == 1) {
      append(code_, spv::OpBranch, {label(0)});
    } else {
      append(code_, spv::OpReturn, {});
    }
  }

  void addCall(const llvm::CallInst& call) {
    Words signature{typeId(call.getType())};
    Words arguments;
    for (const llvm::Value* argument : call.args()) {
      signature.push_back(typeId(argument->getType()));
      arguments.push_back(valueId(argument));
    }
    define(call, spv::OpFunctionCall, Words{import(call.getCalledFunction()->getName(), signature)} + arguments);
  }

  // SPIR-V converts neither from nor to booleans.
  void addBooleanConversion(const Instruction& in) {
    const llvm::Value* source = in.getOperand(0);
    llvm::Type* type = isBoolean(source) ? in.getType() : source->getType();
    const int value = isa<llvm::SExtInst, llvm::SIToFPInst>(in) ? -1 : 1;
    const Id set = valueId(type->isFPOrFPVectorTy() ? llvm::ConstantFP::get(type, value)
                                                    : llvm::ConstantInt::getSigned(type, value));
    const Id zero = valueId(llvm::Constant::getNullValue(type));
    if (isBoolean(source)) return define(in, spv::OpSelect, {valueId(source), set, zero});
    const Id bit = next_++;
    append(code_, spv::OpBitwiseAnd, {typeId(type), bit, valueId(source), set});
    define(in, spv::OpINotEqual, {bit, zero});
  }

  void addInstruction(const Instruction& in) {
    if (in.isTerminator()) return addTerminator(in);
    if (const auto* call = dyn_cast<llvm::CallInst>(&in)) return addCall(*call);
    if (in.isCast() && !isa<llvm::BitCastInst>(in) && (isBoolean(&in) || isBoolean(in.getOperand(0))))
      return addBooleanConversion(in);
    typeId(in.getType());
    Words operands;
    const auto* phi = dyn_cast<llvm::PHINode>(&in);
    for (const llvm::Use& operand : in.operands()) {
      operands.push_back(valueId(operand));
      if (phi != nullptr) operands.push_back(valueId(phi->getIncomingBlock(operand)));
    }
    if (phi != nullptr) return define(in, spv::OpPhi, operands);
    if (const auto* shuffle = dyn_cast<llvm::ShuffleVectorInst>(&in)) {
      llvm::append_range(operands, shuffle->getShuffleMask());
      return define(in, spv::OpVectorShuffle, operands);
    }
    const auto* comparison = dyn_cast<CmpInst>(&in);
    for (const Translation& entry : comparison ? llvm::ArrayRef(kComparisons) : llvm::ArrayRef(kOperations)) {
      const spv::Op op = isBoolean(in.getOperand(0)) ? entry.onBooleans : entry.op;
      if (entry.from == (comparison ? comparison->getPredicate() : in.getOpcode()) && op != spv::OpNop)
        return define(in, op, operands);
    }
    fail(std::string("the GPU has no operation for its ") + in.getOpcodeName());
  }

  bool forZebin_;
  std::string kernel_;
  Id next_ = 1;
  std::map<Words, Id> declared_;
  llvm::StringMap<Id> imported_;
  llvm::DenseMap<const llvm::Value*, Id> values_;
  // The sections of the module, in order.
  Words entryPoints_;
  Words modes_;
  Words names_;
  Words decorations_;
  Words globals_;
  Words imports_;
  Words code_;
};

}  // namespace

std::string writeSpirv(llvm::Module& module, const CmSource& source, const GpuTarget& target) {
  SpirvWriter writer(!target.hasCmDevice());
  for (const CmContract& contract : source.contracts)
    writer.addKernel(*module.getFunction(contract.kernel), contract, source.keepsDenormals());
  return writer.finish();
}

}  // namespace cl2cm::toolchain
