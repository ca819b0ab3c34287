// The geometric functions, and hypot.

// A sum of squares below this has lost bits to underflow.
#define LEAST_SQUARE TWO_TO(MANTISSA_BITS + 2 - BIAS)
#define RESCALE_BITS BY_PRECISION(90, 600)

BUILTIN real dot(real a, real b) { return a * b; }
BUILTIN real dot(real2 a, real2 b) { return mad(a.y, b.y, a.x * b.x); }
BUILTIN real dot(real3 a, real3 b) { return mad(a.z, b.z, dot(a.xy, b.xy)); }
BUILTIN real dot(real4 a, real4 b) { return mad(a.w, b.w, dot(a.xyz, b.xyz)); }

// Unfused, so that parallel vectors give exactly zero.
BUILTIN real3 cross(real3 a, real3 b) { return a.yzx * b.zxy - a.zxy * b.yzx; }
BUILTIN real4 cross(real4 a, real4 b) { return (real4)(cross(a.xyz, b.xyz), 0); }

HELPER bool needsRescaling(real square) { return (square < LEAST_SQUARE) | (square == INF); }
HELPER real rescaling(real square) { return square > 1 ? TWO_TO(-RESCALE_BITS) : TWO_TO(RESCALE_BITS); }

// The direction of a vector with infinite components comes from those alone.
HELPER real infinitePart(real x) { return isinf(x) ? copysign((real)1, x) : 0 * x; }
HELPER real2 infinitePart(real2 v) { return (real2)(infinitePart(v.x), infinitePart(v.y)); }
HELPER real3 infinitePart(real3 v) { return (real3)(infinitePart(v.xy), infinitePart(v.z)); }
HELPER real4 infinitePart(real4 v) { return (real4)(infinitePart(v.xyz), infinitePart(v.w)); }

BUILTIN real length(real x) { return fabs(x); }
BUILTIN real distance(real a, real b) { return fabs(a - b); }
BUILTIN real normalize(real x) { return x > 0 ? 1 : x < 0 ? -1 : x; }

#define DEFINE_LENGTHS(Vector)                                                                               \
  BUILTIN real length(Vector v) {                                                                            \
    const real square = dot(v, v);                                                                           \
    real result = sqrt(square);                                                                              \
    if (needsRescaling(square)) {                                                                            \
      v *= rescaling(square);                                                                                \
      result = sqrt(dot(v, v)) * (1 / rescaling(square));                                                    \
    }                                                                                                        \
    return result;                                                                                           \
  }                                                                                                          \
  BUILTIN real distance(Vector a, Vector b) { return length(a - b); }                                        \
  BUILTIN Vector normalize(Vector v) {                                                                       \
    real square = dot(v, v);                                                                                 \
    if (needsRescaling(square)) {                                                                            \
      const Vector scaled = v * rescaling(square);                                                           \
      const real rescaled = dot(scaled, scaled);                                                             \
      /* Scaling down comes last, or small components would underflow. */                                    \
      v = square < 1 ? scaled : rescaled == INF ? infinitePart(v) : v * rsqrt(rescaled) * rescaling(square); \
      square = dot(v, v) == 0 ? 1 : dot(v, v);                                                               \
    }                                                                                                        \
    return v * rsqrt(square);                                                                                \
  }

DEFINE_LENGTHS(real2)
DEFINE_LENGTHS(real3)
DEFINE_LENGTHS(real4)

BUILTIN real hypot(real x, real y) {
  const real result = length((real2)(x, y));
  return (isinf(x) | isinf(y)) ? INF : result;
}
