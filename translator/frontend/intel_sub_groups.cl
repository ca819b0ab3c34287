// The functions of cl_intel_subgroups and its kin, which Clang does not declare by itself.
#define __DECLARE __attribute__((overloadable))
#define __SHUFFLES(T)                                   \
  __DECLARE T intel_sub_group_shuffle(T, uint);         \
  __DECLARE T intel_sub_group_shuffle_xor(T, uint);     \
  __DECLARE T intel_sub_group_shuffle_down(T, T, uint); \
  __DECLARE T intel_sub_group_shuffle_up(T, T, uint);
#define __BROADCAST(T) __DECLARE T intel_sub_group_broadcast(T, uint);
#define __EACH_WIDTH(F, T) F(T) F(T##2) F(T##3) F(T##4) F(T##8) F(T##16)
#define __SCANS(T, op)                                \
  __DECLARE T intel_sub_group_reduce_##op(T);         \
  __DECLARE T intel_sub_group_scan_inclusive_##op(T); \
  __DECLARE T intel_sub_group_scan_exclusive_##op(T);
#define __NARROW(T) __EACH_WIDTH(__SHUFFLES, T) __EACH_WIDTH(__BROADCAST, T) __SCANS(T, add) __SCANS(T, min) __SCANS(T, max)
#define __IMAGE_READ(T, name, access) __DECLARE T intel_sub_group_block_read##name(access image2d_t, int2);
#define __IMAGE_WRITE(T, name, access) __DECLARE void intel_sub_group_block_write##name(access image2d_t, int2, T);
#if __OPENCL_C_VERSION__ >= 200
#define __READ_WRITE(T, name) __IMAGE_READ(T, name, __read_write) __IMAGE_WRITE(T, name, __read_write)
#else
#define __READ_WRITE(T, name)
#endif
#define __BLOCK(E, T, name)                                         \
  __DECLARE T intel_sub_group_block_read##name(const __global E*);  \
  __DECLARE void intel_sub_group_block_write##name(__global E*, T); \
  __IMAGE_READ(T, name, __read_only) __IMAGE_WRITE(T, name, __write_only) __READ_WRITE(T, name)
#define __BLOCKS(T, name) __BLOCK(T, T, name) __BLOCK(T, T##2, name##2) __BLOCK(T, T##4, name##4) __BLOCK(T, T##8, name##8)

__NARROW(char) __NARROW(uchar) __NARROW(short) __NARROW(ushort)
__EACH_WIDTH(__SHUFFLES, int) __EACH_WIDTH(__SHUFFLES, uint) __EACH_WIDTH(__SHUFFLES, float)
// The extension has only scalars of these, but CLBlast shuffles their vectors too.
__EACH_WIDTH(__SHUFFLES, long) __EACH_WIDTH(__SHUFFLES, ulong)
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
__EACH_WIDTH(__SHUFFLES, half)
#pragma OPENCL EXTENSION cl_khr_fp16 : disable
#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
__EACH_WIDTH(__SHUFFLES, double)
#endif
__BLOCKS(uint, ) __BLOCKS(uint, _ui) __BLOCKS(ushort, _us) __BLOCKS(uchar, _uc) __BLOCKS(ulong, _ul)
__BLOCK(uchar, uchar16, _uc16) __BLOCK(ushort, ushort16, _us16)
