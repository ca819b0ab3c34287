// Graphs, trees and sparse data: loops whose length depends on what they read.

kernel void frontier_step(global const int *starts, global const int *targets, global const int *levels,
                          global int *reached, int level, int count) {
  int vertex = get_global_id(0);
  if (vertex >= count || levels[vertex] != level) return;
  for (int edge = starts[vertex]; edge < starts[vertex + 1]; edge++) {
    int target = targets[edge];
    if (levels[target] < 0) reached[target] = level + 1;
  }
}

kernel void page_rank(global const int *starts, global const int *sources, global const float *ranks,
                      global const int *degrees, global float *next, int count) {
  int vertex = get_global_id(0);
  if (vertex >= count) return;
  float sum = 0;
  for (int edge = starts[vertex]; edge < starts[vertex + 1]; edge++) {
    int source = sources[edge];
    sum += ranks[source] / degrees[source];
  }
  next[vertex] = 0.15f / count + 0.85f * sum;
}

kernel void common_neighbours(global const int *starts, global const int *targets, global const int2 *pairs,
                              global int *counts) {
  int2 pair = pairs[get_global_id(0)];
  int i = starts[pair.x], iEnd = starts[pair.x + 1], j = starts[pair.y], jEnd = starts[pair.y + 1], shared = 0;
  while (i < iEnd && j < jEnd) {
    int a = targets[i], b = targets[j];
    if (a == b) shared++;
    if (a <= b) i++;
    if (b <= a) j++;
  }
  counts[get_global_id(0)] = shared;
}

// Node n has the children 2n + 1 and 2n + 2, and a box as (left, top, right, bottom).
kernel void box_tree(global const float4 *boxes, global const float2 *points, global int *hits, int firstLeaf,
                     float reach) {
  float2 point = points[get_global_id(0)];
  int stack[32], depth = 0, found = 0;
  stack[depth++] = 0;
  while (depth > 0) {
    int node = stack[--depth];
    float4 box = boxes[node];
    if (point.x + reach < box.x || point.y + reach < box.y || point.x - reach > box.z || point.y - reach > box.w)
      continue;
    if (node >= firstLeaf) {
      found++;
    } else {
      stack[depth++] = 2 * node + 2;
      stack[depth++] = 2 * node + 1;
    }
  }
  hits[get_global_id(0)] = found;
}

// A feature below zero marks a leaf, whose threshold is its vote.
kernel void forest(global const int *features, global const float *thresholds, global const float *samples,
                   global float *votes, int trees, int nodes, int width) {
  int sample = get_global_id(0);
  float vote = 0;
  for (int tree = 0; tree < trees; tree++) {
    int node = 0, feature;
    while ((feature = features[tree * nodes + node]) >= 0)
      node = 2 * node + (samples[sample * width + feature] < thresholds[tree * nodes + node] ? 1 : 2);
    vote += thresholds[tree * nodes + node];
  }
  votes[sample] = vote;
}

kernel void hash_probe(global const uint *slots, global const uint *keys, global int *places, uint mask) {
  uint key = keys[get_global_id(0)];
  int place = -1;
  for (uint slot = key * 2654435761u >> 12 & mask; slots[slot] != 0; slot = (slot + 1) & mask) {
    if (slots[slot] == key) {
      place = slot;
      break;
    }
  }
  places[get_global_id(0)] = place;
}

kernel void find_roots(global const int *parents, global int *roots) {
  int node = get_global_id(0);
  while (parents[node] != node) node = parents[node];
  roots[get_global_id(0)] = node;
}

kernel void padded_rows(global const int *columns, global const float *values, global const int *lengths,
                        global const float *x, global float *y, int rows) {
  int row = get_global_id(0);
  if (row >= rows) return;
  float sum = 0;
  for (int i = 0; i < lengths[row]; i++) sum += values[i * rows + row] * x[columns[i * rows + row]];
  y[row] = sum;
}

// Thirty-two work-items share each row.
kernel void shared_rows(global const int *starts, global const int *columns, global const float *values,
                        global const float *x, global float *y) {
  local float sums[128];
  int item = get_local_id(0), lane = item & 31, row = get_global_id(0) / 32;
  float sum = 0;
  for (int i = starts[row] + lane; i < starts[row + 1]; i += 32) sum += values[i] * x[columns[i]];
  sums[item] = sum;
  for (int step = 16; step > 0; step /= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (lane < step) sums[item] += sums[item + step];
  }
  if (lane == 0) y[row] = sums[item];
}
