__constant sampler_t nearest = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;
__constant sampler_t linear = CLK_NORMALIZED_COORDS_TRUE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_LINEAR;

__kernel void image_sharpen(__read_only image2d_t src, __write_only image2d_t dst, float amount) {
  int2 p = (int2)(get_global_id(0), get_global_id(1));
  float4 centre = read_imagef(src, nearest, p);
  float4 around = read_imagef(src, nearest, p + (int2)(-1, 0)) + read_imagef(src, nearest, p + (int2)(1, 0)) +
                  read_imagef(src, nearest, p + (int2)(0, -1)) + read_imagef(src, nearest, p + (int2)(0, 1));
  write_imagef(dst, p, centre + amount * (4 * centre - around));
}

__kernel void image_resize(__read_only image2d_t src, __write_only image2d_t dst) {
  int2 p = (int2)(get_global_id(0), get_global_id(1));
  float2 position = (convert_float2(p) + 0.5f) / convert_float2(get_image_dim(dst));
  write_imagef(dst, p, read_imagef(src, linear, position));
}
