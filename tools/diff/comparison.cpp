#include "tools/diff/comparison.h"

#include <CL/cl.h>

#include <algorithm>
#include <cmath>
#include <map>

#include <fmt/format.h>
#include "common/system/text.h"

namespace cl2cm::diff {
namespace {

constexpr uint64_t kMedianSamples = 4096;

// The spacing of floating-point numbers at the median magnitude of a run's values, without zeros.
double medianUlp(const ElementLayout& layout, const Run& run, std::string_view bytes) {
  const uint64_t values = bytes.size() / layout.stride * run.count;
  std::vector<uint64_t> magnitudes;
  for (uint64_t i = 0; i < values; i += values / kMedianSamples | 1) {
    const uint64_t raw = run.load(&bytes[i / run.count * layout.stride + run.offset + i % run.count * run.bytes]);
    const uint64_t magnitude = raw & ~(uint64_t{1} << (run.bits - 1));
    if (magnitude && std::isfinite(run.toNumber(magnitude))) magnitudes.push_back(magnitude);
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

class ArgumentComparer {
 public:
  ArgumentComparer(const LaunchCase& launch, size_t arg, std::string_view actual, std::string_view expected,
                   const Tolerance& tolerance, const ErrorVisitor& visit)
      : launch_(launch),
        layout_(layoutOf(launch, arg)),
        actual_(actual),
        expected_(expected),
        tolerance_(tolerance),
        visit_(visit),
        result_{arg, launch.signature.args[arg].name, layout_.type, launch.signature.args[arg].kind == ArgKind::Image} {
  }

  Difference run() {
    const uint64_t size = actual_.size();
    for (const Run& run : layout_.runs) {
      const uint64_t rest = size % layout_.stride;
      const uint64_t inRest = rest > run.offset ? std::min<uint64_t>((rest - run.offset) / run.bytes, run.count) : 0;
      result_.total += size / layout_.stride * run.count + inRest;
    }
    if (actual_ == expected_) return result_;
    for (uint64_t at = 0; (at = std::mismatch(actual_.begin() + at, actual_.end(), expected_.begin() + at).first -
                                actual_.begin()) < size;) {
      const uint64_t element = at / layout_.stride;
      for (const Run& run : layout_.runs) {
        for (uint32_t i = 0; i < run.count; ++i) compareValue(element, run, i);
      }
      at = std::min(size, (element + 1) * layout_.stride);
    }
    return result_;
  }

 private:
  double allowedAbsolute(const Run& run) {
    if (tolerance_.absolute) return *tolerance_.absolute;
    const auto [entry, isNew] = allowances_.try_emplace(&run);
    if (isNew) entry->second = tolerance_.ulp * medianUlp(layout_, run, expected_);
    return entry->second;
  }

  void compareValue(uint64_t element, const Run& run, uint32_t index) {
    const uint64_t at = element * layout_.stride + run.offset + uint64_t{index} * run.bytes;
    if (at + run.bytes > actual_.size()) return;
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
      if (std::isnan(a) && std::isnan(b)) return;
      const bool finite = std::isfinite(a) && std::isfinite(b);
      ulp = finite ? absolute : INFINITY;
      absolute = finite ? std::fabs(a - b) : INFINITY;
      tolerated = finite && (steps <= tolerance_.ulp || absolute <= allowedAbsolute(run));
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
  std::string_view actual_;
  std::string_view expected_;
  const Tolerance& tolerance_;
  const ErrorVisitor& visit_;
  Difference result_;
  std::map<const Run*, double> allowances_;
};

}  // namespace

std::string Difference::place() const {
  std::string coordinates;
  for (const uint64_t coordinate : position)
    coordinates += (coordinates.empty() ? "" : ",") + std::to_string(coordinate);
  return argName + (isImage ? "(" + coordinates + ")" : "[" + coordinates + "]") + component;
}

std::string Difference::describe() const {
  std::string text =
      fmt::format("argument {} ({}): {} is {}, the reference has {}; {} of {} values differ, by up to {:.9g}", arg,
                  type.c_str(), place().c_str(), actual.c_str(), expected.c_str(), count, total, maxAbsolute);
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

std::string_view argumentBytes(const LaunchCase& launch, const Outcome& outcome, size_t arg) {
  const CaseArgument& where = launch.args[arg];
  return std::string_view(outcome.blocks[*where.block]).substr(where.offset, where.size);
}

Difference compareArgument(const LaunchCase& launch, size_t arg, const Outcome& actual, const Outcome& expected,
                           const Tolerance& tolerance, const ErrorVisitor& visit) {
  return ArgumentComparer(launch, arg, argumentBytes(launch, actual, arg), argumentBytes(launch, expected, arg),
                          tolerance, visit)
      .run();
}

std::vector<Difference> compare(const LaunchCase& launch, const Outcome& actual, const Outcome& expected,
                                const Tolerance& tolerance) {
  std::vector<Difference> differences;
  for (const size_t arg : outputArguments(launch)) {
    Difference difference = compareArgument(launch, arg, actual, expected, tolerance);
    if (difference.count) differences.push_back(std::move(difference));
  }
  return differences;
}

std::string describe(const Tolerance& tolerance) {
  const std::string floor = tolerance.absolute ? fmt::format(" or {:g} absolute", *tolerance.absolute)
                                               : " of the value or of its argument's median";
  return fmt::format("floats {} ULP", tolerance.ulp) + floor + "; normalised pixels " +
         support::counted(tolerance.levels, "level") + "; integers " +
         (tolerance.integer ? std::to_string(tolerance.integer) : "exact");
}

}  // namespace cl2cm::diff
