#define BINS 256

// Each group counts into local memory and adds its counts to the result once.
__kernel void histogram(__global const uchar* pixels, uint count, __global uint* bins) {
  __local uint groupBins[BINS];
  for (uint i = get_local_id(0); i < BINS; i += get_local_size(0)) groupBins[i] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);

  for (uint i = get_global_id(0); i < count; i += get_global_size(0)) atomic_inc(&groupBins[pixels[i]]);
  barrier(CLK_LOCAL_MEM_FENCE);

  for (uint i = get_local_id(0); i < BINS; i += get_local_size(0)) {
    if (groupBins[i]) atomic_add(&bins[i], groupBins[i]);
  }
}
