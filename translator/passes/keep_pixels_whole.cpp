#include <algorithm>
#include <bit>
#include <cmath>
#include <unordered_set>

#include "translator/analysis/structure.h"
#include "translator/ir/constant_folding.h"
#include "translator/passes/rewriter.h"
#include "translator/passes/stencil_passes.h"

namespace cl2cm::passes {

using namespace ir;

namespace {

constexpr unsigned kMaxDepth = 256;
constexpr int64_t kMaxPixel = 65535;
// Each value that a sum can take is tried.
constexpr int64_t kMaxSums = 20000;
constexpr int kMaxDenominator = 16;
constexpr double kRoundingError = 0x1p-24;

// A float that lies within `error` of a weighted sum of integers.
struct Sum {
  std::vector<std::pair<Value*, double>> terms;
  double constant = 0;
  double error = 0;
  double magnitude = 0;  // which the float does not exceed
  double quantum = 1;    // a power of two that divides the sum
  bool relaxed = true;

  void round(const Instruction& step, double ulps = 1) {
    if (step.location.line != 0 && step.op == Op::FAdd) relaxed &= step.isRelaxed();
    if (error == 0 && ulps == 1 && magnitude * kRoundingError <= quantum) return;
    error += ulps * magnitude * kRoundingError;
    magnitude += ulps * magnitude * kRoundingError;
  }
};

std::optional<double> numberOf(const Value* value) {
  if (!value->isSplat()) return {};
  const double number = toDouble(value->bits[0], Scalar::F32);
  return number == 0 || (std::abs(number) > 1e-6 && std::abs(number) < 1e6) ? std::optional(number) : std::nullopt;
}

double quantumOf(double number) {
  if (number == 0) return 1;
  int exponent = 0;
  const auto digits = static_cast<uint64_t>(std::ldexp(std::frexp(std::abs(number), &exponent), 53));
  return std::ldexp(1, exponent - 53 + std::countr_zero(digits));
}

Sum scaled(Sum sum, double factor) {
  for (auto& term : sum.terms) term.second *= factor;
  sum.constant *= factor;
  sum.error *= std::abs(factor);
  sum.magnitude *= std::abs(factor);
  sum.quantum *= quantumOf(factor);
  return sum;
}

Sum added(Sum a, const Sum& b) {
  a.terms.insert(a.terms.end(), b.terms.begin(), b.terms.end());
  return {std::move(a.terms),        a.constant + b.constant,        a.error + b.error,
          a.magnitude + b.magnitude, std::min(a.quantum, b.quantum), a.relaxed && b.relaxed};
}

bool isMonotone(const Value* value) {
  if (value->isOp(Op::FMin) || value->isOp(Op::FMax) || value->isOp(Op::FMul))
    return numberOf(value->operand(1)).value_or(-1) >= 0;
  return value->isOp(Op::RoundToEven) || value->isOp(Op::Floor) || value->isOp(Op::Ceil) ||
         value->isOp(Op::RoundToZero);
}

// The least and the most that the result may be, for each value of an integer sum from `first` on.
struct Table {
  int64_t first = 0;
  std::vector<std::pair<int64_t, int64_t>> results;

  int64_t last() const { return first + std::ssize(results) - 1; }
};

// (sum * factor + bias) >> shift, clamped to the table's ends.
struct Formula {
  int64_t factor = 1;
  int64_t bias = 0;
  int shift = 0;

  int64_t at(int64_t sum) const { return (sum * factor + bias) >> shift; }
};

std::optional<Formula> fit(const Table& table, int64_t factor, int shift, int64_t limit) {
  const int64_t step = int64_t{1} << shift;
  const int64_t room = limit - factor * std::max(std::abs(table.first), std::abs(table.last()));
  int64_t least = -room;
  int64_t most = room;
  for (int64_t sum = table.first; sum <= table.last() && least <= most; ++sum) {
    const auto [low, high] = table.results[sum - table.first];
    if (low > table.results.front().first) least = std::max(least, low * step - sum * factor);
    if (high < table.results.back().second) most = std::min(most, (high + 1) * step - 1 - sum * factor);
  }
  if (least > most || factor <= 0) return {};
  // A multiple of the factor can be added before the product, which is wider.
  const int64_t nearest = std::clamp<int64_t>(0, least, most);
  const int64_t multiple = (nearest + (nearest > 0 ? factor - 1 : 0)) / factor * factor;
  return Formula{factor, multiple >= least && multiple <= most ? multiple : nearest, shift};
}

// The cheapest stays within 16 bits, and the next takes the upper half of a product.
std::optional<Formula> formulaFor(const Table& table, double slope) {
  for (const int shift : {0, 1, 2, 3, 4, 5, 6, 7, 8, 16, 18, 20, 22}) {
    const auto factor = static_cast<int64_t>(std::ldexp(slope, shift));
    for (const int64_t each : {factor, factor + 1}) {
      if (const auto formula = fit(table, each, shift, shift < 16 ? UINT16_MAX : INT32_MAX)) return formula;
    }
  }
  return {};
}

class PixelKeeper : public Rewriter {
 public:
  PixelKeeper(const Module& module, Function& function)
      : Rewriter(module, function), uses_(analysis::countUses(function)) {}

 private:
  void rewrite(const Instruction& old) override {
    Value* whole = nullptr;
    if (hasTrait(old.op, kElementwise) && old.operands[0]->type.scalar == Scalar::F32) {
      if (old.op == Op::FMin || old.op == Op::FMax) whole = extreme(old.op, map(old.operands[0]), map(old.operands[1]));
      if ((old.op == Op::FToS || old.op == Op::FToU) && bytesOf(old.result()->type.scalar) <= 4) whole = converted(old);
    }
    if (whole != nullptr) return bind(old.result(), whole);
    copy(old);
    const bool adds = old.op == Op::FAdd || old.op == Op::FSub || old.op == Op::Mad || old.op == Op::Fma;
    if (adds && uses_[old.result()] > 1) shared_.insert(map(old.result()));
  }

  // The small integer that a float was converted from, or null.
  Value* pixelOf(const Value* real) {
    if (!real->isOp(Op::SToF) && !real->isOp(Op::UToF)) return nullptr;
    Value* pixel = b.resize(real->operand(0), Scalar::I32, real->isOp(Op::SToF));
    const bool isSmall = bytesOf(real->operand(0)->type.scalar) <= 4 &&
                         b.range(pixel).within(real->isOp(Op::SToF) ? -kMaxPixel : 0, kMaxPixel);
    return isSmall ? pixel : nullptr;
  }

  Value* extreme(Op op, const Value* x, const Value* y) {
    if (x->isOp(Op::FMul) && y->isOp(Op::FMul) && x->operand(1) == y->operand(1) && numberOf(x->operand(1)) > 0) {
      Value* unscaled = extreme(op, x->operand(0), y->operand(0));
      return unscaled != nullptr ? b.binary(Op::FMul, unscaled, x->operand(1), x->def->attrs) : nullptr;
    }
    Value* first = pixelOf(x);
    Value* second = pixelOf(y);
    if (first == nullptr || second == nullptr) return nullptr;
    return b.convert(Op::SToF, b.binary(op == Op::FMin ? Op::SMin : Op::SMax, first, second), Scalar::F32);
  }

  double magnitudeOf(const Value* pixel) {
    return static_cast<double>(std::max(-b.range(pixel).lo, b.range(pixel).hi));
  }

  std::optional<Sum> productOf(const Instruction& step, unsigned depth) {
    const size_t side = step.operands[1]->isSplat() ? 0 : 1;
    const std::optional<double> factor = numberOf(step.operands[1 - side]);
    const bool divides = step.op == Op::FDiv;
    if (!factor || *factor == 0 || (divides && side != 0)) return {};
    const std::optional<Sum> inner = sumOf(step.operands[side], depth + 1);
    if (!inner) return {};
    Sum product = scaled(*inner, divides ? 1 / *factor : *factor);
    // OpenCL lets a division be off by 2.5 ulp.
    product.round(step, divides && quantumOf(*factor) != std::abs(*factor) ? 6 : 1);
    return product;
  }

  std::optional<Sum> sumOf(Value* value, unsigned depth = 0) {
    if (const std::optional<double> number = numberOf(value))
      return Sum{.constant = *number, .magnitude = std::abs(*number), .quantum = quantumOf(*number)};
    if (value->def == nullptr || depth > kMaxDepth || shared_.contains(value)) return {};
    if (Value* pixel = pixelOf(value)) return Sum{.terms = {{pixel, 1}}, .magnitude = magnitudeOf(pixel)};
    const Instruction& step = *value->def;
    if (step.op == Op::FMul || step.op == Op::FDiv) return productOf(step, depth);
    const bool hasProduct = step.op == Op::Mad || step.op == Op::Fma;
    if (!hasProduct && step.op != Op::FAdd && step.op != Op::FSub && step.op != Op::FNeg) return {};
    const std::optional<Sum> last = sumOf(step.operands.back(), depth + 1);
    if (!last || step.op == Op::FNeg) return last ? std::optional(scaled(*last, -1)) : std::nullopt;
    const std::optional<Sum> first = hasProduct ? productOf(step, depth) : sumOf(step.operands[0], depth + 1);
    if (!first) return {};
    Sum sum = added(*first, scaled(*last, step.op == Op::FSub ? -1 : 1));
    sum.relaxed &= step.isRelaxed();
    sum.round(step);
    return sum;
  }

  // Makes each weight a whole number of the unit that it gives. What that leaves out joins the error.
  std::optional<double> makeWhole(Sum& sum) {
    double least = INFINITY;
    for (const auto& term : sum.terms) least = std::min(least, std::abs(term.second));
    for (int denominator = 1; denominator <= kMaxDenominator; ++denominator) {
      const double unit = least / denominator;
      const auto isWhole = [&](const auto& term) {
        const double ratio = term.second / unit;
        return std::abs(ratio) < kMaxSums && std::abs(ratio - std::rint(ratio)) < 1e-4;
      };
      if (!std::ranges::all_of(sum.terms, isWhole)) continue;
      for (auto& [pixel, weight] : sum.terms) {
        sum.error += std::abs(weight - std::rint(weight / unit) * unit) * magnitudeOf(pixel);
        weight = std::rint(weight / unit);
      }
      return unit;
    }
    return {};
  }

  // The steps lead from the sum to the integer, and never turn a larger number into a smaller one.
  std::optional<Table> tabulate(const Sum& sum, double unit, const std::vector<const Instruction*>& steps) {
    Table table;
    int64_t last = 0;
    for (const auto& [pixel, weight] : sum.terms) {
      const auto factor = static_cast<int64_t>(weight);
      table.first += factor * (factor > 0 ? b.range(pixel).lo : b.range(pixel).hi);
      last += factor * (factor > 0 ? b.range(pixel).hi : b.range(pixel).lo);
    }
    if (last - table.first > kMaxSums) return {};
    const auto resultOf = [&](double real) {
      uint64_t bits = fromDouble(real, Scalar::F32);
      for (const Instruction* step : steps) {
        const uint64_t inputs[3] = {bits, step->operands.size() > 1 ? step->operands[1]->bits[0] : 0};
        bits = foldElement(step->op, Scalar::F32, Scalar::F32, inputs);
      }
      return static_cast<int64_t>(std::clamp(toDouble(bits, Scalar::F32), -1e9, 1e9));
    };
    const double error = sum.error * (1 + 1e-6);
    for (int64_t whole = table.first; whole <= last; ++whole) {
      const double real = static_cast<double>(whole) * unit + sum.constant;
      const auto [low, high] = table.results.emplace_back(resultOf(real - error), resultOf(real + error));
      if (high - low > (sum.relaxed && sum.terms.size() > 1 ? 1 : 0)) return {};
    }
    return table;
  }

  Value* add(const Sum& sum) {
    Value* total = b.integer(Scalar::I32, 0);
    for (const auto& [pixel, weight] : sum.terms) {
      Value* term = b.binary(Op::Mul, pixel, static_cast<int64_t>(std::abs(weight)));
      total = b.binary(weight > 0 ? Op::Add : Op::Sub, total, term);
    }
    return total;
  }

  Value* apply(const Formula& formula, const Table& table, Value* sum) {
    const bool addsFirst = formula.bias % formula.factor == 0;
    Value* result =
        b.binary(Op::Mul, b.binary(Op::Add, sum, addsFirst ? formula.bias / formula.factor : 0), formula.factor);
    result = b.binary(Op::AShr, b.binary(Op::Add, result, addsFirst ? 0 : formula.bias), formula.shift);
    const int64_t least = table.results.front().first;
    const int64_t most = table.results.back().second;
    if (formula.at(table.first) < least) result = b.binary(Op::SMax, result, least);
    return formula.at(table.last()) > most ? b.binary(Op::SMin, result, most) : result;
  }

  Value* converted(const Instruction& conversion) {
    std::vector<const Instruction*> steps;
    Value* real = map(conversion.operands[0]);
    std::optional<Sum> sum = sumOf(real);
    double slope = 1;
    for (; !sum && isMonotone(real) && steps.size() < kMaxDenominator; sum = sumOf(real)) {
      steps.insert(steps.begin(), real->def);
      if (real->isOp(Op::FMul)) slope *= numberOf(real->operand(1)).value_or(0);
      real = real->operand(0);
    }
    if (!sum || sum->terms.empty()) return nullptr;
    const std::optional<double> unit = makeWhole(*sum);
    const std::optional<Table> table = unit ? tabulate(*sum, *unit, steps) : std::nullopt;
    if (!unit || !table || slope * *unit > kMaxPixel) return nullptr;

    const Scalar type = conversion.result()->type.scalar;
    const std::optional<Formula> formula = formulaFor(*table, slope * *unit);
    // A single position that is scaled had better stay what the analyses know.
    if (sum->terms.size() == 1 && (!formula || formula->shift != 0 || formula->factor != 1)) return nullptr;
    if (!formula && (sum->error != 0 || sum->terms.size() < 3)) return nullptr;
    Value* whole = add(*sum);
    const Value* named = real;
    while (named->name.empty() && named->hasTrait(kOnFloats)) named = named->operand(0);
    if (sum->terms.size() > 1 && !whole->isConstant()) whole->name = named->name;
    if (formula) return b.resize(apply(*formula, *table, whole), type, true);
    // The floats are exact, so only their sum need be converted.
    real = b.binary(Op::FMul, b.convert(Op::SToF, whole, Scalar::F32), b.real(Scalar::F32, *unit));
    if (sum->constant != 0) real = b.binary(Op::FAdd, real, b.real(Scalar::F32, sum->constant));
    for (const Instruction* step : steps) {
      Values operands = step->operands;
      operands[0] = real;
      real = b.emit(step->op, Scalar::F32, std::move(operands), step->attrs);
    }
    return b.convert(conversion.op, real, type);
  }

  std::unordered_map<const Value*, unsigned> uses_;
  std::unordered_set<const Value*> shared_;  // sums that would be computed as floats all the same
};

}  // namespace

void keepPixelsWhole(const PassContext& context, Function& function) {
  const auto widensPixel = [](const Instruction& in) {
    if (in.op != Op::SToF && in.op != Op::UToF) return false;
    return bytesOf(in.operands[0]->type.scalar) <= 2 || in.operands[0]->hasTrait(kConvert | kBitwise | kShift) ||
           in.operands[0]->isOp(Op::Select);
  };
  if (!analysis::contains(*function.body, widensPixel)) return;
  PixelKeeper(context.module, function).run();
  removeDeadCode(function);
}

}  // namespace cl2cm::passes
