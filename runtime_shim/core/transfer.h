// Copies and fills of boxes of bytes. Big ones are spread over the pool.
#pragma once

#include <array>
#include <cstddef>
#include <span>

#include "runtime_shim/core/backend.h"

namespace cl2cm::runtime {

class ThreadPool;

// Bytes per row, rows and slices.
using Extent = std::array<size_t, 3>;

struct Box {
  std::byte* data = nullptr;
  size_t rowPitch = 0;
  size_t slicePitch = 0;

  // From the first byte to just past the last.
  size_t span(const Extent& extent) const {
    return (extent[2] - 1) * slicePitch + (extent[1] - 1) * rowPitch + extent[0];
  }
};

inline size_t bytesIn(const Extent& extent) { return extent[0] * extent[1] * extent[2]; }

Demand transferDemand(const ThreadPool& pool, const Extent& extent);
void copyBox(ThreadPool& pool, Box target, Box source, Extent extent);
// The pattern's size is a power of two up to 128 that divides the row.
void fillBox(ThreadPool& pool, Box target, Extent extent, std::span<const std::byte> pattern);

}  // namespace cl2cm::runtime
