// The scalar test that picks the interior version: linear inequalities in values that are known when a gang starts.
#pragma once

#include <optional>
#include <unordered_map>

#include "translator/passes/simplifier.h"

namespace cl2cm::passes {

// A linear form that equals some value provided that the conditions hold.
struct Conditional {
  analysis::Polynomial form;
  analysis::Conditions conditions;
};

// Where a counter lies once it has passed an exit of its loop.
struct CounterBounds {
  const ir::Value* counter = nullptr;
  analysis::Polynomial lower;
  analysis::Polynomial upper;
  analysis::Conditions conditions;  // under which neither the counter nor the exit's test wraps
};

// Reads values of the function that `b` is building, and collects what a gang must satisfy.
class GangTest {
 public:
  using Polynomial = analysis::Polynomial;

  explicit GangTest(Simplifier& builder) : b(builder) {}

  // At least zero exactly when the ordering holds.
  Conditional slack(ir::Op ordering, ir::Value* low, ir::Value* high);

  // `remaining` is at least zero where the loop goes on.
  std::optional<CounterBounds> boundsOf(ir::Value* counter, ir::Value* start, int64_t step, bool stepMayWrap,
                                        const Conditional& remaining);
  // The bounds hold for the rest of the loop's body.
  void boundCounter(CounterBounds bounds) { counters_.push_back(std::move(bounds)); }

  // Lets the test repeat a load that every gang makes once it has met the conditions so far.
  void admitLoad(const ir::Value* load);

  bool isKnownAtEntry(const ir::Value* value) { return (traitsOf(value) & kLate) == 0; }
  bool movesWithGang(const Polynomial& form);
  bool hasCounter(const Polynomial& form) const;

  // Each of these adds to the test and succeeds, or leaves it alone.
  bool requireAll(analysis::Conditions conditions);
  bool requireNonNegative(const Conditional& value);
  // That `first` is at least zero all over the gang, or `second` is. Returns whether it is the first.
  ir::Value* requireEither(const Conditional& first, const Polynomial& second);
  // That all lanes have the same quotient. Returns it and the remainder.
  std::optional<std::pair<ir::Value*, ir::Value*>> requireOneQuotient(ir::Value* dividend, ir::Value* divisor);

  bool isEmpty() const { return required_.empty() && alternatives_.empty() && moderate_.empty(); }
  void build(const ir::Module& module, ir::Function& test) const;

 private:
  // The test runs in stages, since a load may fault unless earlier conditions hold. Each stage after the first has a
  // bit, from kSecondStage up, for the values that need its loads.
  enum Traits : uint8_t { kLate = 1, kPosition = 2, kSecondStage = 4, kLastStage = 128 };

  unsigned traitsOf(const ir::Value* value) const;
  unsigned traitsOf(const Polynomial& form) const;
  unsigned lastStage() const;
  // The least that a form can be in the gang, by values known at entry. Adds the conditions that this rests on.
  std::optional<Polynomial> minimum(Polynomial form, analysis::Conditions& conditions);
  bool failsWithinGroups(Polynomial bound);
  void require(const Polynomial& bound);
  void requireModerate(const Polynomial& form);
  ir::Value* emitStages(ir::Builder& to, unsigned stage) const;

  Simplifier& b;
  mutable std::unordered_map<const ir::Value*, unsigned> traits_;
  std::vector<CounterBounds> counters_;
  analysis::Conditions required_;
  std::vector<std::pair<Polynomial, Polynomial>> alternatives_;
  ir::Values moderate_;  // 64-bit atoms that must be small enough for the test not to overflow
};

}  // namespace cl2cm::passes
