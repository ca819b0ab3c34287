// Shared virtual memory, and cl_intel_unified_shared_memory. Both give out the same kind of memory.
#include <CL/cl_ext.h>

#include <bit>

#include "runtime_shim/api/device_transfers.h"
#include "runtime_shim/api/entry.h"
#include "runtime_shim/api/places.h"
#include "runtime_shim/api/submission.h"
#include "runtime_shim/core/kernel.h"

using namespace cl2cm::runtime;

namespace {

// More than the specifications ask for, since programs count on the pages that Intel's drivers allow.
constexpr size_t kMaxAlignment = 4096;

void* allocate(Context& context, size_t size, cl_uint alignment, SharedHeap::Entry entry) {
  requireSharedMemory(context);
  require(std::popcount(alignment) <= 1 && alignment <= kMaxAlignment, CL_INVALID_VALUE);
  const auto fits = [&](const Ref<ComputeDevice>& device) { return size <= device->info().maxAllocationBytes; };
  require(size > 0 && std::ranges::all_of(context.devices, fits), CL_INVALID_BUFFER_SIZE);
  const Sharing sharing = entry.unifiedType == CL_MEM_TYPE_DEVICE_INTEL ? Sharing::DeviceOnly : Sharing::WithHost;
  try {
    entry.backing = std::make_shared<Backing>(context.device, size, sharing, alignment);
  } catch (Error& error) {
    error.code = CL_OUT_OF_RESOURCES;
    throw;
  }
  return context.sharedHeap.add(std::move(entry));
}

void* allocateUnified(cl_context handle, cl_device_id device, const cl_mem_properties_intel* properties, size_t size,
                      cl_uint alignment, cl_unified_shared_memory_type_intel type) {
  constexpr cl_bitfield kPlacement =
      CL_MEM_ALLOC_INITIAL_PLACEMENT_DEVICE_INTEL | CL_MEM_ALLOC_INITIAL_PLACEMENT_HOST_INTEL;
  Context& context = Context::from(handle);
  if (device || type == CL_MEM_TYPE_DEVICE_INTEL) context.member(device);
  SharedHeap::Entry entry{.unifiedType = type, .device = device};
  parseProperties(properties, CL_INVALID_PROPERTY, [&](cl_properties name, cl_properties value) {
    const cl_bitfield allowed = CL_MEM_ALLOC_WRITE_COMBINED_INTEL | (type == CL_MEM_TYPE_SHARED_INTEL ? kPlacement : 0);
    require(name == CL_MEM_ALLOC_FLAGS_INTEL && (value & ~allowed) == 0 && (value & kPlacement) != kPlacement,
            CL_INVALID_PROPERTY);
    entry.flags = value;
  });
  return allocate(context, size, alignment, std::move(entry));
}

// Memory that is freed too early lasts until the commands that may use it have ended.
void freeShared(Context& context, const void* pointer, bool blocks) {
  if (!pointer) return;
  using Keeper = std::shared_ptr<Backing>;
  const Keeper backing = context.sharedHeap.remove(pointer);
  require(backing != nullptr, CL_INVALID_VALUE);
  Scheduler& scheduler = context.device.scheduler();
  for (const Ref<Event>& user : scheduler.usersOf(context, backing->allocation)) {
    if (blocks && !Scheduler::isInCallback()) {
      scheduler.wait(*user);
      continue;
    }
    const auto drop = [](cl_event, cl_int, void* keeper) { delete static_cast<Keeper*>(keeper); };
    scheduler.addCallback(*user, {CL_COMPLETE, drop, new Keeper(backing)});
  }
}

class FreeCommand final : public Command {
 public:
  using Function = void(CL_CALLBACK*)(cl_command_queue, cl_uint, void**, void*);

  FreeCommand(Queue& queue, std::vector<void*> pointers, Function function, void* userData)
      : queue_(queue), pointers_(std::move(pointers)), function_(function), userData_(userData) {}

  void run(Interval&) override {
    if (function_) return function_(queue_.handle(), pointers_.size(), pointers_.data(), userData_);
    for (const void* pointer : pointers_) catchFailure([&] { freeShared(*queue_.context, pointer, false); });
  }

 private:
  Queue& queue_;
  std::vector<void*> pointers_;
  Function function_;
  void* userData_;
};

void setPointer(cl_kernel handle, cl_uint index, const void* pointer) {
  Kernel& kernel = Kernel::from(handle);
  requireSharedMemory(*kernel.program->context);
  kernel.setPointer(index, pointer);
}

void submitMigration(Submission& submission, cl_command_type type, cl_mem_migration_flags flags) {
  requireSharedMemory(submission.context());
  require(flags < 2 * CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED, CL_INVALID_VALUE);
  submission.submit(type, nullptr);
}

}  // namespace

void* clSVMAlloc(cl_context handle, cl_svm_mem_flags flags, size_t size, cl_uint alignment) {
  return create(nullptr, [&] {
    constexpr cl_svm_mem_flags kAccess = CL_MEM_READ_WRITE | CL_MEM_WRITE_ONLY | CL_MEM_READ_ONLY;
    Context& context = Context::from(handle);
    const bool mayBeAtomic =
        requireSharedMemory(context) == SharedMemoryLevel::Concurrent && (flags & CL_MEM_SVM_FINE_GRAIN_BUFFER);
    const cl_svm_mem_flags allowed = kAccess | CL_MEM_SVM_FINE_GRAIN_BUFFER | (mayBeAtomic ? CL_MEM_SVM_ATOMICS : 0);
    require((flags & ~allowed) == 0 && std::popcount(flags & kAccess) <= 1, CL_INVALID_VALUE);
    return allocate(context, size, alignment, {});
  });
}

void clSVMFree(cl_context context, void* pointer) {
  call([&] { freeShared(Context::from(context), pointer, false); });
}

cl_int clEnqueueSVMFree(cl_command_queue queue, cl_uint count, void** pointers, FreeCommand::Function function,
                        void* userData, cl_uint waitCount, const cl_event* waitList, cl_event* eventOut) {
  return call([&] {
    Submission submission(queue, waitCount, waitList, eventOut);
    requireSharedMemory(submission.context());
    require((count == 0) == (pointers == nullptr), CL_INVALID_VALUE);
    submission.submit(
        CL_COMMAND_SVM_FREE,
        std::make_unique<FreeCommand>(submission.queue(), std::vector(pointers, pointers + count), function, userData));
  });
}

cl_int clEnqueueSVMMemcpy(cl_command_queue queue, cl_bool blocking, void* to, const void* from, size_t size,
                          cl_uint waitCount, const cl_event* waitList, cl_event* eventOut) {
  return call([&] {
    Submission submission(queue, waitCount, waitList, eventOut);
    submission.submit(CL_COMMAND_SVM_MEMCPY, copyShared(submission.context(), to, from, size), blocking);
  });
}

cl_int clEnqueueSVMMemFill(cl_command_queue queue, void* to, const void* pattern, size_t patternSize, size_t size,
                           cl_uint waitCount, const cl_event* waitList, cl_event* eventOut) {
  return call([&] {
    Submission submission(queue, waitCount, waitList, eventOut);
    submission.submit(CL_COMMAND_SVM_MEMFILL, fillShared(submission.context(), to, pattern, patternSize, size));
  });
}

cl_int clEnqueueSVMMap(cl_command_queue queue, cl_bool blocking, cl_map_flags flags, void* pointer, size_t size,
                       cl_uint waitCount, const cl_event* waitList, cl_event* eventOut) {
  return call([&] {
    Submission submission(queue, waitCount, waitList, eventOut);
    requireSharedMemory(submission.context());
    require(size > 0 && flags <= CL_MAP_WRITE_INVALIDATE_REGION, CL_INVALID_VALUE);
    const TransferEnd place = withSharedMemory(submission.context(), hostRange(pointer), {size, 1, 1});
    const Transfer range = describeRange(place, {size, 1, 1}, true);
    submission.submit(CL_COMMAND_SVM_MAP, hostAccessCommand(place, range, flags != CL_MAP_READ), blocking);
  });
}

cl_int clEnqueueSVMUnmap(cl_command_queue queue, void* pointer, cl_uint waitCount, const cl_event* waitList,
                         cl_event* eventOut) {
  return call([&] {
    Submission submission(queue, waitCount, waitList, eventOut);
    requireSharedMemory(submission.context());
    require(pointer, CL_INVALID_VALUE);
    submission.submit(CL_COMMAND_SVM_UNMAP, nullptr);
  });
}

cl_int clEnqueueSVMMigrateMem(cl_command_queue queue, cl_uint count, const void** pointers, const size_t* sizes,
                              cl_mem_migration_flags flags, cl_uint waitCount, const cl_event* waitList,
                              cl_event* eventOut) {
  return call([&] {
    Submission submission(queue, waitCount, waitList, eventOut);
    requireSharedMemory(submission.context());
    require(count > 0 && pointers, CL_INVALID_VALUE);
    for (cl_uint i = 0; i < count; ++i) {
      const std::shared_ptr<Backing> backing = submission.context().sharedHeap.backingAt(pointers[i]);
      require(backing && holds(backing->allocation, pointers[i], sizes ? sizes[i] : 0), CL_INVALID_VALUE);
    }
    submitMigration(submission, CL_COMMAND_SVM_MIGRATE_MEM, flags);
  });
}

cl_int clSetKernelArgSVMPointer(cl_kernel kernel, cl_uint index, const void* pointer) {
  return call([&] { setPointer(kernel, index, pointer); });
}

// The compiler knows whether a kernel follows pointers, and one that does reaches all of its context's shared memory.
cl_int clSetKernelExecInfo(cl_kernel kernel, cl_kernel_exec_info name, size_t size, const void* value) {
  return call([&] {
    requireSharedMemory(*Kernel::from(kernel).program->context);
    switch (name) {
      case CL_KERNEL_EXEC_INFO_SVM_PTRS:
      case CL_KERNEL_EXEC_INFO_USM_PTRS_INTEL:
        return require((value || size == 0) && size % sizeof(void*) == 0, CL_INVALID_VALUE);
      case CL_KERNEL_EXEC_INFO_SVM_FINE_GRAIN_SYSTEM:
        require(value && size == sizeof(cl_bool), CL_INVALID_VALUE);
        return require(*static_cast<const cl_bool*>(value) == CL_FALSE, CL_INVALID_OPERATION);
      case CL_KERNEL_EXEC_INFO_INDIRECT_HOST_ACCESS_INTEL:
      case CL_KERNEL_EXEC_INFO_INDIRECT_DEVICE_ACCESS_INTEL:
      case CL_KERNEL_EXEC_INFO_INDIRECT_SHARED_ACCESS_INTEL:
        return require(value && size == sizeof(cl_bool), CL_INVALID_VALUE);
      default: fail(CL_INVALID_VALUE);
    }
  });
}

void* clHostMemAllocINTEL(cl_context context, const cl_mem_properties_intel* properties, size_t size, cl_uint alignment,
                          cl_int* errorOut) {
  return create(errorOut,
                [&] { return allocateUnified(context, nullptr, properties, size, alignment, CL_MEM_TYPE_HOST_INTEL); });
}

void* clDeviceMemAllocINTEL(cl_context context, cl_device_id device, const cl_mem_properties_intel* properties,
                            size_t size, cl_uint alignment, cl_int* errorOut) {
  return create(errorOut, [&] {
    return allocateUnified(context, device, properties, size, alignment, CL_MEM_TYPE_DEVICE_INTEL);
  });
}

void* clSharedMemAllocINTEL(cl_context context, cl_device_id device, const cl_mem_properties_intel* properties,
                            size_t size, cl_uint alignment, cl_int* errorOut) {
  return create(errorOut, [&] {
    return allocateUnified(context, device, properties, size, alignment, CL_MEM_TYPE_SHARED_INTEL);
  });
}

cl_int clMemFreeINTEL(cl_context context, void* pointer) {
  return call([&] { freeShared(Context::from(context), pointer, false); });
}

cl_int clMemBlockingFreeINTEL(cl_context context, void* pointer) {
  return call([&] { freeShared(Context::from(context), pointer, true); });
}

cl_int clGetMemAllocInfoINTEL(cl_context context, const void* pointer, cl_mem_info_intel name, size_t capacity,
                              void* value, size_t* sizeOut) {
  return call([&] {
    std::optional<SharedHeap::Entry> entry = Context::from(context).sharedHeap.find(pointer);
    if (entry && (entry->unifiedType == 0 || !holds(entry->backing->allocation, pointer, 1))) entry.reset();
    const Info info{capacity, value, sizeOut};
    switch (name) {
      case CL_MEM_ALLOC_TYPE_INTEL: return info.value<cl_uint>(entry ? entry->unifiedType : CL_MEM_TYPE_UNKNOWN_INTEL);
      case CL_MEM_ALLOC_BASE_PTR_INTEL: return info.value<void*>(entry ? entry->backing->allocation.data : nullptr);
      case CL_MEM_ALLOC_SIZE_INTEL: return info.value<size_t>(entry ? entry->backing->allocation.size : 0);
      case CL_MEM_ALLOC_DEVICE_INTEL: return info.value<cl_device_id>(entry ? entry->device : nullptr);
      case CL_MEM_ALLOC_FLAGS_INTEL: return info.value<cl_bitfield>(entry ? entry->flags : 0);
      default: fail(CL_INVALID_VALUE);
    }
  });
}

cl_int clSetKernelArgMemPointerINTEL(cl_kernel kernel, cl_uint index, const void* pointer) {
  return call([&] { setPointer(kernel, index, pointer); });
}

cl_int clEnqueueMemFillINTEL(cl_command_queue queue, void* to, const void* pattern, size_t patternSize, size_t size,
                             cl_uint waitCount, const cl_event* waitList, cl_event* eventOut) {
  return call([&] {
    Submission submission(queue, waitCount, waitList, eventOut);
    submission.submit(CL_COMMAND_MEMFILL_INTEL, fillShared(submission.context(), to, pattern, patternSize, size));
  });
}

cl_int clEnqueueMemsetINTEL(cl_command_queue queue, void* to, cl_int value, size_t size, cl_uint waitCount,
                            const cl_event* waitList, cl_event* eventOut) {
  const auto byte = static_cast<cl_uchar>(value);
  return clEnqueueMemFillINTEL(queue, to, &byte, 1, size, waitCount, waitList, eventOut);
}

cl_int clEnqueueMemcpyINTEL(cl_command_queue queue, cl_bool blocking, void* to, const void* from, size_t size,
                            cl_uint waitCount, const cl_event* waitList, cl_event* eventOut) {
  return call([&] {
    Submission submission(queue, waitCount, waitList, eventOut);
    submission.submit(CL_COMMAND_MEMCPY_INTEL, copyShared(submission.context(), to, from, size), blocking);
  });
}

cl_int clEnqueueMigrateMemINTEL(cl_command_queue queue, const void*, size_t, cl_mem_migration_flags flags,
                                cl_uint waitCount, const cl_event* waitList, cl_event* eventOut) {
  return call([&] {
    Submission submission(queue, waitCount, waitList, eventOut);
    submitMigration(submission, CL_COMMAND_MIGRATEMEM_INTEL, flags);
  });
}

cl_int clEnqueueMemAdviseINTEL(cl_command_queue queue, const void*, size_t, cl_mem_advice_intel, cl_uint waitCount,
                               const cl_event* waitList, cl_event* eventOut) {
  return call([&] {
    Submission submission(queue, waitCount, waitList, eventOut);
    submitMigration(submission, CL_COMMAND_MEMADVISE_INTEL, 0);
  });
}
