// From one coordinate to pixel indices, as a sampler's bits ask. An index may lie outside the image: the fetch clamps
// it, and gives the border colour if the sampler has one.

HELPER int addressMode(int sampler) {
  return sampler & (CLK_ADDRESS_CLAMP_TO_EDGE | CLK_ADDRESS_CLAMP | CLK_ADDRESS_REPEAT | CLK_ADDRESS_MIRRORED_REPEAT);
}

// Programs do read outside the image with CLK_ADDRESS_NONE, and POCL gives them the border colour.
HELPER bool hasBorder(int sampler) {
  return (addressMode(sampler) == CLK_ADDRESS_CLAMP) | (addressMode(sampler) == CLK_ADDRESS_NONE);
}

HELPER int clampIndex(int index, int size) { return min(max(index, 0), size - 1); }
HELPER bool isInside(int index, int size) { return (index >= 0) & (index < size); }

// Keeps a coordinate within the range of int.
HELPER float bounded(float u) { return fmin(fmax(u, -0x1p30f), 0x1p30f); }

HELPER float toPixels(int sampler, float s, int size) {
  if (!(sampler & CLK_NORMALIZED_COORDS_TRUE)) return bounded(s);
  if (addressMode(sampler) == CLK_ADDRESS_REPEAT) return (s - floor(s)) * size;
  if (addressMode(sampler) == CLK_ADDRESS_MIRRORED_REPEAT) return fabs(s - 2 * rint(0.5f * s)) * size;
  return bounded(s * size);
}

HELPER int wrap(int sampler, int index, int size) {
  if (addressMode(sampler) != CLK_ADDRESS_REPEAT) return index;
  return index < 0 ? size - 1 : index >= size ? 0 : index;
}

HELPER int nearestIndex(int sampler, float s, int size) {
  return wrap(sampler, (int)floor(toPixels(sampler, s, size)), size);
}

// The two indices that linear filtering blends, and the bits of the second one's weight.
HELPER int3 linearTaps(int sampler, float s, int size) {
  const float u = toPixels(sampler, s, size) - 0.5f;
  const int first = (int)floor(u);
  return (int3)(wrap(sampler, first, size), wrap(sampler, first + 1, size), as_int(u - floor(u)));
}

HELPER float secondWeight(int3 taps) { return as_float(taps.z); }
HELPER float firstWeight(int3 taps) { return 1 - secondWeight(taps); }

HELPER int layerIndex(float layer) { return (int)rint(bounded(layer)); }
