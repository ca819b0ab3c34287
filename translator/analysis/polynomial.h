// Sums of products of values, with constant factors.
#pragma once

#include <compare>
#include <map>
#include <optional>
#include <vector>

#include "translator/ir/ir.h"

namespace cl2cm::analysis {

// A value that is not looked into. Atoms are numbered in order of discovery, which keeps every result reproducible.
struct Atom {
  uint32_t number = 0;
  ir::Value* value = nullptr;

  bool operator==(const Atom& other) const { return number == other.number; }
  std::strong_ordering operator<=>(const Atom& other) const { return number <=> other.number; }
};

// A product, sorted.
using Monomial = std::vector<Atom>;

struct Polynomial {
  std::map<Monomial, int64_t> terms;  // no factor is zero

  static Polynomial constant(int64_t number);
  void add(const Monomial& monomial, int64_t factor);
  Polynomial plus(const Polynomial& other, int64_t factor = 1) const;
  Polynomial plus(int64_t number) const;
  Polynomial times(const Polynomial& other) const;
  Polynomial times(int64_t factor) const;
  Polynomial withoutConstant() const { return plus(-constantTerm()); }

  int64_t constantTerm() const;
  bool isZero() const { return terms.empty(); }
  bool isConstant() const { return terms.empty() || (terms.size() == 1 && terms.begin()->first.empty()); }
  bool mentions(const ir::Value* value) const;
  // The k for which this is k times the other.
  std::optional<int64_t> ratioTo(const Polynomial& other) const;

  // These are for linear polynomials. The first gives all but the constant.
  std::vector<std::pair<ir::Value*, int64_t>> linearTerms() const;
  int64_t factorOf(const ir::Value* value) const;
  Polynomial substituted(const ir::Value* value, const Polynomial& replacement) const;
  // The one with the smallest factors that is at least zero exactly when this one is.
  Polynomial reduced() const;

  bool operator==(const Polynomial&) const = default;
};

}  // namespace cl2cm::analysis
