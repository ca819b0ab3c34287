// A tree reduction. The host adds up the groups' results.
__kernel void dot_product(__global const float* a, __global const float* b, __global float* partialSums,
                          __local float* scratch, int count) {
  int i = get_global_id(0);
  int lid = get_local_id(0);

  scratch[lid] = i < count ? a[i] * b[i] : 0.0f;
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int stride = get_local_size(0) / 2; stride > 0; stride >>= 1) {
    if (lid < stride) scratch[lid] += scratch[lid + stride];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  if (lid == 0) partialSums[get_group_id(0)] = scratch[0];
}
