// Filtered reads of 2-D surfaces.
#pragma once

#include "cm_memory.h"

// The coordinates run from 0 to 1 across the surface. Each channel fills a row.
template <class V>
void sample16(V&& v, ChannelMaskType channels, SurfaceIndex surface, SamplerIndex sampler, vector<float, 16> x,
              vector<float, 16> y = 0.0f) {
  using namespace cm_detail;
  checkDestination<V>();
  static_assert(__is_same(Element<V>, float) && Traits<V>::kIsMatrix && Traits<V>::kSize == 16 * Traits<V>::kRows,
                "sample16 fills a matrix of floats with 16 columns");
  require(__builtin_popcount(channels) == Traits<V>::kRows, "the channel mask does not match the rows of the data");
  LanesOf<V> samples;
  sample(samples, channels, unsigned(surface), unsigned(sampler), x, y);
  v.assign(samples);
}
