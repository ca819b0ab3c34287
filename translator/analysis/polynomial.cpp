#include "translator/analysis/polynomial.h"

#include <algorithm>
#include <iterator>
#include <numeric>

namespace cl2cm::analysis {

Polynomial Polynomial::constant(int64_t number) { return Polynomial().plus(number); }

void Polynomial::add(const Monomial& monomial, int64_t factor) {
  const auto term = terms.try_emplace(monomial).first;
  if ((term->second += factor) == 0) terms.erase(term);
}

Polynomial Polynomial::plus(const Polynomial& other, int64_t factor) const {
  Polynomial sum = *this;
  for (const auto& [monomial, own] : other.terms) sum.add(monomial, own * factor);
  return sum;
}

Polynomial Polynomial::plus(int64_t number) const {
  Polynomial sum = *this;
  sum.add({}, number);
  return sum;
}

Polynomial Polynomial::times(const Polynomial& other) const {
  Polynomial product;
  for (const auto& [left, leftFactor] : terms) {
    for (const auto& [right, rightFactor] : other.terms) {
      Monomial monomial;
      std::ranges::merge(left, right, std::back_inserter(monomial));
      product.add(monomial, leftFactor * rightFactor);
    }
  }
  return product;
}

Polynomial Polynomial::times(int64_t factor) const { return Polynomial().plus(*this, factor); }

int64_t Polynomial::constantTerm() const {
  return !terms.empty() && terms.begin()->first.empty() ? terms.begin()->second : 0;
}

bool Polynomial::mentions(const ir::Value* value) const {
  return std::ranges::any_of(
      terms, [&](const auto& term) { return std::ranges::count(term.first, value, &Atom::value) != 0; });
}

std::optional<int64_t> Polynomial::ratioTo(const Polynomial& other) const {
  if (terms.empty()) return 0;
  if (terms.size() != other.terms.size()) return std::nullopt;
  const int64_t ratio = terms.begin()->second / other.terms.begin()->second;
  return plus(other, -ratio).isZero() ? std::optional(ratio) : std::nullopt;
}

std::vector<std::pair<ir::Value*, int64_t>> Polynomial::linearTerms() const {
  std::vector<std::pair<ir::Value*, int64_t>> list;
  for (const auto& [monomial, factor] : terms) {
    if (!monomial.empty()) list.emplace_back(monomial[0].value, factor);
  }
  return list;
}

int64_t Polynomial::factorOf(const ir::Value* value) const {
  for (const auto& [monomial, factor] : terms) {
    if (!monomial.empty() && monomial[0].value == value) return factor;
  }
  return 0;
}

Polynomial Polynomial::substituted(const ir::Value* value, const Polynomial& replacement) const {
  Polynomial rest = *this;
  std::erase_if(rest.terms, [&](const auto& term) { return !term.first.empty() && term.first[0].value == value; });
  return rest.plus(replacement, factorOf(value));
}

Polynomial Polynomial::reduced() const {
  int64_t divisor = 0;
  Polynomial result = withoutConstant();
  for (const auto& term : result.terms) divisor = std::gcd(divisor, term.second);
  if (divisor <= 1) return *this;
  for (auto& term : result.terms) term.second /= divisor;
  return result.plus(constantTerm() / divisor - (constantTerm() % divisor < 0 ? 1 : 0));
}

}  // namespace cl2cm::analysis
