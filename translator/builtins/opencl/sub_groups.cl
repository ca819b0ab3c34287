// Sub-group collectives. Lanes run in step; those past the end of a partial sub-group hold garbage.
#include "prelude.h"

_Static_assert(SUB_GROUP_SIZE == 16, "a scan has four steps");

#define LANE ((int)get_sub_group_local_id())
#define SUM(a, b) ((a) + (b))

#define DEFINE_SHUFFLES(T)                                                                      \
  BUILTIN T __permute(T value, int lane);                                                       \
  BUILTIN T sub_group_broadcast(T x, uint lane) { return __permute(x, (int)lane); }             \
  BUILTIN T sub_group_shuffle(T x, uint lane) { return __permute(x, (int)lane); }               \
  BUILTIN T sub_group_shuffle_xor(T x, uint mask) { return __permute(x, LANE ^ (int)mask); }    \
  BUILTIN T sub_group_shuffle_up(T x, uint delta) { return __permute(x, (int)(LANE - delta)); } \
  BUILTIN T sub_group_shuffle_down(T x, uint delta) { return __permute(x, (int)(LANE + delta)); }

// A scan only reads lower lanes, so it never meets the garbage.
#define DEFINE_COLLECTIVES(T, name, combine, identity)                                                \
  HELPER T name##Step(T x, int distance) {                                                            \
    const T lower = __permute(x, (LANE - distance) & (SUB_GROUP_SIZE - 1));                           \
    const T combined = combine(lower, x);                                                             \
    return LANE >= distance ? combined : x;                                                           \
  }                                                                                                   \
  BUILTIN T sub_group_scan_inclusive_##name(T x) {                                                    \
    return name##Step(name##Step(name##Step(name##Step(x, 1), 2), 4), 8);                             \
  }                                                                                                   \
  BUILTIN T sub_group_scan_exclusive_##name(T x) {                                                    \
    const T lower = __permute(sub_group_scan_inclusive_##name(x), (LANE - 1) & (SUB_GROUP_SIZE - 1)); \
    return LANE == 0 ? (T)(identity) : lower;                                                         \
  }                                                                                                   \
  BUILTIN T sub_group_reduce_##name(T x) {                                                            \
    return __permute(sub_group_scan_inclusive_##name(x), (int)get_sub_group_size() - 1);              \
  }

#define DEFINE_ALL(T, least, most, smaller, larger) \
  DEFINE_SHUFFLES(T)                                \
  DEFINE_COLLECTIVES(T, add, SUM, 0)                \
  DEFINE_COLLECTIVES(T, min, smaller, most)         \
  DEFINE_COLLECTIVES(T, max, larger, least)

DEFINE_ALL(char, CHAR_MIN, CHAR_MAX, min, max)
DEFINE_ALL(uchar, 0, UCHAR_MAX, min, max)
DEFINE_ALL(short, SHRT_MIN, SHRT_MAX, min, max)
DEFINE_ALL(ushort, 0, USHRT_MAX, min, max)
DEFINE_ALL(int, INT_MIN, INT_MAX, min, max)
DEFINE_ALL(uint, 0, UINT_MAX, min, max)
DEFINE_ALL(long, LONG_MIN, LONG_MAX, min, max)
DEFINE_ALL(ulong, 0, ULONG_MAX, min, max)
DEFINE_ALL(float, -INFINITY, INFINITY, fmin, fmax)
DEFINE_ALL(double, -INFINITY, INFINITY, fmin, fmax)

BUILTIN int sub_group_all(int predicate) { return sub_group_reduce_min((int)(predicate != 0)); }
BUILTIN int sub_group_any(int predicate) { return sub_group_reduce_max((int)(predicate != 0)); }
