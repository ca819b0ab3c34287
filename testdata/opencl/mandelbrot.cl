// Fused multiply-adds would move the boundary between devices.
#pragma OPENCL FP_CONTRACT OFF

// Counts the steps until a point escapes.
__kernel void mandelbrot(__global ushort* steps, float2 corner, float scale, int limit) {
  int x = get_global_id(0);
  int y = get_global_id(1);
  float2 c = corner + scale * (float2)(x, y);

  float2 z = 0.0f;
  int step = 0;
  while (step < limit) {
    float2 squared = z * z;
    if (squared.x + squared.y > 4.0f) break;
    z = (float2)(squared.x - squared.y, 2.0f * z.x * z.y) + c;
    step++;
  }
  steps[y * get_global_size(0) + x] = step;
}
