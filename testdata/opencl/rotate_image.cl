__constant sampler_t nearest = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;

// Turns a plane a quarter clockwise.
__kernel void rotate_image(__read_only image2d_t src, __write_only image2d_t dst) {
  int2 position = (int2)(get_global_id(0), get_global_id(1));
  int2 size = get_image_dim(dst);
  if (position.x >= size.x || position.y >= size.y) return;
  write_imagef(dst, position, read_imagef(src, nearest, (int2)(position.y, size.x - 1 - position.x)));
}
