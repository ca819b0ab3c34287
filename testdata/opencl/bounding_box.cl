// Finds the extent and the number of the pixels above a threshold. `box` holds left, top, right, bottom and count.
__kernel void bounding_box(__global const uchar* pixels, int width, uchar threshold, volatile __global int* box) {
  int x = get_global_id(0);
  int y = get_global_id(1);
  if (pixels[y * width + x] <= threshold) return;
  atomic_min(&box[0], x);
  atomic_min(&box[1], y);
  atomic_max(&box[2], x);
  atomic_max(&box[3], y);
  atomic_inc(&box[4]);
}
