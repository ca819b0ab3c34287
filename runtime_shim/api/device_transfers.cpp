#include "runtime_shim/api/device_transfers.h"

#include <bit>

#include "runtime_shim/api/places.h"
#include "runtime_shim/core/pixel_format.h"
#include "runtime_shim/core/platform.h"

namespace cl2cm::runtime {
namespace {

TransferPointer copyApart(const Context& context, TransferEnd target, TransferEnd source, const Extent& extent) {
  require(!overlap(target, source, extent), CL_MEM_COPY_OVERLAP);
  return copyCommand(context, std::move(target), std::move(source), extent);
}

TransferPointer fillRange(const Context& context, TransferEnd target, uintptr_t start, size_t size, const void* pattern,
                          size_t patternSize) {
  require(pattern && std::has_single_bit(patternSize) && patternSize <= sizeof(cl_long16) &&
              (start | size) % patternSize == 0,
          CL_INVALID_VALUE);
  return fillCommand(context, std::move(target), {size, 1, 1}, {static_cast<const std::byte*>(pattern), patternSize});
}

TransferEnd sharedRange(const Context& context, const void* pointer, size_t size) {
  return withSharedMemory(context, hostRange(pointer), {size, 1, 1});
}

}  // namespace

TransferPointer copyBuffer(const Context& context, cl_mem from, cl_mem to, size_t fromOffset, size_t toOffset,
                           size_t size) {
  const TransferEnd source = bufferRange(bufferOf(context, from), fromOffset, size);
  const TransferEnd target = bufferRange(bufferOf(context, to), toOffset, size);
  require(size > 0, CL_INVALID_VALUE);
  return copyApart(context, target, source, {size, 1, 1});
}

TransferPointer copyRectangle(const Context& context, const RectanglePlace& from, const RectanglePlace& to,
                              const size_t* region) {
  Memory& sourceBuffer = bufferOf(context, from.buffer);
  Memory& targetBuffer = bufferOf(context, to.buffer);
  const Extent extent = rectangleExtent(region);
  const TransferEnd source = bufferRectangle(sourceBuffer, from.origin, extent, from.rowPitch, from.slicePitch);
  const TransferEnd target = bufferRectangle(targetBuffer, to.origin, extent, to.rowPitch, to.slicePitch);
  require(from.buffer != to.buffer || source.box.rowPitch == target.box.rowPitch ||
              source.box.slicePitch == target.box.slicePitch,
          CL_INVALID_VALUE);
  return copyApart(context, target, source, extent);
}

TransferPointer copyImage(const Context& context, cl_mem from, cl_mem to, const size_t* fromOrigin,
                          const size_t* toOrigin, const size_t* region) {
  Memory& sourceImage = imageOf(context, from);
  Memory& targetImage = imageOf(context, to);
  const cl_image_format& a = sourceImage.image.format;
  const cl_image_format& b = targetImage.image.format;
  require(a.image_channel_order == b.image_channel_order && a.image_channel_data_type == b.image_channel_data_type,
          CL_IMAGE_FORMAT_MISMATCH);
  const auto [source, extent] = imageRegion(sourceImage, fromOrigin, region);
  return copyApart(context, imageRegion(targetImage, toOrigin, region).place, source, extent);
}

TransferPointer copyImageToBuffer(const Context& context, cl_mem image, cl_mem buffer, const size_t* origin,
                                  const size_t* region, size_t offset) {
  const auto [source, extent] = imageRegion(imageOf(context, image), origin, region);
  return copyApart(context, bufferPixels(bufferOf(context, buffer), offset, extent), source, extent);
}

TransferPointer copyBufferToImage(const Context& context, cl_mem buffer, cl_mem image, size_t offset,
                                  const size_t* origin, const size_t* region) {
  const auto [target, extent] = imageRegion(imageOf(context, image), origin, region);
  return copyApart(context, target, bufferPixels(bufferOf(context, buffer), offset, extent), extent);
}

TransferPointer copyShared(const Context& context, void* to, const void* from, size_t size) {
  requireSharedMemory(context);
  return copyApart(context, sharedRange(context, to, size), sharedRange(context, from, size), {size, 1, 1});
}

TransferPointer fillBuffer(const Context& context, cl_mem buffer, const void* pattern, size_t patternSize,
                           size_t offset, size_t size) {
  return fillRange(context, bufferRange(bufferOf(context, buffer), offset, size), offset, size, pattern, patternSize);
}

TransferPointer fillImage(const Context& context, cl_mem handle, const void* color, const size_t* origin,
                          const size_t* region) {
  Memory& image = imageOf(context, handle);
  const auto [target, extent] = imageRegion(image, origin, region);
  require(color, CL_INVALID_VALUE);
  const auto pixel = packPixel(image.image.format, color);
  return fillCommand(context, target, extent, std::span(pixel).first(image.image.pixelBytes));
}

TransferPointer fillShared(const Context& context, void* to, const void* pattern, size_t patternSize, size_t size) {
  requireSharedMemory(context);
  return fillRange(context, sharedRange(context, to, size), reinterpret_cast<uintptr_t>(to), size, pattern,
                   patternSize);
}

SharedMemoryLevel requireSharedMemory(const Context& context) {
  const DeviceInfo& first = context.device.info();
  require(first.sharedMemory != SharedMemoryLevel::None, CL_INVALID_OPERATION);
  for (const Ref<ComputeDevice>& device : context.devices) {
    if (device->info().memoryDomain == first.memoryDomain) continue;
    throw Error{CL_INVALID_OPERATION, "GPUs of different Level Zero drivers share no memory; give each a context"};
  }
  return first.sharedMemory;
}

}  // namespace cl2cm::runtime
