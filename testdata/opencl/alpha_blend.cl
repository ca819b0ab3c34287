// Lays a picture with straight alpha over an opaque one.
__kernel void alpha_blend(__global const uchar4* overlay, __global uchar4* canvas, float opacity) {
  size_t i = get_global_id(1) * get_global_size(0) + get_global_id(0);
  float4 top = convert_float4(overlay[i]);
  float4 result = convert_float4(canvas[i]);
  result.xyz = mix(result.xyz, top.xyz, opacity * top.w / 255.0f);
  canvas[i] = convert_uchar4_sat_rte(result);
}
