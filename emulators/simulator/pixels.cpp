#include "emulators/simulator/pixels.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <string_view>

#include "common/contract/image_formats.h"
#include "emulators/simulator/hardware_thread.h"

namespace cl2cm::sim {
namespace {

enum class Encoding : uint8_t { Unorm, Snorm, Unsigned, Signed, Half, Float };

struct ChannelFormat {
  Encoding encoding;
  unsigned bytes;
};

ChannelFormat channelFormat(const SurfaceState& image) {
  using enum Encoding;
  switch (image.channelType) {
    case kSnormInt8: return {Snorm, 1};
    case kSnormInt16: return {Snorm, 2};
    case kUnormInt8: return {Unorm, 1};
    case kUnormInt16: return {Unorm, 2};
    case kSignedInt8: return {Signed, 1};
    case kSignedInt16: return {Signed, 2};
    case kSignedInt32: return {Signed, 4};
    case kUnsignedInt8: return {Unsigned, 1};
    case kUnsignedInt16: return {Unsigned, 2};
    case kUnsignedInt32: return {Unsigned, 4};
    case kHalfFloat: return {Half, 2};
    case kFloat: return {Float, 4};
    default: throw Fault("its surface is no image of a format that the simulator knows");
  }
}

// The colour's channel that each one in memory is.
std::string_view channelsInMemory(const SurfaceState& image) {
  switch (image.channelOrder) {
    case kOrderA: return "3";
    case kOrderRG: return "01";
    case kOrderRA: return "03";
    case kOrderRGBA: return "0123";
    case kOrderBGRA: return "2103";
    case kOrderARGB: return "3012";
    default: return "0";
  }
}

uint32_t decode(const ChannelFormat& format, uint32_t bits) {
  const unsigned width = 8 * format.bytes;
  const int32_t extended = static_cast<int32_t>(bits << (32 - width)) >> (32 - width);
  auto real = [](double value) { return std::bit_cast<uint32_t>(static_cast<float>(value)); };
  switch (format.encoding) {
    case Encoding::Unorm: return real(1.0 * bits / lowBits(width));
    case Encoding::Snorm: return real(std::max(1.0 * extended / lowBits(width - 1), -1.0));
    case Encoding::Signed: return extended;
    case Encoding::Half: return real(std::bit_cast<_Float16>(static_cast<uint16_t>(bits)));
    default: return bits;
  }
}

uint32_t encode(const ChannelFormat& format, uint32_t value) {
  const uint32_t largest = lowBits(8 * format.bytes);
  const auto real = std::bit_cast<float>(value);
  auto scaled = [&](double lowest, double scale) {
    return std::isnan(real) ? 0 : static_cast<uint32_t>(std::lrint(std::clamp<double>(real, lowest, 1) * scale));
  };
  const int64_t largestSigned = largest / 2;
  switch (format.encoding) {
    case Encoding::Unorm: return scaled(0, largest);
    case Encoding::Snorm: return scaled(-1, static_cast<double>(largestSigned));
    case Encoding::Unsigned: return std::min(value, largest);
    case Encoding::Signed: return std::clamp<int64_t>(static_cast<int32_t>(value), -largestSigned - 1, largestSigned);
    case Encoding::Half: return std::bit_cast<uint16_t>(static_cast<_Float16>(real));
    default: return value;
  }
}

}  // namespace

unsigned bytesPerPixel(const SurfaceState& image) {
  return channelFormat(image).bytes * channelsInMemory(image).size();
}

bool holdsIntegers(const SurfaceState& image) {
  const Encoding encoding = channelFormat(image).encoding;
  return encoding == Encoding::Unsigned || encoding == Encoding::Signed;
}

std::byte* pixelAt(const SurfaceState& image, const Coordinates& at) {
  using Shape = SurfaceState::Shape;
  const bool hasRows = image.shape >= Shape::Image2D;
  const uint32_t x = at[0];
  const uint32_t y = hasRows ? at[1] : 0;
  const uint32_t z = image.shape == Shape::Image1DArray ? at[1] : image.shape > Shape::Image2D ? at[2] : 0;
  if (x >= image.extent[0] || y >= image.extent[1] || z >= image.extent[2]) return nullptr;
  return image.data + z * image.slicePitch + y * image.rowPitch + uint64_t{x} * bytesPerPixel(image);
}

Colour unpackPixel(const SurfaceState& image, const std::byte* pixel) {
  const ChannelFormat format = channelFormat(image);
  Colour colour{0, 0, 0, holdsIntegers(image) ? 1 : std::bit_cast<uint32_t>(1.0f)};
  for (const char channel : channelsInMemory(image)) {
    uint32_t bits = 0;
    if (pixel != nullptr) {
      std::memcpy(&bits, pixel, format.bytes);
      pixel += format.bytes;
    }
    colour[channel - '0'] = decode(format, bits);
  }
  if (image.channelOrder == kOrderIntensity) colour[3] = colour[0];
  if (image.channelOrder == kOrderIntensity || image.channelOrder == kOrderLuminance) colour[1] = colour[2] = colour[0];
  return colour;
}

void packPixel(const SurfaceState& image, const Colour& colour, std::byte* pixel) {
  const ChannelFormat format = channelFormat(image);
  for (const char channel : channelsInMemory(image)) {
    const uint32_t bits = encode(format, colour[channel - '0']);
    std::memcpy(pixel, &bits, format.bytes);
    pixel += format.bytes;
  }
}

}  // namespace cl2cm::sim
