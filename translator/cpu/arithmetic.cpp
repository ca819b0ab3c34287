#include "translator/cpu/arithmetic.h"

#include <llvm/Analysis/VectorUtils.h>

#include <stdexcept>

namespace cl2cm::cpu {
namespace {

using ir::Op;
using llvm::Value;
namespace intrinsic = llvm::Intrinsic;

bool isSafeDivisor(const ir::Value& divisor, bool isSigned) {
  const uint64_t minusOne = ir::maskOf(divisor.type.scalar);
  return divisor.isConstant() &&
         llvm::none_of(divisor.bits, [&](uint64_t bits) { return bits == 0 || (isSigned && bits == minusOne); });
}

Value* divide(RowBuilder& b, const ir::Instruction& instruction, Value* dividend, Value* divisor) {
  const bool isSigned = instruction.op == Op::SDiv || instruction.op == Op::SRem;
  const bool isRemainder = instruction.op == Op::SRem || instruction.op == Op::URem;
  const unsigned bits = elementBits(dividend);
  if (!isSafeDivisor(*instruction.operands[1], isSigned)) {
    dividend = b.CreateFreeze(dividend);
    divisor = b.CreateFreeze(divisor);
    Value* traps = b.CreateIsNull(divisor);
    if (isSigned) {
      Value* isLowest = b.CreateICmpEQ(dividend, b.constantLike(dividend, static_cast<int64_t>(1ULL << (bits - 1))));
      traps = b.CreateOr(traps, b.CreateAnd(isLowest, b.CreateICmpEQ(divisor, b.constantLike(divisor, -1))));
    }
    divisor = b.CreateSelect(traps, b.constantLike(divisor, 1), divisor);
  }
  if (isRemainder) return isSigned ? b.CreateSRem(dividend, divisor) : b.CreateURem(dividend, divisor);
  return isSigned ? b.CreateSDiv(dividend, divisor) : b.CreateUDiv(dividend, divisor);
}

Value* shiftCount(RowBuilder& b, Value* count) {
  if (Value* uniform = lengthOf(count) > 1 ? llvm::getSplatValue(count) : nullptr) {
    return b.splat(shiftCount(b, uniform), lengthOf(count));
  }
  return b.CreateAnd(count, elementBits(count) - 1);
}

Value* toInteger(RowBuilder& b, Value* real, llvm::Type* type, bool isSigned) {
  if (!isSigned && b.machine.isa == Isa::Avx2 && lengthOf(real) > 1 && elementBits(real) == 64 &&
      type->getScalarSizeInBits() == 32) {
    // There is no unsigned conversion, but adding 2^52 leaves a whole number in the low bits.
    real = b.CreateFAdd(b.CreateUnaryIntrinsic(intrinsic::trunc, real), llvm::ConstantFP::get(real->getType(), 0x1p52));
    return b.CreateTrunc(b.CreateBitCast(real, RowBuilder::like(real, b.getInt64Ty())), type);
  }
  if (type->getScalarSizeInBits() >= 32) {
    return b.CreateFreeze(isSigned ? b.CreateFPToSI(real, type) : b.CreateFPToUI(real, type));
  }
  return b.CreateTrunc(toInteger(b, real, RowBuilder::like(real, b.getInt32Ty()), true), type);
}

// A row of integers, on either side, holds halves.
Value* toReal(RowBuilder& b, Value* real, llvm::Type* type) {
  llvm::Type* halves = RowBuilder::like(real, b.getHalfTy());
  if (type->isIntOrIntVectorTy()) return b.CreateBitCast(b.CreateFPTrunc(real, halves), type);
  if (real->getType()->isFPOrFPVectorTy()) return b.CreateFPCast(real, type);
  // Without the fence LLVM would compute in halves, for which it may call the C library.
  return b.CreateArithmeticFence(b.CreateFPExt(b.CreateBitCast(real, halves), type), type);
}

}  // namespace

Value* emitAssociative(RowBuilder& b, Op op, Value* x, Value* y) {
  switch (op) {
    case Op::Add:
    case Op::PtrAdd: return b.CreateAdd(x, y);
    case Op::Mul: return b.CreateMul(x, y);
    case Op::And: return b.CreateAnd(x, y);
    case Op::Or: return b.CreateOr(x, y);
    case Op::Xor: return b.CreateXor(x, y);
    case Op::SMin: return b.CreateBinaryIntrinsic(intrinsic::smin, x, y);
    case Op::SMax: return b.CreateBinaryIntrinsic(intrinsic::smax, x, y);
    case Op::UMin: return b.CreateBinaryIntrinsic(intrinsic::umin, x, y);
    case Op::UMax: return b.CreateBinaryIntrinsic(intrinsic::umax, x, y);
    default: throw std::logic_error("not an element-wise operation: " + std::string(infoOf(op).spelling));
  }
}

Value* emitElementwise(RowBuilder& b, const ir::Instruction& instruction, llvm::ArrayRef<Value*> operands) {
  Value* x = operands[0];
  Value* y = operands.size() > 1 ? operands[1] : nullptr;
  llvm::Type* type = RowBuilder::like(operands.back(), b.scalarType(instruction.result()->type.scalar));
  const auto call = [&](intrinsic::ID id) { return b.CreateIntrinsic(id, {type}, operands); };
  switch (instruction.op) {
    case Op::Bounded: return x;
    case Op::Sub: return b.CreateSub(x, y);
    case Op::SDiv:
    case Op::UDiv:
    case Op::SRem:
    case Op::URem: return divide(b, instruction, x, y);
    case Op::Shl: return b.CreateShl(x, shiftCount(b, y));
    case Op::LShr: return b.CreateLShr(x, shiftCount(b, y));
    case Op::AShr: return b.CreateAShr(x, shiftCount(b, y));
    case Op::Abs: return b.CreateBinaryIntrinsic(intrinsic::abs, x, b.getFalse());
    case Op::Clz: return b.CreateBinaryIntrinsic(intrinsic::ctlz, x, b.getFalse());
    case Op::Popcount: return call(intrinsic::ctpop);

    case Op::FAdd: return b.CreateFAdd(x, y);
    case Op::FSub: return b.CreateFSub(x, y);
    case Op::FMul: return b.CreateFMul(x, y);
    case Op::FDiv: return b.CreateFDiv(x, y);
    case Op::FMin: return call(intrinsic::minnum);
    case Op::FMax: return call(intrinsic::maxnum);
    case Op::Fma: return call(intrinsic::fma);
    case Op::Mad: return call(intrinsic::fmuladd);
    case Op::FNeg: return b.CreateFNeg(x);
    case Op::FAbs: return call(intrinsic::fabs);
    case Op::Sqrt: return call(intrinsic::sqrt);
    case Op::Floor: return call(intrinsic::floor);
    case Op::Ceil: return call(intrinsic::ceil);
    case Op::RoundToZero: return call(intrinsic::trunc);
    case Op::RoundToEven: return call(intrinsic::rint);

    case Op::Eq: return b.CreateICmpEQ(x, y);
    case Op::Ne: return b.CreateICmpNE(x, y);
    case Op::SLt: return b.CreateICmpSLT(x, y);
    case Op::SLe: return b.CreateICmpSLE(x, y);
    case Op::ULt: return b.CreateICmpULT(x, y);
    case Op::ULe: return b.CreateICmpULE(x, y);
    case Op::FEq: return b.CreateFCmpOEQ(x, y);
    case Op::FNe: return b.CreateFCmpUNE(x, y);
    case Op::FLt: return b.CreateFCmpOLT(x, y);
    case Op::FLe: return b.CreateFCmpOLE(x, y);

    case Op::ZExt: return b.CreateZExt(x, type);
    case Op::SExt: return b.CreateSExt(x, type);
    case Op::Trunc: return b.CreateTrunc(x, type);
    case Op::SToF: return b.CreateSIToFP(x, type);
    case Op::UToF: return b.CreateUIToFP(x, type);
    case Op::FToS: return toInteger(b, x, type, true);
    case Op::FToU: return toInteger(b, x, type, false);
    case Op::FToF: return toReal(b, x, type);
    case Op::Bitcast: return b.CreateBitCast(x, type);

    case Op::Select: return b.CreateSelect(x, y, operands[2]);
    default: return emitAssociative(b, instruction.op, x, y);
  }
}

}  // namespace cl2cm::cpu
