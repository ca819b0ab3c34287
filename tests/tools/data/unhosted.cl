// Kernels for `cl2cm check`. Those with OURS go wrong on purpose on one side.
#ifdef __CL2CM__
#define OURS 1
#else
#define OURS 0
#endif

kernel void slope(global const uchar* src, global uchar* dst, int width, int height, int pitch) {
  int x = get_global_id(0), y = get_global_id(1);
  if (x >= width || y >= height) return;
  dst[y * pitch + x] = abs(src[y * pitch + min(x + 1, width - 1)] - src[y * pitch + max(x - 1, 0)]) + 17;
}

kernel void wrong_when_odd(global const int* in, global int* out, int count) {
  int i = get_global_id(0);
  if (i < count) out[i] = in[i] + (OURS && count % 2 != 0 && i == count - 1);
}

kernel void sparse_product(global const int* starts, global const int* columns, global const float* x, global float* y,
                           int rows) {
  int row = get_global_id(0);
  if (row >= rows) return;
  float sum = 0;
  for (int k = starts[row]; k < starts[row + 1]; ++k) sum += x[columns[k]];
  y[row] = sum;
}

// It is valid only in groups of 128.
kernel void group_sums(global const int* in, global int* out, local int* part) {
  int id = get_local_id(0);
  part[id] = in[get_global_id(0)];
  for (int step = 64; step > 0; step /= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (id < step) part[id] += part[id + step];
  }
  if (id == 0) out[get_group_id(0)] = part[0];
}

// Rounding is amplified far beyond any fixed tolerance.
kernel void cancels(global const float* in, global float* out) {
  int i = get_global_id(0);
  float product = in[i] * 0.3f;
  out[i] = 1e4f * (OURS ? fma(in[i], 0.3f, -product) : 0) + (in[i] * 1e4f / 3 - in[i] * 3333.33f);
}

kernel void races(global int* out) { out[get_global_id(0) / 2] = get_global_id(0); }

kernel void needs_key(global int* out, int key) {
  int table[4] = {1, 2, 3, 4};
  out[get_global_id(0)] = table[key - 7770];
}

// Only the given data makes the two sides differ.
kernel void marks_value(global const float* in, global int* out) {
  int i = get_global_id(0);
  out[i] = OURS && in[i] == 200;
}

kernel void marks_red(read_only image2d_t src, write_only image2d_t dst) {
  int2 at = (int2)(get_global_id(0), get_global_id(1));
  float4 color = read_imagef(src, at);
  write_imagef(dst, at, OURS && all(color == (float4)(1, 0, 0, 1)) ? 0 : color);
}
