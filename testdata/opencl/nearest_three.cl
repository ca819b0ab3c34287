#define KEPT 3

// The indices of the three points nearest to each query, by insertion into a short sorted list.
__kernel void nearest_three(__global const int2* queries, __global const int2* points, int count,
                            __global int* nearest) {
  int id = get_global_id(0);
  int distances[KEPT] = {INT_MAX, INT_MAX, INT_MAX};
  int indices[KEPT] = {-1, -1, -1};

  for (int i = 0; i < count; i++) {
    int2 delta = points[i] - queries[id];
    int squared = delta.x * delta.x + delta.y * delta.y;
    if (squared >= distances[KEPT - 1]) continue;

    int slot = KEPT - 1;
    for (; slot > 0 && distances[slot - 1] > squared; slot--) {
      distances[slot] = distances[slot - 1];
      indices[slot] = indices[slot - 1];
    }
    distances[slot] = squared;
    indices[slot] = i;
  }
  for (int i = 0; i < KEPT; i++) nearest[id * KEPT + i] = indices[i];
}
