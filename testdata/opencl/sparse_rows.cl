// y = A * x, for a matrix in compressed sparse rows.
__kernel void sparse_rows(__global const int* rowStarts, __global const int* columns, __global const float* values,
                          __global const float* x, __global float* y) {
  int row = get_global_id(0);
  float sum = 0.0f;
  for (int i = rowStarts[row]; i < rowStarts[row + 1]; i++) sum += values[i] * x[columns[i]];
  y[row] = sum;
}
