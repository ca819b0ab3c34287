// The first pass of an integral image: each work-item accumulates along its own row.
__kernel void row_sums(__global const uchar* src, __global uint* sums, int width, int height) {
  int y = get_global_id(0);
  if (y >= height) return;

  uint total = 0;
  for (int x = 0; x < width; x++) {
    total += src[y * width + x];
    sums[y * width + x] = total;
  }
}
