#include "translator/cm/linear_form.h"

#include <algorithm>
#include <numeric>

namespace cl2cm::cm {
namespace {

using ir::Op;
using ir::Value;

// Together these keep every product within 64 bits.
constexpr int64_t kMaxFactor = int64_t{1} << 20;
constexpr int64_t kMaxConstant = int64_t{1} << 40;
constexpr unsigned kMaxDepth = 10;

bool isModest(const LinearForm& form) {
  return std::abs(form.constant) <= kMaxConstant &&
         std::ranges::all_of(form.terms, [](const auto& term) { return std::abs(term.second) <= kMaxFactor; });
}

LinearForm expand(Value* value, const std::function<bool(const Value*)>& opens, unsigned depth) {
  if (value->isSplat() && value->asSigned() >= -kMaxConstant && value->asSigned() <= kMaxConstant) {
    return {.constant = value->asSigned()};
  }
  LinearForm form = LinearForm::of(value);
  if (value->def == nullptr || depth == kMaxDepth || !opens(value)) return form;
  const auto operand = [&](size_t i) { return expand(value->operand(i), opens, depth + 1); };
  if (value->isOp(Op::Add) || value->isOp(Op::Sub)) {
    form = operand(0).plus(operand(1), value->isOp(Op::Add) ? 1 : -1);
  } else if (const auto scaling = asScaling(value)) {
    form = LinearForm().plus(operand(0), scaling->second);
  } else if (value->isOp(Op::SExt) && value->operand(0)->type.scalar == ir::Scalar::I32) {
    form = operand(0);
  }
  return isModest(form) ? form : LinearForm::of(value);
}

// What is at least zero exactly when a signed comparison holds.
std::optional<LinearForm> slackOf(Value* condition, const std::function<bool(const Value*)>& opens) {
  if (!condition->isOp(Op::SLe) && !condition->isOp(Op::SLt)) return {};
  const LinearForm slack = LinearForm::of(condition->operand(1)).plus(LinearForm::of(condition->operand(0)), -1);
  return slack.plus(condition->isOp(Op::SLt) ? -1 : 0).expanded(opens).reduced();
}

bool isNeverNegative(const LinearForm& form, analysis::Ranges& ranges) {
  return form.constant >= 0 && std::ranges::all_of(form.terms, [&](const auto& term) {
           return term.second > 0 && ranges.of(term.first).isNonNegative();
         });
}

}  // namespace

LinearForm LinearForm::plus(const LinearForm& other, int64_t scale) const {
  LinearForm sum = plus(other.constant * scale);
  for (const auto& [value, factor] : other.terms) {
    auto term = std::ranges::find(sum.terms, value, &std::pair<Value*, int64_t>::first);
    if (term == sum.terms.end()) term = sum.terms.insert(term, {value, 0});
    term->second += factor * scale;
    if (term->second == 0) sum.terms.erase(term);
  }
  return sum;
}

LinearForm LinearForm::expanded(const std::function<bool(const Value*)>& opens) const {
  if (!isModest(*this)) return *this;
  LinearForm sum{.constant = constant};
  for (const auto& [value, factor] : terms) {
    sum = sum.plus(expand(value, opens, 0), factor);
    if (!isModest(sum)) return *this;
  }
  return sum;
}

LinearForm LinearForm::reduced() const {
  int64_t divisor = 0;
  for (const auto& term : terms) divisor = std::gcd(divisor, term.second);
  if (divisor <= 1) return *this;
  LinearForm form{terms, constant / divisor - (constant % divisor < 0 ? 1 : 0)};
  for (auto& term : form.terms) term.second /= divisor;
  return form;
}

std::optional<std::pair<Value*, int64_t>> asScaling(const Value* value) {
  if ((!value->isOp(Op::Mul) && !value->isOp(Op::Shl)) || !value->operand(1)->isSplat()) return {};
  const int64_t number = value->operand(1)->asSigned();
  if (value->isOp(Op::Shl) && (number < 0 || number > 30)) return {};
  const int64_t factor = value->isOp(Op::Mul) ? number : int64_t{1} << number;
  if (factor < -kMaxFactor || factor > kMaxFactor) return {};
  return {{value->operand(0), factor}};
}

ir::Values conjunctsOf(Value* test) {
  if (!test->isOp(Op::And)) return {test};
  ir::Values all = conjunctsOf(test->operand(0));
  for (Value* each : conjunctsOf(test->operand(1))) all.push_back(each);
  return all;
}

void dropImplied(ir::Values& conditions, ir::Values& bounds, analysis::Ranges& ranges) {
  const auto cannotWrap = [&](const Value* value) {
    return value->isOp(Op::SExt) || (value->def->operands.size() == 2 && ir::isInteger(value->type.scalar) &&
                                     ranges.cannotWrap(value->def->op, value->def->operands));
  };
  const auto isArithmetic = [](const Value* value) { return !value->isOp(Op::SExt); };
  struct Entry {
    Value* condition;
    std::optional<LinearForm> slack;
    bool isBound;
  };
  std::vector<Entry> entries;
  for (Value* each : conditions) entries.push_back({each, slackOf(each, cannotWrap), false});
  for (Value* each : bounds) entries.push_back({each, slackOf(each, isArithmetic), true});

  // Backwards, so that the first of two equal conditions stays.
  for (size_t i = entries.size(); i-- > 0;) {
    const Entry& goal = entries[i];
    const auto implies = [&](const Entry& fact) {
      if (&fact == &goal || (fact.isBound && !goal.isBound)) return false;
      return fact.condition == goal.condition ||
             (fact.slack && goal.slack && isNeverNegative(goal.slack->plus(*fact.slack, -1), ranges));
    };
    if (goal.condition->is(1) || (goal.slack && isNeverNegative(*goal.slack, ranges)) ||
        std::ranges::any_of(entries, implies)) {
      entries.erase(entries.begin() + static_cast<ptrdiff_t>(i));
    }
  }
  conditions.clear();
  bounds.clear();
  for (const Entry& entry : entries) (entry.isBound ? bounds : conditions).push_back(entry.condition);
}

}  // namespace cl2cm::cm
