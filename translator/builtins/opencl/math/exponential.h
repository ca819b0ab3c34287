// b^x = 2^n * b^r, with n the integer nearest to x log2(b).

#define EXP_LIMIT ((real)EXPONENT_LIMIT * REAL(0.69))

HELPER real nearestInteger(real x, real factor) { return mad(x, factor, ROUNDER) - ROUNDER; }
HELPER real limited(real x, real limit) { return atLeast(atMost(x, limit), -limit); }
HELPER real minusLn2Times(real x, real n) { return mad(n, -LN_2_LOW, mad(n, -LN_2_HIGH, x)); }

// For x within EXP_LIMIT of zero.
HELPER real shiftedExpInRange(real x, int shift) {
  const real n = nearestInteger(x, LOG2_E_HIGH);
  const real r = minusLn2Times(x, n);
  return scale(mad(r, expPolynomial(r), (real)1), shift == 0 ? n : n + shift);
}

// exp(x) * 2^shift, which may be finite where exp(x) is not.
HELPER real shiftedExp(real x, int shift) { return shiftedExpInRange(limited(x, EXP_LIMIT), shift); }

BUILTIN real exp(real x) { return shiftedExp(x, 0); }

BUILTIN real exp2(real x) {
  x = limited(x, EXPONENT_LIMIT);
  const real n = rint(x);
  const real r = x - n;
  return scale(mad(r, exp2Polynomial(r), (real)1), n);
}

// For x in [-BIAS, BIAS + 1], whose ends give 0 and infinity.
HELPER real exp2InRange(real x) {
  const real biased = x + (ROUNDER + BIAS);
  const real r = x - (biased - (ROUNDER + BIAS));
  return mad(r, exp2Polynomial(r), (real)1) * AS_REAL(AS_UWORD(biased) << MANTISSA_BITS);
}

BUILTIN real exp10(real x) {
  x = limited(x, EXPONENT_LIMIT * REAL(0.3));
  const real n = nearestInteger(x, REAL(3.3219280948873623479));
  const real r = mad(n, -LOG10_2_LOW, mad(n, -LOG10_2_HIGH, x));
  return scale(mad(r, exp10Polynomial(r), (real)1), n);
}

BUILTIN real expm1(real x) {
  const real bounded = atLeast(atMost(x, BY_PRECISION(89.0f, 710.0)), -40);
  const real n = nearestInteger(bounded, LOG2_E_HIGH);
  const real r = minusLn2Times(bounded, n);
  // Half of 2^n stays finite.
  const real halfPower = AS_REAL(AS_UWORD(n + (ROUNDER + BIAS - 1)) << MANTISSA_BITS);
  const real result = 2 * mad(halfPower, mad(r * r, expm1Polynomial(r), r), halfPower - 0.5f);
  return fabs(x) < 0x1p-60f ? x : result;
}
