// The sampler, for images of one level.
#include "emulators/simulator/address_space.h"
#include "emulators/simulator/filter.h"

namespace cl2cm::sim {
namespace {

enum SamplerOperation : uint32_t {
  kSample = 0x00,
  kSampleLevel = 0x02,
  kLoadLevel = 0x07,
  kSize = 0x0a,
  kSampleFirst = 0x18,
  kLoadFirst = 0x1a
};

// Which of the message's parameters the three coordinates are. The others are a level.
std::array<unsigned, 3> coordinateRows(const Message& message, uint32_t operation) {
  switch (operation) {
    case kSize:
    case kSample:
    case kSampleFirst:
    case kLoadFirst: return {0, 1, 2};
    case kSampleLevel: return {1, 2, 3};
    case kLoadLevel: return {0, 1, 3};
    default: message.refuse();
  }
}

// The extents, with an array's layers after them, and the number of levels.
Colour sizeOf(const SurfaceState& image) {
  const bool hasLayersAsRows = image.shape == SurfaceState::Shape::Image1DArray;
  return {image.extent[0], image.extent[hasLayersAsRows ? 2 : 1], image.extent[2], 1};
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
  if (!loads && operation != kSize && index >= message.dispatch().samplers.size())
    throw Fault("it names a sampler that is not bound");
  if (operation == kSize) {
    message.count({"sampler size", "image"}, false);
  } else {
    message.count({loads ? "sampler load" : "sampler sample", "image", bytesPerPixel(image)}, false);
  }

  message.forEachLane([&](unsigned lane) {
    Coordinates words{};
    for (unsigned axis = 0; axis < 3; ++axis) {
      if (rows[axis] < parameters) words[axis] = message.read<int32_t>(start + rows[axis] * row + lane * 4);
    }
    const Colour colour =
        operation == kSize ? sizeOf(image)
        : loads ? unpackPixel(image, pixelAt(image, words))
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
