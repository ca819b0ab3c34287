// cl_khr_command_buffer 0.9.8. Older headers declare other parameters, so these functions stay apart from theirs.
#include "runtime_shim/api/device_transfers.h"
#include "runtime_shim/api/entry.h"
#include "runtime_shim/api/extensions.h"
#include "runtime_shim/api/submission.h"
#include "runtime_shim/core/command_buffer.h"
#include "runtime_shim/core/launch_command.h"

namespace cl2cm::runtime {
namespace {

constexpr cl_uint kCommandBufferContext = 0x1299;

// The part that all clCommand* calls share.
class Recording {
 public:
  Recording(cl_command_buffer_khr commands, cl_command_queue queue, const cl_properties* properties, cl_uint pointCount,
            const cl_uint* points, cl_uint* pointOut, const cl_mutable_command_khr* mutableOut)
      : commands_(CommandBuffer::from(commands)), pointOut_(pointOut) {
    require(!queue, CL_INVALID_COMMAND_QUEUE);
    require((!properties || properties[0] == 0) && !mutableOut, CL_INVALID_VALUE);
    require((pointCount == 0) == (points == nullptr), CL_INVALID_SYNC_POINT_WAIT_LIST_KHR);
    after_ = {points, pointCount};
    commands_.checkAddition(after_);
  }

  const Queue& queue() const { return *commands_.queue; }
  const Context& context() const { return *queue().context; }

  void add(cl_command_type type, CommandBuffer::Maker make) {
    const cl_uint point = commands_.add(type, std::move(make), after_);
    if (pointOut_) *pointOut_ = point;
  }

 private:
  CommandBuffer& commands_;
  std::span<const cl_uint> after_;
  cl_uint* pointOut_;
};

CommandBuffer::Maker repeat(std::shared_ptr<const TransferCommand> original) {
  return [original = std::move(original)](const Queue&) { return original->clone(); };
}

// The launch that is made at once checks the call, sets the compiler going and keeps the arguments alive.
CommandBuffer::Maker repeatLaunch(const Queue& queue, cl_kernel handle, const NdRange& range) {
  const Ref<Kernel> kernel = Kernel::from(handle).clone();
  require(kernel->program->context.get() == queue.context.get(), CL_INVALID_CONTEXT);
  const std::shared_ptr<const Command> original = prepareLaunch(*kernel, range, queue);
  const auto keep = [&](const size_t* sizes) { return std::vector(sizes, sizes + (sizes ? range.dimensions : 0)); };
  return [kernel, original, dimensions = range.dimensions, offset = keep(range.offset), global = keep(range.global),
          local = keep(range.local)](const Queue& target) {
    const auto kept = [](const std::vector<size_t>& sizes) { return sizes.empty() ? nullptr : sizes.data(); };
    return prepareLaunch(*kernel, {dimensions, kept(offset), kept(global), kept(local)}, target);
  };
}

cl_command_buffer_khr clCreateCommandBufferKHR(cl_uint queueCount, const cl_command_queue* queues,
                                               const cl_properties* list, cl_int* errorOut) {
  return create(errorOut, [&] {
    constexpr cl_bitfield kFlagsOfOtherExtensions = 0x7;
    require(queueCount == 1 && queues, CL_INVALID_VALUE);
    Queue& queue = Queue::from(queues[0]);
    cl_bitfield flags = 0;
    auto properties = parseProperties(list, CL_INVALID_VALUE, [&](cl_properties name, cl_properties value) {
      require(name == CL_COMMAND_BUFFER_FLAGS_KHR && (value & ~kFlagsOfOtherExtensions) == 0, CL_INVALID_VALUE);
      flags = value;
    });
    require(flags == 0, CL_INVALID_PROPERTY);
    return makeRef<CommandBuffer>(queue, std::move(properties))->retainForHost();
  });
}

cl_int clFinalizeCommandBufferKHR(cl_command_buffer_khr commands) {
  return call([&] { CommandBuffer::from(commands).finalize(); });
}

cl_int clRetainCommandBufferKHR(cl_command_buffer_khr commands) {
  return call([&] { CommandBuffer::from(commands).retainForHost(); });
}

cl_int clReleaseCommandBufferKHR(cl_command_buffer_khr commands) {
  return call([&] { CommandBuffer::from(commands).releaseForHost(); });
}

cl_int clEnqueueCommandBufferKHR(cl_uint queueCount, cl_command_queue* queues, cl_command_buffer_khr handle,
                                 cl_uint waitCount, const cl_event* waitList, cl_event* eventOut) {
  return call([&] {
    const CommandBuffer& commands = CommandBuffer::from(handle);
    require(commands.isFinal(), CL_INVALID_OPERATION);
    require(queueCount == (queues ? 1 : 0), CL_INVALID_VALUE);
    const Queue& queue = queues ? Queue::from(queues[0]) : *commands.queue;
    require(&queue.device() == &commands.queue->device(), CL_INVALID_DEVICE);
    require(queue.context.get() == commands.queue->context.get(), CL_INVALID_CONTEXT);
    Submission(queue.handle(), waitCount, waitList, eventOut).submit(commands);
  });
}

cl_int clGetCommandBufferInfoKHR(cl_command_buffer_khr handle, cl_uint name, size_t capacity, void* value,
                                 size_t* sizeOut) {
  return call([&] {
    const CommandBuffer& commands = CommandBuffer::from(handle);
    const Info info{capacity, value, sizeOut};
    switch (name) {
      case CL_COMMAND_BUFFER_QUEUES_KHR: return info.value<cl_command_queue>(commands.queue->handle());
      case CL_COMMAND_BUFFER_NUM_QUEUES_KHR: return info.value<cl_uint>(1);
      case CL_COMMAND_BUFFER_REFERENCE_COUNT_KHR: return info.value<cl_uint>(commands.hostReferences());
      case CL_COMMAND_BUFFER_STATE_KHR:
        return info.value<cl_uint>(commands.isFinal() ? CL_COMMAND_BUFFER_STATE_EXECUTABLE_KHR
                                                      : CL_COMMAND_BUFFER_STATE_RECORDING_KHR);
      case CL_COMMAND_BUFFER_PROPERTIES_ARRAY_KHR: return info.array(commands.properties);
      case kCommandBufferContext: return info.value<cl_context>(commands.queue->context->handle());
      default: fail(CL_INVALID_VALUE);
    }
  });
}

cl_int clCommandBarrierWithWaitListKHR(cl_command_buffer_khr commands, cl_command_queue queue,
                                       const cl_properties* properties, cl_uint pointCount, const cl_uint* points,
                                       cl_uint* pointOut, cl_mutable_command_khr* mutableOut) {
  return call([&] {
    Recording recording(commands, queue, properties, pointCount, points, pointOut, mutableOut);
    recording.add(CL_COMMAND_MARKER, CommandBuffer::Maker());
  });
}

cl_int clCommandCopyBufferKHR(cl_command_buffer_khr commands, cl_command_queue queue, const cl_properties* properties,
                              cl_mem from, cl_mem to, size_t fromOffset, size_t toOffset, size_t size,
                              cl_uint pointCount, const cl_uint* points, cl_uint* pointOut,
                              cl_mutable_command_khr* mutableOut) {
  return call([&] {
    Recording recording(commands, queue, properties, pointCount, points, pointOut, mutableOut);
    recording.add(CL_COMMAND_COPY_BUFFER,
                  repeat(copyBuffer(recording.context(), from, to, fromOffset, toOffset, size)));
  });
}

cl_int clCommandCopyBufferRectKHR(cl_command_buffer_khr commands, cl_command_queue queue,
                                  const cl_properties* properties, cl_mem from, cl_mem to, const size_t* fromOrigin,
                                  const size_t* toOrigin, const size_t* region, size_t fromRowPitch,
                                  size_t fromSlicePitch, size_t toRowPitch, size_t toSlicePitch, cl_uint pointCount,
                                  const cl_uint* points, cl_uint* pointOut, cl_mutable_command_khr* mutableOut) {
  return call([&] {
    Recording recording(commands, queue, properties, pointCount, points, pointOut, mutableOut);
    recording.add(CL_COMMAND_COPY_BUFFER_RECT,
                  repeat(copyRectangle(recording.context(), {from, fromOrigin, fromRowPitch, fromSlicePitch},
                                       {to, toOrigin, toRowPitch, toSlicePitch}, region)));
  });
}

cl_int clCommandCopyBufferToImageKHR(cl_command_buffer_khr commands, cl_command_queue queue,
                                     const cl_properties* properties, cl_mem buffer, cl_mem image, size_t offset,
                                     const size_t* origin, const size_t* region, cl_uint pointCount,
                                     const cl_uint* points, cl_uint* pointOut, cl_mutable_command_khr* mutableOut) {
  return call([&] {
    Recording recording(commands, queue, properties, pointCount, points, pointOut, mutableOut);
    recording.add(CL_COMMAND_COPY_BUFFER_TO_IMAGE,
                  repeat(copyBufferToImage(recording.context(), buffer, image, offset, origin, region)));
  });
}

cl_int clCommandCopyImageKHR(cl_command_buffer_khr commands, cl_command_queue queue, const cl_properties* properties,
                             cl_mem from, cl_mem to, const size_t* fromOrigin, const size_t* toOrigin,
                             const size_t* region, cl_uint pointCount, const cl_uint* points, cl_uint* pointOut,
                             cl_mutable_command_khr* mutableOut) {
  return call([&] {
    Recording recording(commands, queue, properties, pointCount, points, pointOut, mutableOut);
    recording.add(CL_COMMAND_COPY_IMAGE,
                  repeat(copyImage(recording.context(), from, to, fromOrigin, toOrigin, region)));
  });
}

cl_int clCommandCopyImageToBufferKHR(cl_command_buffer_khr commands, cl_command_queue queue,
                                     const cl_properties* properties, cl_mem image, cl_mem buffer, const size_t* origin,
                                     const size_t* region, size_t offset, cl_uint pointCount, const cl_uint* points,
                                     cl_uint* pointOut, cl_mutable_command_khr* mutableOut) {
  return call([&] {
    Recording recording(commands, queue, properties, pointCount, points, pointOut, mutableOut);
    recording.add(CL_COMMAND_COPY_IMAGE_TO_BUFFER,
                  repeat(copyImageToBuffer(recording.context(), image, buffer, origin, region, offset)));
  });
}

cl_int clCommandFillBufferKHR(cl_command_buffer_khr commands, cl_command_queue queue, const cl_properties* properties,
                              cl_mem buffer, const void* pattern, size_t patternSize, size_t offset, size_t size,
                              cl_uint pointCount, const cl_uint* points, cl_uint* pointOut,
                              cl_mutable_command_khr* mutableOut) {
  return call([&] {
    Recording recording(commands, queue, properties, pointCount, points, pointOut, mutableOut);
    recording.add(CL_COMMAND_FILL_BUFFER,
                  repeat(fillBuffer(recording.context(), buffer, pattern, patternSize, offset, size)));
  });
}

cl_int clCommandFillImageKHR(cl_command_buffer_khr commands, cl_command_queue queue, const cl_properties* properties,
                             cl_mem image, const void* color, const size_t* origin, const size_t* region,
                             cl_uint pointCount, const cl_uint* points, cl_uint* pointOut,
                             cl_mutable_command_khr* mutableOut) {
  return call([&] {
    Recording recording(commands, queue, properties, pointCount, points, pointOut, mutableOut);
    recording.add(CL_COMMAND_FILL_IMAGE, repeat(fillImage(recording.context(), image, color, origin, region)));
  });
}

cl_int clCommandSVMMemcpyKHR(cl_command_buffer_khr commands, cl_command_queue queue, const cl_properties* properties,
                             void* to, const void* from, size_t size, cl_uint pointCount, const cl_uint* points,
                             cl_uint* pointOut, cl_mutable_command_khr* mutableOut) {
  return call([&] {
    Recording recording(commands, queue, properties, pointCount, points, pointOut, mutableOut);
    recording.add(CL_COMMAND_SVM_MEMCPY, repeat(copyShared(recording.context(), to, from, size)));
  });
}

cl_int clCommandSVMMemFillKHR(cl_command_buffer_khr commands, cl_command_queue queue, const cl_properties* properties,
                              void* to, const void* pattern, size_t patternSize, size_t size, cl_uint pointCount,
                              const cl_uint* points, cl_uint* pointOut, cl_mutable_command_khr* mutableOut) {
  return call([&] {
    Recording recording(commands, queue, properties, pointCount, points, pointOut, mutableOut);
    recording.add(CL_COMMAND_SVM_MEMFILL, repeat(fillShared(recording.context(), to, pattern, patternSize, size)));
  });
}

cl_int clCommandNDRangeKernelKHR(cl_command_buffer_khr commands, cl_command_queue queue,
                                 const cl_properties* properties, cl_kernel kernel, cl_uint dimensions,
                                 const size_t* offset, const size_t* global, const size_t* local, cl_uint pointCount,
                                 const cl_uint* points, cl_uint* pointOut, cl_mutable_command_khr* mutableOut) {
  return call([&] {
    Recording recording(commands, queue, properties, pointCount, points, pointOut, mutableOut);
    recording.add(CL_COMMAND_NDRANGE_KERNEL,
                  repeatLaunch(recording.queue(), kernel, {dimensions, offset, global, local}));
  });
}

}  // namespace

void* findCommandBufferFunction(std::string_view name) {
  CL2CM_OFFER(clCreateCommandBufferKHR)
  CL2CM_OFFER(clFinalizeCommandBufferKHR)
  CL2CM_OFFER(clRetainCommandBufferKHR)
  CL2CM_OFFER(clReleaseCommandBufferKHR)
  CL2CM_OFFER(clEnqueueCommandBufferKHR)
  CL2CM_OFFER(clGetCommandBufferInfoKHR)
  CL2CM_OFFER(clCommandBarrierWithWaitListKHR)
  CL2CM_OFFER(clCommandCopyBufferKHR)
  CL2CM_OFFER(clCommandCopyBufferRectKHR)
  CL2CM_OFFER(clCommandCopyBufferToImageKHR)
  CL2CM_OFFER(clCommandCopyImageKHR)
  CL2CM_OFFER(clCommandCopyImageToBufferKHR)
  CL2CM_OFFER(clCommandFillBufferKHR)
  CL2CM_OFFER(clCommandFillImageKHR)
  CL2CM_OFFER(clCommandSVMMemcpyKHR)
  CL2CM_OFFER(clCommandSVMMemFillKHR)
  CL2CM_OFFER(clCommandNDRangeKernelKHR)
  return nullptr;
}

}  // namespace cl2cm::runtime
