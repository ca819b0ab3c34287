#define BLOCK 8
#define RANGE 3

// Full-search motion estimation. A work-item finds the best vector of one block.
__kernel void block_match(__global const uchar* current, __global const uchar* reference, __global short2* vectors,
                          __global uint* costs, int width, int height) {
  int blockX = get_global_id(0) * BLOCK;
  int blockY = get_global_id(1) * BLOCK;

  uint bestCost = UINT_MAX;
  short2 best = (short2)(0, 0);
  for (int dy = -RANGE; dy <= RANGE; dy++) {
    for (int dx = -RANGE; dx <= RANGE; dx++) {
      int x = blockX + dx;
      int y = blockY + dy;
      if (x < 0 || y < 0 || x + BLOCK > width || y + BLOCK > height) continue;

      // The sum of absolute differences.
      uint cost = 0;
      for (int row = 0; row < BLOCK; row++) {
        for (int column = 0; column < BLOCK; column++) {
          cost +=
              abs_diff(current[(blockY + row) * width + blockX + column], reference[(y + row) * width + x + column]);
        }
      }
      if (cost < bestCost) {
        bestCost = cost;
        best = (short2)(dx, dy);
      }
    }
  }
  int block = get_global_id(1) * get_global_size(0) + get_global_id(0);
  vectors[block] = best;
  costs[block] = bestCost;
}
