// Searches and walks whose length differs from one work-item to the next.

// A node is (x, y, mass, size), and `skips` says where the walk goes on once its subtree is dealt with.
kernel void far_field(global const float4 *nodes, global const int *skips, global const float2 *bodies,
                      global float2 *pulls, int nodeCount) {
  int body = get_global_id(0);
  float2 own = bodies[body], pull = 0;
  for (int n = 0; n < nodeCount;) {
    float4 node = nodes[n];
    float2 away = node.xy - own;
    float squared = dot(away, away) + 1e-4f;
    if (node.w * node.w < 0.5f * squared) {
      pull += away * (node.z * rsqrt(squared) / squared);
      n = skips[n];
    } else {
      n++;
    }
  }
  pulls[body] = pull;
}

kernel void relax_edges(global const int *starts, global const int *targets, global const int *weights,
                        global const int *distances, global int *next) {
  int vertex = get_global_id(0), own = distances[vertex];
  if (own > 300) return;
  for (int edge = starts[vertex]; edge < starts[vertex + 1]; edge++) {
    int target = targets[edge], through = own + weights[edge];
    if (through < next[target]) atomic_min(next + target, through);
  }
}

kernel void skip_search(global const uchar *text, constant uchar *pattern, constant int *shifts, global int *counts,
                        int patternLength, int share) {
  int position = get_global_id(0) * share, end = position + share, count = 0;
  while (position < end) {
    int i = patternLength - 1;
    while (i >= 0 && text[position + i] == pattern[i]) i--;
    if (i < 0) count++;
    position += shifts[text[position + patternLength - 1]];
  }
  counts[get_global_id(0)] = count;
}

kernel void trie_lookup(global const int *children, global const uchar *keys, global int *depths) {
  int key = get_global_id(0), node = 0, depth = 0;
  for (; depth < 32; depth++) {
    node = children[node * 4 + (keys[key * 32 + depth] & 3)];
    if (node < 0) break;
  }
  depths[key] = depth;
}

// Each work-item finishes a board of nine columns whose first four rows its number gives.
kernel void queens(global int *solutions) {
  uint id = get_global_id(0), columns[10], left[10], right[10], open[10];
  uint c = 0, l = 0, r = 0;
  int count = 0;
  for (int row = 0; row < 4; row++, id /= 9) {
    uint bit = 1u << id % 9;
    if (bit & (c | l | r)) {
      solutions[get_global_id(0)] = 0;
      return;
    }
    c |= bit, l = (l | bit) << 1, r = (r | bit) >> 1;
  }
  int depth = 0;
  columns[0] = c, left[0] = l, right[0] = r, open[0] = ~(c | l | r) & 511;
  while (depth >= 0) {
    if (open[depth] == 0) {
      depth--;
      continue;
    }
    uint bit = open[depth] & -open[depth];
    open[depth] ^= bit;
    c = columns[depth] | bit, l = (left[depth] | bit) << 1, r = (right[depth] | bit) >> 1;
    if (c == 511) {
      count++;
    } else {
      depth++;
      columns[depth] = c, left[depth] = l, right[depth] = r, open[depth] = ~(c | l | r) & 511;
    }
  }
  solutions[get_global_id(0)] = count;
}

kernel void common_divisor(global const uint *first, global const uint *second, global uint *divisors) {
  uint a = first[get_global_id(0)], b = second[get_global_id(0)];
  while (b != 0) {
    uint rest = a % b;
    a = b, b = rest;
  }
  divisors[get_global_id(0)] = a;
}

// Few cells are hot, and each of those takes long.
kernel void hot_cells(global const float *heat, global float *rates, int count) {
  int cell = get_global_id(0);
  if (cell >= count) return;
  float t = heat[cell], rate = 0;
  if (t > 0.92f) {
    for (int species = 1; species <= 12; species++) rate += exp(-species / t) * log(1 + t * species);
  }
  rates[cell] = rate;
}

kernel void newton_basins(global int *steps, int width) {
  int id = get_global_id(0), step = 0;
  float x = (id * 37 % width) * 2.0f / width - 1.01f, y = (id / width) * 2.0f / width - 1.01f;
  for (; step < 200; step++) {
    float xx = x * x - y * y, yy = 2 * x * y, scale = 1 / (3 * (xx * xx + yy * yy));
    float nextX = 2 * x / 3 + xx * scale, nextY = 2 * y / 3 - yy * scale;
    if (fabs(nextX - x) + fabs(nextY - y) < 1e-3f) break;
    x = nextX, y = nextY;
  }
  steps[id] = step;
}

// Each entry of the table holds a symbol and the length of its code.
kernel void decode_prefixes(global const uint *words, global const ushort *table, global uchar *symbols, int count) {
  int stream = get_global_id(0);
  uint bit = stream * count * 12;
  for (int i = 0; i < count; i++) {
    ulong window = upsample(words[bit / 32 + 1], words[bit / 32]);
    ushort entry = table[window >> bit % 32 & 2047];
    symbols[stream * count + i] = entry;
    bit += entry >> 8;
  }
}

kernel void jumping_machine(global const uchar4 *program, global int *results, int fuel) {
  int r[4] = {get_global_id(0), 1, 7, 0}, pc = 0;
  while (fuel-- > 0) {
    uchar4 in = program[pc++ & 63];
    int a = r[in.y & 3], b = r[in.z & 3];
    switch (in.x) {
      case 0: r[in.y & 3] = a + b; break;
      case 1: r[in.y & 3] = a - b; break;
      case 2: r[in.y & 3] = (uint)a * (b | 1); break;
      case 3: r[in.y & 3] = a ^ b >> 3; break;
      case 4: r[in.y & 3] = a + in.w; break;
      case 5: pc = a & 4 ? in.w : pc; break;
      case 6: pc = a < b ? in.w : pc; break;
      default: fuel -= a & 7;
    }
  }
  results[get_global_id(0)] = r[0] ^ r[3];
}
