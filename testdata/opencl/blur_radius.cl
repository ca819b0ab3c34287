// The horizontal half of a box blur whose radius the user picks.
__kernel void blur_radius(__global const uchar4* src, __global uchar4* dst, int width, int radius) {
  int x = get_global_id(0);
  int y = get_global_id(1);
  __global const uchar4* row = src + y * width;

  uint4 sum = 0;
  for (int dx = -radius; dx <= radius; dx++) sum += convert_uint4(row[clamp(x + dx, 0, width - 1)]);
  dst[y * width + x] = convert_uchar4(sum / (uint)(2 * radius + 1));
}
