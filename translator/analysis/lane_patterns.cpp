#include "translator/analysis/lane_patterns.h"

#include <algorithm>
#include <numeric>

#include "translator/analysis/structure.h"
#include "translator/ir/constant_folding.h"

namespace cl2cm::analysis {

using namespace ir;

namespace {

constexpr int64_t kMaxTableEntry = 1 << 16;
// Lanes further apart than this are given a row each.
constexpr int64_t kMaxStepInRow = 64;

// The first lane along an axis whose entry is not zero, or 0.
size_t firstChange(const std::vector<int64_t>& table, size_t step, size_t count) {
  for (size_t i = 1; i < count; ++i) {
    if (table[i * step] != 0) return i * step;
  }
  return 0;
}

// Finds the one pitch of which all the run-time strides are multiples.
bool findRunTimePitch(const LaneTerms& terms, LanePattern& pattern) {
  for (const auto& [monomial, table] : terms.tables) {
    const auto change = std::ranges::find_if(table, [](int64_t entry) { return entry != 0; });
    if (monomial.empty() || change == table.end()) continue;
    const auto lane = static_cast<size_t>(change - table.begin());
    if (pattern.pitch.isZero()) {
      int64_t divisor = 0;
      for (const int64_t entry : table) divisor = std::gcd(divisor, entry);
      for (size_t i = 0; i < table.size(); ++i) pattern.rows[i] = table[i] / (*change > 0 ? divisor : -divisor);
    }
    if (pattern.rows[lane] == 0) return false;
    const int64_t factor = *change / pattern.rows[lane];
    if (!std::ranges::equal(table, pattern.rows, [&](int64_t entry, int64_t row) { return entry == row * factor; }))
      return false;
    pattern.pitch.add(monomial, factor);
  }
  return true;
}

// Moves the constant part of the distance between rows from the byte offsets to the pitch.
void findConstantPitch(LanePattern& pattern, Type lanes) {
  int64_t pitch = 0;
  if (!pattern.pitch.isZero()) {
    size_t lane = firstChange(pattern.rows, lanes.cols, lanes.rows);
    if (lane == 0) lane = firstChange(pattern.rows, 1, lanes.cols);
    if (lane != 0) pitch = pattern.bytes[lane] / pattern.rows[lane];
  } else {
    const int64_t alongRow = pattern.bytes[firstChange(pattern.bytes, 1, lanes.cols)];
    const bool rowPerLane = std::abs(alongRow) > kMaxStepInRow;
    pitch = rowPerLane ? alongRow : pattern.bytes[firstChange(pattern.bytes, lanes.cols, lanes.rows)];
    for (size_t i = 0; pitch != 0 && i < lanes.count(); ++i) {
      pattern.rows[i] = pattern.bytes[rowPerLane ? i % lanes.cols : i - i % lanes.cols] / pitch;
    }
  }
  pattern.pitch.add({}, pitch);
  for (size_t i = 0; i < lanes.count(); ++i) pattern.bytes[i] -= pattern.rows[i] * pitch;
}

}  // namespace

const LanePatterns::Table& LanePatterns::tableOf(const Value* value) {
  if (const auto found = tables_.find(value); found != tables_.end()) return found->second;
  std::vector<uint64_t> table(gang_.lanes());
  if (value->isSplat()) {
    std::ranges::fill(table, value->bits[0]);
  } else if (isQuery(value, Query::Lane)) {
    for (size_t i = 0; i < table.size(); ++i)
      table[i] = value->def->as<QueryAttrs>().dimension == 0 ? i % gang_.cols : i / gang_.cols;
  } else {
    if (!value->hasTrait(kElementwise)) return tables_[value];
    const Values& operands = value->def->operands;
    std::vector<const std::vector<uint64_t>*> inputs;
    for (const Value* operand : operands) {
      const Table& input = tableOf(operand);
      if (!input) return tables_[value];
      inputs.push_back(&*input);
    }
    for (size_t i = 0; i < table.size(); ++i) {
      uint64_t elements[3] = {};
      for (size_t k = 0; k < inputs.size(); ++k) elements[k] = (*inputs[k])[i];
      table[i] = foldElement(value->def->op, value->type.scalar, operands.back()->type.scalar, elements);
    }
  }
  return tables_[value] = std::move(table);
}

std::optional<LaneTerms> LanePatterns::termsOf(Value* value, Shape shape) {
  const Type lanes = gang_.typeOf(value->type.scalar, shape);
  LaneTerms terms;
  for (const auto& [monomial, coefficient] : scalars_.polynomial(value).terms) {
    Monomial uniformPart;
    std::vector<int64_t> product;
    for (const Atom& atom : monomial) {
      if (shapes_.of(atom.value) == kUniform) {
        uniformPart.push_back(atom);
        continue;
      }
      const Table& table = tableOf(atom.value);
      if (!table) return std::nullopt;
      product.resize(lanes.count(), 1);
      for (size_t i = 0; i < product.size(); ++i) {
        const int64_t entry = signExtend((*table)[i / lanes.cols * gang_.cols + i % lanes.cols], lanes.scalar);
        if (entry < -kMaxTableEntry || entry > kMaxTableEntry || std::abs(product[i] *= entry) > kMaxTableEntry)
          return std::nullopt;
      }
    }
    if (product.empty()) {
      terms.uniform.add(uniformPart, coefficient);
      continue;
    }
    std::vector<int64_t>& sum = terms.tables[uniformPart];
    sum.resize(product.size());
    for (size_t i = 0; i < sum.size(); ++i) sum[i] += coefficient * product[i];
  }
  return terms;
}

std::optional<LanePattern> LanePatterns::patternOf(Value* offset, Shape shape) {
  std::optional<LaneTerms> terms = termsOf(offset, shape);
  if (!terms) return std::nullopt;
  const Type lanes = gang_.typeOf(offset->type.scalar, shape);
  LanePattern pattern{.origin = terms->uniform,
                      .rows = std::vector<int64_t>(lanes.count()),
                      .bytes = std::vector<int64_t>(lanes.count())};
  for (auto& [monomial, table] : terms->tables) {
    const int64_t first = table[0];
    pattern.origin.add(monomial, first);
    for (int64_t& entry : table) entry -= first;
    if (monomial.empty()) pattern.bytes = table;
  }
  if (!findRunTimePitch(*terms, pattern)) return std::nullopt;
  findConstantPitch(pattern, lanes);
  return pattern;
}

}  // namespace cl2cm::analysis
