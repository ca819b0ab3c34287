// Luma from packed RGB bytes.
__kernel void rgb_to_grey(__global const uchar* rgb, __global uchar* grey) {
  size_t i = get_global_id(0);
  uchar red = rgb[3 * i];
  uchar green = rgb[3 * i + 1];
  uchar blue = rgb[3 * i + 2];
  grey[i] = (77 * red + 150 * green + 29 * blue + 128) >> 8;
}
