// Rotates and zooms a picture about its centre. The host's sampler decides on filtering and on the edges.
__kernel void warp_image(__read_only image2d_t src, sampler_t sampler, __write_only image2d_t dst, float angle,
                         float zoom) {
  int2 position = (int2)(get_global_id(0), get_global_id(1));
  float2 offset = (convert_float2(position) + 0.5f) / convert_float2(get_image_dim(dst)) - 0.5f;
  float2 turned =
      (float2)(offset.x * cos(angle) - offset.y * sin(angle), offset.x * sin(angle) + offset.y * cos(angle));
  write_imagef(dst, position, read_imagef(src, sampler, turned / zoom + 0.5f));
}
