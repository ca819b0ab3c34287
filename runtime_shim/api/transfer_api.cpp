// Reads, writes, copies, fills and mappings of buffers and images.
#include <bit>

#include "runtime_shim/api/entry.h"
#include "runtime_shim/api/places.h"
#include "runtime_shim/api/submission.h"
#include "runtime_shim/core/pixel_format.h"

using namespace cl2cm::runtime;

namespace {

Memory& readable(Memory& memory) {
  require(!(memory.flags & (CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_NO_ACCESS)), CL_INVALID_OPERATION);
  return memory;
}

Memory& writable(Memory& memory) {
  require(!(memory.flags & (CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_NO_ACCESS)), CL_INVALID_OPERATION);
  return memory;
}

void submitCopy(Submission& submission, cl_command_type type, TransferEnd target, TransferEnd source,
                const Extent& extent, bool blocking = false) {
  if (target.memory && source.memory) require(!overlap(target, source, extent), CL_MEM_COPY_OVERLAP);
  submission.submit(type, copyCommand(std::move(target), std::move(source), extent), blocking);
}

void* submitMap(Submission& submission, cl_command_type type, const TransferEnd& place, const Extent& extent,
                cl_map_flags flags, bool blocking) {
  require(flags <= CL_MAP_WRITE_INVALIDATE_REGION, CL_INVALID_VALUE);
  Memory& memory = *place.memory;
  if (flags & CL_MAP_READ) readable(memory);
  if (flags & ~CL_MAP_READ) writable(memory);
  const bool hostWrites = flags != CL_MAP_READ;
  Transfer range = describeRange(place, extent, true);
  submission.submit(type, hostAccessCommand(memory, range, hostWrites), blocking);
  // The unmap hands back only what the host may have written.
  range.toHost = false;
  if (!hostWrites) range.size = 0;
  memory.addMapping(place.box.data, range);
  return place.box.data;
}

}  // namespace

cl_int clEnqueueReadBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, size_t offset, size_t size,
                           void* pointer, cl_uint waitCount, const cl_event* waitList, cl_event* eventOut) {
  return call([&] {
    Submission submission(queue, waitCount, waitList, eventOut);
    const TransferEnd source = bufferRange(readable(submission.buffer(buffer)), offset, size);
    submitCopy(submission, CL_COMMAND_READ_BUFFER, hostRange(pointer), source, {size, 1, 1}, blocking);
  });
}

cl_int clEnqueueWriteBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, size_t offset, size_t size,
                            const void* pointer, cl_uint waitCount, const cl_event* waitList, cl_event* eventOut) {
  return call([&] {
    Submission submission(queue, waitCount, waitList, eventOut);
    const TransferEnd target = bufferRange(writable(submission.buffer(buffer)), offset, size);
    submitCopy(submission, CL_COMMAND_WRITE_BUFFER, target, hostRange(pointer), {size, 1, 1}, blocking);
  });
}

cl_int clEnqueueCopyBuffer(cl_command_queue queue, cl_mem from, cl_mem to, size_t fromOffset, size_t toOffset,
                           size_t size, cl_uint waitCount, const cl_event* waitList, cl_event* eventOut) {
  return call([&] {
    Submission submission(queue, waitCount, waitList, eventOut);
    const TransferEnd source = bufferRange(submission.buffer(from), fromOffset, size);
    const TransferEnd target = bufferRange(submission.buffer(to), toOffset, size);
    require(size > 0, CL_INVALID_VALUE);
    submitCopy(submission, CL_COMMAND_COPY_BUFFER, target, source, {size, 1, 1});
  });
}

cl_int clEnqueueReadBufferRect(cl_command_queue queue, cl_mem buffer, cl_bool blocking, const size_t* bufferOrigin,
                               const size_t* hostOrigin, const size_t* region, size_t bufferRowPitch,
                               size_t bufferSlicePitch, size_t hostRowPitch, size_t hostSlicePitch, void* pointer,
                               cl_uint waitCount, const cl_event* waitList, cl_event* eventOut) {
  return call([&] {
    Submission submission(queue, waitCount, waitList, eventOut);
    Memory& memory = readable(submission.buffer(buffer));
    const Extent extent = rectangleExtent(region);
    submitCopy(submission, CL_COMMAND_READ_BUFFER_RECT,
               hostRectangle(pointer, hostOrigin, extent, hostRowPitch, hostSlicePitch),
               bufferRectangle(memory, bufferOrigin, extent, bufferRowPitch, bufferSlicePitch), extent, blocking);
  });
}

cl_int clEnqueueWriteBufferRect(cl_command_queue queue, cl_mem buffer, cl_bool blocking, const size_t* bufferOrigin,
                                const size_t* hostOrigin, const size_t* region, size_t bufferRowPitch,
                                size_t bufferSlicePitch, size_t hostRowPitch, size_t hostSlicePitch,
                                const void* pointer, cl_uint waitCount, const cl_event* waitList, cl_event* eventOut) {
  return call([&] {
    Submission submission(queue, waitCount, waitList, eventOut);
    Memory& memory = writable(submission.buffer(buffer));
    const Extent extent = rectangleExtent(region);
    submitCopy(submission, CL_COMMAND_WRITE_BUFFER_RECT,
               bufferRectangle(memory, bufferOrigin, extent, bufferRowPitch, bufferSlicePitch),
               hostRectangle(pointer, hostOrigin, extent, hostRowPitch, hostSlicePitch), extent, blocking);
  });
}

cl_int clEnqueueCopyBufferRect(cl_command_queue queue, cl_mem from, cl_mem to, const size_t* fromOrigin,
                               const size_t* toOrigin, const size_t* region, size_t fromRowPitch, size_t fromSlicePitch,
                               size_t toRowPitch, size_t toSlicePitch, cl_uint waitCount, const cl_event* waitList,
                               cl_event* eventOut) {
  return call([&] {
    Submission submission(queue, waitCount, waitList, eventOut);
    Memory& sourceBuffer = submission.buffer(from);
    Memory& targetBuffer = submission.buffer(to);
    const Extent extent = rectangleExtent(region);
    const TransferEnd source = bufferRectangle(sourceBuffer, fromOrigin, extent, fromRowPitch, fromSlicePitch);
    const TransferEnd target = bufferRectangle(targetBuffer, toOrigin, extent, toRowPitch, toSlicePitch);
    require(from != to || source.box.rowPitch == target.box.rowPitch || source.box.slicePitch == target.box.slicePitch,
            CL_INVALID_VALUE);
    submitCopy(submission, CL_COMMAND_COPY_BUFFER_RECT, target, source, extent);
  });
}

cl_int clEnqueueFillBuffer(cl_command_queue queue, cl_mem buffer, const void* pattern, size_t patternSize,
                           size_t offset, size_t size, cl_uint waitCount, const cl_event* waitList,
                           cl_event* eventOut) {
  return call([&] {
    Submission submission(queue, waitCount, waitList, eventOut);
    const TransferEnd target = bufferRange(submission.buffer(buffer), offset, size);
    require(pattern && std::has_single_bit(patternSize) && patternSize <= sizeof(cl_long16) &&
                (offset | size) % patternSize == 0,
            CL_INVALID_VALUE);
    submission.submit(CL_COMMAND_FILL_BUFFER,
                      fillCommand(target, {size, 1, 1}, {static_cast<const std::byte*>(pattern), patternSize}));
  });
}

cl_int clEnqueueReadImage(cl_command_queue queue, cl_mem handle, cl_bool blocking, const size_t* origin,
                          const size_t* region, size_t rowPitch, size_t slicePitch, void* pointer, cl_uint waitCount,
                          const cl_event* waitList, cl_event* eventOut) {
  return call([&] {
    Submission submission(queue, waitCount, waitList, eventOut);
    Memory& image = readable(submission.image(handle));
    const auto [source, extent] = imageRegion(image, origin, region);
    submitCopy(submission, CL_COMMAND_READ_IMAGE, hostPixels(image, pointer, extent, rowPitch, slicePitch), source,
               extent, blocking);
  });
}

cl_int clEnqueueWriteImage(cl_command_queue queue, cl_mem handle, cl_bool blocking, const size_t* origin,
                           const size_t* region, size_t rowPitch, size_t slicePitch, const void* pointer,
                           cl_uint waitCount, const cl_event* waitList, cl_event* eventOut) {
  return call([&] {
    Submission submission(queue, waitCount, waitList, eventOut);
    Memory& image = writable(submission.image(handle));
    const auto [target, extent] = imageRegion(image, origin, region);
    submitCopy(submission, CL_COMMAND_WRITE_IMAGE, target, hostPixels(image, pointer, extent, rowPitch, slicePitch),
               extent, blocking);
  });
}

cl_int clEnqueueCopyImage(cl_command_queue queue, cl_mem from, cl_mem to, const size_t* fromOrigin,
                          const size_t* toOrigin, const size_t* region, cl_uint waitCount, const cl_event* waitList,
                          cl_event* eventOut) {
  return call([&] {
    Submission submission(queue, waitCount, waitList, eventOut);
    Memory& sourceImage = submission.image(from);
    Memory& targetImage = submission.image(to);
    const cl_image_format& a = sourceImage.image.format;
    const cl_image_format& b = targetImage.image.format;
    require(a.image_channel_order == b.image_channel_order && a.image_channel_data_type == b.image_channel_data_type,
            CL_IMAGE_FORMAT_MISMATCH);
    const auto [source, extent] = imageRegion(sourceImage, fromOrigin, region);
    submitCopy(submission, CL_COMMAND_COPY_IMAGE, imageRegion(targetImage, toOrigin, region).place, source, extent);
  });
}

cl_int clEnqueueCopyImageToBuffer(cl_command_queue queue, cl_mem image, cl_mem buffer, const size_t* origin,
                                  const size_t* region, size_t offset, cl_uint waitCount, const cl_event* waitList,
                                  cl_event* eventOut) {
  return call([&] {
    Submission submission(queue, waitCount, waitList, eventOut);
    const auto [source, extent] = imageRegion(submission.image(image), origin, region);
    submitCopy(submission, CL_COMMAND_COPY_IMAGE_TO_BUFFER, bufferPixels(submission.buffer(buffer), offset, extent),
               source, extent);
  });
}

cl_int clEnqueueCopyBufferToImage(cl_command_queue queue, cl_mem buffer, cl_mem image, size_t offset,
                                  const size_t* origin, const size_t* region, cl_uint waitCount,
                                  const cl_event* waitList, cl_event* eventOut) {
  return call([&] {
    Submission submission(queue, waitCount, waitList, eventOut);
    const auto [target, extent] = imageRegion(submission.image(image), origin, region);
    submitCopy(submission, CL_COMMAND_COPY_BUFFER_TO_IMAGE, target,
               bufferPixels(submission.buffer(buffer), offset, extent), extent);
  });
}

cl_int clEnqueueFillImage(cl_command_queue queue, cl_mem handle, const void* color, const size_t* origin,
                          const size_t* region, cl_uint waitCount, const cl_event* waitList, cl_event* eventOut) {
  return call([&] {
    Submission submission(queue, waitCount, waitList, eventOut);
    Memory& image = submission.image(handle);
    const auto [target, extent] = imageRegion(image, origin, region);
    require(color, CL_INVALID_VALUE);
    const auto pixel = packPixel(image.image.format, color);
    submission.submit(CL_COMMAND_FILL_IMAGE,
                      fillCommand(target, extent, std::span(pixel).first(image.image.pixelBytes)));
  });
}

void* clEnqueueMapBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, cl_map_flags flags, size_t offset,
                         size_t size, cl_uint waitCount, const cl_event* waitList, cl_event* eventOut,
                         cl_int* errorOut) {
  return create(errorOut, [&] {
    Submission submission(queue, waitCount, waitList, eventOut);
    const TransferEnd place = bufferRange(submission.buffer(buffer), offset, size);
    require(size > 0, CL_INVALID_VALUE);
    return submitMap(submission, CL_COMMAND_MAP_BUFFER, place, {size, 1, 1}, flags, blocking);
  });
}

void* clEnqueueMapImage(cl_command_queue queue, cl_mem handle, cl_bool blocking, cl_map_flags flags,
                        const size_t* origin, const size_t* region, size_t* rowPitchOut, size_t* slicePitchOut,
                        cl_uint waitCount, const cl_event* waitList, cl_event* eventOut, cl_int* errorOut) {
  return create(errorOut, [&] {
    Submission submission(queue, waitCount, waitList, eventOut);
    Memory& memory = submission.image(handle);
    const auto [place, extent] = imageRegion(memory, origin, region);
    require(rowPitchOut && (slicePitchOut || !memory.image.hasSlices()), CL_INVALID_VALUE);
    *rowPitchOut = memory.image.rowPitch;
    if (slicePitchOut) *slicePitchOut = memory.image.hasSlices() ? memory.image.slicePitch : 0;
    return submitMap(submission, CL_COMMAND_MAP_IMAGE, place, extent, flags, blocking);
  });
}

cl_int clEnqueueUnmapMemObject(cl_command_queue queue, cl_mem handle, void* pointer, cl_uint waitCount,
                               const cl_event* waitList, cl_event* eventOut) {
  return call([&] {
    Submission submission(queue, waitCount, waitList, eventOut);
    Memory& memory = submission.memory(handle);
    const std::optional<Transfer> range = memory.removeMapping(pointer);
    require(range.has_value(), CL_INVALID_VALUE);
    submission.submit(CL_COMMAND_UNMAP_MEM_OBJECT, hostAccessCommand(memory, *range, range->size > 0));
  });
}

cl_int clEnqueueMigrateMemObjects(cl_command_queue queue, cl_uint count, const cl_mem* objects,
                                  cl_mem_migration_flags flags, cl_uint waitCount, const cl_event* waitList,
                                  cl_event* eventOut) {
  return call([&] {
    Submission submission(queue, waitCount, waitList, eventOut);
    require(count > 0 && objects && flags < 2 * CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED, CL_INVALID_VALUE);
    for (const cl_mem object : std::span(objects, count)) submission.memory(object);
    submission.submit(CL_COMMAND_MIGRATE_MEM_OBJECTS, nullptr);
  });
}
