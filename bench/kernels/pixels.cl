__kernel void rgba_to_grey(__global const uchar4* src, __global uchar* dst) {
  size_t i = get_global_id(0);
  float4 pixel = convert_float4(src[i]);
  dst[i] = convert_uchar_sat(0.299f * pixel.x + 0.587f * pixel.y + 0.114f * pixel.z + 0.5f);
}

__kernel void nv12_to_rgba(__global const uchar* luma, __global const uchar* chroma, __global uchar4* dst, int width) {
  int x = get_global_id(0);
  int y = get_global_id(1);
  int c = 298 * (luma[y * width + x] - 16) + 128;
  int u = chroma[(y / 2) * width + (x / 2) * 2] - 128;
  int v = chroma[(y / 2) * width + (x / 2) * 2 + 1] - 128;
  int r = (c + 409 * v) >> 8;
  int g = (c - 100 * u - 208 * v) >> 8;
  int b = (c + 516 * u) >> 8;
  dst[y * width + x] = (uchar4)(clamp(r, 0, 255), clamp(g, 0, 255), clamp(b, 0, 255), 255);
}

__kernel void lookup_table(__global const uchar* src, __global uchar* dst, __constant uchar* table, int count) {
  int i = get_global_id(0);
  if (i < count) dst[i] = table[src[i]];
}

__kernel void transpose_bytes(__global const uchar* src, __global uchar* dst, int width, int height) {
  int x = get_global_id(0);
  int y = get_global_id(1);
  if (x < width && y < height) dst[x * height + y] = src[y * width + x];
}

__kernel void transpose_tiled(__global const float* src, __global float* dst, int width, int height) {
  __local float tile[16][17];
  int lx = get_local_id(0);
  int ly = get_local_id(1);
  int x = get_group_id(0) * 16;
  int y = get_group_id(1) * 16;
  if (x + lx < width && y + ly < height) tile[ly][lx] = src[(y + ly) * width + x + lx];
  barrier(CLK_LOCAL_MEM_FENCE);
  if (y + lx < height && x + ly < width) dst[(x + ly) * height + y + lx] = tile[lx][ly];
}

__kernel void block_match(__global const uchar* current, __global const uchar* previous, __global int2* motion,
                          int width, int height) {
  int bx = get_global_id(0) * 8;
  int by = get_global_id(1) * 8;
  uint best = UINT_MAX;
  int2 vector = 0;
  for (int dy = -3; dy <= 3; dy++) {
    for (int dx = -3; dx <= 3; dx++) {
      if (bx + dx < 0 || by + dy < 0 || bx + dx + 8 > width || by + dy + 8 > height) continue;
      uint sad = 0;
      for (int y = 0; y < 8; y++)
        for (int x = 0; x < 8; x++)
          sad += abs_diff(current[(by + y) * width + bx + x], previous[(by + dy + y) * width + bx + dx + x]);
      if (sad < best) {
        best = sad;
        vector = (int2)(dx, dy);
      }
    }
  }
  motion[get_global_id(1) * get_global_size(0) + get_global_id(0)] = vector;
}

__kernel void scale_bilinear(__global const uchar* src, __global uchar* dst, int srcWidth, int srcHeight, float step) {
  int x = get_global_id(0);
  int y = get_global_id(1);
  float fx = x * step;
  float fy = y * step;
  int x0 = (int)fx;
  int y0 = (int)fy;
  int x1 = min(x0 + 1, srcWidth - 1);
  int y1 = min(y0 + 1, srcHeight - 1);
  float top = mix((float)src[y0 * srcWidth + x0], (float)src[y0 * srcWidth + x1], fx - x0);
  float bottom = mix((float)src[y1 * srcWidth + x0], (float)src[y1 * srcWidth + x1], fx - x0);
  dst[y * get_global_size(0) + x] = convert_uchar_sat_rte(mix(top, bottom, fy - y0));
}
