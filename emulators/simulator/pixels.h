// The conversions between a surface's format and the four dwords that a thread sees.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "common/contract/simulator_abi.h"

namespace cl2cm::sim {

using Colour = std::array<uint32_t, 4>;  // floats, or integers for an integer format
using Coordinates = std::array<int32_t, 3>;

// These throw Fault for a surface that is no image.
unsigned bytesPerPixel(const SurfaceState& image);
// Null outside. An array's layer follows the coordinates within one.
std::byte* pixelAt(const SurfaceState& image, const Coordinates& at);
// A null pixel is the border: zeros in the channels that the format has.
Colour unpackPixel(const SurfaceState& image, const std::byte* pixel);
void packPixel(const SurfaceState& image, const Colour& colour, std::byte* pixel);

bool holdsIntegers(const SurfaceState& image);

}  // namespace cl2cm::sim
