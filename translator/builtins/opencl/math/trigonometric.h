// Sine, cosine and tangent. A reduced argument is (r, n + ROUNDER), for an angle of r plus n steps of pi or pi / 2.

#define INVERSE_PI REAL(0.31830988618379067154)
#define TURNS_PER_RADIAN BY_PRECISION(floatTurnsPerRadian, doubleTurnsPerRadian)
#define LARGE_ANGLE BY_PRECISION(0x1p17f, 0x1p44)

HELPER real minusPiTimes(real a, real n) { return fma(n, -PI_LOWEST, fma(n, -PI_LOW, fma(n, -PI_HIGH, a))); }

HELPER uword joinWords(uword high, uword low, int shift) { return high << shift | low >> 1 >> (WORD_BITS - 1 - shift); }

// The reduction of Payne and Hanek: only a window of the bits of 1 / (2 pi) bears on the fraction of a turn.
// It reduces a + quarters * pi / 2 by steps of 2^-stepBits turns.
OUTLINED real2 __reduce_large_angle(real a, int quarters, int stepBits) {
  const int exponent = (int)(AS_UWORD(a) >> MANTISSA_BITS) - BIAS;
  const uint position = clamp(exponent, 0, BIAS) - MANTISSA_BITS + WORD_BITS;
  // Sliding the window along the table takes far less code than four gathers.
  uword window[4] = {0};
#pragma nounroll
  for (uint i = 0; i < sizeof(TURNS_PER_RADIAN) / sizeof(uword); ++i) {
    const uword next = TURNS_PER_RADIAN[i];
    const bool slides = i < position / WORD_BITS + 4;
    window[0] = slides ? window[1] : window[0];
    window[1] = slides ? window[2] : window[1];
    window[2] = slides ? window[3] : window[2];
    window[3] = slides ? next : window[3];
  }
  const int shift = position % WORD_BITS;
  const uword mantissa = (AS_UWORD(a) & MANTISSA_MASK) | (MANTISSA_MASK + 1);
  const uword middle = joinWords(window[1], window[2], shift);
  const uword low = mantissa * middle + mul_hi(mantissa, joinWords(window[2], window[3], shift));
  uword high = mantissa * joinWords(window[0], window[1], shift) + mul_hi(mantissa, middle) + (low < mantissa * middle);
  // The low word counts as signed, so that a small negative remainder does not cancel.
  high += (low >> (WORD_BITS - 1)) + ((uword)quarters << (WORD_BITS - 2));

  const word rest = (word)(high << stepBits) >> stepBits;
  const uword steps = (high - rest) >> (WORD_BITS - stepBits);
  const real leading = rest;
  const real trailing = mad((real)(word)low, TWO_TO(-WORD_BITS), (real)(rest - (word)leading));
  const real r = fma(leading, PI_HIGH, mad(trailing, PI_HIGH, leading * PI_LOW)) * TWO_TO(1 - WORD_BITS);
  return (real2)(r + (a - a), AS_REAL(AS_UWORD(ROUNDER) | steps));
}

HELPER real2 reduceByHalfPi(real a) {
  const real count = mad(a, 2 * INVERSE_PI, ROUNDER);
  real2 reduced = (real2)(minusPiTimes(a, 0.5f * (count - ROUNDER)), count);
  if (a > LARGE_ANGLE) reduced = __reduce_large_angle(a, 0, 2);
  return reduced;
}

HELPER real negatedIfOdd(real x, uword n) { return AS_REAL(AS_UWORD(x) ^ n << (WORD_BITS - 1)); }

HELPER real sinNear0(real r) { return mad(r * (r * r), sinPolynomial(r * r), r); }

// Rounding can pass 1 near the peak, which sqrt(1 - sin(x) * sin(x)) and the like do not forgive.
HELPER real sinOfReduced(real2 reduced) { return negatedIfOdd(limited(sinNear0(reduced.x), 1), AS_UWORD(reduced.y)); }

// tan(r + n pi / 2)
HELPER real tanOfReduced(real r, bool odd) {
  const real tangent = mad(r * (r * r), tanPolynomial(r * r), r);
  const real cotangent = -1 / tangent;
  return odd ? cotangent : tangent;
}

BUILTIN real sin(real x) {
  const real a = fabs(x);
  const real count = mad(a, INVERSE_PI, ROUNDER);
  real2 reduced = (real2)(minusPiTimes(a, count - ROUNDER), count);
  if (a > LARGE_ANGLE) reduced = __reduce_large_angle(a, 0, 1);
  return timesSign(sinOfReduced(reduced), x);
}

// As sin(|x| + pi / 2).
BUILTIN real cos(real x) {
  const real a = fabs(x);
  const real count = mad(a, INVERSE_PI, REAL(0.5)) + ROUNDER;
  real2 reduced = (real2)(minusPiTimes(a, count - ROUNDER - 0.5f), count);
  if (a > LARGE_ANGLE) reduced = __reduce_large_angle(a, 1, 1);
  const real cosine = sinOfReduced(reduced);
  // The float polynomial peaks at exactly 1 by itself.
  return BY_PRECISION(cosine, a < 0x1p-27f ? 1 : cosine);
}

BUILTIN real sincos(real x, private real* cosine) {
  const real2 reduced = reduceByHalfPi(fabs(x));
  const real r = reduced.x;
  const uword n = AS_UWORD(reduced.y);
  const real s = sinNear0(r);
  const real c = mad(r * r, cosPolynomial(r * r), (real)1);
  *cosine = negatedIfOdd((n & 1) ? s : c, (n + 1) >> 1);
  return timesSign(negatedIfOdd((n & 1) ? c : s, n >> 1), x);
}

BUILTIN real tan(real x) {
  const real2 reduced = reduceByHalfPi(fabs(x));
  return timesSign(tanOfReduced(reduced.x, AS_UWORD(reduced.y) & 1), x);
}

// a modulo 2, in [-1, 1]. It is exact.
HELPER real reduceByTwo(real a) { return mad(rint(0.5f * a), (real)-2, a); }

HELPER real sinpiNear0(real r) {
  const real sine = limited(mad(r, PI_HIGH, r * mad(r * r, sinpiPolynomial(r * r), PI_LOW)), 1);
  return fabs(r) == 0.5f ? 2 * r : sine;
}

BUILTIN real sinpi(real x) {
  const real r = reduceByTwo(fabs(x));
  const real mirrored = copysign((real)1, r) - r;
  return timesSign(sinpiNear0(fabs(r) > 0.5f ? mirrored : r), x);
}

BUILTIN real cospi(real x) { return sinpiNear0(0.5f - fabs(reduceByTwo(fabs(x)))); }

BUILTIN real tanpi(real x) {
  const real turn = reduceByTwo(fabs(x));
  const real n = rint(2 * turn);
  const real r = mad(n, REAL(-0.5), turn);
  const bool odd = fabs(n) == 1;
  const real exact = odd ? n * INF : n == 0 ? 0 : REAL(-0.0);
  const real general = tanOfReduced(mad(r, PI_HIGH, r * PI_LOW), odd);
  return timesSign(r == 0 ? exact : general, x);
}
