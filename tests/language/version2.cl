// For 21 work-items in one group.
#include "harness.cl"

#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
#pragma OPENCL EXTENSION cl_khr_int64_extended_atomics : enable

const int kSquares[] = {0, 1, 4, 9};

typedef struct {
  int* data;
  int count;
} Span;

int sumOf(const Span* span) {
  int sum = 0;
  for (const int* each = span->data; each != span->data + span->count; ++each) sum += *each;
  return sum;
}

int spaceOf(int* p) { return (to_global(p) != NULL) + 2 * (to_local(p) != NULL) + 4 * (to_private(p) != NULL); }

CHECKS(evidentAddressSpaces) {
  CHECK(__OPENCL_C_VERSION__ == 200);
  int own[3] = {id, 2, 3};
  mine[0] = mine[1] = 10 * id;
  shared[2 * id] = shared[2 * id + 1] = 7;
  CHECK(sumOf(&(Span){own, 2 + one}) == id + 5 && sumOf(&(Span){mine, 2 * one}) == 20 * id);
  CHECK(sumOf(&(Span){shared + 2 * id, 2 * one}) == 14 && sumOf(&(Span){(global int*)kSquares, id % 5}) == "\0\0\1\5\16"[id % 5]);
  CHECK(spaceOf(mine) == 1 && spaceOf(shared + id) == 2 && spaceOf(own + one) == 4 && spaceOf(NULL) == 0);
  int* either = id % 2 ? mine : mine + 5;
  *either = 99;
  CHECK(((global int*)either)[0] == 99 && mine[id % 2 ? 0 : 5] == 99 && kSquares[id % 4] == id % 4 * (id % 4));
  float whole;
  float* generic_ = &whole;
  CHECK(fract(2.5f * one, generic_) == 0.5f && whole == 2 && vload2(0, (int*)own).y == 2);
}

CHECKS(addressSpacesChosenAtRunTime) {
  int own[2] = {0, 0};
  shared[id] = 0;
  int* p = id % 3 == 0 ? (int*)mine : id % 3 == 1 ? (int*)(shared + id) : (int*)(own + one);
  *p = id + 100;
  CHECK(spaceOf(p) == 1 << id % 3 && *p == id + 100 && mine[0] + shared[id] + own[1] == id + 100);
  CHECK((get_fence(p) == CLK_LOCAL_MEM_FENCE) == (id % 3 == 1));
  int* table[3] = {mine + 1, shared + 32 + id, own};
  for (int i = 0; i < 3 * one; ++i) *table[(i + id) % 3] = i;
  CHECK(mine[1] == (3 - id % 3) % 3 && shared[32 + id] == (4 - id % 3) % 3 && own[0] == (5 - id % 3) % 3);
  atomic_fetch_add((atomic_int*)table[id % 2], 10);
  CHECK(*table[id % 2] >= 10 && *table[1 - id % 2] < 10);
}

CHECKS(atomicsOfC11) {
  global int* first = mine - 64 * id;
  atomic_int* counter = (global atomic_int*)first;
  local atomic_int* largest = (local atomic_int*)shared;
  if (id == 0) atomic_init(largest, -1);
  work_group_barrier(CLK_LOCAL_MEM_FENCE, memory_scope_work_group);
  atomic_fetch_add(counter, id);
  atomic_fetch_max_explicit(largest, id, memory_order_acq_rel, memory_scope_work_group);
  for (int seen = atomic_load(counter + 1); !atomic_compare_exchange_weak(counter + 1, &seen, seen + 2);) continue;
  const bool isFirst = !atomic_flag_test_and_set((global atomic_flag*)first + 2);
  atomic_fetch_add_explicit(counter + 3, isFirst, memory_order_relaxed, memory_scope_all_svm_devices);
  atomic_store_explicit((global atomic_long*)(mine + 8), 1L << 40 | id, memory_order_release);
  atomic_work_item_fence(CLK_GLOBAL_MEM_FENCE, memory_order_seq_cst, memory_scope_device);
  barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
  CHECK(atomic_load(counter) == 210 && atomic_load(largest) == 20 && first[1] == 42 && first[3] == 1);
  CHECK(atomic_load_explicit((global atomic_long*)(first + 64 + 8), memory_order_acquire) == (1L << 40 | 1));
  CHECK(atomic_exchange((global atomic_float*)(mine + 12), 1.5f) == 0 && atomic_load((global atomic_float*)(mine + 12)) == 1.5f);
}

CHECKS(atomicsOnFloats) {
  global atomic_float* all = (global atomic_float*)(mine - 64 * id);
  local atomic_float* near = (local atomic_float*)shared;
  if (id == 0) atomic_init(near, 100);
  barrier(CLK_LOCAL_MEM_FENCE);
  const float before = atomic_fetch_add(all, 0.5f);
  atomic_fetch_max_explicit(all + 1, id * 0.25f, memory_order_relaxed);
  atomic_fetch_min(all + 2, -id);
  atomic_fetch_sub(near, id);
#ifdef cl_khr_fp64
  atomic_fetch_add((global atomic_double*)(all + 4), 0x1p40 + id);
#endif
  CHECK(work_group_reduce_add(before) == 105);
  barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
  CHECK(atomic_load(all) == 10.5f && atomic_load(all + 1) == 5 && atomic_load(all + 2) == -20 && atomic_load(near) == -110);
#ifdef cl_khr_fp64
  CHECK(atomic_load((global atomic_double*)(all + 4)) == 21 * 0x1p40 + 210);
#endif
}
