#include "tools/diff/tolerance.h"

#include <fmt/format.h>

#include <algorithm>

#include "common/contract/build_options.h"
#include "common/system/text.h"
#include "tools/diff/element_layout.h"

namespace cl2cm::diff {
namespace {

// What OpenCL C allows the half_ functions, and pow under relaxed maths. It also covers the absolute bound of 2^-11
// that relaxed sin and cos have. The native_ functions have no bound, and get the same.
constexpr uint64_t kLooseUlp = 8192;
// Sums and products may be regrouped and divisions become products, for which the specification has no bound either.
constexpr uint64_t kRegroupedUlp = 256;
constexpr unsigned kFloatFractionBits = 23;

// Those with a bound of 16 ULP, by which the two sides may err in opposite directions. All others have 6 at most.
constexpr std::string_view kLeastExact[] = {"pow",  "pown",   "powr",   "rootn",   "erf",
                                            "erfc", "tgamma", "lgamma", "lgamma_r"};
constexpr uint64_t kLeastExactUlp = 32;

std::string findOption(const BuildRequest& program, std::initializer_list<std::string_view> wanted) {
  for (const SourceUnit& unit : program.units) {
    for (const std::string& word : splitOptions(unit.options)) {
      if (std::ranges::count(wanted, word) != 0) return word;
    }
  }
  return "";
}

void widen(Tolerance& tolerance, uint64_t ulp, const std::string& basis) {
  if (ulp <= tolerance.ulp) return;
  tolerance.ulp = ulp;
  tolerance.basis = basis;
}

}  // namespace

Tolerance ToleranceOptions::applyTo(Tolerance tolerance) const {
  const Tolerance before = tolerance;
  if (ulp) tolerance.ulp = tolerance.halfUlp = *ulp;
  if (absolute) tolerance.absolute = absolute;
  tolerance.levels = levels.value_or(tolerance.levels);
  tolerance.integer = integer.value_or(tolerance.integer);
  if (tolerance != before)
    tolerance.basis += (tolerance.basis.empty() ? "" : ", and ") + std::string("the command line");
  return tolerance;
}

Tolerance deriveTolerance(const LaunchCase& launch, const std::optional<survey::KernelTraits>& traits) {
  Tolerance tolerance;
  const std::vector<std::string> functions = traits ? traits->inexactFunctions : std::vector<std::string>();
  const std::string relaxed = findOption(*launch.program, {"-cl-fast-relaxed-math", "-cl-unsafe-math-optimizations"});
  if (!relaxed.empty()) widen(tolerance, traits ? kRegroupedUlp : kLooseUlp, relaxed);
  for (const std::string& name : functions) {
    if (name.starts_with("native_") || name.starts_with("half_") || name.starts_with("fast_")) {
      widen(tolerance, kLooseUlp, name);
    } else if (!relaxed.empty()) {
      widen(tolerance, kLooseUlp, name + " under " + relaxed);
    } else if (std::ranges::count(kLeastExact, name) != 0) {
      widen(tolerance, kLeastExactUlp, name);
    }
  }
  const auto addBasis = [&](const std::string& text) {
    tolerance.basis += (tolerance.basis.empty() ? "" : ", ") + text;
  };
  if (traits && traits->storesRoundedFloats && (!relaxed.empty() || !functions.empty())) {
    tolerance.integer = 1;
    addBasis(tolerance.basis.empty() ? functions[0] + " rounded to integers" : "rounded to integers");
  }
  const std::string flushing = findOption(*launch.program, {"-cl-denorms-are-zero"});
  tolerance.flushesDenormals = !relaxed.empty() || !flushing.empty();
  if (relaxed.empty() && !flushing.empty()) addBasis(flushing);

  for (size_t arg = 0; arg < launch.args.size(); ++arg) {
    if (launch.signature.args[arg].kind != ArgKind::Image || !launch.mayWrite(arg)) continue;
    const ValueRun channel = layoutOf(launch, arg).runs[0];
    if (channel.kind != NumberKind::Unorm && channel.kind != NumberKind::Snorm) continue;
    tolerance.levels = std::max(tolerance.levels, tolerance.ulp << channel.bits >> kFloatFractionBits);
  }
  return tolerance;
}

std::string describe(const Tolerance& tolerance) {
  const std::string floor = tolerance.absolute ? fmt::format(" or {:g} absolute", *tolerance.absolute)
                                               : " of the value or of its argument's median";
  return fmt::format("floats {} ULP{}; normalised pixels {}; integers {}{}", tolerance.ulp, floor,
                     support::counted(tolerance.levels, "level"),
                     tolerance.integer ? std::to_string(tolerance.integer) : "exact",
                     tolerance.basis.empty() ? "" : " (for " + tolerance.basis + ")");
}

}  // namespace cl2cm::diff
