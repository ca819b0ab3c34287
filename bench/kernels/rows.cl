// Work-items that each deal with a whole row, or with wide vectors of their own.

kernel void embedding_bags(global const float *table, global const int *starts, global const int *ids,
                           global float *bags, int width) {
  int bag = get_global_id(0);
  for (int d = 0; d < width; d++) bags[bag * width + d] = 0;
  for (int i = starts[bag]; i < starts[bag + 1]; i++) {
    for (int d = 0; d < width; d++) bags[bag * width + d] += table[ids[i] * width + d];
  }
}

kernel void sparse_vectors(global const int *starts, global const int *columns, global const float *values,
                           global const float16 *x, global float16 *y) {
  int row = get_global_id(0);
  float16 sum = 0;
  for (int i = starts[row]; i < starts[row + 1]; i++) sum += values[i] * x[columns[i]];
  y[row] = sum;
}

kernel void quantised_rows(global const char *weights, global const char *x, global const float *scales,
                           global float *y, int length) {
  int row = get_global_id(0), sum = 0;
  for (int i = 0; i < length; i++) sum += weights[row * length + i] * x[i];
  y[row] = sum * scales[row];
}

kernel void eliminate(global const float *matrix, global float *reduced, int size, int pivot) {
  int row = get_global_id(0);
  if (row <= pivot || row >= size) return;
  float factor = matrix[row * size + pivot] / (1 + matrix[pivot * size + pivot]);
  for (int j = pivot; j < size; j++) reduced[row * size + j] = matrix[row * size + j] - factor * matrix[pivot * size + j];
}

kernel void normalise_rows(global const float *x, global const float *gains, global float *y, int length) {
  global const float *row = x + get_global_id(0) * length;
  float mean = 0, variance = 0;
  for (int i = 0; i < length; i++) mean += row[i];
  mean /= length;
  for (int i = 0; i < length; i++) variance += (row[i] - mean) * (row[i] - mean);
  float scale = rsqrt(variance / length + 1e-5f);
  for (int i = 0; i < length; i++) y[get_global_id(0) * length + i] = (row[i] - mean) * scale * gains[i];
}

// A handful of work-items share the whole array.
kernel void count_in_chunks(global const int *data, global int *counts, int share, int limit) {
  int first = get_global_id(0) * share, count = 0;
  for (int i = first; i < first + share; i++) count += data[i] < limit;
  counts[get_global_id(0)] = count;
}

kernel void strided_update(global const float *x, global const float *y, global float *z, int count, float a) {
  for (int i = get_global_id(0); i < count; i += get_global_size(0)) z[i] = a * x[i] + y[i];
}

kernel void strided_extremes(global const float *x, global float *extremes, int count) {
  local float best[256];
  int item = get_local_id(0);
  float own = 0;
  for (int i = get_global_id(0); i < count; i += get_global_size(0)) own = fmax(own, fabs(x[i]));
  best[item] = own;
  for (int step = 128; step > 0; step /= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (item < step) best[item] = fmax(best[item], best[item + step]);
  }
  if (item == 0) extremes[get_group_id(0)] = best[0];
}

kernel void three_diagonals(global const float *lower, global const float *middle, global const float *upper,
                            global const float *right, global float *x, int systems, int size) {
  int s = get_global_id(0);
  float c[64], d[64];
  c[0] = upper[s] / middle[s], d[0] = right[s] / middle[s];
  for (int i = 1; i < size; i++) {
    float m = middle[i * systems + s] - lower[i * systems + s] * c[i - 1];
    c[i] = upper[i * systems + s] / m;
    d[i] = (right[i * systems + s] - lower[i * systems + s] * d[i - 1]) / m;
  }
  float value = 0;
  for (int i = size - 1; i >= 0; i--) x[i * systems + s] = value = d[i] - c[i] * value;
}

#define MIX(a, b, c, d)                                                                       \
  a += b, d = rotate(d ^ a, (uint4)15), c += d, b = rotate(b ^ c, (uint4)11), a += b, \
      d = rotate(d ^ a, (uint4)9), c += d, b = rotate(b ^ c, (uint4)5)

// The blocks of a message are chained, so only whole messages can run side by side.
kernel void chained_blocks(global const uint4 *blocks, global const int *starts, global uint4 *digests) {
  int message = get_global_id(0);
  uint4 a = (uint4)(1, 2, 3, 4), b = a * 77, c = b * 77, d = c * 77;
  for (int block = starts[message]; block < starts[message + 1]; block++) {
    a ^= blocks[block];
    for (int round = 0; round < 4; round++) {
      MIX(a, b, c, d);
      b = b.yzwx, c = c.zwxy, d = d.wxyz;
      MIX(a, b, c, d);
      b = b.wxyz, c = c.zwxy, d = d.yzwx;
    }
  }
  digests[message] = a ^ b ^ c ^ d;
}

kernel void wide_series(global const float16 *x, global float *sums, int terms) {
  float16 own = x[get_global_id(0)], before = 1, current = own, sum = 0;
  for (int n = 1; n < terms; n++) {
    float16 next = 2 * own * current - before;
    before = current, current = next;
    sum += next * (1.0f / n);
  }
  sums[get_global_id(0)] = dot(sum.lo.lo + sum.lo.hi + sum.hi.lo + sum.hi.hi, (float4)1);
}

kernel void long_products(global const uint *a, global const uint *b, global uint *products) {
  int id = get_global_id(0);
  uint product[32] = {0};
  for (int i = 0; i < 16; i++) {
    ulong carry = 0;
    for (int j = 0; j < 16; j++) {
      carry += (ulong)a[id * 16 + i] * b[id * 16 + j] + product[i + j];
      product[i + j] = carry;
      carry >>= 32;
    }
    product[i + 16] = carry;
  }
  for (int i = 0; i < 32; i++) products[id * 32 + i] = product[i];
}

kernel void substitute_bytes(global const uchar *blocks, global const uchar *box, global const uchar *keys,
                             global uchar *results) {
  uint state[16], next[16];
#pragma unroll
  for (int i = 0; i < 16; i++) state[i] = blocks[get_global_id(0) * 16 + i];
  for (int round = 0; round < 10; round++) {
#pragma unroll
    for (int i = 0; i < 16; i++) next[i] = box[state[i * 5 % 16]];
#pragma unroll
    for (int i = 0; i < 16; i++) state[i] = (next[i] + next[i ^ 1] + keys[round * 16 + i]) & 255;
  }
#pragma unroll
  for (int i = 0; i < 16; i++) results[get_global_id(0) * 16 + i] = state[i];
}

kernel void flat_convolution(global const float *x, global const float *weights, global float *y, int channels,
                             int size, int count) {
  int id = get_global_id(0);
  if (id >= count) return;
  int column = id % size, row = id / size % size, filter = id / (size * size);
  float sum = 0;
  for (int c = 0; c < channels; c++) {
    for (int j = -1; j <= 1; j++) {
      for (int i = -1; i <= 1; i++) {
        if (row + j >= 0 && row + j < size && column + i >= 0 && column + i < size)
          sum += x[(c * size + row + j) * size + column + i] * weights[(filter * channels + c) * 9 + j * 3 + i + 4];
      }
    }
  }
  y[id] = fmax(sum, 0.0f);
}
