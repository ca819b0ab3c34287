__constant sampler_t blackBorder = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP | CLK_FILTER_NEAREST;

// Each channel becomes the brightest of the pixel and its four neighbours.
__kernel void dilate_image(__read_only image2d_t src, __write_only image2d_t dst) {
  int x = get_global_id(0);
  int y = get_global_id(1);
  uint4 brightest = read_imageui(src, blackBorder, (int2)(x, y));
  brightest = max(brightest, read_imageui(src, blackBorder, (int2)(x - 1, y)));
  brightest = max(brightest, read_imageui(src, blackBorder, (int2)(x + 1, y)));
  brightest = max(brightest, read_imageui(src, blackBorder, (int2)(x, y - 1)));
  brightest = max(brightest, read_imageui(src, blackBorder, (int2)(x, y + 1)));
  write_imageui(dst, (int2)(x, y), brightest);
}
