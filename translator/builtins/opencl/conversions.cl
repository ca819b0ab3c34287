// convert_T with saturation or a rounding mode. The front end emits those that a cast can do.
#include "prelude.h"

#define IS_SIGNED(T) ((T) - 1 < 0)
#define VALUE_BITS(T) (8 * sizeof(T) - IS_SIGNED(T))
#define MAX_OF(T) ((T)(ULONG_MAX >> (64 - VALUE_BITS(T))))
#define MIN_OF(T) ((T)~MAX_OF(T))
// The power of two after MAX_OF(T), which any floating type holds exactly.
#define LIMIT_OF(T, Real) ((Real)(1UL << (VALUE_BITS(T) - 1)) * 2)
#define HOLDS_ALL(Real, T) (sizeof(Real) > sizeof(T))

#define FOR_EACH_INTEGER(DEFINE, Other) \
  DEFINE(char, Other)                   \
  DEFINE(uchar, Other)                  \
  DEFINE(short, Other)                  \
  DEFINE(ushort, Other)                 \
  DEFINE(int, Other)                    \
  DEFINE(uint, Other)                   \
  DEFINE(long, Other)                   \
  DEFINE(ulong, Other)

#define IGNORE_ROUNDING(To, name, From, value)    \
  BUILTIN To name##_rte(From x) { return value; } \
  BUILTIN To name##_rtz(From x) { return value; } \
  BUILTIN To name##_rtp(From x) { return value; } \
  BUILTIN To name##_rtn(From x) { return value; }

#define INTEGER_FROM_INTEGER(To, From)                                       \
  BUILTIN To convert_##To##_sat(From x) {                                    \
    if ((long)MIN_OF(To) > (long)MIN_OF(From)) x = max(x, (From)MIN_OF(To)); \
    if (VALUE_BITS(To) < VALUE_BITS(From)) x = min(x, (From)MAX_OF(To));     \
    return (To)x;                                                            \
  }                                                                          \
  IGNORE_ROUNDING(To, convert_##To##_sat, From, convert_##To##_sat(x))

#define WITH_ROUNDING(To, name, From, finish)               \
  BUILTIN To name##_rte(From x) { return finish(rint(x)); } \
  BUILTIN To name##_rtp(From x) { return finish(ceil(x)); } \
  BUILTIN To name##_rtn(From x) { return finish(floor(x)); }

// fmax turns NaN into the lower bound, which is already the right answer for an unsigned type.
#define INTEGER_FROM_REAL(To, From)                                               \
  BUILTIN To convert_##To##_sat(From x) {                                         \
    From raised = fmax(x, (From)MIN_OF(To));                                      \
    if (IS_SIGNED(To)) raised = x == x ? raised : 0;                              \
    if (sizeof(To) < sizeof(int)) return (To)(int)fmin(raised, (From)MAX_OF(To)); \
    return x >= LIMIT_OF(To, From) ? MAX_OF(To) : (To)raised;                     \
  }                                                                               \
  BUILTIN To convert_##To##_sat_rtz(From x) { return convert_##To##_sat(x); }     \
  WITH_ROUNDING(To, convert_##To, From, (To))                                     \
  WITH_ROUNDING(To, convert_##To##_sat, From, convert_##To##_sat)

// Moves the nearest value by one place. `excess` has the sign of its difference from the exact value.
#define DEFINE_CORRECTIONS(Real, Bits)                                                                \
  HELPER Real moved(Real nearest, int direction) {                                                    \
    const Bits bits = as_##Bits(nearest);                                                             \
    return as_##Real(bits + (bits < 0 ? -direction : direction));                                     \
  }                                                                                                   \
  HELPER Real upward(Real nearest, int excess) { return moved(nearest, excess < 0); }                 \
  HELPER Real downward(Real nearest, int excess) { return moved(nearest, -(excess > 0)); }            \
  HELPER Real inward(Real nearest, int excess) {                                                      \
    return nearest < 0 ? upward(nearest, excess) : nearest > 0 ? downward(nearest, excess) : nearest; \
  }

DEFINE_CORRECTIONS(float, int)
DEFINE_CORRECTIONS(double, long)

#define WITH_CORRECTION(To, From)                                                     \
  BUILTIN To convert_##To##_rtz(From x) { return inward((To)x, excessOf((To)x, x)); } \
  BUILTIN To convert_##To##_rtp(From x) { return upward((To)x, excessOf((To)x, x)); } \
  BUILTIN To convert_##To##_rtn(From x) { return downward((To)x, excessOf((To)x, x)); }

#define REAL_FROM_INTEGER(From, To)                                     \
  HELPER int excessOf(To nearest, From x) {                             \
    if (HOLDS_ALL(To, From)) return 0;                                  \
    const From back = (From)nearest;                                    \
    return nearest >= LIMIT_OF(From, To) ? 1 : (back > x) - (back < x); \
  }                                                                     \
  WITH_CORRECTION(To, From)

FOR_EACH_INTEGER(INTEGER_FROM_INTEGER, char)
FOR_EACH_INTEGER(INTEGER_FROM_INTEGER, uchar)
FOR_EACH_INTEGER(INTEGER_FROM_INTEGER, short)
FOR_EACH_INTEGER(INTEGER_FROM_INTEGER, ushort)
FOR_EACH_INTEGER(INTEGER_FROM_INTEGER, int)
FOR_EACH_INTEGER(INTEGER_FROM_INTEGER, uint)
FOR_EACH_INTEGER(INTEGER_FROM_INTEGER, long)
FOR_EACH_INTEGER(INTEGER_FROM_INTEGER, ulong)
FOR_EACH_INTEGER(INTEGER_FROM_REAL, float)
FOR_EACH_INTEGER(INTEGER_FROM_REAL, double)
FOR_EACH_INTEGER(REAL_FROM_INTEGER, float)
FOR_EACH_INTEGER(REAL_FROM_INTEGER, double)

HELPER int excessOf(float nearest, double x) { return (nearest > x) - (nearest < x); }

WITH_CORRECTION(float, double)
IGNORE_ROUNDING(double, convert_double, float, x)
