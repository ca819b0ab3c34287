// The copies and fills that a queue or a command buffer can take, made from the arguments of their calls.
#pragma once

#include "runtime_shim/core/transfer_command.h"

namespace cl2cm::runtime {

using TransferPointer = std::unique_ptr<TransferCommand>;

struct RectanglePlace {
  cl_mem buffer;
  const size_t* origin;
  size_t rowPitch;
  size_t slicePitch;
};

TransferPointer copyBuffer(const Context& context, cl_mem from, cl_mem to, size_t fromOffset, size_t toOffset,
                           size_t size);
TransferPointer copyRectangle(const Context& context, const RectanglePlace& from, const RectanglePlace& to,
                              const size_t* region);
TransferPointer copyImage(const Context& context, cl_mem from, cl_mem to, const size_t* fromOrigin,
                          const size_t* toOrigin, const size_t* region);
TransferPointer copyImageToBuffer(const Context& context, cl_mem image, cl_mem buffer, const size_t* origin,
                                  const size_t* region, size_t offset);
TransferPointer copyBufferToImage(const Context& context, cl_mem buffer, cl_mem image, size_t offset,
                                  const size_t* origin, const size_t* region);
TransferPointer copyShared(const Context& context, void* to, const void* from, size_t size);

TransferPointer fillBuffer(const Context& context, cl_mem buffer, const void* pattern, size_t patternSize,
                           size_t offset, size_t size);
TransferPointer fillImage(const Context& context, cl_mem image, const void* color, const size_t* origin,
                          const size_t* region);
TransferPointer fillShared(const Context& context, void* to, const void* pattern, size_t patternSize, size_t size);

// Throws CL_INVALID_OPERATION unless all devices of the context reach the same shared memory.
SharedMemoryLevel requireSharedMemory(const Context& context);

}  // namespace cl2cm::runtime
