#include "harness.cl"

CHECKS(integers) {
  CHECK((one << (32 + id)) == (1 << id));
  CHECK((-8 * one >> 33) == -4);
  CHECK(((long)one << 65) == 2);
  CHECK(-7 * one / 2 == -3 && -7 * one % 2 == -1);
  CHECK((uint)-one / 2 == 0x7fffffffu);
  CHECK(!(-one < 1u));
  uchar narrow = 250 + one;
  narrow += 10;
  CHECK(narrow == 5);
  narrow = 200 * one;
  narrow /= -1;
  CHECK(narrow == 56);
  char low = 127 * one;
  CHECK(++low == -128 && low-- == -128 && low == 127);
  bool truth = 256 * one;
  CHECK(truth == 1);
  truth += 1;
  CHECK(truth == 1);
  int scaled = 7 * one;
  scaled *= 0.5f;
  CHECK(scaled == 3);
  CHECK((id ?: 9) == (id == 0 ? 9 : id));
  CHECK(({
          int twice = id;
          for (int i = 0; i < id; ++i) ++twice;
          twice;
        }) == 2 * id);
}

CHECKS(evaluation_order) {
  int count = 0;
  if (id > 5 && ++count) count += 10;
  CHECK(count == (id > 5 ? 11 : 0));
  count = 0;
  if (id > 5 || ++count) count += 10;
  CHECK(count == (id > 5 ? 10 : 11));
  global int* maybe = id & 1 ? mine : 0;
  CHECK((maybe && *maybe == 0) == (id & 1));
  count = 0;
  mine[count++] += 4;
  CHECK(count == 1 && mine[0] == 4);
  id & 1 ? (void)++count : (void)--count;
  CHECK(count == 2 * (id & 1));
}

CHECKS(vectors) {
  int4 v = (int4)(id, (int2)(2, 3), 4 * one);
  v.wx = v.xw;
  CHECK(all(v == (int4)(4, 2, 3, id)));
  v.hi.x += 5;
  v.even.y++;
  CHECK(v.z == 9);
  v[id & 3] = -1;
  CHECK(v[id & 3] == -1 && v.wzyx[3 - (id & 3)] == -1);
  CHECK(all(((float2)(1, 5) < 2.0f * one) == (int2)(-1, 0)));
  CHECK(all((!(char2)(0, one)) == (char2)(-1, 0)));
  CHECK(all(((int2)(one, 0) || (int2)(0)) == (int2)(-1, 0)));
  CHECK(all(((int2)(one, -one) ? (int2)(7) : (int2)(8)) == (int2)(8, 7)));
  CHECK(all(((uchar2)(1, 128) << (uchar2)(9 * one)) == (uchar2)(2, 0)));
  CHECK(all(((long2)(1, 2) << one) == (long2)(2, 4)));
  CHECK(((int2)(bool)one).y == -1);
  CHECK(as_uint((uchar4)(one, 2, 3, 4)) == 0x04030201 && as_short4(0x1122334455667788L * one).z == 0x3344);
  CHECK(as_float(0x3f800000 * one) == 1.0f);
  CHECK(shuffle2((int2)(5, 6), (int2)(7, 8), (uint2)(id, 7)).x == 5 + (id & 3));
  CHECK(select(1, 2, one) == 2 && select((int2)(1), (int2)(2), (int2)(one)).x == 1);
  CHECK(sizeof(float3) == 16 && vec_step(float3) == 4);
}

CHECKS(vector_memory) {
  mine[3] = mine[7] = 99;
  *(global int3*)(mine + 8) = (int3)(id);
  vstore3((int3)(1, 2, id), 0, mine);
  vstore3((int3)(4, 5, 6), 0, mine + 4);
  CHECK(mine[3] == 99 && mine[7] == 99 && mine[10] == id);
  CHECK(all(vload3(one, mine) == (int3)(99, 4, 5)));
  ((global int4*)mine)->yw = (int2)(-1, -2);
  CHECK(all(vload4(0, mine) == (int4)(1, -1, id, -2)));
  vstorea_half3((float3)(id, 0.5f, -2), one, (global half*)mine);
  CHECK(((global ushort*)mine)[6] == 0xc000 && vload_half(4, (global half*)mine) == id);
  float2 whole;
  CHECK(all(fract((float2)(id + 0.25f, -0.25f), &whole) == (float2)(0.25f, 0.75f)) && whole.x == id && whole.y == -1);
}

typedef struct {
  char tag;
  int2 pair;
  short list[3];
} Record;

typedef struct __attribute__((packed)) {
  char tag;
  int number;
} Packed;

Record bumped(Record record) {
  record.list[2] += record.tag;
  return record;
}

CHECKS(structs) {
  Record a = {id, (int2)(1, 2), {3}};
  Record b = bumped(a);
  CHECK(sizeof a == 24 && a.list[2] == 0 && b.list[2] == id && bumped(b).list[2] == 2 * id);
  a = (Record){.pair = a.pair.yx, .tag = a.list[0]};
  CHECK(a.tag == 3 && a.pair.x == 2 && a.list[0] == 0);
  *(global Record*)mine = id & 1 ? a : b;
  CHECK(mine[2] == (id & 1 ? 2 : 1));
  Record* chosen = id & 2 ? &a : &b;
  chosen->list[id % 3] = 77;
  CHECK((id & 2 ? a : b).list[id % 3] == 77);
  global Packed* packed = (global Packed*)mine;
  packed[one].number = 0x01020304;
  CHECK(((global char*)mine)[6] == 4 && packed[1].number == 0x01020304);
}

CHECKS(unions) {
  union {
    uchar bytes[8];
    uint words[2];
    float real;
  } pun = {{one, 2}}, other;
  CHECK(pun.words[0] == 0x0201 && pun.words[1] == 0);
  pun.real = one;
  pun.bytes[4 + (id & 3)] = 1;
  other = pun;
  CHECK(other.bytes[3] == 0x3f && other.words[1] == 1u << 8 * (id & 3));
}

CHECKS(arrays) {
  int sparse[300] = {[2] = id, 5};
  CHECK(sparse[id] == (id == 2 ? 2 : id == 3 ? 5 : 0) && sparse[299 * one] == 0);
  char word[8] = "abc";
  CHECK(word[id & 7] == ((id & 7) < 3 ? 'a' + (id & 7) : 0));
  int grid[2][3] = {{1, 2, 3}, {4, 5, id}};
  int(*row)[3] = grid + one;
  CHECK((*row)[2] == id && &grid[1][id % 3] - &grid[0][0] == 3 + id % 3);
  const int* literal = (private int[]){7, 8, id};
  CHECK(literal[2 * one] == id && *(1 + literal) == 8);
  const short squares[] = {0, 1, 4, 9, 16, 25, 36, 49, 64, 81, 100, 121, 144, 169, 196, 225, 256, 289, 324, 361, 400};
  CHECK(squares[id] == id * id);
}

constant Record kRecords[] = {{1, (int2)(2, 3), {4, 5, 6}}, {.list[1] = -7}};
constant float kSpecial[] = {NAN, -INFINITY, 1.0f / 4};
constant int kFirst[] = {10, 11};
constant int kSecond[] = {20, 21};
constant int* constant kTables[] = {kFirst, kSecond};
constant char kText[] = "xyz";
enum { kBig = 1 << 20 };

CHECKS(constants) {
  CHECK(kRecords[id & 1].list[1] == (id & 1 ? -7 : 5) && kRecords[one - 1].pair.y == 3);
  CHECK(isnan(kSpecial[one - 1]) && kSpecial[one] < -FLT_MAX && kSpecial[2 * one] == 0.25f);
  CHECK(kTables[id & 1][one] == 11 + 10 * (id & 1));
  CHECK(kText[id % 3] == 'x' + id % 3 && "pq"[id & 1] == 'p' + (id & 1));
  CHECK(kBig * one == 1048576);
}

CHECKS(jumps) {
  int copied = 0;
  int rounds = (id + 4) / 4;
  switch ((id + 1) % 4) {
    case 0:
      do {
        ++copied;
        case 3: ++copied;
        case 2: ++copied;
        case 1: ++copied;
      } while (--rounds > 0);
  }
  CHECK(copied == id + 1);
  int kind = 0;
  switch (id) {
    default: kind += 1;
    case 3 ... 5: kind += 10; break;
    case 7: kind = 100;
  }
  CHECK(kind == (id == 7 ? 100 : id >= 3 && id <= 5 ? 10 : 11));
  int steps = 0;
  if (id & 1) goto middle;
again:
  steps += 100;
middle:
  if (++steps % 100 < id) goto again;
  CHECK(steps == 101 * max(id, 1) - 100 * (id & 1));
}

CHECKS(work_group) {
  CHECK(get_global_size(3 * one) == 1 && get_local_id(3 * one) == 0 && get_local_id(one - 1) == id);
  CHECK(get_local_linear_id() == id && get_work_dim() == 1);
  mine[0] = id;
  barrier(CLK_GLOBAL_MEM_FENCE);
  event_t copied = async_work_group_strided_copy(shared, mine - 64 * id, get_local_size(0), 64, 0);
  wait_group_events(1, &copied);
  CHECK(shared[20 - id] == 20 - id);
  barrier(CLK_LOCAL_MEM_FENCE);
  atomic_fetch_add_explicit((local atomic_int*)shared, id, memory_order_relaxed, memory_scope_work_group);
  atomic_max(shared + 1, id);
  barrier(CLK_LOCAL_MEM_FENCE);
  CHECK(shared[0] == 210 && shared[1] == 20);
  CHECK(atomic_cmpxchg(mine, 3, -1) == id && mine[0] == (id == 3 ? -1 : id));
}

CHECKS(stores_through_chosen_pointers) {
  int first = 0, second = 0;
  *(one ? &first : &second) = 5;
  CHECK(first == 5 && second == 0);
  *(id & 1 ? &first : &second) = 7;
  CHECK(first + second == (id & 1 ? 7 : 12));
}

CHECKS(barriers_after_backward_jumps) {
  int rounds = 2, left;
again:
  left = id;
wait:
  if (left-- > 0) goto wait;
  shared[id] = id + 100 * rounds;
  barrier(CLK_LOCAL_MEM_FENCE);
  CHECK(shared[20 - id] == 20 - id + 100 * rounds);
  barrier(CLK_LOCAL_MEM_FENCE);
  if (rounds -= one) goto again;
}

CHECKS(clangBitFunctions) {
  const uint x = 0x00012340u * one;
  const ulong y = 0x0000001200000000UL * one;
  CHECK(__builtin_clz(x) == 15 && __builtin_ctz(x) == 6 && __builtin_popcount(x) == 5 && __builtin_parity(x) == 1);
  CHECK(__builtin_clzl(y) == 27 && __builtin_ctzl(y) == 33 && __builtin_popcountll(y) == 2 && __builtin_ctzll(y) == 33);
  CHECK(__builtin_clzs(one) == 15 && __builtin_clzg((uchar)one) == 7 && __builtin_ctzg((uint)one - 1, -5) == -5);
  CHECK(__builtin_ffs(x) == 7 && __builtin_ffs(one - 1) == 0 && __builtin_clrsb(-4 * one) == 29);
  CHECK(__builtin_bswap16(0x1234 * one) == 0x3412 && __builtin_bswap32(x + id) == 0x40230100u + (id << 24));
  CHECK(__builtin_bswap64(0x0102030405060708UL * one) == 0x0807060504030201UL);
  CHECK(__builtin_bitreverse8(3 * one) == 0xc0 && __builtin_bitreverse32(x) == 0x02c48000u);
  CHECK(__builtin_bitreverse64(one) == 1UL << 63);
  CHECK(__builtin_rotateleft32(x, 16 + 32 * id) == 0x23400001u && __builtin_rotateright8(one, 1) == 0x80);
  CHECK(__builtin_rotateright64(y, 34) == 0x8000000000000004UL);
}

CHECKS(clangOverflowChecks) {
  int sum;
  uint product;
  uchar narrow;
  long wide;
  ulong widest;
  CHECK(__builtin_add_overflow(INT_MAX, one, &sum) && sum == INT_MIN);
  CHECK(!__builtin_sadd_overflow(INT_MAX, -one, &sum) && sum == INT_MAX - 1);
  CHECK(__builtin_umul_overflow(UINT_MAX * one, UINT_MAX, &product) && product == 1);
  CHECK(__builtin_mul_overflow(UINT_MAX * one, UINT_MAX, &sum) && sum == 1);
  CHECK(__builtin_sub_overflow(id, 5, &narrow) == (id < 5) && narrow == (uchar)(id - 5));
  CHECK(!__builtin_add_overflow(-one, 1u, &product) && product == 0);
  CHECK(__builtin_smull_overflow(LONG_MIN, -one, &wide) && wide == LONG_MIN);
  CHECK(!__builtin_mul_overflow(UINT_MAX * one, UINT_MAX, &widest) && widest == 0xfffffffe00000001UL);
  CHECK(__builtin_mul_overflow(ULONG_MAX * one, ULONG_MAX, &wide) && wide == 1);
  CHECK(__builtin_usubl_overflow(one, 2, &widest) && widest == ULONG_MAX);
  CHECK(!__builtin_add_overflow(id, 1, mine) && mine[0] == id + 1);
}

CHECKS(clangMemoryFunctions) {
  float real = one;
  uint bits;
  __builtin_memcpy(&bits, &real, sizeof bits);
  CHECK(bits == 0x3f800000u);
  int numbers[6];
  __builtin_memset(numbers, 0x100 + one, sizeof numbers);
  CHECK(numbers[id % 6] == 0x01010101);
  for (int i = 0; i < 6; ++i) numbers[i] = i + id;
  __builtin_memcpy(mine, numbers, sizeof numbers);
  __builtin_memmove(mine + 1, mine, 20 * one);
  CHECK(mine[0] == id && mine[1] == id && mine[5] == id + 4);
  __builtin_memmove(mine, mine + 2, 16 * one);
  CHECK(mine[0] == id + 1 && mine[3] == id + 4);
  __builtin_memset((global char*)(mine + 8) + 1, 0xff, id % 3);
  CHECK(mine[8] == ((1 << id % 3 * 8) - 1) << 8);
  __builtin_prefetch(mine + one++);
  __builtin_nontemporal_store((int2)(one, id), (global int2*)mine);
  CHECK(__builtin_nontemporal_load(mine) == 2 && __builtin_nontemporal_load(mine + 1) == id);
}

CHECKS(clangHintsAndVectors) {
  __builtin_assume(one == 1);
  if (__builtin_expect(id < 0, 0)) __builtin_unreachable();
  CHECK(__builtin_expect_with_probability(id, 3, 0.5) == id && !__builtin_constant_p(id));
  const int4 a = (int4)(0, 1, 2, 3) + id;
  CHECK(all(__builtin_shufflevector(a, -a, 7, 0) == (int2)(-3 - id, id)));
  CHECK(all(__builtin_shufflevector(a, (int4)(3, 6, one, 0)) == a.wzyx));
  CHECK(all(__builtin_convertvector(a, float4) == convert_float4(a)));
  CHECK(__builtin_copysignf(2, -one) == -2 && __builtin_ldexpf(one, 3) == 8 && __builtin_abs(-id) == id);
  CHECK(__builtin_isinf(__builtin_inff() * one) && !__builtin_isnan((float)id) && __builtin_expf(one - 1) == 1);
  CHECK(__has_builtin(__builtin_rotateleft32) && __has_builtin(__builtin_shufflevector));
  CHECK(!__has_builtin(__builtin_trap) && !__has_builtin(__builtin_alloca) && !__has_builtin(__sync_fetch_and_add));
}

constant unsigned long long kWideTable[] = {1ULL << 100, 14695981039346656037};

long long doubled(long long x) { return 2 * x; }

// As in Clang, long long has 128 bits.
CHECKS(longLong) {
  const ulong x = 0xdeadbeefcafeUL * one;
  CHECK((ulong)((1ULL << (id + 40)) ^ 0x20000000000ULL) == ((1UL << (id + 40)) ^ 0x20000000000UL));
  CHECK((ulong)(x * 0x9E3779B97F4A7C15ULL) == x * 0x9E3779B97F4A7C15UL);
  CHECK((ulong)(x * 0x9E3779B97F4A7C15ULL >> 32) == 0x7d0d7e54aeae534fUL);
  ulong hash = 14695981039346656037;
  hash = (hash ^ 'a' * one) * 1099511628211ULL;
  CHECK(hash == 0xaf63dc4c8601ec8cULL && hash > 9223372036854775808 && hash % 1000ULL == 996);
  hash *= 3ULL;
  hash >>= 60ULL;
  CHECK(hash == 0 && sizeof(long long) == 16);

  long long signedSum = -id;
  signedSum -= 7LL;
  CHECK(signedSum < 0 && signedSum / 2 == (-id - 7) / 2 && signedSum % 3LL == (-id - 7) % 3 && signedSum >> 70 == -1);
  CHECK(-signedSum == id + 7 && ~signedSum == id + 6 && doubled(signedSum++) == -2 * id - 14 && signedSum == -id - 6);
  const unsigned long long big = kWideTable[one - 1] + id;
  CHECK(big && !!(big - id) && (bool)(big - id) && big > ULONG_MAX && big >> 100 == 1 && big << 28 >> 28 == id);
  CHECK(big / (1ULL << 70) == 1 << 30 && big % (1ULL << 70) == id && kWideTable[one] % 100 == 37);
  CHECK((float)big == 0x1p100f && (float)signedSum == -id - 6 && (long long)(-0x1.8p70f * one) == -(3LL << 69));
  CHECK((float)(big + (1ULL << 76) + one) == 0x1.000002p100f);
  switch (big) {
    case 0: CHECK(false);
  }
  switch (id & 1ULL) {
    case 1: CHECK(id % 2 == 1); break;
    default: CHECK(id % 2 == 0);
  }
}
