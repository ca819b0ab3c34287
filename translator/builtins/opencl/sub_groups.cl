// Collectives of sub-groups and work-groups. Lanes run in step; those that take no part hold garbage.
#include "prelude.h"

BUILTIN uint get_max_sub_group_size(void);
BUILTIN uint get_sub_group_id(void);
BUILTIN uint get_num_sub_groups(void);
BUILTIN size_t get_local_id(uint);
BUILTIN void barrier(uint);
BUILTIN uint clz(uint);
BUILTIN uint ctz(uint);
BUILTIN uint __sum_of_active_lanes(uint);
// It has a slot of 8 bytes for each sub-group.
BUILTIN local void* __group_scratch(void);

#define LANE ((int)get_sub_group_local_id())
#define SIZE ((int)get_max_sub_group_size())
#define LANES_BELOW ((1u << LANE) - 1)
#define LANES_UP_TO (UINT_MAX >> (31 - LANE))
#define ALL_LANES (UINT_MAX >> (32 - get_sub_group_size()))
#define SUM(a, b) ((a) + (b))
#define PRODUCT(a, b) ((a) * (b))
#define AND(a, b) ((a) & (b))
#define OR(a, b) ((a) | (b))
#define XOR(a, b) ((a) ^ (b))

HELPER uint ballot(bool holds) { return __sum_of_active_lanes(holds ? 1u << LANE : 0); }

#define DEFINE_SHUFFLES(T)                                                                       \
  BUILTIN T __permute(T value, int lane);                                                        \
  BUILTIN T sub_group_broadcast(T x, uint lane) { return __permute(x, (int)lane); }              \
  BUILTIN T sub_group_non_uniform_broadcast(T x, uint lane) { return __permute(x, (int)lane); }  \
  BUILTIN T sub_group_broadcast_first(T x) { return __permute(x, (int)ctz(ballot(true))); }      \
  BUILTIN T sub_group_shuffle(T x, uint lane) { return __permute(x, (int)lane); }                \
  BUILTIN T sub_group_shuffle_xor(T x, uint mask) { return __permute(x, LANE ^ (int)mask); }     \
  BUILTIN T sub_group_shuffle_up(T x, uint delta) { return __permute(x, (int)(LANE - delta)); }  \
  BUILTIN T sub_group_shuffle_down(T x, uint delta) { return __permute(x, (int)(LANE + delta)); } \
  BUILTIN T sub_group_shuffle_up(T previous, T x, uint delta) {                                  \
    const int lane = LANE - delta;                                                               \
    const T before = __permute(previous, lane + SIZE), own = __permute(x, lane);                 \
    return lane < 0 ? before : own;                                                              \
  }                                                                                              \
  BUILTIN T sub_group_shuffle_down(T x, T next, uint delta) {                                    \
    const int lane = LANE + delta;                                                               \
    const T own = __permute(x, lane), after = __permute(next, lane - SIZE);                      \
    return lane < SIZE ? own : after;                                                            \
  }                                                                                              \
  BUILTIN T sub_group_rotate(T x, int delta) { return __permute(x, (LANE + delta) & (SIZE - 1)); } \
  BUILTIN T sub_group_clustered_rotate(T x, int delta, uint size) {                              \
    return __permute(x, (int)((LANE & -size) | ((LANE + delta) & (size - 1))));                  \
  }                                                                                              \
  BUILTIN int sub_group_non_uniform_all_equal(T x) { return ballot(x != sub_group_broadcast_first(x)) == 0; }

// Only a sum makes 5 of 2 and 3. The order of integers does not matter, so they need no scan.
#define IS_SUM_OF_WORDS(T, combine) (sizeof(T) <= 4 && (T)0.5f == 0 && combine((T)2, (T)3) == 5)

// A scan only reads lower lanes, so it never meets the garbage.
#define DEFINE_UNIFORM(T, name, combine, identity)                                       \
  HELPER T name##Step(T x, int distance) {                                               \
    if (distance >= SIZE) return x;                                                      \
    const T lower = __permute(x, (LANE - distance) & 31);                                \
    const T combined = combine(lower, x);                                                \
    return LANE >= distance ? combined : x;                                              \
  }                                                                                      \
  BUILTIN T sub_group_scan_inclusive_##name(T x) {                                       \
    return name##Step(name##Step(name##Step(name##Step(name##Step(x, 1), 2), 4), 8), 16); \
  }                                                                                      \
  BUILTIN T sub_group_scan_exclusive_##name(T x) {                                       \
    const T lower = __permute(sub_group_scan_inclusive_##name(x), (LANE - 1) & 31);      \
    return LANE == 0 ? (T)(identity) : lower;                                            \
  }                                                                                      \
  BUILTIN T sub_group_reduce_##name(T x) {                                               \
    if (IS_SUM_OF_WORDS(T, combine)) return __sum_of_active_lanes(x); \
    return __permute(sub_group_scan_inclusive_##name(x), (int)get_sub_group_size() - 1); \
  }

// Each active lane's value in turn goes to the lanes that have it among their `members`.
#define DEFINE_NON_UNIFORM(T, name, combine, identity, convert)                                                 \
  HELPER T name##Among(T x, uint members) {                                                                     \
    T result = identity;                                                                                        \
    for (uint left = ballot(true); left != 0; left &= left - 1) {                                               \
      const T other = __permute((T)convert(x), (int)ctz(left));                                                 \
      const T combined = combine(result, other);                                                                \
      result = (members & left & -left) != 0 ? combined : result;                                               \
    }                                                                                                           \
    return result;                                                                                              \
  }                                                                                                             \
  BUILTIN T sub_group_non_uniform_reduce_##name(T x) { return name##Among(x, UINT_MAX); }                       \
  BUILTIN T sub_group_non_uniform_scan_inclusive_##name(T x) { return name##Among(x, LANES_UP_TO); }            \
  BUILTIN T sub_group_non_uniform_scan_exclusive_##name(T x) { return name##Among(x, LANES_BELOW); }            \
  BUILTIN T sub_group_clustered_reduce_##name(T x, uint size) {                                                 \
    return name##Among(x, UINT_MAX >> (32 - size) << (LANE & -size));                                           \
  }

// name##OfFirst combines the values of that many sub-groups.
#define DEFINE_GROUP(T, name, combine, identity)                                                         \
  HELPER T name##OfFirst(T x, uint count) {                                                              \
    local T* slots = __group_scratch();                                                                  \
    const T own = sub_group_reduce_##name(x);                                                            \
    slots[get_sub_group_id()] = own;                                                                     \
    barrier(CLK_LOCAL_MEM_FENCE);                                                                        \
    T result = identity;                                                                                 \
    for (uint i = 0; i < count; ++i) result = combine(result, slots[i]);                                 \
    barrier(CLK_LOCAL_MEM_FENCE);                                                                        \
    return result;                                                                                       \
  }                                                                                                      \
  BUILTIN T work_group_reduce_##name(T x) { return name##OfFirst(x, get_num_sub_groups()); }             \
  BUILTIN T work_group_scan_inclusive_##name(T x) {                                                      \
    return combine(name##OfFirst(x, get_sub_group_id()), sub_group_scan_inclusive_##name(x));            \
  }                                                                                                      \
  BUILTIN T work_group_scan_exclusive_##name(T x) {                                                      \
    return combine(name##OfFirst(x, get_sub_group_id()), sub_group_scan_exclusive_##name(x));            \
  }

#define DEFINE_COLLECTIVES(T, name, combine, identity) \
  DEFINE_UNIFORM(T, name, combine, identity)           \
  DEFINE_NON_UNIFORM(T, name, combine, identity, )     \
  DEFINE_GROUP(T, name, combine, identity)

#define DEFINE_NUMBER(T, least, most, smaller, larger)                                                  \
  DEFINE_SHUFFLES(T)                                                                                    \
  DEFINE_COLLECTIVES(T, add, SUM, 0)                                                                    \
  DEFINE_COLLECTIVES(T, mul, PRODUCT, 1)                                                                \
  DEFINE_COLLECTIVES(T, min, smaller, most)                                                             \
  DEFINE_COLLECTIVES(T, max, larger, least)                                                             \
  BUILTIN T work_group_broadcast(T value, size_t x, size_t y, size_t z) {                               \
    local T* slot = __group_scratch();                                                                  \
    if ((get_local_id(0) == x) & (get_local_id(1) == y) & (get_local_id(2) == z)) *slot = value;        \
    barrier(CLK_LOCAL_MEM_FENCE);                                                                       \
    value = *slot;                                                                                      \
    barrier(CLK_LOCAL_MEM_FENCE);                                                                       \
    return value;                                                                                       \
  }                                                                                                     \
  BUILTIN T work_group_broadcast(T value, size_t x, size_t y) { return work_group_broadcast(value, x, y, 0); } \
  BUILTIN T work_group_broadcast(T value, size_t x) { return work_group_broadcast(value, x, 0, 0); }

#define DEFINE_INTEGER(T, least, most)    \
  DEFINE_NUMBER(T, least, most, min, max) \
  DEFINE_COLLECTIVES(T, and, AND, (T)-1)  \
  DEFINE_COLLECTIVES(T, or, OR, 0)        \
  DEFINE_COLLECTIVES(T, xor, XOR, 0)

DEFINE_INTEGER(char, CHAR_MIN, CHAR_MAX)
DEFINE_INTEGER(uchar, 0, UCHAR_MAX)
DEFINE_INTEGER(short, SHRT_MIN, SHRT_MAX)
DEFINE_INTEGER(ushort, 0, USHRT_MAX)
DEFINE_INTEGER(int, INT_MIN, INT_MAX)
DEFINE_INTEGER(uint, 0, UINT_MAX)
DEFINE_INTEGER(long, LONG_MIN, LONG_MAX)
DEFINE_INTEGER(ulong, 0, ULONG_MAX)
DEFINE_NUMBER(float, -INFINITY, INFINITY, fmin, fmax)
DEFINE_NUMBER(double, -INFINITY, INFINITY, fmin, fmax)
DEFINE_NON_UNIFORM(int, logical_and, AND, 1, !!)
DEFINE_NON_UNIFORM(int, logical_or, OR, 0, !!)
DEFINE_NON_UNIFORM(int, logical_xor, XOR, 0, !!)

BUILTIN int sub_group_all(int predicate) { return ballot(predicate == 0) == 0; }
BUILTIN int sub_group_any(int predicate) { return ballot(predicate != 0) != 0; }
BUILTIN int sub_group_non_uniform_all(int predicate) { return sub_group_all(predicate); }
BUILTIN int sub_group_non_uniform_any(int predicate) { return sub_group_any(predicate); }
BUILTIN int work_group_all(int predicate) { return work_group_reduce_min((int)(predicate != 0)); }
BUILTIN int work_group_any(int predicate) { return work_group_reduce_max((int)(predicate != 0)); }
BUILTIN int sub_group_elect(void) { return (ballot(true) & LANES_BELOW) == 0; }

// No sub-group is wider than the first word of a mask.
#define MASK(bits) (uint4)(bits, 0, 0, 0)
BUILTIN uint4 sub_group_ballot(int predicate) { return MASK(ballot(predicate != 0)); }
BUILTIN int sub_group_inverse_ballot(uint4 mask) { return mask.x >> LANE & 1; }
BUILTIN int sub_group_ballot_bit_extract(uint4 mask, uint index) { return mask[index / 32] >> index & 1; }
BUILTIN uint sub_group_ballot_bit_count(uint4 mask) { return popcount(mask.x & UINT_MAX >> (32 - SIZE)); }
BUILTIN uint sub_group_ballot_inclusive_scan(uint4 mask) { return popcount(mask.x & LANES_UP_TO); }
BUILTIN uint sub_group_ballot_exclusive_scan(uint4 mask) { return popcount(mask.x & LANES_BELOW); }
BUILTIN uint sub_group_ballot_find_lsb(uint4 mask) { return ctz(mask.x); }
BUILTIN uint sub_group_ballot_find_msb(uint4 mask) { return 31 - clz(mask.x & UINT_MAX >> (32 - SIZE)); }
BUILTIN uint4 get_sub_group_eq_mask(void) { return MASK(1u << LANE); }
BUILTIN uint4 get_sub_group_ge_mask(void) { return MASK(ALL_LANES & ~LANES_BELOW); }
BUILTIN uint4 get_sub_group_gt_mask(void) { return MASK(ALL_LANES & ~LANES_UP_TO); }
BUILTIN uint4 get_sub_group_le_mask(void) { return MASK(LANES_UP_TO); }
BUILTIN uint4 get_sub_group_lt_mask(void) { return MASK(LANES_BELOW); }
