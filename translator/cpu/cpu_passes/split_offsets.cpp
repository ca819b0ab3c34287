#include <algorithm>
#include <numeric>
#include <utility>

#include "translator/analysis/structure.h"
#include "translator/cpu/cpu_passes/cpu_passes.h"
#include "translator/passes/expressions.h"
#include "translator/passes/rewriter.h"

namespace cl2cm::cpu {

using namespace ir;
using analysis::Polynomial;

namespace {

// Valid 32-bit offsets are below 2^30, so taking away parts below this cannot make the rest wrap.
constexpr int64_t kSmall = int64_t{1} << 28;
constexpr int kMaxDepth = 5;

// Sums without such a part stay whole, as other code may share them.
bool hasSeparablePart(const Value* value, int depth = kMaxDepth) {
  if (analysis::isSameInAllLanes(value)) return true;
  if (depth == 0) return false;
  if (analysis::asScaling(value)) return hasSeparablePart(value->operand(0), depth - 1);
  return (value->isOp(Op::Add) || value->isOp(Op::Sub)) &&
         std::ranges::any_of(value->def->operands,
                             [&](const Value* term) { return hasSeparablePart(term, depth - 1); });
}

class OffsetSplitter : public passes::Rewriter {
 public:
  using Rewriter::Rewriter;

 private:
  void rewrite(const Instruction& old) override {
    if (!old.isAccess() || !old.operands[kBaseOperand]->type.isScalar()) return copy(old);
    Value* offset = old.operands[kOffsetOperand];
    const Type type = offset->type;
    // An address scales an index for free.
    const auto scaling = type.isScalar() ? analysis::asScaling(offset) : std::nullopt;
    const bool isIndex = scaling && offset->def->noSignedWrap() && !old.isMasked();
    const int64_t scale = isIndex ? scaling->second : 1;
    const auto [uniform, varying] = partsOf(isIndex ? scaling->first : offset);
    const int64_t constant = std::abs(uniform.constantTerm()) < kSmall ? uniform.constantTerm() : 0;
    Value* start = build(uniform.plus(-constant), type.scalar);
    Value* rest = build(varying, type);
    // The two may be large and cancel, and must then be added before they are extended.
    if (type.scalar == Scalar::I32 && !b.range(rest).within(-kSmall, kSmall)) {
      rest = b.combine(Op::Add, rest, std::exchange(start, b.integer(Scalar::I32, 0)));
    }
    Values operands = map(old.operands);
    Value* base =
        b.binary(Op::PtrAdd, operands[kBaseOperand], b.binary(Op::Mul, b.resize(start, Scalar::I64, true), scale));
    operands[kBaseOperand] = b.binary(Op::PtrAdd, base, constant * scale);
    operands[kOffsetOperand] = rest;
    copyWith(old, std::move(operands), old.attrs);
  }

  // What all lanes share, in scalars, and the rest.
  std::pair<Polynomial, Polynomial> partsOf(Value* offset) {
    const auto opens = [](const Value* value) { return hasSeparablePart(value); };
    const Polynomial whole = before.linear(offset, opens);
    if (offset->type.isScalar()) return {whole, {}};
    Polynomial uniform = Polynomial::constant(whole.constantTerm());
    Polynomial varying;
    for (const auto& [term, factor] : whole.linearTerms()) {
      if (term->isOp(Op::Broadcast) && term->operand(0)->type.isScalar()) {
        uniform = uniform.plus(before.linear(term->operand(0), opens), factor);
      } else {
        varying = varying.plus(before.atom(term), factor);
      }
    }
    return {uniform, varying};
  }

  // The common factor, which is mostly an element's size, comes last.
  Value* build(Polynomial form, Type type) {
    int64_t common = 0;
    for (const auto& [monomial, factor] : form.terms) common = std::gcd(common, factor);
    for (auto& [monomial, factor] : form.terms) factor /= common;
    return b.binary(Op::Mul, passes::materialize(b, form, type, mapper()), common);
  }
};

}  // namespace

void splitOffsets(const PassContext& context, Function& function) {
  if (analysis::contains(*function.body, [](const Instruction& in) { return in.isAccess(); }))
    OffsetSplitter(context.module, function).run();
}

}  // namespace cl2cm::cpu
