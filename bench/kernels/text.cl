// Text, tables and small machines.

kernel void find_words(global const uchar *text, global const uchar *words, global const int *starts,
                       global int *found, int count) {
  int position = get_global_id(0), match = -1;
  for (int word = 0; word < count && match < 0; word++) {
    int length = starts[word + 1] - starts[word], i = 0;
    while (i < length && text[position + i] == words[starts[word] + i]) i++;
    if (i == length) match = word;
  }
  found[position] = match;
}

kernel void edit_distance(global const uchar *names, global const int *lengths, global const uchar *wanted,
                          global int *distances, int wantedLength) {
  int name = get_global_id(0), row[33];
  for (int j = 0; j <= wantedLength; j++) row[j] = j;
  for (int i = 0; i < lengths[name]; i++) {
    uchar letter = names[name * 32 + i];
    int diagonal = row[0];
    row[0] = i + 1;
    for (int j = 1; j <= wantedLength; j++) {
      int best = min(min(row[j], row[j - 1]) + 1, diagonal + (letter != wanted[j - 1]));
      diagonal = row[j];
      row[j] = best;
    }
  }
  distances[name] = row[wantedLength];
}

kernel void automaton(global const uchar *text, global const ushort *moves, global int *accepted, int length) {
  global const uchar *own = text + get_global_id(0) * length;
  int state = 0, count = 0;
  for (int i = 0; i < length; i++) {
    state = moves[state * 32 + (own[i] & 31)];
    if (state < 4) count++;
  }
  accepted[get_global_id(0)] = count;
}

kernel void checksum(global const uchar *data, constant uint *table, global uint *sums, int length) {
  int block = get_global_id(0);
  uint sum = ~0u;
  for (int i = 0; i < length; i++) sum = table[(sum ^ data[block * length + i]) & 255] ^ sum >> 8;
  sums[block] = ~sum;
}

kernel void run_lengths(global const uchar *data, global uchar2 *runs, global int *counts, int length) {
  int first = get_global_id(0) * length, count = 0;
  for (int i = 0; i < length;) {
    uchar value = data[first + i];
    int end = i + 1;
    while (end < length && data[first + end] == value) end++;
    runs[first + count++] = (uchar2)(value, end - i);
    i = end;
  }
  counts[get_global_id(0)] = count;
}

#define OPERATIONS_4(n)                          \
  case n: total = total * (n + 5) + r[a]; break; \
  case n + 1: r[a] -= r[b] | (n); break;         \
  case n + 2: r[b] = (r[a] >> 3) + total; break; \
  case n + 3:                                    \
    if (r[a] & 4) seed ^= n;                     \
    break;
#define OPERATIONS_32(n) OPERATIONS_4(n) OPERATIONS_4(n + 4) OPERATIONS_4(n + 8) OPERATIONS_4(n + 12) \
  OPERATIONS_4(n + 16) OPERATIONS_4(n + 20) OPERATIONS_4(n + 24) OPERATIONS_4(n + 28)

// Each work-item runs a random program of its own.
kernel void register_machine(global uint *results, int steps) {
  uint r[8], seed = get_global_id(0), total = 0;
  for (int i = 0; i < 8; i++) r[i] = seed + i;
  for (int step = 0; step < steps; step++) {
    seed = seed * 747796405u + 2891336453u;
    uint a = seed >> 10 & 7, b = seed >> 14 & 7;
    switch (seed >> 25) { OPERATIONS_32(0) OPERATIONS_32(32) OPERATIONS_32(64) OPERATIONS_32(96) }
  }
  results[get_global_id(0)] = total + r[3];
}

// Each formula is evaluated at 256 points.
kernel void stack_machine(global const int *formulas, global const float *points, global float *results, int length) {
  int id = get_global_id(0), top = 0;
  float stack[24], x = points[id % 256];
  for (int i = 0; i < length; i++) {
    int word = formulas[id / 256 * length + i];
    switch (word & 15) {
      case 0: stack[top++] = x; break;
      case 1: stack[top++] = (word >> 4) * 0.01f; break;
      case 2: top--, stack[top - 1] += stack[top]; break;
      case 3: top--, stack[top - 1] -= stack[top]; break;
      case 4: top--, stack[top - 1] *= stack[top]; break;
      case 5: top--, stack[top - 1] = fmin(stack[top - 1], stack[top]); break;
      case 6: top--, stack[top - 1] = fmax(stack[top - 1], stack[top]); break;
      case 7: stack[top - 1] = -stack[top - 1]; break;
      case 8: stack[top - 1] = fabs(stack[top - 1]); break;
      default: stack[top - 1] = clamp(stack[top - 1], -1.0f, 1.0f);
    }
  }
  results[id] = stack[0];
}
