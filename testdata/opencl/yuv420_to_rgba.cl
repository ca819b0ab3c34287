// BT.601 video range to full-range RGBA, in 8-bit fixed point.
__kernel void yuv420_to_rgba(__global const uchar* planeY, __global const uchar* planeU, __global const uchar* planeV,
                             __global uchar4* rgba, int width, int chromaPitch) {
  int x = get_global_id(0);
  int y = get_global_id(1);

  int luma = 298 * (planeY[y * width + x] - 16) + 128;
  int u = planeU[y / 2 * chromaPitch + x / 2] - 128;
  int v = planeV[y / 2 * chromaPitch + x / 2] - 128;
  int4 colour = (int4)(luma + 409 * v, luma - 100 * u - 208 * v, luma + 516 * u, 255 << 8);
  rgba[y * width + x] = convert_uchar4_sat(colour >> 8);
}
