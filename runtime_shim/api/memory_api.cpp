// Creating and describing buffers and images.
#include <bit>

#include "common/contract/image_formats.h"
#include "runtime_shim/api/entry.h"
#include "runtime_shim/core/memory.h"
#include "runtime_shim/core/pixel_format.h"

using namespace cl2cm::runtime;

namespace {

constexpr cl_mem_flags kKernelAccess = CL_MEM_READ_WRITE | CL_MEM_WRITE_ONLY | CL_MEM_READ_ONLY;
constexpr cl_mem_flags kHostAccess = CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_NO_ACCESS;
constexpr cl_mem_flags kTakesPointer = CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR;
constexpr cl_mem_flags kPlacement = kTakesPointer | CL_MEM_ALLOC_HOST_PTR;

void checkFlags(cl_mem_flags flags) {
  require((flags & ~(kKernelAccess | kHostAccess | kPlacement)) == 0 && std::popcount(flags & kKernelAccess) <= 1 &&
              std::popcount(flags & kHostAccess) <= 1 &&
              (!(flags & CL_MEM_USE_HOST_PTR) || (flags & kPlacement) == CL_MEM_USE_HOST_PTR),
          CL_INVALID_VALUE);
}

void checkHostPointer(cl_mem_flags flags, const void* pointer) {
  require(((flags & kTakesPointer) != 0) == (pointer != nullptr), CL_INVALID_HOST_PTR);
}

// A view may narrow its parent's access, and inherits what it leaves open.
cl_mem_flags viewFlags(const Memory& parent, cl_mem_flags flags) {
  const cl_mem_flags kernelLimit = parent.flags & (CL_MEM_WRITE_ONLY | CL_MEM_READ_ONLY);
  const cl_mem_flags hostLimit = parent.flags & kHostAccess;
  if (!(flags & kKernelAccess)) flags |= parent.flags & kKernelAccess;
  if (!(flags & kHostAccess)) flags |= hostLimit;
  require(!(flags & kPlacement) && (!kernelLimit || (flags & kernelLimit)) &&
              (!hostLimit || (flags & (hostLimit | CL_MEM_HOST_NO_ACCESS))),
          CL_INVALID_VALUE);
  return flags | (parent.flags & kPlacement);
}

cl_mem publish(const Ref<Memory>& memory, const cl_mem_properties* properties) {
  require(!properties || properties[0] == 0, CL_INVALID_PROPERTY);
  memory->hasPropertyList = properties != nullptr;
  return memory->retainForHost();
}

Ref<Memory> makeBuffer(cl_context handle, cl_mem_flags flags, size_t size, void* pointer) {
  Context& context = Context::from(handle);
  flags &= ~CL_MEM_KERNEL_READ_AND_WRITE;
  checkFlags(flags);
  require(size > 0 && size <= context.device.info().maxAllocationBytes, CL_INVALID_BUFFER_SIZE);
  checkHostPointer(flags, pointer);
  Ref<Memory> buffer = makeRef<Memory>(context, flags, size, pointer);
  if (flags & CL_MEM_COPY_HOST_PTR) {
    buffer->prepare(size, true);
    copyBox(context.device.pool(), {buffer->data()}, {static_cast<std::byte*>(pointer)}, {size, 1, 1});
  }
  return buffer;
}

bool isImageType(cl_mem_object_type type) {
  return type >= CL_MEM_OBJECT_IMAGE2D && type <= CL_MEM_OBJECT_IMAGE1D_BUFFER;
}

// The result has tight pitches.
ImageLayout checkImageShape(const DeviceInfo& device, const cl_image_format* format, const cl_image_desc* description) {
  require(format && isValidImageFormat(*format), CL_INVALID_IMAGE_FORMAT_DESCRIPTOR);
  require(description && isImageType(description->image_type) && description->num_mip_levels == 0 &&
              description->num_samples == 0,
          CL_INVALID_IMAGE_DESCRIPTOR);
  ImageLayout image{description->image_type, *format, pixelBytes(*format), description->image_width};
  if (image.hasRows()) image.height = description->image_height;
  if (image.hasSlices()) image.depth = image.isArray() ? description->image_array_size : description->image_depth;
  const size_t maxSide = image.type == CL_MEM_OBJECT_IMAGE3D          ? kMaxImageDepth
                         : image.type == CL_MEM_OBJECT_IMAGE1D_BUFFER ? kMaxImageBufferPixels
                                                                      : device.maxImageExtent;
  require(image.width - 1 < maxSide && image.height - 1 < maxSide && image.depth - 1 < kMaxImageDepth,
          CL_INVALID_IMAGE_SIZE);
  require(cl2cm::isSupportedImageFormat(format->image_channel_order, format->image_channel_data_type),
          CL_IMAGE_FORMAT_NOT_SUPPORTED);
  image.rowPitch = image.width * image.pixelBytes;
  image.slicePitch = image.rowPitch * image.height;
  require(image.slicePitch * image.depth <= device.maxAllocationBytes, CL_MEM_OBJECT_ALLOCATION_FAILURE);
  return image;
}

ImageLayout withHostPitches(ImageLayout image, const cl_image_desc& description) {
  const size_t tightRow = image.rowPitch;
  if (description.image_row_pitch) image.rowPitch = description.image_row_pitch;
  require(image.rowPitch >= tightRow && image.rowPitch <= INT32_MAX && image.rowPitch % image.pixelBytes == 0,
          CL_INVALID_IMAGE_DESCRIPTOR);
  const size_t tightSlice = image.rowPitch * image.height;
  image.slicePitch = image.hasSlices() && description.image_slice_pitch ? description.image_slice_pitch : tightSlice;
  require(image.slicePitch >= tightSlice && image.slicePitch <= SIZE_MAX / 2 / kMaxImageDepth &&
              image.slicePitch % image.pixelBytes == 0,
          CL_INVALID_IMAGE_DESCRIPTOR);
  return image;
}

Ref<Memory> makeImageOverBuffer(Context& context, cl_mem_flags flags, ImageLayout image,
                                const cl_image_desc& description) {
  Memory& buffer = Memory::from(description.buffer, CL_INVALID_IMAGE_DESCRIPTOR);
  require(image.type == CL_MEM_OBJECT_IMAGE1D_BUFFER || image.type == CL_MEM_OBJECT_IMAGE2D,
          CL_INVALID_IMAGE_DESCRIPTOR);
  require(!buffer.isImage() && buffer.context.get() == &context, CL_INVALID_IMAGE_DESCRIPTOR);
  if (image.hasRows()) image = withHostPitches(image, description);
  require(image.slicePitch <= buffer.size, CL_INVALID_IMAGE_SIZE);
  return makeRef<Memory>(buffer, viewFlags(buffer, flags), 0, image.slicePitch, image);
}

ImageLayout withDevicePitches(ImageLayout image, const DeviceInfo& device) {
  if (image.height == 1) return image;
  image.rowPitch =
      (image.rowPitch + device.imageRowAlignment - 1) / device.imageRowAlignment * device.imageRowAlignment;
  image.slicePitch = image.rowPitch * image.height;
  return image;
}

Ref<Memory> makeImage(cl_context handle, cl_mem_flags flags, const cl_image_format* format,
                      const cl_image_desc* description, void* pointer) {
  Context& context = Context::from(handle);
  flags &= ~CL_MEM_KERNEL_READ_AND_WRITE;
  checkFlags(flags);
  const ImageLayout tight = checkImageShape(context.device.info(), format, description);
  checkHostPointer(flags, pointer);
  if (description->buffer || tight.type == CL_MEM_OBJECT_IMAGE1D_BUFFER) {
    return makeImageOverBuffer(context, flags, tight, *description);
  }
  require(pointer || (description->image_row_pitch == 0 && (description->image_slice_pitch == 0 || !tight.hasSlices())),
          CL_INVALID_IMAGE_DESCRIPTOR);
  const ImageLayout given = withHostPitches(tight, *description);
  const ImageLayout layout = flags & CL_MEM_USE_HOST_PTR ? given : withDevicePitches(tight, context.device.info());
  Ref<Memory> image = makeRef<Memory>(context, flags, layout.slicePitch * layout.depth, pointer, layout);
  if (flags & CL_MEM_COPY_HOST_PTR) {
    image->prepare(image->size, true);
    copyBox(context.device.pool(), {image->data(), layout.rowPitch, layout.slicePitch},
            {static_cast<std::byte*>(pointer), given.rowPitch, given.slicePitch}, tight.extent());
  }
  return image;
}

}  // namespace

cl_mem clCreateBuffer(cl_context context, cl_mem_flags flags, size_t size, void* pointer, cl_int* errorOut) {
  return create(errorOut, [&] { return makeBuffer(context, flags, size, pointer)->retainForHost(); });
}

cl_mem clCreateBufferWithProperties(cl_context context, const cl_mem_properties* properties, cl_mem_flags flags,
                                    size_t size, void* pointer, cl_int* errorOut) {
  return create(errorOut, [&] { return publish(makeBuffer(context, flags, size, pointer), properties); });
}

cl_mem clCreateSubBuffer(cl_mem handle, cl_mem_flags flags, cl_buffer_create_type type, const void* details,
                         cl_int* errorOut) {
  return create(errorOut, [&] {
    Memory& parent = Memory::from(handle);
    require(!parent.isImage() && !parent.parent, CL_INVALID_MEM_OBJECT);
    checkFlags(flags);
    require(type == CL_BUFFER_CREATE_TYPE_REGION && details, CL_INVALID_VALUE);
    const auto& region = *static_cast<const cl_buffer_region*>(details);
    require(region.size > 0, CL_INVALID_BUFFER_SIZE);
    require(region.origin <= parent.size && region.size <= parent.size - region.origin, CL_INVALID_VALUE);
    require(region.origin % kBufferAlignment == 0, CL_MISALIGNED_SUB_BUFFER_OFFSET);
    return makeRef<Memory>(parent, viewFlags(parent, flags), region.origin, region.size)->retainForHost();
  });
}

cl_mem clCreateImage(cl_context context, cl_mem_flags flags, const cl_image_format* format,
                     const cl_image_desc* description, void* pointer, cl_int* errorOut) {
  return create(errorOut, [&] { return makeImage(context, flags, format, description, pointer)->retainForHost(); });
}

cl_mem clCreateImageWithProperties(cl_context context, const cl_mem_properties* properties, cl_mem_flags flags,
                                   const cl_image_format* format, const cl_image_desc* description, void* pointer,
                                   cl_int* errorOut) {
  return create(errorOut, [&] { return publish(makeImage(context, flags, format, description, pointer), properties); });
}

cl_mem clCreateImage2D(cl_context context, cl_mem_flags flags, const cl_image_format* format, size_t width,
                       size_t height, size_t rowPitch, void* pointer, cl_int* errorOut) {
  const cl_image_desc description{CL_MEM_OBJECT_IMAGE2D, width, height, 1, 1, rowPitch};
  return clCreateImage(context, flags, format, &description, pointer, errorOut);
}

cl_mem clCreateImage3D(cl_context context, cl_mem_flags flags, const cl_image_format* format, size_t width,
                       size_t height, size_t depth, size_t rowPitch, size_t slicePitch, void* pointer,
                       cl_int* errorOut) {
  const cl_image_desc description{CL_MEM_OBJECT_IMAGE3D, width, height, depth, 1, rowPitch, slicePitch};
  return clCreateImage(context, flags, format, &description, pointer, errorOut);
}

cl_int clRetainMemObject(cl_mem memory) {
  return call([&] { Memory::from(memory).retainForHost(); });
}

cl_int clReleaseMemObject(cl_mem memory) {
  return call([&] { Memory::from(memory).releaseForHost(); });
}

cl_int clSetMemObjectDestructorCallback(cl_mem handle, void(CL_CALLBACK* callback)(cl_mem, void*), void* userData) {
  return call([&] {
    Memory& memory = Memory::from(handle);
    require(callback, CL_INVALID_VALUE);
    memory.destructorCallbacks.add(callback, userData);
  });
}

cl_int clGetSupportedImageFormats(cl_context context, cl_mem_flags flags, cl_mem_object_type imageType,
                                  cl_uint capacity, cl_image_format* formats, cl_uint* countOut) {
  return call([&] {
    Context::from(context);
    checkFlags(flags & ~CL_MEM_KERNEL_READ_AND_WRITE);
    require(isImageType(imageType) && (capacity > 0 || !formats), CL_INVALID_VALUE);
    std::vector<cl_image_format> supported;
    for (const uint32_t order : cl2cm::kChannelOrders) {
      for (uint32_t type = CL_SNORM_INT8; type <= CL_FLOAT; ++type) {
        if (cl2cm::isSupportedImageFormat(order, type)) supported.push_back({order, type});
      }
    }
    returnList<cl_image_format>(supported, capacity, formats, countOut);
  });
}

cl_int clGetMemObjectInfo(cl_mem handle, cl_mem_info name, size_t capacity, void* value, size_t* sizeOut) {
  return call([&] {
    const Memory& memory = Memory::from(handle);
    const Info info{capacity, value, sizeOut};
    switch (name) {
      case CL_MEM_TYPE: return info.value<cl_mem_object_type>(memory.image.type);
      case CL_MEM_FLAGS: return info.value<cl_mem_flags>(memory.flags);
      case CL_MEM_SIZE: return info.value<size_t>(memory.size);
      case CL_MEM_HOST_PTR: return info.value<void*>(memory.flags & CL_MEM_USE_HOST_PTR ? memory.data() : nullptr);
      case CL_MEM_MAP_COUNT: return info.value<cl_uint>(memory.mappingCount());
      case CL_MEM_REFERENCE_COUNT: return info.value<cl_uint>(memory.hostReferences());
      case CL_MEM_CONTEXT: return info.value<cl_context>(memory.context->handle());
      case CL_MEM_ASSOCIATED_MEMOBJECT: return info.value<cl_mem>(memory.parent.handleOrNull());
      case CL_MEM_OFFSET:
        return info.value<size_t>(memory.isImage() || !memory.parent ? 0 : memory.offset - memory.parent->offset);
      case CL_MEM_USES_SVM_POINTER: return info.value<cl_bool>(memory.allocation.sharing != Sharing::None);
      case CL_MEM_PROPERTIES: return memory.hasPropertyList ? info.value<cl_mem_properties>(0) : info.empty();
      default: fail(CL_INVALID_VALUE);
    }
  });
}

cl_int clGetImageInfo(cl_mem handle, cl_image_info name, size_t capacity, void* value, size_t* sizeOut) {
  return call([&] {
    const Memory& memory = Memory::from(handle);
    require(memory.isImage(), CL_INVALID_MEM_OBJECT);
    const ImageLayout& image = memory.image;
    const Info info{capacity, value, sizeOut};
    switch (name) {
      case CL_IMAGE_FORMAT: return info.value<cl_image_format>(image.format);
      case CL_IMAGE_ELEMENT_SIZE: return info.value<size_t>(image.pixelBytes);
      case CL_IMAGE_ROW_PITCH: return info.value<size_t>(image.rowPitch);
      case CL_IMAGE_SLICE_PITCH: return info.value<size_t>(image.hasSlices() ? image.slicePitch : 0);
      case CL_IMAGE_WIDTH: return info.value<size_t>(image.width);
      case CL_IMAGE_HEIGHT: return info.value<size_t>(image.hasRows() ? image.height : 0);
      case CL_IMAGE_DEPTH: return info.value<size_t>(image.type == CL_MEM_OBJECT_IMAGE3D ? image.depth : 0);
      case CL_IMAGE_ARRAY_SIZE: return info.value<size_t>(image.isArray() ? image.depth : 0);
      case CL_IMAGE_BUFFER: return info.value<cl_mem>(memory.parent.handleOrNull());
      case CL_IMAGE_NUM_MIP_LEVELS:
      case CL_IMAGE_NUM_SAMPLES: return info.value<cl_uint>(0);
      default: fail(CL_INVALID_VALUE);
    }
  });
}
