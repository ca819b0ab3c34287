// The gradient's magnitude. The outermost pixels have no full neighbourhood and become black.
__kernel void sobel(__global const uchar* src, __global uchar* dst, int width, int height) {
  int x = get_global_id(0);
  int y = get_global_id(1);
  if (x >= width || y >= height) return;

  int i = y * width + x;
  if (x == 0 || y == 0 || x == width - 1 || y == height - 1) {
    dst[i] = 0;
    return;
  }
  int left = src[i - width - 1] + 2 * src[i - 1] + src[i + width - 1];
  int right = src[i - width + 1] + 2 * src[i + 1] + src[i + width + 1];
  int above = src[i - width - 1] + 2 * src[i - width] + src[i - width + 1];
  int below = src[i + width - 1] + 2 * src[i + width] + src[i + width + 1];
  dst[i] = min(abs(right - left) + abs(below - above), 255u);
}
