// Doubles a 16-bit plane by repeating each sample.
__kernel void upsample_2x(__global const ushort* src, __global ushort* dst, int srcPitch, int dstPitch) {
  int x = get_global_id(0);
  int y = get_global_id(1);
  dst[y * dstPitch + x] = src[(y >> 1) * srcPitch + (x >> 1)];
}
