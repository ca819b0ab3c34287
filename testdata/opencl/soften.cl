__constant sampler_t edge = CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;

// A 3x3 mean, with the arguments of FFmpeg's program_opencl filter.
__kernel void soften(__write_only image2d_t dst, uint frame,
                     __read_only image2d_t src) {
  int2 position = (int2)(get_global_id(0), get_global_id(1));

  float4 sum = 0.0f;
  for (int dy = -1; dy <= 1; dy++) {
    for (int dx = -1; dx <= 1; dx++) {
      sum += read_imagef(src, edge, position + (int2)(dx, dy));
    }
  }
  write_imagef(dst, position, sum * (1.0f / 9.0f));
}
