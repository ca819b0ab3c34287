// The image formats that kernels can read and write, for every image type. The values are those of CL/cl.h.
#pragma once

#include <array>
#include <cstdint>

namespace cl2cm {

enum ChannelOrder : uint32_t {
  kOrderR = 0x10B0,
  kOrderA = 0x10B1,
  kOrderRG = 0x10B2,
  kOrderRA = 0x10B3,
  kOrderRGB = 0x10B4,
  kOrderRGBA = 0x10B5,
  kOrderBGRA = 0x10B6,
  kOrderARGB = 0x10B7,
  kOrderIntensity = 0x10B8,
  kOrderLuminance = 0x10B9,
};

enum ChannelType : uint32_t {
  kSnormInt8 = 0x10D0,
  kSnormInt16,
  kUnormInt8,
  kUnormInt16,
  kUnormShort565,
  kUnormShort555,
  kUnormInt101010,
  kSignedInt8,
  kSignedInt16,
  kSignedInt32,
  kUnsignedInt8,
  kUnsignedInt16,
  kUnsignedInt32,
  kHalfFloat,
  kFloat,
};

inline constexpr std::array kChannelOrders{kOrderR,    kOrderA,    kOrderRG,   kOrderRA,        kOrderRGB,
                                           kOrderRGBA, kOrderBGRA, kOrderARGB, kOrderIntensity, kOrderLuminance};

// The supported formats are the pairs of kChannelOrders and [kSnormInt8, kFloat] that pass this test.
constexpr bool isSupportedImageFormat(uint32_t order, uint32_t type) {
  if (type < kSnormInt8 || type > kFloat) return false;
  const bool packed = type >= kUnormShort565 && type <= kUnormInt101010;
  const bool integer = type >= kSignedInt8 && type <= kUnsignedInt32;
  const bool bytes = type == kSnormInt8 || type == kUnormInt8 || type == kSignedInt8 || type == kUnsignedInt8;
  switch (order) {
    case kOrderR:
    case kOrderA:
    case kOrderRG:
    case kOrderRA:
    case kOrderRGBA: return !packed;
    case kOrderRGB: return packed;
    case kOrderBGRA:
    case kOrderARGB: return bytes;
    case kOrderIntensity:
    case kOrderLuminance: return !packed && !integer;
    default: return false;
  }
}

}  // namespace cl2cm
