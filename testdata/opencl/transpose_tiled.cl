#define TILE 16

// Transposes through a tile in local memory, so that both the reads and the writes run along rows.
__kernel __attribute__((reqd_work_group_size(TILE, TILE, 1))) void transpose_tiled(__global const float* src,
                                                                                   __global float* dst, int width,
                                                                                   int height) {
  __local float tile[TILE][TILE + 1];  // the extra column avoids bank conflicts
  int lx = get_local_id(0);
  int ly = get_local_id(1);

  int x = get_group_id(0) * TILE + lx;
  int y = get_group_id(1) * TILE + ly;
  if (x < width && y < height) tile[ly][lx] = src[y * width + x];
  barrier(CLK_LOCAL_MEM_FENCE);

  x = get_group_id(1) * TILE + lx;
  y = get_group_id(0) * TILE + ly;
  if (x < height && y < width) dst[y * height + x] = tile[lx][ly];
}
