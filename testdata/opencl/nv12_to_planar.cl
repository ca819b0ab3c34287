// Splits an NV12 frame into Y, U and V planes. A work-item takes one chroma sample and its 2x2 luma samples.
__kernel void nv12_to_planar(__global const uchar* nv12, __global uchar* planeY, __global uchar* planeU,
                             __global uchar* planeV, int width, int height, int pitch) {
  int x = get_global_id(0);
  int y = get_global_id(1);
  if (2 * x >= width || 2 * y >= height) return;

  for (int row = 2 * y; row < 2 * y + 2; row++) {
    planeY[row * width + 2 * x] = nv12[row * pitch + 2 * x];
    planeY[row * width + 2 * x + 1] = nv12[row * pitch + 2 * x + 1];
  }
  __global const uchar* chroma = nv12 + height * pitch;
  planeU[y * (width / 2) + x] = chroma[y * pitch + 2 * x];
  planeV[y * (width / 2) + x] = chroma[y * pitch + 2 * x + 1];
}
