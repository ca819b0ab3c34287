// Hyperbolic functions and their inverses.

// Past this, x * x may overflow, and 1 no longer counts beside x.
#define HUGE_ARGUMENT 0x1p60f

BUILTIN real cosh(real x) {
  const real halfExp = shiftedExp(fabs(x), -1);
  return halfExp + 0.25f / halfExp;
}

BUILTIN real sinh(real x) {
  const real a = fabs(x);
  const real halfExp = shiftedExp(a, -1);
  const real small = mad(a * (a * a), sinhPolynomial(a * a), a);
  const real large = halfExp - 0.25f / halfExp;
  return timesSign(a < 1 ? small : large, x);
}

BUILTIN real tanh(real x) {
  // expm1(2 |x|), which needs no care for overflow here.
  const real twice = atMost(2 * fabs(x), 40);
  const real n = nearestInteger(twice, LOG2_E_HIGH);
  const real r = minusLn2Times(twice, n);
  const real power = AS_REAL(AS_UWORD(n + (ROUNDER + BIAS)) << MANTISSA_BITS);
  const real u = mad(power, mad(r * r, expm1Polynomial(r), r), power - 1);
  // A GPU's quotient may round above 1.
  return timesSign(atMost(u / (u + 2), 1), x);
}

BUILTIN real asinh(real x) {
  const real a = fabs(x);
  const real moderate = a + a * a / (1 + sqrt(mad(a, a, (real)1)));
  const bool huge = a > HUGE_ARGUMENT;
  return timesSign(log1p(huge ? a : moderate) + (huge ? LN_2 : 0), x);
}

BUILTIN real acosh(real x) {
  const real t = x - 1;
  const real moderate = t + sqrt(mad(t, t, 2 * t));
  const bool huge = x > HUGE_ARGUMENT;
  return log1p(huge ? x : moderate) + (huge ? LN_2 : x < 1 ? NOT_A_NUMBER : 0);
}

BUILTIN real atanh(real x) { return timesSign(0.5f * log1p(2 * fabs(x) / (1 - fabs(x))), x); }
