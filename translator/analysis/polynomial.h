// Integer values as polynomials in other values. They hold modulo the type's size, so wrapping is harmless.
#pragma once

#include <map>
#include <optional>
#include <unordered_map>
#include <vector>

#include "translator/ir/ir.h"

namespace cl2cm::analysis {

// A product of atoms, sorted. Atoms are numbered in order of discovery, which keeps every result reproducible.
using Monomial = std::vector<uint32_t>;

struct Polynomial {
  std::map<Monomial, int64_t> terms;  // no coefficient is zero

  static Polynomial constant(int64_t number);
  void add(const Monomial& monomial, int64_t coefficient);
  Polynomial plus(const Polynomial& other, int64_t factor = 1) const;
  Polynomial times(const Polynomial& other) const;
  int64_t constantTerm() const;
  Polynomial withoutConstant() const { return plus(constant(constantTerm()), -1); }
  bool isConstant() const { return terms.empty() || (terms.size() == 1 && terms.begin()->first.empty()); }
  // The k for which this is k times the other.
  std::optional<int64_t> ratioTo(const Polynomial& other) const;
  bool operator==(const Polynomial&) const = default;
};

class Polynomials {
 public:
  const Polynomial& of(ir::Value* value);
  ir::Value* atom(uint32_t number) const { return atoms_[number]; }

 private:
  std::optional<Polynomial> expand(const ir::Value* value);

  std::vector<ir::Value*> atoms_;
  std::unordered_map<const ir::Value*, Polynomial> known_;
};

}  // namespace cl2cm::analysis
