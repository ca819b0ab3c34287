#include "stored_step.h"

constant int kOffsets[4] = {100, 200, 300, 400};

kernel void scale(global int* out) {
  int i = get_global_id(0);
  out[i] = i * STEP * SCALE + kOffsets[i * i & 3];
}

kernel void reverse(global int* out) {
  local int tile[64];
  int i = get_local_id(0);
  tile[i] = i;
  barrier(CLK_LOCAL_MEM_FENCE);
  out[get_global_id(0)] = tile[63 - i];
}

kernel void paint(write_only image2d_t dst) {
  int2 at = (int2)(get_global_id(0), get_global_id(1));
  write_imagef(dst, at, (float4)(at.x / 255.0f, at.y / 255.0f, 0, 1));
}

// One value is wrong on purpose.
kernel void faulty(global int* out, global float* part) {
  int i = get_global_id(0);
  out[i] += STEP;
  part[i] = i * 0.5f;
#ifdef __CL2CM__
  if (i == 17) part[i] = 9;
#endif
}
