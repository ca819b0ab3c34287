#include "translator/cm/lowering/tile_address.h"

#include <algorithm>

#include "translator/analysis/structure.h"
#include "translator/cm/lowering/lowering.h"

namespace cl2cm::cm {

using namespace ir;
using analysis::Polynomial;

namespace {

constexpr uint32_t kImage2d = 0x10F1;  // CL_MEM_OBJECT_IMAGE2D

bool opensAll(Value* /*step*/) { return true; }

std::optional<ViewAttrs> viewWithPitch(const Instruction& access, const Value* unit, int64_t scale) {
  ViewAttrs view{.argument = access.operands[kBaseOperand]->def->as<BufferAttrs>().argument, .scale = scale};
  if (access.access().isImage) {
    const bool isRowPitch = unit->isOp(Op::ImageInfo) && unit->def->as<ImageAttrs>().field == ImageField::RowPitch;
    return isRowPitch && unit->operand(0)->is(view.argument) && scale == 1 ? std::optional(view) : std::nullopt;
  }
  if (unit->isOp(Op::Arg)) {
    view.unit = ViewAttrs::Unit::Argument;
    view.unitIndex = unit->def->as<ArgAttrs>().argument;
    view.unitOffset = unit->def->as<ArgAttrs>().offset;
    return view;
  }
  if (!analysis::isQuery(unit, Query::GlobalSize)) return std::nullopt;
  view.unit = ViewAttrs::Unit::GlobalSize;
  view.unitIndex = unit->def->as<QueryAttrs>().dimension;
  return view;
}

// What a term multiplies the unit by, or zero.
Polynomial quotientOf(Value* term, Value* unit, analysis::Scalars& scalars) {
  if (term == unit) return Polynomial::constant(1);
  for (size_t side = 0; term->isOp(Op::Mul) && side < 2; ++side) {
    if (const auto ratio = scalars.polynomial(term->operand(side)).ratioTo(scalars.atom(unit)))
      return scalars.linear(term->operand(1 - side), [](Value*) { return false; }).times(*ratio);
  }
  return {};
}

}  // namespace

bool mayHaveView(const PassContext& context, const Instruction& access, unsigned widestRow) {
  const Value* base = access.operands[kBaseOperand];
  if (!base->isOp(Op::Buffer) || access.dataType().rows == 1) return false;
  const uint32_t arg = base->def->as<BufferAttrs>().argument;
  const std::vector<ArgInfo>& args = context.kernel.signature().args;
  const unsigned rowBytes = access.dataType().cols * bytesOf(access.dataType().scalar);
  if (arg >= args.size() || sharesSurface(context.specialization, arg) || (access.isStore() && rowBytes % 4 != 0))
    return false;
  return access.access().isImage ? args[arg].imageType == kImage2d : rowBytes <= widestRow;
}

std::optional<ViewAttrs> findView(const Instruction& access, analysis::Scalars& scalars) {
  const Polynomial pitch = scalars.linear(access.operands.back(), opensAll);
  if (pitch.terms.size() != 1 || pitch.isConstant()) return std::nullopt;
  const auto [unit, scale] = pitch.linearTerms()[0];
  return scale > 0 && scale <= INT16_MAX ? viewWithPitch(access, unit, scale) : std::nullopt;
}

std::optional<TileAddress> findTileAddress(const Instruction& access, analysis::Scalars& scalars) {
  const std::optional<ViewAttrs> view = findView(access, scalars);
  if (!view) return std::nullopt;
  const auto [unit, scale] = scalars.linear(access.operands.back(), opensAll).linearTerms()[0];

  // What does not involve the unit stays whole, and so keeps its name.
  const auto involvesUnit = [&](Value* value) { return scalars.polynomial(value).mentions(unit); };
  Polynomial x = scalars.linear(access.operands[kOffsetOperand], involvesUnit);
  Polynomial y;
  for (const auto& [term, factor] : x.linearTerms()) {
    const Polynomial quotient = quotientOf(term, unit, scalars);
    if (quotient.isZero()) continue;
    y = y.plus(quotient, factor);
    x = x.substituted(term, {});
  }
  const auto dividesEvenly = [&] {
    return std::ranges::all_of(y.linearTerms(), [&](const auto& term) { return term.second % scale == 0; });
  };
  if (!dividesEvenly()) y = scalars.linear(y, opensAll);
  if (y.isZero() || !dividesEvenly()) return std::nullopt;
  // Where a block takes every other row, a row of its view holds two of the picture's.
  const int64_t within = (y.constantTerm() % scale + scale) % scale;
  y = y.plus(-within);
  for (auto& term : y.terms) term.second /= scale;
  return TileAddress{x.plus(scalars.atom(unit), within), std::move(y), *view};
}

}  // namespace cl2cm::cm
