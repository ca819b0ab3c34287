#include "shipped_step.h"

kernel void count(global int* out) { out[get_global_id(0)] += STEP * SCALE * get_global_id(0); }

kernel void reverse(global int* out) {
  local int tile[256];
  int i = get_local_id(0);
  tile[i] = i;
  barrier(CLK_LOCAL_MEM_FENCE);
  out[get_global_id(0)] = tile[get_local_size(0) - 1 - i];
}
