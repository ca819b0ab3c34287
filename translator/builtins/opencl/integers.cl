// The integer functions that the front end does not emit itself.
#include "prelude.h"

#define BITS_OF(T) (8 * (int)sizeof(T))

#define DEFINE_COMMON(T, Unsigned)                                                             \
  BUILTIN Unsigned abs_diff(T x, T y) { return (Unsigned)max(x, y) - (Unsigned)min(x, y); }    \
  BUILTIN T hadd(T x, T y) { return (x & y) + ((x ^ y) >> 1); }                                \
  BUILTIN T rhadd(T x, T y) { return (x | y) - ((x ^ y) >> 1); }                               \
  BUILTIN T mad_hi(T x, T y, T z) { return (Unsigned)mul_hi(x, y) + (Unsigned)z; }             \
  BUILTIN T ctz(T x) { return popcount((T)(~x & ((Unsigned)x - 1))); }                         \
  BUILTIN T rotate(T x, T count) {                                                             \
    const Unsigned bits = x;                                                                   \
    return bits << (count & (BITS_OF(T) - 1)) | bits >> (-(Unsigned)count & (BITS_OF(T) - 1)); \
  }

// The bounds on y that keep the result in range cannot overflow themselves.
#define DEFINE_SATURATING(T, Unsigned, least, most)                                                               \
  BUILTIN T add_sat(T x, T y) { return x + clamp(y, (T)(least - min(x, (T)0)), (T)(most - max(x, (T)0))); }       \
  BUILTIN T sub_sat(T x, T y) { return x - clamp(y, (T)(max(x, (T) - 1) - most), (T)(min(x, (T) - 1) - least)); } \
  BUILTIN Unsigned add_sat(Unsigned x, Unsigned y) { return x + min(y, (Unsigned)~x); }                           \
  BUILTIN Unsigned sub_sat(Unsigned x, Unsigned y) { return max(x, y) - y; }

#define DEFINE_WIDENING(T, Unsigned, Wide)                                                      \
  BUILTIN T mul_hi(T x, T y) { return (Wide)x * (Wide)y >> BITS_OF(T); }                        \
  BUILTIN T mad_sat(T x, T y, T z) { return convert_##T##_sat((Wide)((Wide)x * (Wide)y + z)); } \
  BUILTIN Wide upsample(T high, Unsigned low) { return (Wide)high << BITS_OF(T) | low; }

DEFINE_WIDENING(char, uchar, short)
DEFINE_WIDENING(uchar, uchar, ushort)
DEFINE_WIDENING(short, ushort, int)
DEFINE_WIDENING(ushort, ushort, uint)
DEFINE_WIDENING(int, uint, long)
DEFINE_WIDENING(uint, uint, ulong)

BUILTIN ulong mul_hi(ulong x, ulong y) {
  const ulong xLow = x & UINT_MAX, xHigh = x >> 32;
  const ulong yLow = y & UINT_MAX, yHigh = y >> 32;
  const ulong first = xHigh * yLow + (xLow * yLow >> 32);
  const ulong second = xLow * yHigh + (first & UINT_MAX);
  return xHigh * yHigh + (first >> 32) + (second >> 32);
}

BUILTIN long mul_hi(long x, long y) { return mul_hi((ulong)x, (ulong)y) - (ulong)(x >> 63 & y) - (ulong)(y >> 63 & x); }

BUILTIN ulong mad_sat(ulong x, ulong y, ulong z) {
  const ulong low = x * y + z;
  return ((mul_hi(x, y) != 0) | (low < z)) ? ULONG_MAX : low;
}

BUILTIN long mad_sat(long x, long y, long z) {
  const ulong low = (ulong)x * (ulong)y + (ulong)z;
  const long high = mul_hi(x, y) + (z >> 63) + (low < (ulong)z);
  return high == (long)low >> 63 ? (long)low : high >> 63 ^ LONG_MAX;
}

DEFINE_SATURATING(char, uchar, CHAR_MIN, CHAR_MAX)
DEFINE_SATURATING(short, ushort, SHRT_MIN, SHRT_MAX)
DEFINE_SATURATING(int, uint, INT_MIN, INT_MAX)
DEFINE_SATURATING(long, ulong, LONG_MIN, LONG_MAX)

DEFINE_COMMON(char, uchar)
DEFINE_COMMON(uchar, uchar)
DEFINE_COMMON(short, ushort)
DEFINE_COMMON(ushort, ushort)
DEFINE_COMMON(int, uint)
DEFINE_COMMON(uint, uint)
DEFINE_COMMON(long, ulong)
DEFINE_COMMON(ulong, ulong)

// A count may be the whole width, or zero.
#define DEFINE_BIT_FIELDS(T, Signed, Unsigned)                                                    \
  BUILTIN Unsigned bitfield_extract_unsigned(T x, uint offset, uint count) {                      \
    return count == 0 ? 0 : (Unsigned)(x << (BITS_OF(T) - offset - count)) >> (BITS_OF(T) - count); \
  }                                                                                               \
  BUILTIN Signed bitfield_extract_signed(T x, uint offset, uint count) {                          \
    return count == 0 ? 0 : (Signed)(x << (BITS_OF(T) - offset - count)) >> (BITS_OF(T) - count); \
  }                                                                                               \
  BUILTIN T bitfield_insert(T x, T field, uint offset, uint count) {                              \
    return x ^ bitfield_extract_unsigned((T)(x >> offset ^ field), 0, count) << offset;           \
  }
#define DEFINE_BITS(Signed, Unsigned, bits)                                          \
  DEFINE_BIT_FIELDS(Signed, Signed, Unsigned)                                        \
  DEFINE_BIT_FIELDS(Unsigned, Signed, Unsigned)                                      \
  BUILTIN Signed bit_reverse(Signed x) { return __builtin_bitreverse##bits(x); }     \
  BUILTIN Unsigned bit_reverse(Unsigned x) { return __builtin_bitreverse##bits(x); }

DEFINE_BITS(char, uchar, 8)
DEFINE_BITS(short, ushort, 16)
DEFINE_BITS(int, uint, 32)
DEFINE_BITS(long, ulong, 64)

#define DEFINE_DOT(T, A, B, signs)                                                                          \
  BUILTIN T dot(A a, B b) { return a.x * b.x + a.y * b.y + a.z * b.z + a.w * b.w; }                         \
  BUILTIN T dot_acc_sat(A a, B b, T sum) { return add_sat(sum, dot(a, b)); }                                \
  BUILTIN T dot_4x8packed_##signs##_##T(uint a, uint b) { return dot(as_##A(a), as_##B(b)); }               \
  BUILTIN T dot_acc_sat_4x8packed_##signs##_##T(uint a, uint b, T sum) { return dot_acc_sat(as_##A(a), as_##B(b), sum); }

DEFINE_DOT(uint, uchar4, uchar4, uu)
DEFINE_DOT(int, char4, char4, ss)
DEFINE_DOT(int, uchar4, char4, us)
DEFINE_DOT(int, char4, uchar4, su)
