void order(uchar* low, uchar* high) {
  uchar smaller = min(*low, *high);
  *high = max(*low, *high);
  *low = smaller;
}

// Removes speckles. Five rounds of bubble sort are enough to settle the middle of nine values.
__kernel void median_3x3(__global const uchar* src, __global uchar* dst, int width, int height) {
  int x = get_global_id(0);
  int y = get_global_id(1);

  uchar window[9];
  for (int row = 0; row < 3; row++) {
    for (int column = 0; column < 3; column++) {
      window[row * 3 + column] = src[clamp(y + row - 1, 0, height - 1) * width + clamp(x + column - 1, 0, width - 1)];
    }
  }
  for (int round = 0; round < 5; round++) {
    for (int i = 0; i < 8 - round; i++) order(&window[i], &window[i + 1]);
  }
  dst[y * width + x] = window[4];
}
