__kernel void saxpy(__global const float* x, __global float* y, float a, int count) {
  int i = get_global_id(0);
  if (i < count) y[i] = a * x[i] + y[i];
}

__kernel void gemm_naive(__global const float* a, __global const float* b, __global float* c, int n) {
  int column = get_global_id(0);
  int row = get_global_id(1);
  float sum = 0;
  for (int k = 0; k < n; k++) sum += a[row * n + k] * b[k * n + column];
  c[row * n + column] = sum;
}

#define TILE 16

__kernel void gemm_tiled(__global const float* a, __global const float* b, __global float* c, int n) {
  __local float tileA[TILE][TILE];
  __local float tileB[TILE][TILE];
  int lx = get_local_id(0);
  int ly = get_local_id(1);
  int column = get_global_id(0);
  int row = get_global_id(1);
  float sum = 0;
  for (int t = 0; t < n; t += TILE) {
    tileA[ly][lx] = a[row * n + t + lx];
    tileB[ly][lx] = b[(t + ly) * n + column];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int k = 0; k < TILE; k++) sum += tileA[ly][k] * tileB[k][lx];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  c[row * n + column] = sum;
}

__kernel void matrix_vector(__global const float* matrix, __global const float* x, __global float* y, int columns) {
  int row = get_global_id(0);
  float sum = 0;
  for (int k = 0; k < columns; k++) sum += matrix[row * columns + k] * x[k];
  y[row] = sum;
}

__kernel void sparse_rows(__global const int* rowStart, __global const int* columns, __global const float* values,
                          __global const float* x, __global float* y, int rows) {
  int row = get_global_id(0);
  if (row >= rows) return;
  float sum = 0;
  for (int k = rowStart[row]; k < rowStart[row + 1]; k++) sum += values[k] * x[columns[k]];
  y[row] = sum;
}

__kernel void row_walk(__global const uchar* src, __global uint* sums, int width) {
  int y = get_global_id(0);
  uint sum = 0;
  for (int x = 0; x < width; x++) {
    sum += src[y * width + x];
    sums[y * width + x] = sum;
  }
}

__kernel void column_walk(__global const float* src, __global float* dst, int width, int height, float alpha) {
  int x = get_global_id(0);
  float state = src[x];
  for (int y = 0; y < height; y++) {
    state += alpha * (src[y * width + x] - state);
    dst[y * width + x] = state;
  }
}
