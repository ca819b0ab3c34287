#include "translator/cm/tile_address.h"

#include <algorithm>

#include "translator/cm/lowered.h"

namespace cl2cm::cm {
namespace {

using ir::Op;
using ir::Value;

constexpr unsigned kMaxDepth = 10;

LinearForm wrapped(LinearForm form) {
  form.constant = static_cast<int32_t>(form.constant);
  for (auto& term : form.terms) term.second = static_cast<int32_t>(term.second);
  return form;
}

// A value as quotient * unit + rest.
struct Division {
  LinearForm quotient;
  LinearForm rest;
};

Division divideBy(Value* value, const Value* unit, unsigned depth) {
  if (value == unit) return {.quotient = {.constant = 1}};
  if (value->isConstant()) return {.rest = {.constant = static_cast<int32_t>(value->asSigned())}};
  Division result;
  const auto add = [&](const Division& part, int64_t scale) {
    result.quotient = wrapped(result.quotient.plus(part.quotient, scale));
    result.rest = wrapped(result.rest.plus(part.rest, scale));
  };
  if (depth >= kMaxDepth) return {.rest = LinearForm::of(value)};
  if (value->isOp(Op::Add) || value->isOp(Op::Sub)) {
    add(divideBy(value->operand(0), unit, depth + 1), 1);
    add(divideBy(value->operand(1), unit, depth + 1), value->isOp(Op::Add) ? 1 : -1);
  } else if (const auto scaling = asScaling(value)) {
    add(divideBy(scaling->first, unit, depth + 1), scaling->second);
  } else if (value->isOp(Op::Mul)) {
    for (const size_t side : {0, 1}) {
      const Division factor = divideBy(value->operand(side), unit, depth + 1);
      if (!factor.rest.isZero() || !factor.quotient.terms.empty()) continue;
      result.quotient = LinearForm().plus(LinearForm::of(value->operand(1 - side)), factor.quotient.constant);
      break;
    }
  }
  // What does not involve the unit stays whole, and so keeps its name.
  return result.quotient.isZero() ? Division{.rest = LinearForm::of(value)} : result;
}

}  // namespace

std::optional<TileAddress> findTileAddress(const ir::Instruction& access) {
  Value* unit = access.operands.back();
  int64_t scale = 1;
  while (const auto scaling = asScaling(unit)) {
    unit = scaling->first;
    scale *= scaling->second;
    if (scale <= 0 || scale > INT16_MAX) return {};
  }
  if (unit->def == nullptr) return {};

  const ir::Attributes& source = unit->def->attrs;
  const int64_t arg = access.operands[ir::kBaseOperand]->def->attrs.index;
  CmParam view{.kind = CmParamKind::View, .arg = static_cast<uint32_t>(arg)};
  if (access.has(ir::kImageAccess)) {
    const bool isRowPitch = unit->isOp(Op::ImageInfo) && source.index == static_cast<int64_t>(ir::ImageField::RowPitch);
    if (!isRowPitch || !unit->operand(0)->is(arg) || scale != 1) return {};
  } else if (unit->isOp(Op::Arg) && !isLaunchInput(*unit->def)) {
    const CmScalarRef scalar{.arg = static_cast<uint32_t>(source.index),
                             .offset = static_cast<uint32_t>(source.offset)};
    view.pitch = {{.scale = scale, .scalars = {scalar}}};
  } else if (unit->isOp(Op::Query) && source.index == static_cast<int64_t>(ir::Query::GlobalSize)) {
    view.pitch = {{.scale = scale, .globalSize = static_cast<uint32_t>(source.offset)}};
  } else {
    return {};
  }

  Division offset = divideBy(access.operands[ir::kOffsetOperand], unit, 0);
  if (offset.quotient.isZero()) return {};
  const auto dividesEvenly = [&] {
    return std::ranges::all_of(offset.quotient.terms, [&](const auto& term) { return term.second % scale == 0; });
  };
  if (!dividesEvenly()) offset.quotient = offset.quotient.expanded([](const Value*) { return true; });
  if (!dividesEvenly()) return {};
  for (auto& term : offset.quotient.terms) term.second /= scale;
  // Where a block takes every other row, a row of its view holds two of the picture's.
  const int64_t within = (offset.quotient.constant % scale + scale) % scale;
  offset.quotient.constant = (offset.quotient.constant - within) / scale;
  offset.rest = offset.rest.plus(LinearForm::of(unit), within);
  return TileAddress{.x = std::move(offset.rest), .y = std::move(offset.quotient), .view = std::move(view)};
}

}  // namespace cl2cm::cm
