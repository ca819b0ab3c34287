// Turns the origins, regions and pitches of transfer calls into checked boxes of bytes. All throw CL_INVALID_VALUE.
#pragma once

#include "runtime_shim/core/transfer_command.h"

namespace cl2cm::runtime {

TransferEnd bufferRange(Memory& buffer, size_t offset, size_t size);
TransferEnd hostRange(const void* pointer);

Extent rectangleExtent(const size_t* region);
TransferEnd bufferRectangle(Memory& buffer, const size_t* origin, const Extent& extent, size_t rowPitch,
                            size_t slicePitch);
TransferEnd hostRectangle(const void* pointer, const size_t* origin, const Extent& extent, size_t rowPitch,
                          size_t slicePitch);

struct ImageRegion {
  TransferEnd place;
  Extent extent;
};

// The extent's rows and slices are those of the host's region, so a 1-D array's layers are rows here.
ImageRegion imageRegion(Memory& image, const size_t* origin, const size_t* region);
TransferEnd hostPixels(const Memory& image, const void* pointer, const Extent& extent, size_t rowPitch,
                       size_t slicePitch);
TransferEnd bufferPixels(Memory& buffer, size_t offset, const Extent& extent);

// Whether two boxes in memory objects share a byte.
bool overlap(const TransferEnd& a, const TransferEnd& b, const Extent& extent);

}  // namespace cl2cm::runtime
