#pragma once

#include <vector>

#include "common/observer/observer.h"
#include "runtime_shim/core/backend.h"
#include "runtime_shim/core/backing.h"
#include "runtime_shim/core/context.h"
#include "runtime_shim/core/transfer.h"

namespace cl2cm::runtime {

inline constexpr size_t kMaxImageDepth = 2048;  // also each side of a 3-D image
inline constexpr size_t kMaxImageBufferPixels = 1 << 24;

struct ImageLayout {
  cl_mem_object_type type = CL_MEM_OBJECT_BUFFER;
  cl_image_format format{};
  size_t pixelBytes = 0;
  // Layers count as depth, in 1-D arrays too. Unused extents are 1.
  size_t width = 1;
  size_t height = 1;
  size_t depth = 1;
  size_t rowPitch = 0;
  size_t slicePitch = 0;

  bool isArray() const { return type == CL_MEM_OBJECT_IMAGE1D_ARRAY || type == CL_MEM_OBJECT_IMAGE2D_ARRAY; }
  bool hasSlices() const { return isArray() || type == CL_MEM_OBJECT_IMAGE3D; }
  bool hasRows() const {
    return type == CL_MEM_OBJECT_IMAGE2D || type == CL_MEM_OBJECT_IMAGE2D_ARRAY || type == CL_MEM_OBJECT_IMAGE3D;
  }
  Extent extent() const { return {width * pixelBytes, height, depth}; }
};

// A buffer or an image.
class Memory : public Object<Memory, cl_mem, ObjectKind::Memory, CL_INVALID_MEM_OBJECT> {
 public:
  // Uses `hostPointer` under CL_MEM_USE_HOST_PTR, which may point into shared memory. New memory reads as zero.
  Memory(Context& context, cl_mem_flags flags, size_t size, void* hostPointer, const ImageLayout& image = {});
  // All of it, as a buffer.
  Memory(Context& context, std::shared_ptr<Backing> backing);
  // A view of a part of `parent`.
  Memory(Memory& parent, cl_mem_flags flags, size_t offset, size_t size, const ImageLayout& image = {});
  ~Memory();

  bool isImage() const { return image.type != CL_MEM_OBJECT_BUFFER; }
  std::byte* data() const { return allocation.data + offset; }

  void prepare(size_t bytes, bool overwritesThem = false) { backing->prepare(bytes, overwritesThem); }

  void addMapping(void* pointer, const Transfer& range);
  // Nothing if the pointer is not mapped.
  std::optional<Transfer> removeMapping(void* pointer);
  cl_uint mappingCount() const;

  const Ref<Context> context;
  const Ref<Memory> parent;
  std::shared_ptr<Backing> backing;
  Allocation& allocation;
  const cl_mem_flags flags;
  const size_t offset;  // within the allocation
  const size_t size;
  const ImageLayout image;
  const uint64_t serial;  // tells this object from a later one at the same address
  bool hasPropertyList = false;
  DestructorCallbacks<cl_mem> destructorCallbacks;

 private:
  std::vector<std::pair<void*, Transfer>> mappings_;
};

}  // namespace cl2cm::runtime
