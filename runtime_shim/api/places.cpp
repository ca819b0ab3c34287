#include "runtime_shim/api/places.h"

namespace cl2cm::runtime {
namespace {

size_t multiplyAdd(size_t a, size_t b, size_t c) {
  size_t result = 0;
  require(!__builtin_mul_overflow(a, b, &result) && !__builtin_add_overflow(result, c, &result), CL_INVALID_VALUE);
  return result;
}

size_t offsetOf(const Box& box, size_t x, size_t y, size_t z) {
  return multiplyAdd(z, box.slicePitch, multiplyAdd(y, box.rowPitch, x));
}

Box withPitches(const Extent& extent, size_t rowPitch, size_t slicePitch) {
  if (rowPitch == 0) rowPitch = extent[0];
  const size_t tightSlice = multiplyAdd(rowPitch, extent[1], 0);
  if (slicePitch == 0) slicePitch = tightSlice;
  require(rowPitch >= extent[0] && slicePitch >= tightSlice, CL_INVALID_VALUE);
  return {nullptr, rowPitch, slicePitch};
}

Box rectanglePitches(const Extent& extent, size_t rowPitch, size_t slicePitch) {
  const Box box = withPitches(extent, rowPitch, slicePitch);
  require(box.slicePitch % box.rowPitch == 0, CL_INVALID_VALUE);
  return box;
}

TransferEnd within(Memory& memory, size_t offset, Box box, const Extent& extent) {
  const size_t span = offsetOf(box, extent[0], extent[1] - 1, extent[2] - 1);
  require(offset <= memory.size && span <= memory.size - offset, CL_INVALID_VALUE);
  box.data = memory.data() + offset;
  return {&memory, box};
}

TransferEnd onHost(const void* pointer, size_t offset, Box box) {
  require(pointer, CL_INVALID_VALUE);
  box.data = static_cast<std::byte*>(const_cast<void*>(pointer)) + offset;
  return {nullptr, box};
}

}  // namespace

Memory& memoryOf(const Context& context, cl_mem handle) {
  Memory& memory = Memory::from(handle);
  require(memory.context.get() == &context, CL_INVALID_CONTEXT);
  return memory;
}

Memory& bufferOf(const Context& context, cl_mem handle) {
  Memory& buffer = memoryOf(context, handle);
  require(!buffer.isImage(), CL_INVALID_MEM_OBJECT);
  return buffer;
}

Memory& imageOf(const Context& context, cl_mem handle) {
  Memory& image = memoryOf(context, handle);
  require(image.isImage(), CL_INVALID_MEM_OBJECT);
  return image;
}

TransferEnd bufferRange(Memory& buffer, size_t offset, size_t size) { return within(buffer, offset, {}, {size, 1, 1}); }

TransferEnd hostRange(const void* pointer) { return onHost(pointer, 0, {}); }

TransferEnd withSharedMemory(const Context& context, TransferEnd place, const Extent& extent) {
  if (!place.memory) place.shared = context.sharedHeap.backingAt(place.box.data);
  require(!place.shared || holds(place.shared->allocation, place.box.data, place.box.span(extent)), CL_INVALID_VALUE);
  return place;
}

Extent rectangleExtent(const size_t* region) {
  require(region && region[0] > 0 && region[1] > 0 && region[2] > 0, CL_INVALID_VALUE);
  return {region[0], region[1], region[2]};
}

TransferEnd bufferRectangle(Memory& buffer, const size_t* origin, const Extent& extent, size_t rowPitch,
                            size_t slicePitch) {
  require(origin, CL_INVALID_VALUE);
  const Box box = rectanglePitches(extent, rowPitch, slicePitch);
  return within(buffer, offsetOf(box, origin[0], origin[1], origin[2]), box, extent);
}

TransferEnd hostRectangle(const void* pointer, const size_t* origin, const Extent& extent, size_t rowPitch,
                          size_t slicePitch) {
  require(origin, CL_INVALID_VALUE);
  const Box box = rectanglePitches(extent, rowPitch, slicePitch);
  return onHost(pointer, offsetOf(box, origin[0], origin[1], origin[2]), box);
}

ImageRegion imageRegion(Memory& memory, const size_t* origin, const size_t* region) {
  const ImageLayout& image = memory.image;
  Extent extent = rectangleExtent(region);
  require(origin, CL_INVALID_VALUE);
  const bool layersAreRows = image.type == CL_MEM_OBJECT_IMAGE1D_ARRAY;
  const Extent size =
      layersAreRows ? Extent{image.width, image.depth, 1} : Extent{image.width, image.height, image.depth};
  for (int i = 0; i < 3; ++i) require(origin[i] < size[i] && region[i] <= size[i] - origin[i], CL_INVALID_VALUE);
  extent[0] *= image.pixelBytes;
  const Box box{nullptr, layersAreRows ? image.slicePitch : image.rowPitch, image.slicePitch};
  return {within(memory, offsetOf(box, origin[0] * image.pixelBytes, origin[1], origin[2]), box, extent), extent};
}

TransferEnd hostPixels(const Memory& memory, const void* pointer, const Extent& extent, size_t rowPitch,
                       size_t slicePitch) {
  const bool layersAreRows = memory.image.type == CL_MEM_OBJECT_IMAGE1D_ARRAY;
  if (layersAreRows && slicePitch != 0) rowPitch = slicePitch;
  return onHost(pointer, 0, withPitches(extent, rowPitch, layersAreRows || !memory.image.hasSlices() ? 0 : slicePitch));
}

TransferEnd bufferPixels(Memory& buffer, size_t offset, const Extent& extent) {
  return within(buffer, offset, withPitches(extent, 0, 0), extent);
}

bool overlap(const TransferEnd& a, const TransferEnd& b, const Extent& extent) {
  if (a.backing() != b.backing()) return false;
  if (a.box.data + a.box.span(extent) <= b.box.data || b.box.data + b.box.span(extent) <= a.box.data) return false;
  // The rows of each box ascend, so one merging walk meets every pair that could touch.
  const auto row = [&](const Box& box, size_t index) {
    return box.data + index / extent[1] * box.slicePitch + index % extent[1] * box.rowPitch;
  };
  const size_t rows = extent[1] * extent[2];
  for (size_t i = 0, j = 0; i < rows && j < rows;) {
    if (row(a.box, i) + extent[0] <= row(b.box, j)) {
      ++i;
    } else if (row(b.box, j) + extent[0] <= row(a.box, i)) {
      ++j;
    } else {
      return true;
    }
  }
  return false;
}

}  // namespace cl2cm::runtime
