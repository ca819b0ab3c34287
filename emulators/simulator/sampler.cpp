// The sampler, for images of one level.
#include <algorithm>
#include <cmath>

#include "common/contract/specialization.h"
#include "emulators/simulator/address_space.h"
#include "emulators/simulator/pixels.h"

namespace cl2cm::sim {
namespace {

using Shape = SurfaceState::Shape;

enum SamplerOperation : uint32_t {
  kSample = 0x00,
  kSampleLevel = 0x02,
  kLoadLevel = 0x07,
  kSampleFirst = 0x18,
  kLoadFirst = 0x1a
};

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

// A filter's position has eight bits after the point.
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

// Which of the message's parameters the three coordinates are. The others are a level.
std::array<unsigned, 3> coordinateRows(const Message& message, uint32_t operation) {
  switch (operation) {
    case kSample:
    case kSampleFirst:
    case kLoadFirst: return {0, 1, 2};
    case kSampleLevel: return {1, 2, 3};
    case kLoadLevel: return {0, 1, 3};
    default: message.refuse();
  }
}

}  // namespace

void serveSampler(Message& message) {
  const uint32_t operation = message.bits(12, 5);
  const std::array<unsigned, 3> rows = coordinateRows(message, operation);
  const unsigned mode = message.bits(17, 2);
  if ((mode != 1 && mode != 2) || message.bits(29, 2) != 0) message.refuse();
  const unsigned row = mode * message.registerBytes;
  const bool hasHeader = message.bits(19, 1) != 0;
  const unsigned start = hasHeader ? message.registerBytes : 0;
  const uint32_t control = hasHeader ? message.read(8) : 0;
  if (field(control, 0, 12) != 0) message.refuse();
  const unsigned parameters = (message.payloadRegisters() * message.registerBytes - start) / row;
  const SurfaceState& image = surfaceAt(message, message.bits(0, 8));

  const bool loads = operation == kLoadLevel || operation == kLoadFirst;
  const uint32_t index = message.bits(8, 4) + (hasHeader ? message.read(12) / kSamplerStateBytes : 0);
  if (!loads && index >= message.dispatch().samplers.size()) throw Fault("it names a sampler that is not bound");
  message.count({loads ? "sampler load" : "sampler sample", "image", bytesPerPixel(image)}, false);

  message.forEachLane([&](unsigned lane) {
    Coordinates words{};
    for (unsigned axis = 0; axis < 3; ++axis) {
      if (rows[axis] < parameters) words[axis] = message.read<int32_t>(start + rows[axis] * row + lane * 4);
    }
    const Colour colour =
        loads ? unpackPixel(image, pixelAt(image, words))
              : sample(image, message.dispatch().samplers[index], std::bit_cast<std::array<float, 3>>(words));
    // The header may leave channels out, and a short response leaves out the last.
    unsigned place = 0;
    for (unsigned channel = 0; channel < 4 && place < message.responseRegisters() * message.registerBytes; ++channel) {
      if (field(control, 12 + channel, 1) != 0) continue;
      storeAs(message.response(place + lane * 4, 4), colour[channel]);
      place += row;
    }
  });
}

}  // namespace cl2cm::sim
