__constant float weights[5] = {0.0625f, 0.25f, 0.375f, 0.25f, 0.0625f};

// A Gaussian blur that treats everything beyond the plane as zero.
__kernel void gaussian_5x5(__global const float* src, __global float* dst, int width, int height) {
  int x = get_global_id(0);
  int y = get_global_id(1);
  if (x >= width || y >= height) return;

  float sum = 0.0f;
  for (int dy = -2; dy <= 2; dy++) {
    for (int dx = -2; dx <= 2; dx++) {
      int column = x + dx;
      int row = y + dy;
      if (column >= 0 && column < width && row >= 0 && row < height) {
        sum += weights[dy + 2] * weights[dx + 2] * src[row * width + column];
      }
    }
  }
  dst[y * width + x] = sum;
}
