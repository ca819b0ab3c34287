// The functions of one image type. Symbols do not spell access qualifiers, so one definition serves them all.
//   IMAGE        the type
//   AXES         how many coordinates are filtered
//   LAYERED      whether a layer follows them
//   COORD(T)     the type of its coordinates
//   TO_XYZ(T, c) those coordinates as a T3, with the layer in z

BUILTIN int __image_info(IMAGE image, int field);
BUILTIN long __image_info64(IMAGE image, int field);

#define WIDTH __image_info(image, FIELD_WIDTH)
#define HEIGHT __image_info(image, FIELD_HEIGHT)
#define DEPTH __image_info(image, FIELD_DEPTH)
#define ORDER __image_info(image, FIELD_CHANNEL_ORDER)
#define TYPE __image_info(image, FIELD_CHANNEL_TYPE)

BUILTIN int get_image_width(IMAGE image) { return WIDTH; }
BUILTIN int get_image_channel_order(IMAGE image) { return ORDER; }
BUILTIN int get_image_channel_data_type(IMAGE image) { return TYPE; }
#if AXES >= 2
BUILTIN int get_image_height(IMAGE image) { return HEIGHT; }
#endif
#if AXES == 2
BUILTIN int2 get_image_dim(IMAGE image) { return (int2)(WIDTH, HEIGHT); }
#elif AXES == 3
BUILTIN int get_image_depth(IMAGE image) { return DEPTH; }
BUILTIN int4 get_image_dim(IMAGE image) { return (int4)(WIDTH, HEIGHT, DEPTH, 0); }
#endif
#if LAYERED
BUILTIN size_t get_image_array_size(IMAGE image) { return DEPTH; }
#endif

// The vectoriser turns addresses of this form into block accesses.
HELPER global uchar* pixelAddress(IMAGE image, int x, int y, int z, int pixelBytes) {
  global uchar* address = (global uchar*)__image_info64(image, FIELD_DATA);
#if AXES == 3 || LAYERED
  address += (long)z * __image_info64(image, FIELD_SLICE_PITCH);
#endif
#if AXES >= 2
  address += (long)y * __image_info(image, FIELD_ROW_PITCH);
#endif
  return address + (long)x * pixelBytes;
}

HELPER bool contains(IMAGE image, int x, int y, int z) {
  bool inside = isInside(x, WIDTH);
#if AXES >= 2
  inside &= isInside(y, HEIGHT);
#endif
#if AXES == 3
  inside &= isInside(z, DEPTH);
#endif
  return inside;
}

HELPER uint4 fetch(IMAGE image, int sampler, int3 at) {
  const int count = channelCount(ORDER);
  const int bytes = channelBytes(TYPE);
  bool inside = true;
  if (hasBorder(sampler)) inside = contains(image, at.x, at.y, at.z);
  global const uchar* pixel =
      pixelAddress(image, clampIndex(at.x, WIDTH), clampIndex(at.y, HEIGHT), clampIndex(at.z, DEPTH), count * bytes);
  return loadRaw(pixel, count, bytes, inside);
}

// A write outside the image is dropped, as on a GPU.
HELPER void store(IMAGE image, int3 at, uint4 raw) {
  const int count = channelCount(ORDER);
  const int bytes = channelBytes(TYPE);
#if LAYERED
  at.z = clampIndex(at.z, DEPTH);
#endif
  if (contains(image, at.x, at.y, at.z))
    storeRaw(pixelAddress(image, at.x, at.y, at.z, count * bytes), count, bytes, raw);
}

HELPER int3 nearestPixel(IMAGE image, int sampler, float3 at) {
  int3 pixel = (int3)(nearestIndex(sampler, at.x, WIDTH), 0, 0);
#if AXES >= 2
  pixel.y = nearestIndex(sampler, at.y, HEIGHT);
#endif
#if AXES == 3
  pixel.z = nearestIndex(sampler, at.z, DEPTH);
#elif LAYERED
  pixel.z = layerIndex(at.z);
#endif
  return pixel;
}

HELPER float4 channelsAt(IMAGE image, int sampler, int x, int y, int z) {
  return decodeChannels(ORDER, TYPE, fetch(image, sampler, (int3)(x, y, z)));
}

HELPER float4 filterSlice(IMAGE image, int sampler, float3 at, int z) {
  const int3 xs = linearTaps(sampler, at.x, WIDTH);
#if AXES == 1
  const float4 sum = channelsAt(image, sampler, xs.x, 0, z) * firstWeight(xs);
  return mad(channelsAt(image, sampler, xs.y, 0, z), (float4)secondWeight(xs), sum);
#else
  const int3 ys = linearTaps(sampler, at.y, HEIGHT);
  float4 sum = channelsAt(image, sampler, xs.x, ys.x, z) * (firstWeight(xs) * firstWeight(ys));
  sum = mad(channelsAt(image, sampler, xs.y, ys.x, z), (float4)(secondWeight(xs) * firstWeight(ys)), sum);
  sum = mad(channelsAt(image, sampler, xs.x, ys.y, z), (float4)(firstWeight(xs) * secondWeight(ys)), sum);
  return mad(channelsAt(image, sampler, xs.y, ys.y, z), (float4)(secondWeight(xs) * secondWeight(ys)), sum);
#endif
}

HELPER float4 filter(IMAGE image, int sampler, float3 at) {
#if AXES == 3
  const int3 zs = linearTaps(sampler, at.z, DEPTH);
  const float4 front = filterSlice(image, sampler, at, zs.x) * firstWeight(zs);
  const float4 sum = mad(filterSlice(image, sampler, at, zs.y), (float4)secondWeight(zs), front);
#else
  const float4 sum = filterSlice(image, sampler, at, LAYERED ? layerIndex(at.z) : 0);
#endif
  return toColor(ORDER, TYPE, sum);
}

#define READ_NEAREST(suffix, sampler, pixel) decode##suffix(ORDER, TYPE, fetch(image, sampler, pixel))

#define DEFINE_EXACT_ACCESS(Color, suffix)                                          \
  BUILTIN Color read_image##suffix(IMAGE image, COORD(int) at) {                    \
    return READ_NEAREST(suffix, CLK_ADDRESS_NONE, TO_XYZ(int, at));                 \
  }                                                                                 \
  BUILTIN Color read_image##suffix(IMAGE image, sampler_t sampler, COORD(int) at) { \
    return READ_NEAREST(suffix, __sampler_bits(sampler), TO_XYZ(int, at));          \
  }                                                                                 \
  BUILTIN void write_image##suffix(IMAGE image, COORD(int) at, Color color) {       \
    store(image, TO_XYZ(int, at), encode(ORDER, TYPE, color));                      \
  }

DEFINE_EXACT_ACCESS(float4, f)
DEFINE_EXACT_ACCESS(int4, i)
DEFINE_EXACT_ACCESS(uint4, ui)

BUILTIN float4 read_imagef(IMAGE image, sampler_t sampler, COORD(float) at) {
  const int bits = __sampler_bits(sampler);
  if (bits & CLK_FILTER_LINEAR) return filter(image, bits, TO_XYZ(float, at));
  return READ_NEAREST(f, bits, nearestPixel(image, bits, TO_XYZ(float, at)));
}

BUILTIN int4 read_imagei(IMAGE image, sampler_t sampler, COORD(float) at) {
  const int bits = __sampler_bits(sampler);
  return READ_NEAREST(i, bits, nearestPixel(image, bits, TO_XYZ(float, at)));
}

BUILTIN uint4 read_imageui(IMAGE image, sampler_t sampler, COORD(float) at) {
  const int bits = __sampler_bits(sampler);
  return READ_NEAREST(ui, bits, nearestPixel(image, bits, TO_XYZ(float, at)));
}

#undef IMAGE
#undef AXES
#undef LAYERED
#undef COORD
#undef TO_XYZ
