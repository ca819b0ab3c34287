// How the sampler finds and blends pixels.
#pragma once

#include "emulators/simulator/pixels.h"

namespace cl2cm::sim {

// `sampler` has SamplerBits. A filter's position has eight bits after the point.
Colour sample(const SurfaceState& image, uint32_t sampler, const std::array<float, 3>& position);

}  // namespace cl2cm::sim
