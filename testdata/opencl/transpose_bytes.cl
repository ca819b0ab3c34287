// Swaps the rows and columns of an 8-bit plane.
__kernel void transpose_bytes(__global const uchar* src, __global uchar* dst, int width, int height) {
  int x = get_global_id(0);
  int y = get_global_id(1);
  if (x < width && y < height) dst[x * height + y] = src[y * width + x];
}
