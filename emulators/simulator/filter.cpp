#include "emulators/simulator/filter.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "common/contract/specialization.h"
#include "emulators/simulator/dispatch.h"

namespace cl2cm::sim {
namespace {

using Shape = SurfaceState::Shape;

// Outside the image where that means the border.
int32_t wrap(int64_t texel, int64_t extent, uint32_t sampler) {
  switch (sampler & kSamplerAddressingBits) {
    case kSamplerClampToEdge: return static_cast<int32_t>(std::clamp<int64_t>(texel, 0, extent - 1));
    case kSamplerRepeat: return static_cast<int32_t>((texel % extent + extent) % extent);
    case kSamplerMirroredRepeat: {
      const int64_t phase = (texel % (2 * extent) + 2 * extent) % (2 * extent);
      return static_cast<int32_t>(phase < extent ? phase : 2 * extent - 1 - phase);
    }
    default: return static_cast<int32_t>(std::clamp<int64_t>(texel, -1, extent));
  }
}

}  // namespace

Colour sample(const SurfaceState& image, uint32_t sampler, const std::array<float, 3>& position) {
  const unsigned axes = image.shape == Shape::Image3D ? 3 : image.shape >= Shape::Image2D ? 2 : 1;
  const bool filters = (sampler & kSamplerLinear) != 0 && !holdsIntegers(image);
  std::array<Coordinates, 2> corners{};
  std::array<double, 3> fractions{};
  for (unsigned axis = 0; axis < axes; ++axis) {
    double at = std::isnan(position[axis]) ? 0 : std::clamp<double>(position[axis], -0x1p31, 0x1p31);
    if ((sampler & kSamplerNormalized) != 0) at *= image.extent[axis];
    if (filters) at = std::round((at - 0.5) * 256) / 256;
    fractions[axis] = at - std::floor(at);
    for (int side = 0; side < 2; ++side)
      corners[side][axis] = wrap(static_cast<int64_t>(std::floor(at)) + side, image.extent[axis], sampler);
  }
  if (image.shape == Shape::Image1DArray || image.shape == Shape::Image2DArray) {
    const double layer = std::fmin(std::fmax(std::nearbyint(position[axes]), 0), image.extent[2] - 1);
    corners[0][axes] = corners[1][axes] = static_cast<int32_t>(layer);
  }
  if (!filters) return unpackPixel(image, pixelAt(image, corners[0]));

  std::array<double, 4> sums{};
  for (unsigned corner = 0; corner < 1u << axes; ++corner) {
    Coordinates at = corners[0];
    double weight = 1;
    for (unsigned axis = 0; axis < axes; ++axis) {
      const unsigned side = corner >> axis & 1;
      at[axis] = corners[side][axis];
      weight *= side != 0 ? fractions[axis] : 1 - fractions[axis];
    }
    if (weight == 0) continue;
    const Colour texel = unpackPixel(image, pixelAt(image, at));
    for (unsigned channel = 0; channel < 4; ++channel) sums[channel] += weight * std::bit_cast<float>(texel[channel]);
  }
  Colour colour;
  std::ranges::transform(sums, colour.begin(),
                         [](double sum) { return std::bit_cast<uint32_t>(static_cast<float>(sum)); });
  return colour;
}

}  // namespace cl2cm::sim
