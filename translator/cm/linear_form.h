// Scalar integers as sums, and inequalities between them.
#pragma once

#include <functional>
#include <optional>

#include "translator/analysis/ranges.h"

namespace cl2cm::cm {

// A constant plus multiples of values.
struct LinearForm {
  std::vector<std::pair<ir::Value*, int64_t>> terms;
  int64_t constant = 0;

  static LinearForm of(ir::Value* value) { return {{{value, 1}}}; }
  LinearForm plus(const LinearForm& other, int64_t scale = 1) const;
  LinearForm plus(int64_t number) const { return {terms, constant + number}; }
  bool isZero() const { return terms.empty() && constant == 0; }
  // Takes apart the sums and constant multiples among the terms that `opens` accepts.
  LinearForm expanded(const std::function<bool(const ir::Value*)>& opens) const;
  // The form with the smallest factors that is at least zero whenever this one is, and only then.
  LinearForm reduced() const;
};

// The operand and the factor of a multiplication by a modest constant.
std::optional<std::pair<ir::Value*, int64_t>> asScaling(const ir::Value* value);

// The conditions that a conjunction is made of.
ir::Values conjunctsOf(ir::Value* test);

// Removes the comparisons that follow from ranges, or from one other condition of either list. Those in `bounds` only
// bound an address, which is computed modulo 2^32 too, so they may be read as if nothing wrapped.
void dropImplied(ir::Values& conditions, ir::Values& bounds, analysis::Ranges& ranges);

}  // namespace cl2cm::cm
