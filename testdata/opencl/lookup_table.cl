// Applies a tone curve.
__kernel void lookup_table(__global uchar* pixels, __constant uchar* curve) {
  size_t i = get_global_id(0);
  pixels[i] = curve[pixels[i]];
}
