// Turns the origins, regions and pitches of transfer calls into checked boxes of bytes. All throw CL_INVALID_VALUE.
#pragma once

#include "runtime_shim/core/transfer_command.h"

namespace cl2cm::runtime {

// These check that the object belongs to the context, and throw other codes.
Memory& memoryOf(const Context& context, cl_mem handle);
Memory& bufferOf(const Context& context, cl_mem handle);
Memory& imageOf(const Context& context, cl_mem handle);

TransferEnd bufferRange(Memory& buffer, size_t offset, size_t size);
TransferEnd hostRange(const void* pointer);
// Notes the shared allocation in which a box of the host's lies, if there is one.
TransferEnd withSharedMemory(const Context& context, TransferEnd place, const Extent& extent);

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

// Whether two boxes share a byte.
bool overlap(const TransferEnd& a, const TransferEnd& b, const Extent& extent);

}  // namespace cl2cm::runtime
