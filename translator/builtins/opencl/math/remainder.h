// Exact remainders.

// A quotient of this many bits rounds to within one of the true one, even where division is a little off.
#define QUOTIENT_BITS (MANTISSA_BITS - 3)
#define REMQUO_BITS 7

// (remainder, quotient) for a >= b > 0.
HELPER real2 divideOnce(real a, real b) {
  const real quotient = rint(a / b);
  const real rest = fma(-quotient, b, a);
  return (real2)(rest < 0 ? rest + b : rest, rest < 0 ? quotient - 1 : quotient);
}

// Takes multiples of b * 2^REMQUO_BITS from a until one division can finish.
OUTLINED real __reduce_dividend(real a, real b) {
  while (a > b * TWO_TO(QUOTIENT_BITS))
    a = divideOnce(a, ldexp(b, max(exponentOf(a) - exponentOf(b) - QUOTIENT_BITS + 1, REMQUO_BITS))).x;
  return a;
}

// The remainder of |x| / |y|, and a number with the low bits of the quotient.
HELPER real2 divideMagnitudes(real x, real y) {
  const real b = fabs(y);
  real a = ((fabs(x) < INF) & (b > 0)) ? fabs(x) : NOT_A_NUMBER;
  if (a > b * TWO_TO(QUOTIENT_BITS)) a = __reduce_dividend(a, b);
  const real2 divided = divideOnce(a, b);
  return (real2)(a < b ? a : divided.x, a >= b ? divided.y : 0);
}

BUILTIN real fmod(real x, real y) { return copysign(divideMagnitudes(x, y).x, x); }

BUILTIN real remquo(real x, real y, private int* quotient) {
  const real2 divided = divideMagnitudes(x, y);
  const real twice = 2 * divided.x;
  const bool up = (twice > fabs(y)) | ((twice == fabs(y)) & isOdd(divided.y));
  const int bits = ((int)AS_UWORD(divided.y + ROUNDER) + up) & ((1 << REMQUO_BITS) - 1);
  *quotient = signbit(x) != signbit(y) ? -bits : bits;
  return timesSign(up ? divided.x - fabs(y) : divided.x, x);
}

BUILTIN real remainder(real x, real y) {
  int quotient;
  return remquo(x, y, &quotient);
}
