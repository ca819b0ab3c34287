// An entry of the binding table as the simulator sees it.
#pragma once

#include "common/contract/image_formats.h"
#include "common/contract/simulator_abi.h"
#include "emulators/cm_device/dispatch.h"

namespace cl2cm::cmrt {

inline SurfaceState surfaceOf(const Binding& binding) {
  using Shape = SurfaceState::Shape;
  if (binding.kind <= Binding::Kind::Buffer) return {Shape::Buffer, binding.data, binding.size};
  SurfaceState image{
      .shape = Shape::Image2D,
      .data = binding.data,
      .size = binding.size,
      .extent = {static_cast<uint32_t>(binding.width / binding.pixelBytes), static_cast<uint32_t>(binding.height), 1},
      .rowPitch = static_cast<uint64_t>(binding.pitch),
      .channelOrder = kOrderR,
      .channelType = binding.pixelBytes == 1   ? kUnsignedInt8
                     : binding.pixelBytes == 2 ? kUnsignedInt16
                                               : kUnsignedInt32};
  if (binding.kind == Binding::Kind::Sampled) {
    image.channelOrder = binding.pixelBytes == 1 ? kOrderA : kOrderBGRA;
    image.channelType = kUnormInt8;
  }
  return image;
}

}  // namespace cl2cm::cmrt
