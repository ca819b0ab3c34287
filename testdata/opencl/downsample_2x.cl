// Halves a plane by averaging each 2x2 block.
__kernel void downsample_2x(__global const uchar* src, __global uchar* dst, int srcPitch, int dstPitch) {
  int x = get_global_id(0);
  int y = get_global_id(1);
  __global const uchar* block = src + 2 * y * srcPitch + 2 * x;
  dst[y * dstPitch + x] = (block[0] + block[1] + block[srcPitch] + block[srcPitch + 1] + 2) >> 2;
}
