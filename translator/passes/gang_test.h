// The scalar test that picks the interior version: linear inequalities in values that are known when a gang starts.
#pragma once

#include <map>
#include <optional>
#include <unordered_map>

#include "translator/passes/simplifier.h"

namespace cl2cm::passes {

// A sum of signed values with constant factors, free of wrapping.
struct LinearForm {
  std::map<uint32_t, int64_t> terms;
  int64_t constant = 0;

  LinearForm plus(const LinearForm& other, int64_t factor = 1) const;
  LinearForm plus(int64_t number) const { return {terms, constant + number}; }
  LinearForm negated() const { return LinearForm().plus(*this, -1); }
  bool operator==(const LinearForm&) const = default;
};

// A form that equals some value provided that each of the conditions is at least zero.
struct Conditional {
  LinearForm form;
  std::vector<LinearForm> conditions;

  Conditional plus(const Conditional& other, int64_t factor = 1) const;
};

// Reads values of the function that `b` is building, and collects what a gang must satisfy.
class GangTest {
 public:
  explicit GangTest(Simplifier& builder) : b(builder) {}

  std::optional<Conditional> exact(ir::Value* value);
  // b - a, or b - a - 1 if strict: at least zero exactly when the ordered comparison holds.
  std::optional<Conditional> slack(ir::Op compare, ir::Value* a, ir::Value* b);

  // Bounds a counter for the rest of its loop's body. `remaining` is at least zero there.
  void boundCounter(ir::Value* counter, ir::Value* initial, bool rising, const Conditional& remaining);

  // Lets the test repeat a load that every gang makes once it has met the conditions so far.
  void admitLoad(const ir::Value* load);

  bool isKnownAtEntry(const ir::Value* value) { return (traitsOf(value) & kLate) == 0; }
  bool movesWithGang(const LinearForm& form);
  bool hasCounter(const LinearForm& form) const;

  // Each of these adds to the test and succeeds, or leaves it alone.
  bool requireNonNegative(const Conditional& value);
  // That `first` is at least zero all over the gang, or `second` is. Returns whether it is the first.
  ir::Value* requireEither(const Conditional& first, const LinearForm& second);
  // That all lanes have the same quotient. Returns it and the remainder.
  std::optional<std::pair<ir::Value*, ir::Value*>> requireOneQuotient(ir::Value* dividend, ir::Value* divisor);

  bool isEmpty() const { return required_.empty() && alternatives_.empty() && moderate_.empty(); }
  std::unique_ptr<ir::Function> build(const ir::Module& module) const;

 private:
  // The test runs in stages, since a load may fault unless earlier conditions hold. Each stage after the first has a
  // bit, from kSecondStage up, for the values that need its loads.
  enum Traits : uint8_t { kLate = 1, kPosition = 2, kSecondStage = 4, kLastStage = 128 };
  struct CounterBounds {
    uint32_t atom;
    Conditional lower;
    Conditional upper;
  };

  unsigned traitsOf(const ir::Value* value) const;
  unsigned stageOf(const LinearForm& form) const;
  ir::Value* emitStages(ir::Builder& to, unsigned stage) const;
  Conditional atomFor(ir::Value* value);
  std::optional<Conditional> decompose(ir::Value* value);
  // The least that a form can be in the gang, by values known at entry. Adds the conditions that this rests on.
  std::optional<LinearForm> minimum(LinearForm form, std::vector<LinearForm>& conditions);
  unsigned lastStage() const;
  bool requireAll(std::vector<LinearForm> conditions);
  void requireModerate(const LinearForm& form);
  std::pair<double, double> staticBounds(const LinearForm& form);
  ir::Value* emitSum(ir::Builder& to, const LinearForm& form, int64_t sign) const;
  ir::Value* emitNonNegative(ir::Builder& to, const LinearForm& form) const;
  ir::Value* emitAtom(ir::Builder& to, uint32_t atom) const;

  Simplifier& b;
  ir::Values atoms_;
  std::unordered_map<const ir::Value*, std::optional<Conditional>> exact_;
  mutable std::unordered_map<const ir::Value*, unsigned> traits_;
  std::vector<CounterBounds> counters_;
  std::vector<LinearForm> required_;
  std::vector<std::pair<LinearForm, LinearForm>> alternatives_;
  std::vector<uint32_t> moderate_;  // 64-bit atoms that must be small enough for the test not to overflow
};

}  // namespace cl2cm::passes
