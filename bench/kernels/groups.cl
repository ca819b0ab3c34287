__kernel void reduce_tree(__global const float* in, __global float* partial, __local float* scratch, int count) {
  int lid = get_local_id(0);
  int i = get_global_id(0);
  scratch[lid] = i < count ? in[i] : 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int step = get_local_size(0) / 2; step > 0; step >>= 1) {
    if (lid < step) scratch[lid] += scratch[lid + step];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  if (lid == 0) partial[get_group_id(0)] = scratch[0];
}

__kernel void dot_strided(__global const float* a, __global const float* b, __global float* partial, uint count) {
  __local float sums[128];
  uint lid = get_local_id(0);
  float sum = 0;
  for (uint i = get_global_id(0); i < count; i += get_global_size(0)) sum += a[i] * b[i];
  sums[lid] = sum;
  for (uint step = 64; step > 0; step /= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (lid < step) sums[lid] += sums[lid + step];
  }
  if (lid == 0) partial[get_group_id(0)] = sums[0];
}

__kernel void scan(__global const int* in, __global int* out, __local int* scratch) {
  int lid = get_local_id(0);
  scratch[lid] = in[get_global_id(0)];
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int distance = 1; distance < get_local_size(0); distance *= 2) {
    int earlier = lid >= distance ? scratch[lid - distance] : 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    scratch[lid] += earlier;
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  out[get_global_id(0)] = scratch[lid];
}

__kernel void histogram(__global const uchar* src, __global uint* bins, int count) {
  __local uint counts[256];
  for (int i = get_local_id(0); i < 256; i += get_local_size(0)) counts[i] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int i = get_global_id(0); i < count; i += get_global_size(0)) atomic_inc(&counts[src[i]]);
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int i = get_local_id(0); i < 256; i += get_local_size(0)) atomic_add(&bins[i], counts[i]);
}

__kernel void histogram_global(__global const uchar* src, __global uint* bins, int count) {
  int i = get_global_id(0);
  if (i < count) atomic_inc(&bins[src[i]]);
}
