// Loop nests as they come from Fortran or a textbook, with their sums in global memory.

kernel void product_in_place(global const float *a, global const float *b, global float *c, int n, float scale) {
  int j = get_global_id(0), i = get_global_id(1);
  if (i >= n || j >= n) return;
  c[i * n + j] *= 0.5f;
  for (int k = 0; k < n; k++) c[i * n + j] += scale * a[i * n + k] * b[k * n + j];
}

kernel void rank_update(global const float *a, global float *c, int n) {
  int j = get_global_id(0), i = get_global_id(1);
  if (i < n && j <= i) {
    c[i * n + j] = 0;
    for (int k = 0; k < n; k++) c[i * n + j] += a[i * n + k] * a[j * n + k];
  }
}

kernel void covariance(global const float *data, global float *matrix, int columns, int rows) {
  int first = get_global_id(0);
  if (first >= columns) return;
  for (int second = first; second < columns; second++) {
    matrix[first * columns + second] = 0;
    for (int i = 0; i < rows; i++)
      matrix[first * columns + second] += data[i * columns + first] * data[i * columns + second];
    matrix[second * columns + first] = matrix[first * columns + second];
  }
}

kernel void two_products(global const float *a, global const float *b, global const float *x, global float *first,
                         global float *second, int n) {
  int i = get_global_id(0);
  if (i >= n) return;
  for (int j = 0; j < n; j++) {
    first[i] += a[i * n + j] * x[j];
    second[i] += b[i * n + j] * x[j];
  }
}

kernel void column_sums(global const float *a, global const float *x, global float *y, int n) {
  int j = get_global_id(0);
  if (j >= n) return;
  y[j] = 0;
  for (int i = 0; i < n; i++) y[j] += a[i * n + j] * x[i];
}

// One right-hand side for each work-item.
kernel void substitute(global const float *lower, global const float *sides, global float *x, int n, int count) {
  int side = get_global_id(0);
  for (int i = 0; i < n; i++) {
    float rest = sides[i * count + side];
    for (int j = 0; j < i; j++) rest -= lower[i * n + j] * x[j * count + side];
    x[i * count + side] = rest / (1 + lower[i * n + i]);
  }
}

kernel void softmax_rows(global const float *scores, global float *shares, int width) {
  global const float *row = scores + get_global_id(0) * width;
  global float *result = shares + get_global_id(0) * width;
  float highest = -INFINITY, total = 0;
  for (int i = 0; i < width; i++) highest = fmax(highest, row[i]);
  for (int i = 0; i < width; i++) total += result[i] = exp(row[i] - highest);
  for (int i = 0; i < width; i++) result[i] /= total;
}
