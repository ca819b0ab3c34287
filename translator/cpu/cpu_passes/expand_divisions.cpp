#include <algorithm>
#include <bit>

#include "translator/analysis/structure.h"
#include "translator/cpu/cpu_passes/cpu_passes.h"
#include "translator/passes/rewriter.h"

namespace cl2cm::cpu {

using namespace ir;

namespace {

class DivisionExpander : public passes::Rewriter {
 public:
  DivisionExpander(const PassContext& context, Function& function)
      : Rewriter(context.module, function), device_(context.device) {}

  // LLVM multiplies in place of dividing by a constant, but takes 64-bit lanes apart for that.
  bool isExpanded(const Instruction& in) const {
    if (!hasTrait(in.op, kDivision) || in.result()->type.cols == 1) return false;
    const Value* divisor = in.operands[1];
    if (divisor->type.scalar != Scalar::I64) return !divisor->isConstant();
    return device_.convertsLongs && !(divisor->isSplat() && std::has_single_bit(divisor->bits[0]));
  }

 private:
  void rewrite(const Instruction& old) override {
    if (!isExpanded(old)) return copy(old);
    Value* dividend = map(old.operands[0]);
    Value* divisor = map(old.operands[1]);
    const bool isSigned = hasTrait(old.op, kSigned);
    const Scalar type = dividend->type.scalar;
    Value* quotient =
        type == Scalar::I64 ? (isSigned ? divideSignedLongs(dividend, divisor) : divideLongs(dividend, divisor))
        : type == Scalar::I32 && !isInEdge(old, b.function()) ? divideWords(dividend, divisor, isSigned)
                                                              : divideAsReals(dividend, divisor, isSigned);
    const bool isRemainder = old.op == Op::SRem || old.op == Op::URem;
    bind(old.result(), isRemainder ? b.binary(Op::Sub, dividend, b.binary(Op::Mul, quotient, divisor)) : quotient);
  }

  // `scale` over the divisor, computed once for the lanes that share it.
  Value* reciprocal(Value* divisor, double scale, Scalar real, Op toReal) {
    Value* source = b.convert(toReal, divisor->isOp(Op::Broadcast) ? divisor->operand(0) : divisor, real);
    return b.broadcast(b.binary(Op::FDiv, b.real(source->type, scale), source), divisor->type);
  }

  // A float holds any 16-bit quotient exactly enough, and a double any 32-bit one.
  Value* divideAsReals(Value* dividend, Value* divisor, bool isSigned) {
    const bool isWide = dividend->type.scalar == Scalar::I32;
    const Scalar real = isWide ? Scalar::F64 : Scalar::F32;
    const Op toReal = isSigned ? Op::SToF : Op::UToF;
    Value* numerator = b.convert(toReal, dividend, real);
    // The excess outweighs the rounding errors, and is too small to carry an inexact quotient to the next integer.
    const double nearlyOne = isWide ? 1 + 0x1p-40 : 1 + 0x1p-20;
    Value* quotient = divisor->isOp(Op::Broadcast)
                          ? b.binary(Op::FMul, numerator, reciprocal(divisor, nearlyOne, real, toReal))
                          : b.binary(Op::FDiv, numerator, b.convert(toReal, divisor, real));
    return b.resize(b.convert(isWide && !isSigned ? Op::FToU : Op::FToS, quotient, Scalar::I32), dividend->type.scalar,
                    true);
  }

  // Most dividends are below 2^24. A float quotient of those never rounds up to the next integer, and takes a third of
  // the time.
  Value* divideWords(Value* dividend, Value* divisor, bool isSigned) {
    constexpr int64_t kLimit = 1 << 24;
    const auto asFloats = [&] {
      Value* positive = isSigned ? divisor : b.binary(Op::UMin, divisor, kLimit);
      Value* numerator = b.convert(Op::SToF, dividend, Scalar::F32);
      Value* quotient = b.binary(Op::FDiv, numerator, b.convert(Op::SToF, positive, Scalar::F32));
      return Values{b.convert(Op::FToS, quotient, Scalar::I32)};
    };
    Value* isSmall =
        b.emit(Op::All, Scalar::Bool, {b.binary(Op::Eq, b.binary(Op::And, dividend, -kLimit), int64_t{0})});
    return b.ifElse(isSmall, asFloats, [&] { return Values{divideAsReals(dividend, divisor, isSigned)}; }).result();
  }

  // The shortfall outweighs four rounding errors, so an estimate is never too large. The first leaves less than 2^15
  // divisors, and the second less than two.
  Value* divideLongs(Value* dividend, Value* divisor) {
    Value* inverse = reciprocal(divisor, 1 - 0x1p-50, Scalar::F64, Op::UToF);
    Value* quotient = b.integer(dividend->type, 0);
    Value* rest = dividend;
    for (int round = 0; round < 2; ++round) {
      Value* estimate =
          b.convert(Op::FToU, b.binary(Op::FMul, b.convert(Op::UToF, rest, Scalar::F64), inverse), Scalar::I64);
      quotient = b.binary(Op::Add, quotient, estimate);
      rest = b.binary(Op::Sub, rest, b.binary(Op::Mul, estimate, divisor));
    }
    return b.select(b.binary(Op::ULe, divisor, rest), b.binary(Op::Add, quotient, 1), quotient);
  }

  Value* divideSignedLongs(Value* dividend, Value* divisor) {
    Value* magnitude = divideLongs(b.unary(Op::Abs, dividend), b.unary(Op::Abs, divisor));
    Value* sign = b.binary(Op::AShr, b.binary(Op::Xor, dividend, divisor), 63);
    return b.binary(Op::Sub, b.binary(Op::Xor, magnitude, sign), sign);
  }

  const devices::Device& device_;
};

}  // namespace

void expandDivisions(const PassContext& context, Function& function) {
  DivisionExpander expander(context, function);
  if (analysis::contains(*function.body, [&](const Instruction& in) { return expander.isExpanded(in); }))
    expander.run();
}

}  // namespace cl2cm::cpu
