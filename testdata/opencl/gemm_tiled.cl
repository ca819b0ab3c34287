#define TILE 16

// C = A * B, for row-major matrices of m x k and k x n. A group shares one tile of each in local memory.
__kernel __attribute__((reqd_work_group_size(TILE, TILE, 1))) void gemm_tiled(__global const float* a,
                                                                              __global const float* b,
                                                                              __global float* c, int m, int n, int k) {
  __local float tileA[TILE][TILE];
  __local float tileB[TILE][TILE];
  int lx = get_local_id(0);
  int ly = get_local_id(1);
  int column = get_global_id(0);
  int row = get_global_id(1);

  float sum = 0.0f;
  for (int base = 0; base < k; base += TILE) {
    tileA[ly][lx] = row < m && base + lx < k ? a[row * k + base + lx] : 0.0f;
    tileB[ly][lx] = base + ly < k && column < n ? b[(base + ly) * n + column] : 0.0f;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int i = 0; i < TILE; i++) sum += tileA[ly][i] * tileB[i][lx];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  if (row < m && column < n) c[row * n + column] = sum;
}
