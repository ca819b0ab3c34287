// log(x) = e log(2) + log(m), with m between sqrt(1/2) and sqrt(2).

#define LN_2 REAL(0.69314718055994530942)

// (m, e) of a positive normal number.
HELPER real2 splitNormal(real x) {
  const uword least = AS_UWORD(REAL(0.70710678118654752440));
  const uword offset = AS_UWORD(x) - least;
  const int exponent = (int)(offset >> (WORD_BITS - 32)) >> (MANTISSA_BITS - (WORD_BITS - 32));
  return (real2)(AS_REAL((offset & MANTISSA_MASK) + least), (real)exponent);
}

// (m, e) of any number. Where the logarithm is infinite or NaN, e is that value and m is finite.
HELPER real2 split(real x) {
  real2 parts = splitNormal(x);
  if (AS_UWORD(x) - AS_UWORD(MIN_NORMAL) >= AS_UWORD(INF) - AS_UWORD(MIN_NORMAL)) {
    parts = splitNormal(x * TWO_TO(MANTISSA_BITS));
    parts.y += x > 1 ? x : x > 0 ? -MANTISSA_BITS : x == 0 ? -INF : NOT_A_NUMBER;
  }
  return parts;
}

// log(1 + f) / f - 1
HELPER real logTail(real f) {
#if MANTISSA_BITS == 23
  return f * logPolynomial(f);
#else
  const real inverse = 1 / (2 + f);
  const real s = f * inverse;
  return mad(s * s * inverse, logPolynomial(s * s), -s);
#endif
}

HELPER real logOfOnePlus(real f) { return mad(f, logTail(f), f); }

BUILTIN real log(real x) {
  const real2 parts = split(x);
  return mad(parts.y, LN_2, logOfOnePlus(parts.x - 1));
}

BUILTIN real log2(real x) {
  const real2 parts = split(x);
  return mad(logOfOnePlus(parts.x - 1), LOG2_E_HIGH, parts.y);
}

BUILTIN real log10(real x) {
  const real2 parts = split(x);
  const real f = parts.x - 1;
  return mad(parts.y, REAL(0.30102999566398119521),
             mad(f, LOG10_E_HIGH, f * mad(logTail(f), LOG10_E_HIGH, LOG10_E_LOW)));
}

BUILTIN real log1p(real x) {
  const real sum = 1 + x;
  const real2 parts = splitNormal(sum);
  // f comes from x itself, as the sum has lost its low bits.
  const real inversePower = AS_REAL(AS_UWORD(parts.x) - AS_UWORD(sum) + AS_UWORD((real)1));
  const real f = parts.y > MANTISSA_BITS ? parts.x - 1 : mad(x, inversePower, inversePower - 1);
  const real result = mad(parts.y, LN_2_HIGH, f) + mad(f, logTail(f), parts.y * LN_2_LOW);
  const real special = x == -1 ? -INF : x < -1 ? NOT_A_NUMBER : x;
  return ((x > -1) & isRegular(x)) ? result : special;
}
