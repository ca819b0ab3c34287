// A horizontal box blur whose cost does not grow with its radius. One work-item slides a window along each row.
__kernel void sliding_mean(__global const uchar* src, __global uchar* dst, int width, int radius) {
  int row = get_global_id(0) * width;
  int sum = 0;
  for (int x = 0; x < min(radius, width); x++) sum += src[row + x];

  // Pixels outside the row count as black.
  for (int x = 0; x < width; x++) {
    if (x + radius < width) sum += src[row + x + radius];
    if (x > radius) sum -= src[row + x - radius - 1];
    dst[row + x] = sum / (2 * radius + 1);
  }
}
