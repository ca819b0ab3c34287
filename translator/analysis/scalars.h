// The one analysis of integers: range, alignment and polynomial. It computes on demand and remembers, so it may be
// asked while a function is being built. loops.h describes counters, and objects.h follows pointers.
#pragma once

#include <functional>
#include <unordered_map>

#include "translator/analysis/loops.h"
#include "translator/analysis/polynomial.h"
#include "translator/analysis/range.h"

namespace cl2cm::analysis {

// No linear form that this analysis gives passes these, which keeps arithmetic on a few of them within 64 bits.
inline constexpr int64_t kMaxLinearConstant = int64_t{1} << 40;
inline constexpr int64_t kMaxLinearFactor = int64_t{1} << 16;
inline constexpr size_t kMaxLinearTerms = 12;

// Linear forms that must each be at least zero.
using Conditions = std::vector<Polynomial>;

// The operand and the factor of a multiplication, or a left shift, by a modest constant.
std::optional<std::pair<ir::Value*, int64_t>> asScaling(const ir::Value* value);

// The position of a unit's first work-item. Others are counted from it, so linear forms keep it whole.
bool isOrigin(const ir::Value* value);

class Scalars {
 public:
  Range range(const ir::Value* value);
  // What an element-wise instruction that is not built yet would give.
  Range range(ir::Op op, ir::Scalar type, const ir::Values& operands, bool noSignedWrap = false);
  // For the parameter of a loop that is still being built.
  void learn(const ir::Value* param, Range range) { ranges_[param] = range; }
  bool cannotWrap(ir::Op op, const ir::Values& operands);
  // Whether the counter keeps to its direction. With `stepToo`, its step is also never taken where it would wrap.
  bool neverWraps(const Counter& counter, bool stepToo);

  Polynomial atom(ir::Value* value);
  // These two equal the value modulo its type's size, so wrapping is harmless. The second takes apart only the sums and
  // constant multiples that `opens` accepts.
  const Polynomial& polynomial(ir::Value* value);
  using Opens = std::function<bool(ir::Value*)>;
  Polynomial linear(ir::Value* value, const Opens& opens);
  Polynomial linear(const Polynomial& form, const Opens& opens);

  // A linear form that equals the signed reading of the value, in unbounded integers. It looks into a step that may
  // wrap only if there are `conditions`, and adds to those what it then rests on.
  Polynomial exact(ir::Value* value, Conditions* conditions = nullptr);
  // In the same way, what is at least zero exactly when an ordering of the two values holds.
  std::optional<Polynomial> slack(ir::Op ordering, ir::Value* low, ir::Value* high, Conditions* conditions = nullptr);

  // Of a linear form in unbounded integers; they stop at the limits of 64 bits. Atoms are taken to be within
  // `magnitude`.
  Range bounds(const Polynomial& form, int64_t magnitude = INT64_MAX);
  // Whether one linear form is at least zero wherever another is.
  bool implies(const Polynomial& fact, const Polynomial& goal);

 private:
  // In scalar_ranges.cpp.
  Range compute(const ir::Value* value);
  Range boundsOfCounter(const ir::Value* param);
  std::optional<int64_t> lastInside(const Counter& counter, bool stepToo);
  struct LoopSearch;
  LowBits followLoops(const ir::Value* value, LoopSearch& search);

  std::optional<Polynomial> expand(const ir::Value* value);
  Polynomial exactWithin(ir::Value* value, Conditions* conditions, unsigned depth);

  std::unordered_map<const ir::Value*, Range> ranges_;
  std::unordered_map<const ir::Value*, uint32_t> atoms_;
  std::unordered_map<const ir::Value*, Polynomial> polynomials_;
};

}  // namespace cl2cm::analysis
