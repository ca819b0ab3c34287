// Pixel formats. The order and type are constants in a kernel variant, so every test of them folds away.
// A raw pixel holds its channels' bits in memory order, zero-extended.

HELPER bool isPacked(int type) {
  return (type == CLK_UNORM_SHORT_565) | (type == CLK_UNORM_SHORT_555) | (type == CLK_UNORM_INT_101010);
}

// A packed pixel counts as one channel.
HELPER int channelCount(int order) {
  if ((order == CLK_RGBA) | (order == CLK_BGRA) | (order == CLK_ARGB)) return 4;
  return ((order == CLK_RG) | (order == CLK_RA)) ? 2 : 1;
}

HELPER int channelBytes(int type) {
  if ((type == CLK_UNORM_INT8) | (type == CLK_SNORM_INT8) | (type == CLK_SIGNED_INT8) | (type == CLK_UNSIGNED_INT8))
    return 1;
  const bool word =
      (type == CLK_FLOAT) | (type == CLK_SIGNED_INT32) | (type == CLK_UNSIGNED_INT32) | (type == CLK_UNORM_INT_101010);
  return word ? 4 : 2;
}

// A pixel of up to four bytes moves as one word, which makes a row one contiguous access.
HELPER uint4 loadRaw(global const uchar* pixel, int count, int bytes, bool inside) {
  if (count * bytes <= 4) {
    uint word;
    if (count * bytes == 1) {
      word = *pixel;
    } else if (count * bytes == 2) {
      word = *(global const ushort*)pixel;
    } else {
      word = *(global const uint*)pixel;
    }
    word = inside ? word : 0;
    if (count == 1) return (uint4)(word, 0, 0, 0);
    if (bytes == 2) return (uint4)(word & 0xffff, word >> 16, 0, 0);
    return (uint4)(word & 0xff, word >> 8 & 0xff, word >> 16 & 0xff, word >> 24);
  }
  uint4 raw;
  if (bytes == 2) {
    global const ushort* channels = (global const ushort*)pixel;
    raw = (uint4)(channels[0], channels[1], channels[2], channels[3]);
  } else {
    global const uint* channels = (global const uint*)pixel;
    raw = (uint4)(channels[0], channels[1], 0, 0);
    if (count == 4) raw.zw = (uint2)(channels[2], channels[3]);
  }
  return inside ? raw : (uint4)0;
}

HELPER void storeRaw(global uchar* pixel, int count, int bytes, uint4 raw) {
  if (bytes == 1) {
    if (count == 1) {
      *pixel = (uchar)raw.x;
    } else if (count == 2) {
      *(global ushort*)pixel = (ushort)(raw.x | raw.y << 8);
    } else {
      *(global uint*)pixel = raw.x | raw.y << 8 | raw.z << 16 | raw.w << 24;
    }
  } else if (bytes == 2) {
    global ushort* channels = (global ushort*)pixel;
    if (count == 1) {
      channels[0] = (ushort)raw.x;
    } else if (count == 2) {
      *(global uint*)pixel = raw.x | raw.y << 16;
    } else {
      channels[0] = (ushort)raw.x;
      channels[1] = (ushort)raw.y;
      channels[2] = (ushort)raw.z;
      channels[3] = (ushort)raw.w;
    }
  } else {
    global uint* channels = (global uint*)pixel;
    channels[0] = raw.x;
    if (count >= 2) channels[1] = raw.y;
    if (count == 4) {
      channels[2] = raw.z;
      channels[3] = raw.w;
    }
  }
}

// A raw pixel of zeros comes out of this as the order's border colour.
HELPER uint4 toRgba(int order, uint4 channels, uint one) {
  if (order == CLK_R) return (uint4)(channels.x, 0, 0, one);
  if (order == CLK_RGBA) return channels;
  if (order == CLK_RG) return (uint4)(channels.xy, 0, one);
  if (order == CLK_BGRA) return channels.zyxw;
  if (order == CLK_ARGB) return channels.yzwx;
  if (order == CLK_A) return (uint4)(0, 0, 0, channels.x);
  if (order == CLK_RA) return (uint4)(channels.x, 0, 0, channels.y);
  if (order == CLK_RGB) return (uint4)(channels.xyz, one);
  return (uint4)(channels.xxx, order == CLK_INTENSITY ? channels.x : one);
}

HELPER uint4 fromRgba(int order, uint4 color) {
  if (order == CLK_BGRA) return color.zyxw;
  if (order == CLK_ARGB) return color.wxyz;
  if (order == CLK_A) return color.wwww;
  if (order == CLK_RA) return color.xwww;
  return color;
}

HELPER float fromUnorm(uint bits, float scale) { return (float)(int)bits * (1 / scale); }
HELPER float fromSnorm(int value, float scale) { return fmax((float)value * (1 / scale), -1.0f); }
HELPER uint toUnorm(float value, float scale) { return (uint)(int)rint(fmin(fmax(value, 0.0f), 1.0f) * scale); }

// UNORM channels are left unscaled, so that a filter scales its sum only.
HELPER float decodeChannel(int type, uint bits) {
  if ((type == CLK_UNORM_INT8) | (type == CLK_UNORM_INT16)) return (int)bits;
  if (type == CLK_SNORM_INT8) return fromSnorm((char)bits, 127);
  if (type == CLK_SNORM_INT16) return fromSnorm((short)bits, 32767);
  if (type == CLK_HALF_FLOAT) return __half_to_float((ushort)bits);
  return as_float(bits);
}

HELPER uint encodeChannel(int type, float value) {
  if (type == CLK_UNORM_INT8) return toUnorm(value, 255);
  if (type == CLK_UNORM_INT16) return toUnorm(value, 65535);
  if (type == CLK_SNORM_INT8) return (uchar)convert_char_sat_rte(value * 127);
  if (type == CLK_SNORM_INT16) return (ushort)convert_short_sat_rte(value * 32767);
  if (type == CLK_HALF_FLOAT) return __float_to_half_rte(value);
  return as_uint(value);
}

// The widths of a packed pixel's fields: red and blue in x, green in y.
HELPER uint2 packedWidths(int type) {
  return type == CLK_UNORM_INT_101010 ? (uint2)10 : (uint2)(5, type == CLK_UNORM_SHORT_565 ? 6 : 5);
}

HELPER float4 unpack(int type, uint word) {
  const uint2 width = packedWidths(type);
  const uint2 most = ((uint2)1 << width) - 1;
  return (float4)(fromUnorm(word >> (width.x + width.y) & most.x, most.x), fromUnorm(word >> width.x & most.y, most.y),
                  fromUnorm(word & most.x, most.x), 1);
}

HELPER uint pack(int type, float4 color) {
  const uint2 width = packedWidths(type);
  const uint2 most = ((uint2)1 << width) - 1;
  return toUnorm(color.x, most.x) << (width.x + width.y) | toUnorm(color.y, most.y) << width.x |
         toUnorm(color.z, most.x);
}

HELPER float4 decodeChannels(int order, int type, uint4 raw) {
  if (isPacked(type)) return unpack(type, raw.x);
  float4 channels = (float4)(decodeChannel(type, raw.x), 0, 0, 0);
  if (channelCount(order) >= 2) channels.y = decodeChannel(type, raw.y);
  if (channelCount(order) == 4) channels.zw = (float2)(decodeChannel(type, raw.z), decodeChannel(type, raw.w));
  return channels;
}

HELPER float4 toColor(int order, int type, float4 channels) {
  if (type == CLK_UNORM_INT8) channels *= 1.0f / 255;
  if (type == CLK_UNORM_INT16) channels *= 1.0f / 65535;
  return as_float4(toRgba(order, as_uint4(channels), as_uint(1.0f)));
}

HELPER float4 decodef(int order, int type, uint4 raw) { return toColor(order, type, decodeChannels(order, type, raw)); }

HELPER int4 decodei(int order, int type, uint4 raw) {
  if (type == CLK_SIGNED_INT8) raw = (uint4)((char)raw.x, (char)raw.y, (char)raw.z, (char)raw.w);
  if (type == CLK_SIGNED_INT16) raw = (uint4)((short)raw.x, (short)raw.y, (short)raw.z, (short)raw.w);
  return as_int4(toRgba(order, raw, 1));
}

HELPER uint4 decodeui(int order, int type, uint4 raw) { return toRgba(order, raw, 1); }

HELPER uint4 encode(int order, int type, float4 color) {
  if (isPacked(type)) return (uint4)pack(type, color);
  const float4 channels = as_float4(fromRgba(order, as_uint4(color)));
  uint4 raw = (uint4)(encodeChannel(type, channels.x), 0, 0, 0);
  if (channelCount(order) >= 2) raw.y = encodeChannel(type, channels.y);
  if (channelCount(order) == 4) raw.zw = (uint2)(encodeChannel(type, channels.z), encodeChannel(type, channels.w));
  return raw;
}

HELPER uint4 encode(int order, int type, int4 color) {
  if (channelBytes(type) == 1) color = clamp(color, (int4)CHAR_MIN, (int4)CHAR_MAX) & UCHAR_MAX;
  if (channelBytes(type) == 2) color = clamp(color, (int4)SHRT_MIN, (int4)SHRT_MAX) & USHRT_MAX;
  return fromRgba(order, as_uint4(color));
}

HELPER uint4 encode(int order, int type, uint4 color) {
  if (channelBytes(type) == 1) color = min(color, (uint4)UCHAR_MAX);
  if (channelBytes(type) == 2) color = min(color, (uint4)USHRT_MAX);
  return fromRgba(order, color);
}
