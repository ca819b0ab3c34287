// x^y = 2^(y log2(x)). The product needs more precision than one number has.

// log2(x) as (high, low, rounded). Only the last is right for an x that is not positive and finite.
HELPER real3 fineLog2(real x) {
  const real2 parts = split(x);
  const real f = parts.x - 1;
  const real inverse = 1 / (parts.x + 1);
  const real s = f * inverse;
  const real sError = fma(-s, f, mad(s, (real)-2, f)) * inverse;
  const real z = s * s;
  const real slope = 2 * LOG2_E_HIGH;
  const real cube = s * z;
  real errors = mad(s, 2 * LOG2_E_LOW, sError * mad(z, slope, slope));
#if MANTISSA_BITS > 23
  // Exponents reach eight times as far as in float, and magnify the rounding of the cube as much.
  errors = mad(mad(s, fma(s, s, -z), fma(s, z, -cube)), slope / 3, errors);
#endif
  const real tail = mad(cube, fineLog2Polynomial(z), errors);
  const real high = fma(s, slope, parts.y);
  const real low = fma(s, slope, parts.y - high);
  const real rounded = high + tail;
  return BY_PRECISION((real3)(high, low + tail, rounded), (real3)(rounded, high - rounded + tail + low, rounded));
}

HELPER real exp2Near0(real r) { return mad(r, fineExp2Polynomial(r), (real)1); }

// NaN for 0 * infinity, as powr wants it.
HELPER real exp2OfProduct(real y, real3 logarithm) {
  const real product = y * logarithm.z;
  const real n = rint(limited(product, EXPONENT_LIMIT));
  const real r = fma(y, logarithm.y, fma(y, logarithm.x, -n));
  return scale(exp2Near0(fabs(product) > EXPONENT_LIMIT ? 0 : r), n);
}

// The same for an exponent of y * (1 + error).
HELPER real powerOfMagnitude(real x, real y, real error) {
  real3 logarithm = fineLog2(fabs(x));
  logarithm.y = mad(logarithm.z, error, logarithm.y);
  return exp2OfProduct(y, logarithm);
}

BUILTIN real powr(real x, real y) { return exp2OfProduct(y, fineLog2(x)); }

OUTLINED real __pow(real x, real y) {
  real result = powr(fabs(x), y);
  if (signbit(x) | isnan(result)) {
    result = isOdd(y) ? timesSign(result, x) : result;
    result = ((x < 0) & (x > -INF) & (y != trunc(y))) ? NOT_A_NUMBER : result;
    result = ((y == 0) | (x == 1) | ((x == -1) & isinf(y))) ? 1 : result;
  }
  return result;
}

// Programs write squares and cubes like this, and then the tests fold away.
BUILTIN real pow(real x, real y) {
  if (y == 2) return x * x;
  if (y == 3) return x * x * x;
  return __pow(x, y);
}

OUTLINED real __pown(real x, int n) {
  const real y = n;
  const real lost = (real)(n & ~0xff) - y + (real)(n & 0xff);
  const real magnitude = powerOfMagnitude(x, y, lost / y);
  return (n & 1) ? timesSign(magnitude, x) : magnitude;
}

BUILTIN real pown(real x, int n) {
  if (n == 0) return 1;
  if (n == 2) return x * x;
  if (n == 3) return x * x * x;
  return __pown(x, n);
}

BUILTIN real rootn(real x, int n) {
  const real y = 1 / (real)n;
  const real magnitude = powerOfMagnitude(x, y, fma(-y, (real)n, (real)1));
  return (n & 1) ? timesSign(magnitude, x) : ((x < 0) | (n == 0)) ? NOT_A_NUMBER : magnitude;
}

HELPER real refineCubeRoot(real root, real cube) {
  const real square = root * root;
  return root - fma(square, root, -cube) / (3 * square);
}

BUILTIN real cbrt(real x) {
  const real2 parts = split(fabs(x));
  const real third = nearestInteger(parts.y, (real)1 / 3);
  const real rest = mad(third, (real)-3, parts.y);
  const real cube = parts.x * (rest > 0 ? 2 : rest < 0 ? REAL(0.5) : 1);
  const real guess = cbrtPolynomial(parts.x - 1) * (rest > 0 ? REAL(1.25992105) : rest < 0 ? REAL(0.79370053) : 1);
  real root = refineCubeRoot(guess, cube);
  if (MANTISSA_BITS > 23) root = refineCubeRoot(root, cube);
  root = AS_REAL(AS_UWORD(root) + (AS_UWORD(third + ROUNDER) << MANTISSA_BITS));
  return isRegular(x) ? timesSign(root, x) : x;
}
