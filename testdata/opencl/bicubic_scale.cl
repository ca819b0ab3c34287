// The Catmull-Rom curve through four samples, at a fraction t between the middle two.
float cubic(float a, float b, float c, float d, float t) {
  return b + 0.5f * t * (c - a + t * (2.0f * a - 5.0f * b + 4.0f * c - d + t * (3.0f * (b - c) + d - a)));
}

__kernel void bicubic_scale(__global const uchar* src, int srcWidth, int srcHeight, __global uchar* dst, int dstWidth,
                            int dstHeight) {
  int x = get_global_id(0);
  int y = get_global_id(1);
  if (x >= dstWidth || y >= dstHeight) return;

  // Pixel centres line up, not pixel corners.
  float srcX = (x + 0.5f) * srcWidth / dstWidth - 0.5f;
  float srcY = (y + 0.5f) * srcHeight / dstHeight - 0.5f;
  int left = (int)floor(srcX);
  int top = (int)floor(srcY);

  float rows[4];
  for (int j = 0; j < 4; j++) {
    __global const uchar* line = src + clamp(top + j - 1, 0, srcHeight - 1) * srcWidth;
    float taps[4];
    for (int i = 0; i < 4; i++) taps[i] = line[clamp(left + i - 1, 0, srcWidth - 1)];
    rows[j] = cubic(taps[0], taps[1], taps[2], taps[3], srcX - left);
  }
  dst[y * dstWidth + x] = convert_uchar_sat_rte(cubic(rows[0], rows[1], rows[2], rows[3], srcY - top));
}
