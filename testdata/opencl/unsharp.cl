__constant sampler_t edge = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;

// Sharpens a plane by adding back its difference from a 5x5 blur.
__kernel void unsharp(__read_only image2d_t src, __write_only image2d_t dst, float amount) {
  const float taps[5] = {1.0f, 4.0f, 6.0f, 4.0f, 1.0f};
  int2 position = (int2)(get_global_id(0), get_global_id(1));

  float blurred = 0.0f;
  for (int dy = -2; dy <= 2; dy++) {
    for (int dx = -2; dx <= 2; dx++) {
      blurred += taps[dy + 2] * taps[dx + 2] * read_imagef(src, edge, position + (int2)(dx, dy)).x;
    }
  }
  float centre = read_imagef(src, edge, position).x;
  float sharpened = centre + amount * (centre - blurred / 256.0f);
  write_imagef(dst, position, (float4)(sharpened, 0.0f, 0.0f, 1.0f));
}
