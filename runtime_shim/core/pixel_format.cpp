#include "runtime_shim/core/pixel_format.h"

#include <CL/cl_half.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <string_view>

namespace cl2cm::runtime {
namespace {

bool isPacked(cl_channel_type type) { return type >= CL_UNORM_SHORT_565 && type <= CL_UNORM_INT_101010; }

// The components of a colour in the order of memory.
std::string_view channels(cl_channel_order order) {
  switch (order) {
    case CL_A: return "3";
    case CL_RG: return "01";
    case CL_RA: return "03";
    case CL_RGBA: return "0123";
    case CL_BGRA: return "2103";
    case CL_ARGB: return "3012";
    default: return "0";
  }
}

size_t channelBytes(cl_channel_type type) {
  switch (type) {
    case CL_SNORM_INT8:
    case CL_UNORM_INT8:
    case CL_SIGNED_INT8:
    case CL_UNSIGNED_INT8: return 1;
    case CL_UNORM_INT_101010:
    case CL_SIGNED_INT32:
    case CL_UNSIGNED_INT32:
    case CL_FLOAT: return 4;
    default: return 2;
  }
}

uint32_t normalize(uint32_t bits, float low, float scale) {
  const float value = std::bit_cast<float>(bits);
  return std::isnan(value) ? 0 : static_cast<uint32_t>(std::lrint(std::clamp(value, low, 1.0f) * scale));
}

uint32_t packChannel(cl_channel_type type, const uint32_t* color, size_t index) {
  const uint32_t bits = color[index];
  const auto field = [&](size_t component, int width) { return normalize(color[component], 0, (1 << width) - 1); };
  switch (type) {
    case CL_SNORM_INT8: return normalize(bits, -1, INT8_MAX);
    case CL_SNORM_INT16: return normalize(bits, -1, INT16_MAX);
    case CL_UNORM_INT8: return field(index, 8);
    case CL_UNORM_INT16: return field(index, 16);
    case CL_UNORM_SHORT_565: return field(0, 5) << 11 | field(1, 6) << 5 | field(2, 5);
    case CL_UNORM_SHORT_555: return field(0, 5) << 10 | field(1, 5) << 5 | field(2, 5);
    case CL_UNORM_INT_101010: return field(0, 10) << 20 | field(1, 10) << 10 | field(2, 10);
    case CL_SIGNED_INT8: return std::clamp<int32_t>(static_cast<int32_t>(bits), INT8_MIN, INT8_MAX);
    case CL_SIGNED_INT16: return std::clamp<int32_t>(static_cast<int32_t>(bits), INT16_MIN, INT16_MAX);
    case CL_UNSIGNED_INT8: return std::min<uint32_t>(bits, UINT8_MAX);
    case CL_UNSIGNED_INT16: return std::min<uint32_t>(bits, UINT16_MAX);
    case CL_HALF_FLOAT: return cl_half_from_float(std::bit_cast<float>(bits), CL_HALF_RTE);
    default: return bits;
  }
}

}  // namespace

bool isValidImageFormat(const cl_image_format& format) {
  const cl_channel_order order = format.image_channel_order;
  const cl_channel_type type = format.image_channel_data_type;
  if (order < CL_R || order > CL_ABGR || type < CL_SNORM_INT8 || type > CL_UNORM_INT_101010_2) return false;
  return isPacked(type) == (order == CL_RGB || order == CL_RGBx);
}

size_t pixelBytes(const cl_image_format& format) {
  return channels(format.image_channel_order).size() * channelBytes(format.image_channel_data_type);
}

std::array<std::byte, 16> packPixel(const cl_image_format& format, const void* color) {
  static_assert(std::endian::native == std::endian::little);
  uint32_t components[4];
  std::memcpy(components, color, sizeof components);
  const size_t bytes = channelBytes(format.image_channel_data_type);
  std::array<std::byte, 16> pixel{};
  std::byte* next = pixel.data();
  for (const char channel : channels(format.image_channel_order)) {
    const uint32_t bits = packChannel(format.image_channel_data_type, components, channel - '0');
    std::memcpy(next, &bits, bytes);
    next += bytes;
  }
  return pixel;
}

}  // namespace cl2cm::runtime
