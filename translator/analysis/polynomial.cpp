#include "translator/analysis/polynomial.h"

#include <algorithm>
#include <iterator>

namespace cl2cm::analysis {

using namespace ir;

namespace {

// Past these a value counts as an atom. The last keeps all arithmetic on coefficients clear of overflow.
constexpr size_t kMaxTerms = 24;
constexpr size_t kMaxDegree = 4;
constexpr int64_t kMaxCoefficient = int64_t{1} << 28;

bool isSmall(const Polynomial& polynomial) {
  return polynomial.terms.size() <= kMaxTerms && std::ranges::all_of(polynomial.terms, [](const auto& term) {
           return term.first.size() <= kMaxDegree && term.second <= kMaxCoefficient && term.second >= -kMaxCoefficient;
         });
}

}  // namespace

Polynomial Polynomial::constant(int64_t number) {
  Polynomial result;
  result.add({}, number);
  return result;
}

void Polynomial::add(const Monomial& monomial, int64_t coefficient) {
  if ((terms[monomial] += coefficient) == 0) terms.erase(monomial);
}

Polynomial Polynomial::plus(const Polynomial& other, int64_t factor) const {
  Polynomial sum = *this;
  for (const auto& [monomial, coefficient] : other.terms) sum.add(monomial, coefficient * factor);
  return sum;
}

Polynomial Polynomial::times(const Polynomial& other) const {
  Polynomial product;
  for (const auto& [left, leftCoefficient] : terms) {
    for (const auto& [right, rightCoefficient] : other.terms) {
      Monomial monomial;
      std::ranges::merge(left, right, std::back_inserter(monomial));
      product.add(monomial, leftCoefficient * rightCoefficient);
    }
  }
  return product;
}

int64_t Polynomial::constantTerm() const {
  return !terms.empty() && terms.begin()->first.empty() ? terms.begin()->second : 0;
}

std::optional<int64_t> Polynomial::ratioTo(const Polynomial& other) const {
  if (terms.empty()) return 0;
  if (terms.size() != other.terms.size()) return std::nullopt;
  const int64_t ratio = terms.begin()->second / other.terms.begin()->second;
  return plus(other, -ratio).terms.empty() ? std::optional(ratio) : std::nullopt;
}

const Polynomial& Polynomials::of(Value* value) {
  if (const auto found = known_.find(value); found != known_.end()) return found->second;
  std::optional<Polynomial> result = expand(value);
  if (!result || !isSmall(*result)) {
    result.emplace().add({static_cast<uint32_t>(atoms_.size())}, 1);
    atoms_.push_back(value);
  }
  return known_[value] = std::move(*result);
}

std::optional<Polynomial> Polynomials::expand(const Value* value) {
  if (value->isSplat()) return Polynomial::constant(value->asSigned());
  if (value->def == nullptr) return std::nullopt;
  const Op op = value->def->op;
  if (op != Op::Add && op != Op::Sub && op != Op::Mul && op != Op::Shl) return std::nullopt;
  const Polynomial& left = of(value->operand(0));
  if (op == Op::Shl) {
    const Value* count = value->operand(1);
    if (!count->isSplat() || count->bits[0] >= std::min(28U, bitsOf(value->type.scalar))) return std::nullopt;
    return left.times(Polynomial::constant(int64_t{1} << count->bits[0]));
  }
  const Polynomial& right = of(value->operand(1));
  return op == Op::Mul ? left.times(right) : left.plus(right, op == Op::Add ? 1 : -1);
}

}  // namespace cl2cm::analysis
