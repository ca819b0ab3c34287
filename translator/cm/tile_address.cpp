#include "translator/cm/tile_address.h"

#include <algorithm>

#include "translator/cm/lowered.h"

namespace cl2cm::cm {
namespace {

using ir::Op;
using ir::Value;

constexpr unsigned kMaxDepth = 10;

void addScaled(LinearForm& sum, const LinearForm& other, int64_t scale) {
  sum.constant = static_cast<int32_t>(sum.constant + other.constant * scale);
  for (const auto& [value, factor] : other.terms) {
    auto term = std::ranges::find(sum.terms, value, &std::pair<Value*, int32_t>::first);
    if (term == sum.terms.end()) term = sum.terms.insert(term, {value, 0});
    term->second = static_cast<int32_t>(term->second + factor * scale);
    if (term->second == 0) sum.terms.erase(term);
  }
}

bool isZero(const LinearForm& form) { return form.terms.empty() && form.constant == 0; }

// The operand and the factor of a multiplication by a constant.
std::optional<std::pair<Value*, int64_t>> asScaling(const Value* value) {
  if (value->isOp(Op::Mul) && value->operand(1)->isSplat()) return {{value->operand(0), value->operand(1)->asSigned()}};
  if (value->isOp(Op::Shl) && value->operand(1)->isSplat() && value->operand(1)->bits[0] < 31) {
    return {{value->operand(0), int64_t{1} << value->operand(1)->bits[0]}};
  }
  return {};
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
    addScaled(result.quotient, part.quotient, scale);
    addScaled(result.rest, part.rest, scale);
  };
  if (depth >= kMaxDepth) return {.rest = {.terms = {{value, 1}}}};
  if (value->isOp(Op::Add) || value->isOp(Op::Sub)) {
    add(divideBy(value->operand(0), unit, depth + 1), 1);
    add(divideBy(value->operand(1), unit, depth + 1), value->isOp(Op::Add) ? 1 : -1);
  } else if (const auto scaling = asScaling(value)) {
    add(divideBy(scaling->first, unit, depth + 1), scaling->second);
  } else if (value->isOp(Op::Mul)) {
    for (const size_t side : {0, 1}) {
      const Division factor = divideBy(value->operand(side), unit, depth + 1);
      if (!isZero(factor.rest) || !factor.quotient.terms.empty()) continue;
      addScaled(result.quotient, {.terms = {{value->operand(1 - side), 1}}}, factor.quotient.constant);
      break;
    }
  }
  // What does not involve the unit stays whole, and so keeps its name.
  return isZero(result.quotient) ? Division{.rest = {.terms = {{value, 1}}}} : result;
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
  if (isZero(offset.quotient) || offset.quotient.constant % scale != 0) return {};
  offset.quotient.constant /= static_cast<int32_t>(scale);
  for (auto& [value, factor] : offset.quotient.terms) {
    if (factor % scale != 0) return {};
    factor /= static_cast<int32_t>(scale);
  }
  return TileAddress{.x = std::move(offset.rest), .y = std::move(offset.quotient), .view = std::move(view)};
}

}  // namespace cl2cm::cm
