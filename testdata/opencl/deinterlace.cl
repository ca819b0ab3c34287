// A row is combed where it sticks out from the rows above and below, in the same direction.
bool isCombed(int above, int centre, int below, int threshold) {
  int up = centre - above;
  int down = centre - below;
  return (up > threshold && down > threshold) || (up < -threshold && down < -threshold);
}

// Keeps one field, and rebuilds pixels of the other only where they both moved and comb.
__kernel void deinterlace(__global const uchar* current, __global const uchar* previous, __global uchar* dst, int width,
                          int height, int keptField, int threshold) {
  int x = get_global_id(0);
  int y = get_global_id(1);
  if (x >= width || y >= height) return;

  int i = y * width + x;
  int value = current[i];
  if ((y & 1) != keptField && y > 0 && y < height - 1) {
    int above = current[i - width];
    int below = current[i + width];
    bool moved = abs_diff(current[i], previous[i]) > threshold;
    if (moved && isCombed(above, value, below, threshold)) value = (above + below + 1) / 2;
  }
  dst[i] = value;
}
