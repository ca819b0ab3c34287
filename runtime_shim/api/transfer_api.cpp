// Reads, writes, copies, fills and mappings of buffers and images.
#include "runtime_shim/api/device_transfers.h"
#include "runtime_shim/api/entry.h"
#include "runtime_shim/api/places.h"
#include "runtime_shim/api/submission.h"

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
                const Extent& extent, bool blocking) {
  const Context& context = submission.context();
  submission.submit(type,
                    copyCommand(context, withSharedMemory(context, std::move(target), extent),
                                withSharedMemory(context, std::move(source), extent), extent),
                    blocking);
}

void* submitMap(Submission& submission, cl_command_type type, const TransferEnd& place, const Extent& extent,
                cl_map_flags flags, bool blocking) {
  require(flags <= CL_MAP_WRITE_INVALIDATE_REGION, CL_INVALID_VALUE);
  Memory& memory = *place.memory;
  if (flags & CL_MAP_READ) readable(memory);
  if (flags & ~CL_MAP_READ) writable(memory);
  const bool hostWrites = flags != CL_MAP_READ;
  Transfer range = describeRange(place, extent, true);
  submission.submit(type, hostAccessCommand(place, range, hostWrites), blocking);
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
    const TransferEnd source = bufferRange(readable(bufferOf(submission.context(), buffer)), offset, size);
    submitCopy(submission, CL_COMMAND_READ_BUFFER, hostRange(pointer), source, {size, 1, 1}, blocking);
  });
}

cl_int clEnqueueWriteBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, size_t offset, size_t size,
                            const void* pointer, cl_uint waitCount, const cl_event* waitList, cl_event* eventOut) {
  return call([&] {
    Submission submission(queue, waitCount, waitList, eventOut);
    const TransferEnd target = bufferRange(writable(bufferOf(submission.context(), buffer)), offset, size);
    submitCopy(submission, CL_COMMAND_WRITE_BUFFER, target, hostRange(pointer), {size, 1, 1}, blocking);
  });
}

cl_int clEnqueueCopyBuffer(cl_command_queue queue, cl_mem from, cl_mem to, size_t fromOffset, size_t toOffset,
                           size_t size, cl_uint waitCount, const cl_event* waitList, cl_event* eventOut) {
  return call([&] {
    Submission submission(queue, waitCount, waitList, eventOut);
    submission.submit(CL_COMMAND_COPY_BUFFER, copyBuffer(submission.context(), from, to, fromOffset, toOffset, size));
  });
}

cl_int clEnqueueReadBufferRect(cl_command_queue queue, cl_mem buffer, cl_bool blocking, const size_t* bufferOrigin,
                               const size_t* hostOrigin, const size_t* region, size_t bufferRowPitch,
                               size_t bufferSlicePitch, size_t hostRowPitch, size_t hostSlicePitch, void* pointer,
                               cl_uint waitCount, const cl_event* waitList, cl_event* eventOut) {
  return call([&] {
    Submission submission(queue, waitCount, waitList, eventOut);
    Memory& memory = readable(bufferOf(submission.context(), buffer));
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
    Memory& memory = writable(bufferOf(submission.context(), buffer));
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
    submission.submit(CL_COMMAND_COPY_BUFFER_RECT,
                      copyRectangle(submission.context(), {from, fromOrigin, fromRowPitch, fromSlicePitch},
                                    {to, toOrigin, toRowPitch, toSlicePitch}, region));
  });
}

cl_int clEnqueueFillBuffer(cl_command_queue queue, cl_mem buffer, const void* pattern, size_t patternSize,
                           size_t offset, size_t size, cl_uint waitCount, const cl_event* waitList,
                           cl_event* eventOut) {
  return call([&] {
    Submission submission(queue, waitCount, waitList, eventOut);
    submission.submit(CL_COMMAND_FILL_BUFFER,
                      fillBuffer(submission.context(), buffer, pattern, patternSize, offset, size));
  });
}

cl_int clEnqueueReadImage(cl_command_queue queue, cl_mem handle, cl_bool blocking, const size_t* origin,
                          const size_t* region, size_t rowPitch, size_t slicePitch, void* pointer, cl_uint waitCount,
                          const cl_event* waitList, cl_event* eventOut) {
  return call([&] {
    Submission submission(queue, waitCount, waitList, eventOut);
    Memory& image = readable(imageOf(submission.context(), handle));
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
    Memory& image = writable(imageOf(submission.context(), handle));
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
    submission.submit(CL_COMMAND_COPY_IMAGE, copyImage(submission.context(), from, to, fromOrigin, toOrigin, region));
  });
}

cl_int clEnqueueCopyImageToBuffer(cl_command_queue queue, cl_mem image, cl_mem buffer, const size_t* origin,
                                  const size_t* region, size_t offset, cl_uint waitCount, const cl_event* waitList,
                                  cl_event* eventOut) {
  return call([&] {
    Submission submission(queue, waitCount, waitList, eventOut);
    submission.submit(CL_COMMAND_COPY_IMAGE_TO_BUFFER,
                      copyImageToBuffer(submission.context(), image, buffer, origin, region, offset));
  });
}

cl_int clEnqueueCopyBufferToImage(cl_command_queue queue, cl_mem buffer, cl_mem image, size_t offset,
                                  const size_t* origin, const size_t* region, cl_uint waitCount,
                                  const cl_event* waitList, cl_event* eventOut) {
  return call([&] {
    Submission submission(queue, waitCount, waitList, eventOut);
    submission.submit(CL_COMMAND_COPY_BUFFER_TO_IMAGE,
                      copyBufferToImage(submission.context(), buffer, image, offset, origin, region));
  });
}

cl_int clEnqueueFillImage(cl_command_queue queue, cl_mem handle, const void* color, const size_t* origin,
                          const size_t* region, cl_uint waitCount, const cl_event* waitList, cl_event* eventOut) {
  return call([&] {
    Submission submission(queue, waitCount, waitList, eventOut);
    submission.submit(CL_COMMAND_FILL_IMAGE, fillImage(submission.context(), handle, color, origin, region));
  });
}

void* clEnqueueMapBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, cl_map_flags flags, size_t offset,
                         size_t size, cl_uint waitCount, const cl_event* waitList, cl_event* eventOut,
                         cl_int* errorOut) {
  return create(errorOut, [&] {
    Submission submission(queue, waitCount, waitList, eventOut);
    const TransferEnd place = bufferRange(bufferOf(submission.context(), buffer), offset, size);
    require(size > 0, CL_INVALID_VALUE);
    return submitMap(submission, CL_COMMAND_MAP_BUFFER, place, {size, 1, 1}, flags, blocking);
  });
}

void* clEnqueueMapImage(cl_command_queue queue, cl_mem handle, cl_bool blocking, cl_map_flags flags,
                        const size_t* origin, const size_t* region, size_t* rowPitchOut, size_t* slicePitchOut,
                        cl_uint waitCount, const cl_event* waitList, cl_event* eventOut, cl_int* errorOut) {
  return create(errorOut, [&] {
    Submission submission(queue, waitCount, waitList, eventOut);
    Memory& memory = imageOf(submission.context(), handle);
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
    Memory& memory = memoryOf(submission.context(), handle);
    const std::optional<Transfer> range = memory.removeMapping(pointer);
    require(range.has_value(), CL_INVALID_VALUE);
    submission.submit(CL_COMMAND_UNMAP_MEM_OBJECT, hostAccessCommand({&memory}, *range, range->size > 0));
  });
}

cl_int clEnqueueMigrateMemObjects(cl_command_queue queue, cl_uint count, const cl_mem* objects,
                                  cl_mem_migration_flags flags, cl_uint waitCount, const cl_event* waitList,
                                  cl_event* eventOut) {
  return call([&] {
    Submission submission(queue, waitCount, waitList, eventOut);
    require(count > 0 && objects && flags < 2 * CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED, CL_INVALID_VALUE);
    for (const cl_mem object : std::span(objects, count)) memoryOf(submission.context(), object);
    submission.submit(CL_COMMAND_MIGRATE_MEM_OBJECTS, nullptr);
  });
}
