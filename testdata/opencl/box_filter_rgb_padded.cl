// A 3x3 box filter on packed RGB bytes, for a source that the host has padded by one pixel on each side.
__kernel void box_filter_rgb_padded(__global const uchar* src, __global uchar* dst, int srcPitch, int dstPitch) {
  int x = get_global_id(0);
  int y = get_global_id(1);

  float3 sum = 0.0f;
  for (int dy = 0; dy < 3; dy++) {
    for (int dx = 0; dx < 3; dx++) {
      sum += convert_float3(vload3(x + dx, src + (y + dy) * srcPitch));
    }
  }
  vstore3(convert_uchar3(sum * 0.1111f), x, dst + y * dstPitch);
}
