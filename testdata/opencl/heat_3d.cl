// One explicit step of heat diffusion. The host launches over the inner cells with a global offset of one.
__kernel void heat_3d(__global const float* before, __global float* after, int nx, int ny, float rate) {
  size_t i = (get_global_id(2) * ny + get_global_id(1)) * nx + get_global_id(0);
  float neighbours =
      before[i - 1] + before[i + 1] + before[i - nx] + before[i + nx] + before[i - nx * ny] + before[i + nx * ny];
  after[i] = before[i] + rate * (neighbours - 6.0f * before[i]);
}
