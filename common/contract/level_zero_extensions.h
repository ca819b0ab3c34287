// What cl2cm uses of Level Zero 1.5 and 1.9, which Debian 12's headers predate.
#pragma once

#include <level_zero/ze_api.h>

namespace cl2cm {

// ze_device_ip_version_ext_t. A driver that does not know it leaves it alone.
struct ZeIpVersion {
  static constexpr auto kType = static_cast<ze_structure_type_t>(0x1000f);

  ze_structure_type_t type = kType;
  const void* next = nullptr;
  // How Intel's driver packs the number.
  uint32_t revision : 6 = 0;
  uint32_t : 8;
  uint32_t release : 8 = 0;
  uint32_t architecture : 10 = 0;
};

// ze_image_pitched_exp_desc_t, which lays an image over memory from the driver.
struct ZePitchedImage {
  static constexpr auto kType = static_cast<ze_structure_type_t>(0x2001f);

  ze_structure_type_t type = kType;
  const void* next = nullptr;
  void* data = nullptr;
};

// Gives the pitch that such an image has.
using ZeGetImagePitch = ze_result_t(ze_context_handle_t context, ze_device_handle_t device, size_t width, size_t height,
                                    unsigned pixelBytes, size_t* pitch);
inline constexpr const char* kZeGetImagePitchName = "zeMemGetPitchFor2dImage";

}  // namespace cl2cm
