// y = a * x + y
__kernel void saxpy(__global const float* x, __global float* y, float a, int count) {
  int i = get_global_id(0);
  if (i < count) y[i] = a * x[i] + y[i];
}
