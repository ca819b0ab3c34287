// The native_, half_ and fast_ functions, which exist in single precision only. They drop the rare cases of the full
// functions, but little of their accuracy. A back end may have instructions to put in the place of the native_ ones.

// It overflows from 127.5 and flushes subnormal results to zero.
BUILTIN float native_exp2(float x) { return exp2InRange(atLeast(atMost(x, BIAS + 1), -BIAS)); }

BUILTIN float native_exp(float x) { return native_exp2(x * LOG2_E_HIGH); }
BUILTIN float native_exp10(float x) { return native_exp2(x * 3.3219280949f); }
BUILTIN float native_log2(float x) { return log2(x); }
BUILTIN float native_log(float x) { return log(x); }
BUILTIN float native_log10(float x) { return native_log2(x) * 0.30102999566f; }
BUILTIN float native_powr(float x, float y) { return native_exp2(y * native_log2(x)); }

// These lose their accuracy past LARGE_ANGLE, but stay within [-1, 1].
BUILTIN float native_sin(float x) {
  const float count = mad(x, INVERSE_PI, ROUNDER);
  const float n = count - ROUNDER;
  return sinOfReduced((float2)(fma(n, -PI_LOW, fma(n, -PI_HIGH, x)), count));
}

BUILTIN float native_cos(float x) {
  const float count = mad(x, INVERSE_PI, 0.5f) + ROUNDER;
  const float n = count - ROUNDER - 0.5f;
  return sinOfReduced((float2)(fma(n, -PI_LOW, fma(n, -PI_HIGH, x)), count));
}

BUILTIN float native_tan(float x) {
  const float count = mad(x, 2 * INVERSE_PI, ROUNDER);
  return tanOfReduced(minusPiTimes(x, 0.5f * (count - ROUNDER)), as_uint(count) & 1);
}

BUILTIN float half_cos(float x) { return cos(x); }
BUILTIN float half_exp(float x) { return exp(x); }
BUILTIN float half_exp2(float x) { return exp2(x); }
BUILTIN float half_exp10(float x) { return exp10(x); }
BUILTIN float half_log(float x) { return log(x); }
BUILTIN float half_log2(float x) { return log2(x); }
BUILTIN float half_log10(float x) { return log10(x); }
BUILTIN float half_powr(float x, float y) { return exp2(y * log2(x)); }
BUILTIN float half_sin(float x) { return sin(x); }
BUILTIN float half_tan(float x) { return tan(x); }

#define DEFINE_FAST_LENGTHS(Vector)                                              \
  BUILTIN float fast_length(Vector v) { return sqrt(dot(v, v)); }                \
  BUILTIN float fast_distance(Vector a, Vector b) { return fast_length(a - b); } \
  BUILTIN Vector fast_normalize(Vector v) { return v * native_rsqrt(dot(v, v) == 0 ? 1 : dot(v, v)); }

DEFINE_FAST_LENGTHS(float)
DEFINE_FAST_LENGTHS(float2)
DEFINE_FAST_LENGTHS(float3)
DEFINE_FAST_LENGTHS(float4)
