// The error and gamma functions.

#define STIRLING_START 8

BUILTIN real erfc(real x) {
  const real a = atMost(fabs(x), BY_PRECISION(10.3f, 28.0));
  const real inverse = 1 / (a + 3);
  const real factor = erfcPolynomial(mad(2 * a, inverse, (real)-1)) * inverse;
  const real square = a * a;
  const real tail = shiftedExpInRange(BY_PRECISION(-square, atLeast(-square, -EXP_LIMIT)), 0) *
                    mad(factor, fma(-a, a, square), factor);
  return fabs(x) < 0x1p-60f ? 1 : x < 0 ? 2 - tail : tail;
}

BUILTIN real erf(real x) {
  const real small = x * erfPolynomial(x * x);
  const real large = timesSign(1 - exp2InRange(logErfcPolynomial(atMost(fabs(x), BY_PRECISION(4, 6)) - 1)), x);
  return fabs(x) < 1 ? small : large;
}

// The factors between gamma(x) and gamma(1 + x - n), with n = rint(x). They multiply if n > 0 and divide otherwise.
HELPER real recurrenceProduct(real x) {
  const real n = rint(x);
  const real count = n > 0 ? n - 1 : 1 - n;
  real product = 1;
  for (int i = 0; i <= STIRLING_START; ++i) product *= i >= count ? 1 : x - (n > 0 ? i + 1 : -i);
  return product;
}

// 1 / gamma(1 + x - rint(x)) - 1
HELPER real inverseGammaTail(real x) {
  const real f = x - rint(x);
  return f * inverseGammaPolynomial(f);
}

HELPER real gammaByStirling(real x) {
  const real a = atMost(fabs(x), BY_PRECISION(50.0f, 200.0));
  // (a - 1/2) log2(a) - a log2(e), with each product in two parts.
  const real y = a - 0.5f;
  const real3 logarithm = fineLog2(a);
  const real growth = y * logarithm.x;
  const real decay = a * LOG2_E_HIGH;
  const real low = mad(y, logarithm.y, fma(y, logarithm.x, -growth)) - mad(a, LOG2_E_LOW, fma(a, LOG2_E_HIGH, -decay));
  const real n = rint(growth - decay + low);
  const real mantissa = exp2Near0(growth - n - decay + low) * stirlingPolynomial(1 / a);
  const real reflected = PI_HIGH / (a * sinpi(x) * mantissa);
  return scale(x < 0 ? reflected : mantissa, x < 0 ? -n : n);
}

HELPER bool isPole(real x) { return (x <= 0) & (x == rint(x)); }

BUILTIN real tgamma(real x) {
  real result;
  if (fabs(x) < STIRLING_START) {
    const real product = recurrenceProduct(x);
    const real inverse = 1 + inverseGammaTail(x);
    result = rint(x) > 0 ? product / inverse : 1 / (product * inverse);
  } else {
    result = gammaByStirling(x);
  }
  return (isPole(x) & (x != 0)) ? NOT_A_NUMBER : result;
}

BUILTIN real lgamma(real x) {
  const real a = fabs(x);
  real result;
  if (a < STIRLING_START) {
    const real logarithm = log(fabs(recurrenceProduct(x)));
    result = (rint(x) > 0 ? logarithm : -logarithm) - log1p(inverseGammaTail(x));
  } else {
    const real series = stirlingPolynomial(1 / a);
    const real factor = x < 0 ? series * fabs(sinpi(x)) * INVERSE_PI : series;
    // The reflection's own factor of a is in the first term.
    const real shift = x < 0 ? 0.5f : -0.5f;
    result = timesSign(mad(a + shift, log(a) - 1, log(factor) + shift), x);
  }
  return (isPole(x) | (a == INF)) ? INF : result;
}

BUILTIN real lgamma_r(real x, private int* signOfGamma) {
  *signOfGamma = (isPole(x) | isnan(x)) ? 0 : ((x < 0) & isOdd(floor(x))) ? -1 : 1;
  return lgamma(x);
}
