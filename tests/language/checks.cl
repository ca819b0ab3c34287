// Each work-item leaves the line of a failed check, or 0. `id` and `one` come from memory, so nothing folds away.
// `mine` is 256 bytes of global memory for this work-item.
#define CHECKS(name)                                                                  \
  void check_##name(int* line, int id, int one, global int* mine, local int* shared); \
  kernel void name(global int* lines, global const int* ids, global int* scratch) {   \
    local int shared[64];                                                             \
    int line = 0;                                                                     \
    const size_t i = get_global_id(0);                                                \
    check_##name(&line, ids[i], ids[1], scratch + 64 * i, shared);                    \
    lines[i] = line;                                                                  \
  }                                                                                   \
  void check_##name(int* line, int id, int one, global int* mine, local int* shared)
#define CHECK(truth) *line = (truth) ? *line : __LINE__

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
