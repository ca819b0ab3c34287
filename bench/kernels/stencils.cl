__kernel void box_bytes(__global const uchar* src, __global uchar* dst, int width, int height) {
  int x = get_global_id(0);
  int y = get_global_id(1);
  if (x < 1 || y < 1 || x >= width - 1 || y >= height - 1) return;
  int sum = 0;
  for (int dy = -1; dy <= 1; dy++)
    for (int dx = -1; dx <= 1; dx++) sum += src[(y + dy) * width + x + dx];
  dst[y * width + x] = sum / 9;
}

__kernel void box_rgb(__global const uchar* src, __global uchar* dst, int width, int height) {
  int x = get_global_id(0);
  int y = get_global_id(1);
  if (x < 1 || y < 1 || x >= width - 1 || y >= height - 1) return;
  for (int c = 0; c < 3; c++) {
    float sum = 0;
    for (int dy = -1; dy <= 1; dy++)
      for (int dx = -1; dx <= 1; dx++) sum += src[((y + dy) * width + x + dx) * 3 + c];
    dst[(y * width + x) * 3 + c] = (uchar)(sum * (1.0f / 9) + 0.5f);
  }
}

__kernel void sobel(__global const uchar* src, __global uchar* dst, int width, int height) {
  int x = get_global_id(0);
  int y = get_global_id(1);
  if (x >= width || y >= height) return;
  int i = y * width + x;
  if (x == 0 || y == 0 || x == width - 1 || y == height - 1) {
    dst[i] = 0;
    return;
  }
  int gx = src[i - width + 1] + 2 * src[i + 1] + src[i + width + 1] - src[i - width - 1] - 2 * src[i - 1] -
           src[i + width - 1];
  int gy = src[i + width - 1] + 2 * src[i + width] + src[i + width + 1] - src[i - width - 1] - 2 * src[i - width] -
           src[i - width + 1];
  dst[i] = min(abs(gx) + abs(gy), 255u);
}

__kernel void convolve_floats(__global const float* src, __global float* dst, __constant float* weights, int width,
                              int height) {
  int x = get_global_id(0);
  int y = get_global_id(1);
  if (x >= width || y >= height) return;
  float sum = 0;
  for (int dy = -2; dy <= 2; dy++) {
    for (int dx = -2; dx <= 2; dx++) {
      int sx = clamp(x + dx, 0, width - 1);
      int sy = clamp(y + dy, 0, height - 1);
      sum += src[sy * width + sx] * weights[(dy + 2) * 5 + dx + 2];
    }
  }
  dst[y * width + x] = sum;
}

__kernel void blur_radius(__global const uchar4* src, __global uchar4* dst, int width, int height, int radius) {
  int x = get_global_id(0);
  int y = get_global_id(1);
  uint4 sum = 0;
  uint count = 0;
  for (int j = y - radius; j <= y + radius; j++) {
    for (int i = x - radius; i <= x + radius; i++) {
      if (i >= 0 && i < width && j >= 0 && j < height) {
        sum += convert_uint4(src[j * width + i]);
        count++;
      }
    }
  }
  dst[y * width + x] = convert_uchar4(sum / count);
}

#define ORDER(a, b)        \
  {                        \
    uchar low = min(a, b); \
    b = max(a, b);         \
    a = low;               \
  }

__kernel void median(__global const uchar* src, __global uchar* dst, int width, int height) {
  int x = get_global_id(0);
  int y = get_global_id(1);
  uchar v[9];
  int n = 0;
  for (int dy = -1; dy <= 1; dy++)
    for (int dx = -1; dx <= 1; dx++) v[n++] = src[clamp(y + dy, 0, height - 1) * width + clamp(x + dx, 0, width - 1)];
  for (int i = 0; i < 5; i++)
    for (int j = i + 1; j < 9; j++) ORDER(v[i], v[j]);
  dst[y * width + x] = v[4];
}

__kernel void bilateral(__global const float* src, __global float* dst, int width, int height, int radius,
                        float spaceScale, float rangeScale) {
  int x = get_global_id(0);
  int y = get_global_id(1);
  float centre = src[y * width + x];
  float sum = 0;
  float total = 0;
  for (int dy = -radius; dy <= radius; dy++) {
    for (int dx = -radius; dx <= radius; dx++) {
      float value = src[min(max(y + dy, 0), height - 1) * width + min(max(x + dx, 0), width - 1)];
      float weight = exp(-(dx * dx + dy * dy) * spaceScale - (value - centre) * (value - centre) * rangeScale);
      sum += weight * value;
      total += weight;
    }
  }
  dst[y * width + x] = sum / total;
}

__kernel void heat_3d(__global const float* in, __global float* out, int nx, int ny, int nz, float rate) {
  int x = get_global_id(0);
  int y = get_global_id(1);
  int z = get_global_id(2);
  if (x > 0 && y > 0 && z > 0 && x < nx - 1 && y < ny - 1 && z < nz - 1) {
    int i = (z * ny + y) * nx + x;
    float around = in[i - 1] + in[i + 1] + in[i - nx] + in[i + nx] + in[i - nx * ny] + in[i + nx * ny];
    out[i] = in[i] + rate * (around - 6 * in[i]);
  }
}
