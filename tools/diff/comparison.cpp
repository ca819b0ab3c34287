#include "tools/diff/comparison.h"

#include <CL/cl.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <limits>
#include <map>

#include <fmt/format.h>

namespace cl2cm::diff {
namespace {

constexpr uint64_t kMedianSamples = 4096;
constexpr uint64_t kPieceBytes = 1 << 20;

// Small integers of either sign, and addresses, do not.
bool looksReal(const ValueRun& run, uint64_t raw) {
  const double magnitude = std::fabs(run.toNumber(raw));
  return magnitude == 0 || (magnitude > 0x1p-100 && magnitude < 0x1p100);
}

// The spacing of floating-point numbers at the median magnitude of a run's values, without zeros.
double medianUlp(const ElementLayout& layout, const ValueRun& run, std::string_view bytes, bool isGuessed) {
  const uint64_t values = bytes.size() / layout.stride * run.count;
  std::vector<uint64_t> magnitudes;
  for (uint64_t i = 0; i < values; i += values / kMedianSamples | 1) {
    const uint64_t raw = run.load(&bytes[i / run.count * layout.stride + run.offset + i % run.count * run.bytes]);
    const uint64_t magnitude = raw & ~(uint64_t{1} << (run.bits - 1));
    if (magnitude && (isGuessed ? looksReal(run, magnitude) : std::isfinite(run.toNumber(magnitude))))
      magnitudes.push_back(magnitude);
  }
  if (magnitudes.empty()) return 0;
  const auto median = magnitudes.begin() + (magnitudes.size() - 1) / 2;
  std::ranges::nth_element(magnitudes, median);
  return run.toNumber(*median) - run.toNumber(*median - 1);
}

std::vector<uint64_t> positionOf(const LaunchCase& launch, size_t arg, uint64_t element) {
  if (launch.signature.args[arg].kind != ArgKind::Image) return {element};
  const auto [width, height, depth] = launch.args[arg].image.extent;
  switch (launch.signature.args[arg].imageType) {
    case CL_MEM_OBJECT_IMAGE1D:
    case CL_MEM_OBJECT_IMAGE1D_BUFFER: return {element};
    case CL_MEM_OBJECT_IMAGE1D_ARRAY:
    case CL_MEM_OBJECT_IMAGE2D: return {element % width, element / width};
    default: return {element % width, element / width % height, element / width / height};
  }
}

// The values of a piece that lie beyond the tolerance.
struct Excess {
  uint64_t count = 0;
  double maxAbsolute = 0;
  uint64_t maxSteps = 0;
};

// The rule of compareValue below, for floats without padding, in a loop that keeps up with a large buffer. Nothing if
// some value that differs is not finite.
template <typename Float, typename Bits>
std::optional<Excess> findExcess(std::string_view actual, std::string_view expected, uint64_t ulp, double absolute) {
  constexpr Bits kSign = Bits{1} << (8 * sizeof(Bits) - 1);
  const auto rank = [](Bits bits) { return bits & kSign ? kSign - (bits ^ kSign) : kSign + bits; };
  Excess excess;
  for (size_t at = 0; at + sizeof(Bits) <= actual.size(); at += sizeof(Bits)) {
    Bits a;
    Bits b;
    std::memcpy(&a, &actual[at], sizeof a);
    std::memcpy(&b, &expected[at], sizeof b);
    const double error = a == b ? 0 : std::fabs(double{std::bit_cast<Float>(a)} - std::bit_cast<Float>(b));
    if (error <= absolute) continue;
    if (!std::isfinite(error)) return std::nullopt;
    const uint64_t steps = std::max(rank(a), rank(b)) - std::min(rank(a), rank(b));
    if (steps > ulp) excess = {excess.count + 1, std::max(excess.maxAbsolute, error), std::max(excess.maxSteps, steps)};
  }
  return excess;
}

// Of a word that reads as a NaN: the NaNs that operations make have an empty payload, unlike small negative integers.
bool isInteger(uint64_t word) { return (word & 0x3fffff) != 0; }

class ArgumentComparer {
 public:
  ArgumentComparer(const LaunchCase& launch, size_t arg, const Tolerance& tolerance, const ErrorVisitor& visit)
      : launch_(launch),
        layout_(layoutOf(launch, arg)),
        tolerance_(tolerance),
        visit_(visit),
        result_{arg, launch.signature.args[arg].name, layout_.type, launch.signature.args[arg].kind == ArgKind::Image} {
  }

  Difference run(const Outcome& actual, const Outcome& expected) {
    const CaseArgument& where = launch_.args[result_.arg];
    result_.isReached = where.isReached;
    result_.origin = where.lead / layout_.stride;
    for (const ValueRun& run : layout_.runs) {
      const uint64_t rest = where.size % layout_.stride;
      const uint64_t inRest = rest > run.offset ? std::min<uint64_t>((rest - run.offset) / run.bytes, run.count) : 0;
      result_.total += where.size / layout_.stride * run.count + inRest;
    }
    const auto [begin, end] = comparedBytes(launch_, result_.arg, layout_.stride);
    allExpected_ = expected.read(launch_, *where.block, where.offset + begin, end - begin);
    const uint64_t step = std::max<uint64_t>(kPieceBytes / layout_.stride, 1) * layout_.stride;
    for (uint64_t at = begin; at < end; at += step) {
      actual_ = actual.read(launch_, *where.block, where.offset + at, std::min(step, end - at));
      expected_ = allExpected_.substr(at - begin, step);
      firstElement_ = at / layout_.stride;
      if (actual_ != expected_ && !compareFloats()) compareElements();
    }
    return result_;
  }

 private:
  uint64_t allowedUlp(const ValueRun& run) const { return run.bytes == 2 ? tolerance_.halfUlp : tolerance_.ulp; }

  double allowedAbsolute(const ValueRun& run) {
    const auto [entry, isNew] = allowances_.try_emplace(&run);
    if (!isNew) return entry->second;
    entry->second = tolerance_.absolute ? *tolerance_.absolute
                                        : allowedUlp(run) * medianUlp(&run == double_.runs.data() ? double_ : layout_,
                                                                      run, allExpected_, layout_.isGuessed);
    const double leastNormal = run.bytes == 8 ? std::numeric_limits<double>::min() : std::numeric_limits<float>::min();
    if (tolerance_.flushesDenormals) entry->second = std::max(entry->second, leastNormal);
    return entry->second;
  }

  // False if the piece needs a look at each element, as it does for the first difference.
  bool compareFloats() {
    const ValueRun& first = layout_.runs[0];
    const bool isDense = first.bytes * first.count * layout_.runs.size() == layout_.stride &&
                         std::ranges::all_of(layout_.runs, [&](const ValueRun& run) {
                           return run.kind == NumberKind::Float && run.bytes == first.bytes && run.bytes >= 4;
                         });
    if (!isDense || visit_ || layout_.isGuessed) return false;
    double absolute = INFINITY;
    for (const ValueRun& run : layout_.runs) absolute = std::min(absolute, allowedAbsolute(run));
    const std::optional<Excess> excess =
        first.bytes == 4 ? findExcess<float, uint32_t>(actual_, expected_, tolerance_.ulp, absolute)
                         : findExcess<double, uint64_t>(actual_, expected_, tolerance_.ulp, absolute);
    if (!excess || (excess->count != 0 && (result_.count == 0 || layout_.runs.size() > 1))) return false;
    result_.count += excess->count;
    result_.maxAbsolute = std::max(result_.maxAbsolute, excess->maxAbsolute);
    result_.maxUlp = std::max(result_.maxUlp, static_cast<double>(excess->maxSteps));
    return true;
  }

  bool agreesAsDouble(uint64_t at) {
    at -= at % double_.stride;
    if (!launch_.signature.usesDoubles || at + double_.stride > actual_.size()) return false;
    const ValueRun& run = double_.runs[0];
    const uint64_t a = run.load(&actual_[at]);
    const uint64_t b = run.load(&expected_[at]);
    const auto [low, high] = std::minmax({run.rank(a), run.rank(b)});
    return looksReal(run, a) && looksReal(run, b) &&
           (high - low <= tolerance_.ulp || std::fabs(run.toNumber(a) - run.toNumber(b)) <= allowedAbsolute(run));
  }

  void compareElements() {
    const uint64_t size = actual_.size();
    for (uint64_t at = 0; (at = std::mismatch(actual_.begin() + at, actual_.end(), expected_.begin() + at).first -
                                actual_.begin()) < size;) {
      const uint64_t element = at / layout_.stride;
      for (const ValueRun& run : layout_.runs) {
        for (uint32_t i = 0; i < run.count; ++i) compareValue(element, run, i);
      }
      at = std::min(size, (element + 1) * layout_.stride);
    }
  }

  void compareValue(uint64_t inPiece, const ValueRun& run, uint32_t index) {
    const uint64_t at = inPiece * layout_.stride + run.offset + uint64_t{index} * run.bytes;
    if (at + run.bytes > actual_.size()) return;
    const uint64_t element = firstElement_ + inPiece;
    const uint64_t actual = run.load(&actual_[at]);
    const uint64_t expected = run.load(&expected_[at]);
    const auto [low, high] = std::minmax({run.rank(actual), run.rank(expected)});
    const __int128 steps = high - low;
    if (steps == 0) return;

    double absolute = static_cast<double>(steps);
    double ulp = 0;
    bool tolerated = false;
    if (run.kind == NumberKind::Float) {
      const double a = run.toNumber(actual);
      const double b = run.toNumber(expected);
      if (std::isnan(a) && std::isnan(b) && !(layout_.isGuessed && (isInteger(actual) || isInteger(expected)))) return;
      const bool finite = std::isfinite(a) && std::isfinite(b);
      ulp = finite ? absolute : INFINITY;
      absolute = finite ? std::fabs(a - b) : INFINITY;
      tolerated = finite && (steps <= allowedUlp(run) || absolute <= allowedAbsolute(run));
      if (layout_.isGuessed) {
        tolerated = (tolerated && looksReal(run, actual) && looksReal(run, expected)) || agreesAsDouble(at);
        if (!tolerated && (!looksReal(run, actual) || !looksReal(run, expected)))
          return compareValue(inPiece, word_, 0);
      }
    } else {
      const bool normalized = run.kind == NumberKind::Snorm || run.kind == NumberKind::Unorm;
      tolerated = steps <= (normalized ? tolerance_.levels : tolerance_.integer);
    }
    if (visit_) visit_(element, absolute, tolerated);
    if (tolerated) return;

    if (result_.count++ == 0) {
      result_.position = positionOf(launch_, result_.arg, element);
      result_.component = layout_.componentName(run, index);
      result_.actual = run.toText(actual);
      result_.expected = run.toText(expected);
    }
    if (run.kind == NumberKind::Float && !result_.isFloat) {
      result_.isFloat = true;
      result_.allowedAbsolute = allowedAbsolute(run);
    }
    result_.maxAbsolute = std::max(result_.maxAbsolute, absolute);
    result_.maxUlp = std::max(result_.maxUlp, ulp);
  }

  const LaunchCase& launch_;
  const ElementLayout layout_;
  const ElementLayout double_ = *builtinLayout("double");
  const ValueRun word_ = builtinLayout("int")->runs[0];
  std::string_view allExpected_;
  // The piece in hand.
  std::string_view actual_;
  std::string_view expected_;
  uint64_t firstElement_ = 0;
  const Tolerance& tolerance_;
  const ErrorVisitor& visit_;
  Difference result_;
  std::map<const ValueRun*, double> allowances_;
};

}  // namespace

std::string Difference::place() const {
  std::string coordinates;
  for (const uint64_t coordinate : position)
    coordinates += (coordinates.empty() ? "" : ",") + std::to_string(static_cast<int64_t>(coordinate - origin));
  return argName + (isImage ? "(" + coordinates + ")" : "[" + coordinates + "]") + component;
}

std::string Difference::describe() const {
  std::string text = fmt::format("{} ({}): {} is {}, the reference has {}; {} of {} values differ, by up to {:.9g}",
                                 isReached ? "shared memory" : "argument " + std::to_string(arg), type.c_str(),
                                 place().c_str(), actual.c_str(), expected.c_str(), count, total, maxAbsolute);
  return isFloat ? text + fmt::format(" and {:.0f} ULP", maxUlp) : text;
}

std::vector<size_t> outputArguments(const LaunchCase& launch) {
  std::vector<size_t> outputs;
  for (const bool takeConst : {false, true}) {
    for (size_t arg = 0; arg < launch.args.size(); ++arg) {
      const bool isConst = launch.signature.args[arg].typeQualifiers & CL_KERNEL_ARG_TYPE_CONST;
      const auto isSameMemory = [&](size_t other) {
        const CaseArgument& a = launch.args[arg];
        const CaseArgument& b = launch.args[other];
        return a.block == b.block && a.offset == b.offset && a.size == b.size;
      };
      if (isConst == takeConst && launch.mayWrite(arg) && std::ranges::none_of(outputs, isSameMemory)) {
        outputs.push_back(arg);
      }
    }
  }
  return outputs;
}

std::pair<uint64_t, uint64_t> comparedBytes(const LaunchCase& launch, size_t arg, uint64_t stride) {
  const CaseArgument& where = launch.args[arg];
  const CaseBlock& block = launch.blocks[*where.block];
  const auto within = [&](uint64_t at) {
    return std::clamp(at, where.offset, where.offset + where.size) - where.offset;
  };
  const uint64_t end = within(block.end) == where.size ? where.size : within(block.end) / stride * stride;
  return {std::min((within(block.begin) + stride - 1) / stride * stride, end), end};
}

Difference compareArgument(const LaunchCase& launch, size_t arg, const Outcome& actual, const Outcome& expected,
                           const Tolerance& tolerance, const ErrorVisitor& visit) {
  return ArgumentComparer(launch, arg, tolerance, visit).run(actual, expected);
}

std::vector<Difference> compare(const LaunchCase& launch, const Outcome& actual, const Outcome& expected,
                                const Tolerance& tolerance) {
  std::vector<Difference> differences;
  for (const size_t arg : outputArguments(launch)) {
    // Other drivers do not show their variables.
    const auto isHidden = [&](const Outcome& side) { return !side.fetch && !side.changed[*launch.args[arg].block]; };
    if (launch.signature.args[arg].holdsVariables && (isHidden(actual) || isHidden(expected))) continue;
    Difference difference = compareArgument(launch, arg, actual, expected, tolerance);
    if (difference.count) differences.push_back(std::move(difference));
  }
  return differences;
}

}  // namespace cl2cm::diff
