// The inverse trigonometric functions. Those in half turns divide by pi, which keeps simple fractions exact.

// asin(a) up to 1/2, and above that asin(sqrt((1 - a) / 2)), which is acos(a) / 2.
HELPER real reducedAsin(real a) {
  const real z = a > 0.5f ? mad(a, REAL(-0.5), REAL(0.5)) : a * a;
  const real root = sqrt(z);
  const real s = a > 0.5f ? root : a;
  return mad(s * z, asinPolynomial(z), s);
}

BUILTIN real asin(real x) {
  const real angle = reducedAsin(fabs(x));
  return timesSign(fabs(x) > 0.5f ? mad(angle, (real)-2, PI_HIGH / 2) : angle, x);
}

BUILTIN real acos(real x) {
  const real angle = timesSign(reducedAsin(fabs(x)), x);
  return fabs(x) > 0.5f ? mad(angle, (real)2, x < 0 ? PI_HIGH : 0) : PI_HIGH / 2 - angle;
}

// atan(a) for a in [0, 1], or its complement.
HELPER real atanOfRatio(real a, bool complement) {
  const real angle = mad(a * (a * a), atanPolynomial(a * a), a);
  return complement ? PI_HIGH / 2 - angle : angle;
}

BUILTIN real atan(real x) {
  const real a = fabs(x);
  const real inverse = 1 / a;
  return timesSign(atanOfRatio(a > 1 ? inverse : a, a > 1), x);
}

BUILTIN real atan2(real y, real x) {
  const bool steep = fabs(y) > fabs(x);
  const real ratio = (steep ? fabs(x) : fabs(y)) / (steep ? fabs(y) : fabs(x));
  // Two zeros or two infinities have no ratio.
  const real angle = atanOfRatio(fabs(x) == fabs(y) ? (x == 0 ? (real)0 : (real)1) : ratio, steep);
  return timesSign(signbit(x) ? PI_HIGH - angle : angle, y);
}

BUILTIN real asinpi(real x) { return asin(x) / PI_HIGH; }
BUILTIN real acospi(real x) { return acos(x) / PI_HIGH; }
BUILTIN real atanpi(real x) { return atan(x) / PI_HIGH; }
BUILTIN real atan2pi(real y, real x) { return atan2(y, x) / PI_HIGH; }
