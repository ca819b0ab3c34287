#include "tests/builtins/math_reference.h"

#include <algorithm>
#include <bit>
#include <climits>
#include <cmath>
#include <cstdio>
#include <limits>
#include <numbers>
#include <random>

namespace cl2cm::test {
namespace {

using Wide = long double;
constexpr Wide kPi = std::numbers::pi_v<Wide>;
constexpr double kRounded = 0.5 + 1.0 / 1024;  // the reference has a rounding error of its own
constexpr double kHalfUlps = 8192;

Wide sinpi(Wide x) {
  Wide r = remainderl(fabsl(x), 2);
  if (fabsl(r) > 0.5L) r = copysignl(1, r) - r;
  return copysignl(1, x) * sinl(kPi * r);
}

Wide cospi(Wide x) { return sinl(kPi * (0.5L - fabsl(remainderl(x, 2)))); }

Wide powr(Wide x, Wide y) {
  const bool undefined = x < 0 || ((x == 0 || std::isinf(x)) && y == 0) || (x == 1 && std::isinf(y));
  return undefined || std::isunordered(x, y) ? NAN : powl(fabsl(x), y);
}

Wide rootn(Wide x, int n) {
  if (n == 0 || (x < 0 && n % 2 == 0)) return NAN;
  const Wide magnitude = exp2l(log2l(fabsl(x)) / n);
  return n % 2 == 0 ? magnitude : copysignl(magnitude, x);
}

Wide quotientBits(Wide x, Wide y) {
  const Wide rest = fmodl(fabsl(x), 128 * fabsl(y));
  if (std::isnan(rest)) return 0;
  const int bits = static_cast<int>(rintl((rest - remainderl(rest, fabsl(y))) / fabsl(y))) % 128;
  return std::signbit(x) == std::signbit(y) ? bits : -bits;
}

Wide fraction(Wide x) {
  int exponent = 0;
  return frexpl(x, &exponent);
}

#define REFERENCE(value) \
  []([[maybe_unused]] Wide x, [[maybe_unused]] Wide y, [[maybe_unused]] int n) -> Wide { return value; }
#define UNARY(name, ulps) {#name, #name "(x)", ulps, REFERENCE(name##l(x))}
#define BINARY(name, ulps) {#name, #name "(x, y)", ulps, REFERENCE(name##l(x, y))}
// The fast functions are checked for ordinary arguments, where they keep to the half_ functions' bound.
#define FAST(name, arguments, value)                                                              \
  {#name, "fabs(x) < 30 && fabs(x) > 0.01f && fabs(y) < 10 ? " #name arguments " : 0", kHalfUlps, \
   REFERENCE(fabsl(x) < 30 && fabsl(x) > 0.01f && fabsl(y) < 10 ? value : 0), true}

const MathCase kCases[] = {
    UNARY(acos, 4),
    UNARY(acosh, 4),
    UNARY(asin, 4),
    UNARY(asinh, 4),
    UNARY(atan, 5),
    UNARY(atanh, 5),
    UNARY(cbrt, 2),
    UNARY(cos, 4),
    UNARY(cosh, 4),
    UNARY(erf, 16),
    UNARY(erfc, 16),
    UNARY(exp, 3),
    UNARY(exp2, 3),
    UNARY(exp10, 3),
    UNARY(expm1, 3),
    UNARY(log, 3),
    UNARY(log2, 3),
    UNARY(log10, 3),
    UNARY(log1p, 2),
    UNARY(logb, 0),
    UNARY(round, 0),
    UNARY(sin, 4),
    UNARY(sinh, 4),
    UNARY(tan, 5),
    UNARY(tanh, 5),
    UNARY(tgamma, 16),
    BINARY(atan2, 6),
    BINARY(copysign, 0),
    BINARY(fdim, kRounded),
    BINARY(fmod, 0),
    BINARY(hypot, 4),
    BINARY(pow, 16),
    BINARY(remainder, 0),
    {"acospi", "acospi(x)", 5, REFERENCE(acosl(x) / kPi)},
    {"asinpi", "asinpi(x)", 5, REFERENCE(asinl(x) / kPi)},
    {"atanpi", "atanpi(x)", 5, REFERENCE(atanl(x) / kPi)},
    {"atan2pi", "atan2pi(x, y)", 6, REFERENCE(atan2l(x, y) / kPi)},
    {"cospi", "cospi(x)", 4, REFERENCE(cospi(x))},
    {"sinpi", "sinpi(x)", 4, REFERENCE(sinpi(x))},
    {"tanpi", "tanpi(x)", 6, REFERENCE(sinpi(x) / cospi(x))},
    {"sincos_sine", "sincos(x, &other)", 4, REFERENCE(sinl(x))},
    {"sincos_cosine", "(sincos(x, &other), other)", 4, REFERENCE(cosl(x))},
    {"powr", "powr(x, y)", 16, REFERENCE(powr(x, y))},
    {"pown", "pown(x, n)", 16, REFERENCE(powl(x, n))},
    {"rootn", "rootn(x, n)", 16, REFERENCE(rootn(x, n))},
    {"rsqrt", "rsqrt(x)", 2, REFERENCE(1 / sqrtl(x))},
    {"ldexp", "ldexp(x, n)", 0.5, REFERENCE(ldexpl(x, std::clamp(n, -4000, 4000)))},
    {"frexp", "frexp(x, &number)", 0, REFERENCE(fraction(x))},
    {"frexp_exponent", "(frexp(x, &number), number)", 0, REFERENCE(std::isnormal(x) ? logbl(x) + 1 : 0)},
    {"modf", "modf(x, &other)", 0, REFERENCE(modfl(x, &y))},
    {"remquo", "(remquo(x, y, &number), number)", 0, REFERENCE(quotientBits(x, y))},
    {"degrees", "degrees(x)", 2, REFERENCE(x * 180 / kPi)},
    {"radians", "radians(x)", 2, REFERENCE(x * kPi / 180)},
    // The specification sets no bound. Ours is an absolute one among the zeros at negative x.
    {"lgamma", "x < 0 ? fabs(lgamma(x)) + 32 : lgamma(x)", 16, REFERENCE(x < 0 ? fabsl(lgammal(x)) + 32 : lgammal(x))},
    FAST(native_exp, "(x)", expl(x)),
    FAST(native_exp10, "(x)", exp10l(x)),
    FAST(native_log10, "(x)", log10l(x)),
    FAST(native_sin, "(x)", sinl(x)),
    FAST(native_cos, "(x)", cosl(x)),
    FAST(native_tan, "(x)", tanl(x)),
    FAST(native_powr, "(x, y)", powr(x, y)),
    FAST(half_powr, "(x, y)", powr(x, y)),
};

template <typename Real>
std::vector<Real> specialValues() {
  using Limits = std::numeric_limits<Real>;
  std::vector<Real> values;
  for (const Wide magnitude : std::initializer_list<Wide>{0,
                                                          Limits::denorm_min(),
                                                          Limits::min() / 3,
                                                          Limits::min(),
                                                          Limits::epsilon(),
                                                          0.25,
                                                          0.5,
                                                          1 - Limits::epsilon() / 2,
                                                          1,
                                                          1 + Limits::epsilon(),
                                                          1.5,
                                                          kPi / 2,
                                                          2,
                                                          2.5,
                                                          3,
                                                          kPi,
                                                          8,
                                                          88.5,
                                                          89.2,
                                                          127.9,
                                                          149,
                                                          709.7,
                                                          710.3,
                                                          1074,
                                                          1 / Limits::epsilon() + 1,
                                                          16367173 * 0x1p72L,
                                                          6381956970095103 * 0x1p797L,
                                                          Limits::max(),
                                                          INFINITY,
                                                          NAN}) {
    values.push_back(static_cast<Real>(magnitude));
    values.push_back(-values.back());
  }
  return values;
}

template <typename Real>
Real randomValue(std::mt19937_64& random) {
  using Bits = std::conditional_t<sizeof(Real) == 4, uint32_t, uint64_t>;
  const Wide unit = std::uniform_real_distribution<Wide>(-1, 1)(random);
  const auto below = [&](int limit) { return static_cast<int>(random() % limit); };
  switch (below(7)) {
    case 0: return std::bit_cast<Real>(static_cast<Bits>(random()));
    case 1: return static_cast<Real>(unit);
    case 2: return static_cast<Real>(ldexpl(unit, below(5)));
    case 3: return static_cast<Real>(ldexpl(unit, below(11)));
    case 4: return static_cast<Real>(ldexpl(unit, below(80) - 30));
    case 5: return static_cast<Real>(rintl(ldexpl(unit, below(46))) * kPi / 2);
    default: return static_cast<Real>(1 + ldexpl(unit, -below(24)));
  }
}

template <typename Real>
double ulpError(Real result, Wide exact) {
  using Limits = std::numeric_limits<Real>;
  if (std::isnan(exact) || std::isnan(result)) return std::isnan(exact) && std::isnan(result) ? 0 : INFINITY;
  if (exact == 0 || std::isinf(exact))
    return result == exact && std::signbit(result) == std::signbit(exact) ? 0 : INFINITY;
  if (result == static_cast<Real>(exact) && std::isinf(result)) return 0;
  const Wide wide = std::isinf(result) ? copysignl(ldexpl(1, Limits::max_exponent), result) : result;
  const int exponent = std::max(ilogbl(exact) + 1, Limits::min_exponent);
  return static_cast<double>(ldexpl(fabsl(wide - exact), Limits::digits - exponent));
}

}  // namespace

std::span<const MathCase> mathCases() { return kCases; }

template <typename Real>
MathInputs<Real>::MathInputs(size_t randomCount) {
  constexpr int kSpecialIntegers[] = {0, 1, -1, 2, -2, 3, -3, 127, -149, 280, -2100, 0x1000001, INT_MAX, INT_MIN};
  const auto specials = specialValues<Real>();
  for (const Real first : specials) {
    for (const Real second : specials) {
      x.push_back(first);
      y.push_back(second);
      n.push_back(kSpecialIntegers[n.size() % std::size(kSpecialIntegers)]);
    }
  }
  std::mt19937_64 random(1);
  for (size_t i = 0; i < randomCount; ++i) {
    x.push_back(randomValue<Real>(random));
    y.push_back(randomValue<Real>(random));
    const auto bits = static_cast<int>(random());
    n.push_back(bits >> random() % 32);
    // Powers are hardest where the result is about to overflow.
    if (i % 8 == 0)
      y.back() =
          static_cast<Real>((i % 1001 / 500.0 - 1) * std::numeric_limits<Real>::max_exponent / log2l(fabsl(x.back())));
  }
}

template <typename Real>
WorstError worstError(const MathCase& function, const MathInputs<Real>& inputs, const std::vector<Real>& results) {
  WorstError worst;
  for (size_t i = 0; i < inputs.x.size(); ++i) {
    const Wide exact = function.reference(inputs.x[i], inputs.y[i], inputs.n[i]);
    const double ulps = ulpError(results.at(i), exact);
    if (ulps <= worst.ulps) continue;
    char text[200];
    std::snprintf(text, sizeof text, "x = %a, y = %a, n = %d gives %.17g for %.17Lg", inputs.x[i], inputs.y[i],
                  inputs.n[i], results[i], exact);
    worst = {ulps, text};
  }
  return worst;
}

template struct MathInputs<float>;
template struct MathInputs<double>;
template WorstError worstError(const MathCase&, const MathInputs<float>&, const std::vector<float>&);
template WorstError worstError(const MathCase&, const MathInputs<double>&, const std::vector<double>&);

}  // namespace cl2cm::test
