// A 3x3 box filter on packed RGB bytes. Pixels beyond the frame repeat the edge.
__kernel void box_filter_rgb(__global const uchar* src, __global uchar* dst, int width, int height) {
  int x = get_global_id(0);
  int y = get_global_id(1);
  if (x >= width || y >= height) return;

  for (int channel = 0; channel < 3; channel++) {
    int sum = 0;
    for (int dy = -1; dy <= 1; dy++) {
      for (int dx = -1; dx <= 1; dx++) {
        int column = clamp(x + dx, 0, width - 1);
        int row = clamp(y + dy, 0, height - 1);
        sum += src[(row * width + column) * 3 + channel];
      }
    }
    dst[(y * width + x) * 3 + channel] = sum / 9;
  }
}
