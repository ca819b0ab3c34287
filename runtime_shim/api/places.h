// Turns the origins, regions and pitches of transfer calls into checked boxes of bytes. All throw CL_INVALID_VALUE.
#pragma once

#include "runtime_shim/core/transfer_command.h"

namespace cl2cm::runtime {

Place bufferRange(Memory& buffer, size_t offset, size_t size);
Place hostRange(const void* pointer);

Extent rectangleExtent(const size_t* region);
Place bufferRectangle(Memory& buffer, const size_t* origin, const Extent& extent, size_t rowPitch, size_t slicePitch);
Place hostRectangle(const void* pointer, const size_t* origin, const Extent& extent, size_t rowPitch,
                    size_t slicePitch);

struct ImageRegion {
  Place place;
  Extent extent;
};

// The extent's rows and slices are those of the host's region, so a 1-D array's layers are rows here.
ImageRegion imageRegion(Memory& image, const size_t* origin, const size_t* region);
Place hostPixels(const Memory& image, const void* pointer, const Extent& extent, size_t rowPitch, size_t slicePitch);
Place bufferPixels(Memory& buffer, size_t offset, const Extent& extent);

// Whether two boxes in memory objects share a byte.
bool overlap(const Place& a, const Place& b, const Extent& extent);

}  // namespace cl2cm::runtime
