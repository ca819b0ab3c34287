#include <algorithm>
#include <bit>
#include <bitset>
#include <cmath>
#include <map>
#include <numeric>
#include <set>

#include "translator/analysis/structure.h"
#include "translator/passes/rewriter.h"
#include "translator/passes/stencil_passes.h"

namespace cl2cm::passes {

using namespace ir;

namespace {

// A selection among nine numbers is known by what it does to zeros and ones.
constexpr size_t kMedianTaps = 9;
using TruthTable = std::bitset<size_t{1} << kMedianTaps>;
constexpr size_t kMedianOperations = 30;  // in one row of work-items, which shares nothing
constexpr size_t kLargestNetwork = 128;

bool isExtension(const Value* value) { return value->isOp(Op::ZExt) || value->isOp(Op::SExt); }

using Place = std::pair<int, int>;  // a row and a column

// The same rectangle at several places, each with a weight. The places lie in one block or, without regions, in memory.
struct Grid {
  analysis::Scalars& scalars;
  Value* block = nullptr;  // or the first that was read
  std::map<Place, Value*> loads;
  std::optional<Op> extension;
  std::map<Place, int64_t> weights;
  std::set<int> rows;
  std::set<int> columns;

  bool add(Value* tap, int64_t weight) {
    const std::optional<Op> own = isExtension(tap) ? std::optional(tap->def->op) : std::nullopt;
    if (own) tap = tap->operand(0);
    const bool isLoad = tap->isOp(Op::LoadBlock);
    if (block != nullptr && (extension != own || isLoad == loads.empty())) return false;
    const std::optional<Place> place = isLoad ? placeInMemory(tap) : placeInBlock(tap);
    if (!place) return false;
    if (block == nullptr) block = isLoad ? tap : tap->operand(0);
    if (isLoad) loads[*place] = tap;
    extension = own;
    weights[*place] += weight;
    rows.insert(place->first);
    columns.insert(place->second);
    return true;
  }

  std::optional<Place> placeInBlock(const Value* tap) const {
    if (!tap->isOp(Op::Shuffle) || tap->def->operands.size() != 1 || (block != nullptr && block != tap->operand(0)))
      return {};
    const std::vector<int32_t>& pattern = tap->def->pattern();
    const int pitch = tap->operand(0)->type.cols;
    const int width = tap->type.cols;
    if (pattern[0] < 0 || pattern[0] % pitch + width > pitch) return {};
    for (int i = 0; i < std::ssize(pattern); ++i) {
      if (pattern[i] != pattern[0] + i / width * pitch + i % width) return {};
    }
    return Place(pattern[0] / pitch, pattern[0] % pitch);
  }

  std::optional<Place> placeInMemory(const Value* tap) const {
    constexpr int64_t kFurthest = 1024;
    const Instruction& load = *tap->def;
    if (load.isMasked() || !load.access().unchanging || tap->type.rows == 1) return {};
    if (block == nullptr) return Place();
    const Instruction& first = *block->def;
    const analysis::Polynomial& pitch = scalars.polynomial(load.operands.back());
    if (load.operands[kBaseOperand] != first.operands[kBaseOperand] || tap->type != block->type || pitch.isZero() ||
        pitch != scalars.polynomial(first.operands.back()))
      return {};
    const analysis::Polynomial distance =
        scalars.polynomial(load.operands[kOffsetOperand]).plus(scalars.polynomial(first.operands[kOffsetOperand]), -1);
    std::optional<int64_t> row = distance.withoutConstant().ratioTo(pitch.withoutConstant());
    if (!row) return {};
    if (pitch.isConstant())
      row = std::llround(static_cast<double>(distance.constantTerm()) / static_cast<double>(pitch.constantTerm()));
    const int64_t byte = distance.constantTerm() - *row * pitch.constantTerm();
    return std::abs(*row) < kFurthest && std::abs(byte) < kFurthest ? std::optional(Place(*row, byte)) : std::nullopt;
  }

  bool isGrid() const {
    return rows.size() > 1 && columns.size() > 1 && weights.size() == rows.size() * columns.size();
  }
  int top() const { return *rows.begin(); }
  // Of all the rows that the result's rows read.
  Type tall(Type result) const { return {result.scalar, unsigned{result.rows} + *rows.rbegin() - top(), result.cols}; }
};

using Terms = std::vector<std::pair<Value*, int64_t>>;

class RowSharing : public Rewriter {
 public:
  RowSharing(const PassContext& context, Function& function)
      : Rewriter(context.module, function), device_(context.device), users_(analysis::usersIn(function)) {}

 private:
  void rewrite(const Instruction& old) override {
    Value* shared = nullptr;
    if ((isSum(old.op) || hasTrait(old.op, kExtreme)) && !old.result()->type.isScalar() && !isInner(old.result())) {
      shared = separated(old);
      if (shared == nullptr && !isSum(old.op)) shared = median(old);
    }
    shared != nullptr ? bind(old.result(), shared) : copy(old);
  }

  static bool isSum(Op op) { return op == Op::Add || op == Op::Sub; }
  static bool areAlike(Op a, Op b) { return isSum(a) ? isSum(b) : a == b; }

  bool isInner(const Value* value) {
    const auto& users = users_[value];
    return users.size() == 1 && areAlike(value->def->op, users[0]->op);
  }

  // A product of bytes is computed in 16 bits, where it fits them.
  Value* withoutWidening(Value* term) {
    if (!isExtension(term) || !analysis::asScaling(term->operand(0))) return term;
    Value* product = term->operand(0);
    const bool isExact = isExtension(product->operand(0)) &&
                         before.cannotWrap(product->def->op, product->def->operands) &&
                         (term->isOp(Op::SExt) || before.range(product).isNonNegative());
    return isExact ? product : term;
  }

  void collect(const Instruction& node, int64_t sign, Grid& window, Terms& rest) {
    for (size_t i = 0; i < 2; ++i) {
      Value* term = node.operands[i];
      const int64_t own = node.op == Op::Sub && i == 1 ? -sign : sign;
      const auto scaling = isSum(node.op) ? analysis::asScaling(withoutWidening(term)) : std::nullopt;
      if (term->def != nullptr && areAlike(term->def->op, node.op) && isInner(term)) {
        collect(*term->def, own, window, rest);
      } else if (!(scaling ? window.add(scaling->first, own * scaling->second) : window.add(term, own))) {
        rest.emplace_back(term, own);
      }
    }
  }

  Value* region(Value* source, int row, int column, Type shape) {
    std::vector<int32_t> pattern(shape.count());
    for (int i = 0; i < std::ssize(pattern); ++i)
      pattern[i] = (row + i / shape.cols) * source->type.cols + column + i % shape.cols;
    return b.shuffle({source}, shape.with(source->type.scalar), std::move(pattern));
  }

  Value* tallTap(const Grid& window, int column, Type result) {
    const Type tall = window.tall(result).with(window.block->type.scalar);
    const Instruction* top = window.loads.empty() ? nullptr : window.loads.at({window.top(), column})->def;
    Value* tap = top != nullptr ? b.emit(Op::LoadBlock, tall, map(top->operands), top->attrs)
                                : region(map(window.block), window.top(), column, tall);
    return window.extension ? b.convert(*window.extension, tap, result.scalar) : tap;
  }

  Value* combine(Op op, Terms terms) {
    const auto positive = std::ranges::find_if(terms, [](const auto& term) { return term.second > 0; });
    if (positive != terms.end()) std::rotate(terms.begin(), positive, positive + 1);
    Value* total = nullptr;
    for (const auto& [value, weight] : terms) {
      Value* scaled = b.binary(Op::Mul, value, total == nullptr ? weight : std::abs(weight));
      total = total == nullptr ? scaled : b.binary(!isSum(op) ? op : weight > 0 ? Op::Add : Op::Sub, total, scaled);
    }
    return total;
  }

  bool fits(const Grid& window, Type result) const {
    return window.isGrid() && device_.bytesToHold(window.tall(result), true) <= device_.maxValueBytes();
  }

  // Going along the rows first keeps every value as wide as the result, and so aligned with the registers.
  Value* separated(const Instruction& root) {
    const Type type = root.result()->type;
    Grid window{before};
    Terms rest;
    collect(root, 1, window, rest);
    if (!fits(window, type)) return nullptr;
    const size_t operations =
        (window.columns.size() - 1) * window.tall(type).rows + (window.rows.size() - 1) * type.rows;
    if (operations >= (window.weights.size() - 1) * type.rows) return nullptr;

    const int top = window.top();
    const int left = *window.columns.begin();
    const auto weight = [&](int row, int column) { return isSum(root.op) ? window.weights.at({row, column}) : 1; };
    for (const auto& [place, own] : window.weights) {
      const auto [row, column] = place;
      if (own == 0 || weight(row, column) * weight(top, left) != weight(row, left) * weight(top, column))
        return nullptr;
    }
    int64_t unit = 0;
    for (const int column : window.columns) unit = std::gcd(unit, weight(top, column));
    if (weight(top, *window.columns.rbegin()) < 0) unit = -unit;
    Terms across;
    for (const int column : window.columns)
      across.emplace_back(tallTap(window, column, type), weight(top, column) / unit);
    const int64_t first = across[0].second;
    Value* rows = combine(root.op, std::move(across));
    rows->name = !isSum(root.op) ? "rowExtremes" : first < 0 ? "rowDifferences" : "rowSums";
    Terms down;
    for (const int row : window.rows) down.emplace_back(region(rows, row - top, 0, type), weight(row, left) / first);
    for (const auto& [term, sign] : rest) down.emplace_back(map(term), sign);
    return combine(root.op, std::move(down));
  }

  // Gives nothing for a network that is too large, or whose inputs are not nine or fewer taps.
  static std::optional<TruthTable> tableOf(Value* value, unsigned signedness, Grid& window,
                                           std::map<Value*, TruthTable>& tables) {
    if (const auto known = tables.find(value); known != tables.end()) return known->second;
    TruthTable& table = tables[value];
    if (tables.size() > kLargestNetwork) return {};
    if (value->hasTrait(kExtreme) && value->hasTrait(signedness)) {
      const auto first = tableOf(value->operand(0), signedness, window, tables);
      const auto second = first ? tableOf(value->operand(1), signedness, window, tables) : std::nullopt;
      if (!first || !second) return {};
      return table = value->isOp(Op::SMin) || value->isOp(Op::UMin) ? *first & *second : *first | *second;
    }
    const size_t input = window.weights.size();
    if (input == kMedianTaps || !window.add(value, 1) || window.weights.size() == input) return {};
    for (size_t inputs = 0; inputs < table.size(); ++inputs) table[inputs] = (inputs >> input & 1) != 0;
    return table;
  }

  static bool isMedian(const TruthTable& table) {
    for (size_t inputs = 0; inputs < table.size(); ++inputs) {
      if (table[inputs] != (size_t{2} * std::popcount(inputs) > kMedianTaps)) return false;
    }
    return true;
  }

  // Of three sorted rows, it is the middle of the largest low, the middle middle and the smallest high.
  Value* median(const Instruction& root) {
    const Type type = root.result()->type;
    const bool isSigned = hasTrait(root.op, kSigned);
    Grid window{before};
    std::map<Value*, TruthTable> tables;
    const std::optional<TruthTable> table = tableOf(root.result(), isSigned ? kSigned : kUnsigned, window, tables);
    if (!table || !isMedian(*table) || !fits(window, type) || tables.size() < kMedianTaps + kMedianOperations)
      return nullptr;

    // It is none of the calls that the network was made of.
    b.location.call = 0;
    const auto min = [&](Value* x, Value* y) { return b.binary(isSigned ? Op::SMin : Op::UMin, x, y); };
    const auto max = [&](Value* x, Value* y) { return b.binary(isSigned ? Op::SMax : Op::UMax, x, y); };
    const auto named = [](const char* name, Value* value) {
      value->name = name;
      return value;
    };
    const auto middleOf = [&](const Values& v) {
      Value* smaller = min(v[0], v[1]);
      return max(smaller, min(max(v[0], v[1]), v[2]));
    };
    const auto down = [&](Value* sorted) {
      Values rows;
      for (const int row : window.rows) rows.push_back(region(sorted, row - window.top(), 0, type));
      return rows;
    };
    Values taps;
    for (const int column : window.columns) taps.push_back(tallTap(window, column, type));
    Value* smaller = named("smaller", min(taps[0], taps[1]));
    Value* larger = named("larger", max(taps[0], taps[1]));
    const Values lows = down(named("lows", min(smaller, taps[2])));
    const Values highs = down(named("highs", max(larger, taps[2])));
    const Values middles = down(named("middles", middleOf(taps)));
    return middleOf({named("largestLow", max(max(lows[0], lows[1]), lows[2])),
                     named("smallestHigh", min(min(highs[0], highs[1]), highs[2])),
                     named("middle", middleOf(middles))});
  }

  const devices::Device& device_;
  analysis::Users users_;
};

}  // namespace

void shareRows(const PassContext& context, Function& function) {
  const auto hasRows = [](const Instruction& in) {
    return (in.op == Op::LoadBlock || in.op == Op::LoadWindow) && in.dataType().rows > 1 &&
           isInteger(in.dataType().scalar);
  };
  if (!analysis::contains(*function.body, hasRows)) return;
  RowSharing(context, function).run();
  removeDeadCode(function);
}

}  // namespace cl2cm::passes
