// What every source of the library starts with.
#pragma once

#pragma OPENCL EXTENSION cl_khr_fp64 : enable
// Error bounds depend on where roundings fall, so fusing is spelled out: fma where it matters, mad where it does not.
#pragma OPENCL FP_CONTRACT OFF

#define BUILTIN __attribute__((overloadable))
// A large part that several built-ins share, or that keeps one small enough to inline.
#define OUTLINED BUILTIN
// Always inlined.
#define HELPER static __attribute__((overloadable, unused))

// The front end emits these itself.
#define DECLARE_INTEGER(T)  \
  BUILTIN T min(T, T);      \
  BUILTIN T max(T, T);      \
  BUILTIN T clamp(T, T, T); \
  BUILTIN T popcount(T);
#define DECLARE_REAL(T)   \
  BUILTIN T fabs(T);      \
  BUILTIN T fmin(T, T);   \
  BUILTIN T fmax(T, T);   \
  BUILTIN T fma(T, T, T); \
  BUILTIN T mad(T, T, T); \
  BUILTIN T sqrt(T);      \
  BUILTIN T floor(T);     \
  BUILTIN T ceil(T);      \
  BUILTIN T trunc(T);     \
  BUILTIN T rint(T);

DECLARE_INTEGER(char)
DECLARE_INTEGER(uchar)
DECLARE_INTEGER(short)
DECLARE_INTEGER(ushort)
DECLARE_INTEGER(int)
DECLARE_INTEGER(uint)
DECLARE_INTEGER(long)
DECLARE_INTEGER(ulong)
DECLARE_INTEGER(int4)
DECLARE_INTEGER(uint4)
DECLARE_REAL(float)
DECLARE_REAL(float4)
DECLARE_REAL(double)
BUILTIN float native_rsqrt(float);
BUILTIN uint get_sub_group_local_id(void);
BUILTIN uint get_sub_group_size(void);

// One source of the library defines these and another uses them.
BUILTIN char convert_char_sat(short);
BUILTIN uchar convert_uchar_sat(ushort);
BUILTIN short convert_short_sat(int);
BUILTIN ushort convert_ushort_sat(uint);
BUILTIN int convert_int_sat(long);
BUILTIN uint convert_uint_sat(ulong);
BUILTIN char convert_char_sat_rte(float);
BUILTIN short convert_short_sat_rte(float);
BUILTIN uint mul_hi(uint, uint);
BUILTIN ulong mul_hi(ulong, ulong);
BUILTIN float __half_to_float(ushort);
BUILTIN ushort __float_to_half_rte(float);
