#include <CL/cl_ext.h>

#include "common/contract/language_features.h"
#include "runtime_shim/api/entry.h"
#include "runtime_shim/api/submission.h"
#include "runtime_shim/core/launch_command.h"

using namespace cl2cm::runtime;
using cl2cm::ArgInfo;
using cl2cm::ArgKind;
using cl2cm::ImageAccess;

namespace {

std::shared_ptr<Executable> executableOf(Program& program) {
  program.awaitBuild();
  // Some hosts never build a program that they loaded from an executable binary.
  const auto state = program.state();
  if (state->status == CL_BUILD_NONE && state->binary.type == CL_PROGRAM_BINARY_TYPE_EXECUTABLE) program.build("", {});
  auto built = program.state();
  while (!built->executable && built->earlier) built = built->earlier;
  require(built->executable != nullptr, CL_INVALID_PROGRAM_EXECUTABLE);
  return built->executable;
}

const DeviceInfo& deviceOf(const Kernel& kernel, cl_device_id device) {
  const Context& context = *kernel.program->context;
  require(device || context.devices.size() == 1, CL_INVALID_DEVICE);
  return (device ? context.member(device) : context.device).info();
}

cl_kernel_arg_address_qualifier addressQualifier(const ArgInfo& argument) {
  switch (argument.kind) {
    case ArgKind::GlobalBuffer:
    case ArgKind::Image: return CL_KERNEL_ARG_ADDRESS_GLOBAL;
    case ArgKind::ConstantBuffer: return CL_KERNEL_ARG_ADDRESS_CONSTANT;
    case ArgKind::LocalBuffer: return CL_KERNEL_ARG_ADDRESS_LOCAL;
    default: return CL_KERNEL_ARG_ADDRESS_PRIVATE;
  }
}

cl_kernel_arg_access_qualifier accessQualifier(const ArgInfo& argument) {
  switch (argument.access) {
    case ImageAccess::ReadOnly: return CL_KERNEL_ARG_ACCESS_READ_ONLY;
    case ImageAccess::WriteOnly: return CL_KERNEL_ARG_ACCESS_WRITE_ONLY;
    case ImageAccess::ReadWrite: return CL_KERNEL_ARG_ACCESS_READ_WRITE;
    default: return CL_KERNEL_ARG_ACCESS_NONE;
  }
}

size_t maxGroupSize(const Kernel& kernel, const DeviceInfo& device) {
  const auto& required = kernel.signature.requiredLocalSize;
  const size_t items = size_t{required[0]} * required[1] * required[2];
  return items > 0 ? std::min(items, device.maxWorkGroupSize) : device.maxWorkGroupSize;
}

std::span<const size_t> sizesIn(const void* input, size_t bytes, size_t maxCount) {
  require(input && bytes > 0 && bytes % sizeof(size_t) == 0 && bytes <= maxCount * sizeof(size_t), CL_INVALID_VALUE);
  return {static_cast<const size_t*>(input), bytes / sizeof(size_t)};
}

size_t product(std::span<const size_t> sizes) {
  size_t items = 1;
  for (const size_t size : sizes) items *= size;
  return items;
}

void returnLocalSizeFor(size_t subGroups, size_t size, size_t maxItems, const Info& info) {
  std::array<size_t, 3> local{};
  if (subGroups > 0 && subGroups <= maxItems / size) local = {subGroups * size, 1, 1};
  const size_t dimensions = info.destination ? std::clamp<size_t>(info.capacity / sizeof(size_t), 1, 3) : 3;
  info.array(std::span(local).first(dimensions));
}

void submitLaunch(Submission& submission, cl_command_type type, cl_kernel handle, const NdRange& range) {
  Kernel& kernel = Kernel::from(handle);
  require(kernel.program->context.get() == submission.queue().context.get(), CL_INVALID_CONTEXT);
  try {
    submission.submit(type, prepareLaunch(kernel, range, submission.queue()));
  } catch (...) {
    kernel.program->context->reportLostWork(kernel.signature.name, currentFailure());
    throw;
  }
}

}  // namespace

cl_kernel clCreateKernel(cl_program handle, const char* name, cl_int* errorOut) {
  return create(errorOut, [&] {
    Program& program = Program::from(handle);
    const std::shared_ptr<Executable> executable = executableOf(program);
    require(name, CL_INVALID_VALUE);
    const auto& kernels = executable->program->result.kernels;
    const auto found = std::ranges::find(kernels, std::string_view(name), &cl2cm::KernelSignature::name);
    require(found != kernels.end(), CL_INVALID_KERNEL_NAME);
    return makeRef<Kernel>(program, executable, found - kernels.begin())->retainForHost();
  });
}

cl_int clCreateKernelsInProgram(cl_program handle, cl_uint capacity, cl_kernel* kernels, cl_uint* countOut) {
  return call([&] {
    Program& program = Program::from(handle);
    const std::shared_ptr<Executable> executable = executableOf(program);
    const size_t count = executable->program->result.kernels.size();
    require(!kernels || capacity >= count, CL_INVALID_VALUE);
    for (size_t i = 0; kernels && i < count; ++i) kernels[i] = makeRef<Kernel>(program, executable, i)->retainForHost();
    if (countOut) *countOut = static_cast<cl_uint>(count);
  });
}

cl_kernel clCloneKernel(cl_kernel kernel, cl_int* errorOut) {
  return create(errorOut, [&] { return Kernel::from(kernel).clone()->retainForHost(); });
}

cl_int clRetainKernel(cl_kernel kernel) {
  return call([&] { Kernel::from(kernel).retainForHost(); });
}

cl_int clReleaseKernel(cl_kernel kernel) {
  return call([&] { Kernel::from(kernel).releaseForHost(); });
}

cl_int clSetKernelArg(cl_kernel kernel, cl_uint index, size_t size, const void* value) {
  return call([&] { Kernel::from(kernel).setArgument(index, size, value); });
}

cl_int clGetKernelInfo(cl_kernel handle, cl_kernel_info name, size_t capacity, void* value, size_t* sizeOut) {
  return call([&] {
    const Kernel& kernel = Kernel::from(handle);
    const Info info{capacity, value, sizeOut};
    switch (name) {
      case CL_KERNEL_FUNCTION_NAME: return info.text(kernel.signature.name);
      case CL_KERNEL_NUM_ARGS: return info.value<cl_uint>(kernel.arguments().size());
      case CL_KERNEL_REFERENCE_COUNT: return info.value<cl_uint>(kernel.hostReferences());
      case CL_KERNEL_CONTEXT: return info.value<cl_context>(kernel.program->context->handle());
      case CL_KERNEL_PROGRAM: return info.value<cl_program>(kernel.program->handle());
      case CL_KERNEL_ATTRIBUTES: return info.text(kernel.program->source ? kernel.signature.attributes : "");
      default: fail(CL_INVALID_VALUE);
    }
  });
}

cl_int clGetKernelArgInfo(cl_kernel handle, cl_uint index, cl_kernel_arg_info name, size_t capacity, void* value,
                          size_t* sizeOut) {
  return call([&] {
    const Kernel& kernel = Kernel::from(handle);
    require(index < kernel.arguments().size(), CL_INVALID_ARG_INDEX);
    require(kernel.program->describesArguments, CL_KERNEL_ARG_INFO_NOT_AVAILABLE);
    const ArgInfo& argument = kernel.signature.args[index];
    const Info info{capacity, value, sizeOut};
    switch (name) {
      case CL_KERNEL_ARG_ADDRESS_QUALIFIER: return info.value<cl_uint>(addressQualifier(argument));
      case CL_KERNEL_ARG_ACCESS_QUALIFIER: return info.value<cl_uint>(accessQualifier(argument));
      case CL_KERNEL_ARG_TYPE_NAME: return info.text(argument.typeName);
      case CL_KERNEL_ARG_TYPE_QUALIFIER: return info.value<cl_kernel_arg_type_qualifier>(argument.typeQualifiers);
      case CL_KERNEL_ARG_NAME: return info.text(argument.name);
      default: fail(CL_INVALID_VALUE);
    }
  });
}

cl_int clGetKernelWorkGroupInfo(cl_kernel handle, cl_device_id deviceHandle, cl_kernel_work_group_info name,
                                size_t capacity, void* value, size_t* sizeOut) {
  return call([&] {
    const Kernel& kernel = Kernel::from(handle);
    const DeviceInfo& device = deviceOf(kernel, deviceHandle);
    const auto& required = kernel.signature.requiredLocalSize;
    const Info info{capacity, value, sizeOut};
    switch (name) {
      case CL_KERNEL_WORK_GROUP_SIZE: return info.value<size_t>(maxGroupSize(kernel, device));
      case CL_KERNEL_COMPILE_WORK_GROUP_SIZE:
        return info.array(std::array<size_t, 3>{required[0], required[1], required[2]});
      case CL_KERNEL_LOCAL_MEM_SIZE: return info.value<cl_ulong>(kernel.localMemoryBytes());
      case CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE: return info.value<size_t>(device.preferredGroupMultiple);
      case CL_KERNEL_SPILL_MEM_SIZE_INTEL: return info.value<cl_ulong>(0);
      case CL_KERNEL_PRIVATE_MEM_SIZE: return info.value<cl_ulong>(kernel.signature.privateBytes);
      default: fail(CL_INVALID_VALUE);
    }
  });
}

cl_int clGetKernelSubGroupInfo(cl_kernel handle, cl_device_id device, cl_kernel_sub_group_info name, size_t inputBytes,
                               const void* input, size_t capacity, void* value, size_t* sizeOut) {
  return call([&] {
    const Kernel& kernel = Kernel::from(handle);
    const size_t maxItems = maxGroupSize(kernel, deviceOf(kernel, device));
    const size_t size = subGroupSizeOf(kernel.signature);
    const auto subGroupsIn = [&](size_t items) { return (items + size - 1) / size; };
    const Info info{capacity, value, sizeOut};
    switch (name) {
      case CL_KERNEL_COMPILE_SUB_GROUP_SIZE_INTEL: return info.value<size_t>(requiredSubGroupSize(kernel.signature));
      case CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE:
        return info.value<size_t>(std::min<size_t>(product(sizesIn(input, inputBytes, 3)), size));
      case CL_KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE:
        return info.value<size_t>(subGroupsIn(product(sizesIn(input, inputBytes, 3))));
      case CL_KERNEL_LOCAL_SIZE_FOR_SUB_GROUP_COUNT:
        return returnLocalSizeFor(sizesIn(input, inputBytes, 1)[0], size, maxItems, info);
      case CL_KERNEL_MAX_NUM_SUB_GROUPS: return info.value<size_t>(subGroupsIn(maxItems));
      case CL_KERNEL_COMPILE_NUM_SUB_GROUPS: return info.value<size_t>(0);
      default: fail(CL_INVALID_VALUE);
    }
  });
}

cl_int clGetKernelSuggestedLocalWorkSizeKHR(cl_command_queue queueHandle, cl_kernel handle, cl_uint dimensions,
                                            const size_t* offset, const size_t* global, size_t* localOut) {
  return call([&] {
    const Queue& queue = Queue::from(queueHandle);
    const Kernel& kernel = Kernel::from(handle);
    require(kernel.program->context.get() == queue.context.get(), CL_INVALID_CONTEXT);
    const std::array<uint32_t, 3> local = suggestLocalSize(kernel, {dimensions, offset, global, nullptr}, queue);
    require(localOut, CL_INVALID_VALUE);
    std::copy_n(local.begin(), dimensions, localOut);
  });
}

cl_int clEnqueueNDRangeKernel(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions, const size_t* offset,
                              const size_t* global, const size_t* local, cl_uint waitCount, const cl_event* waitList,
                              cl_event* eventOut) {
  return call([&] {
    Submission submission(queue, waitCount, waitList, eventOut);
    submitLaunch(submission, CL_COMMAND_NDRANGE_KERNEL, kernel, {dimensions, offset, global, local});
  });
}

cl_int clEnqueueTask(cl_command_queue queue, cl_kernel kernel, cl_uint waitCount, const cl_event* waitList,
                     cl_event* eventOut) {
  return call([&] {
    constexpr size_t kOne = 1;
    Submission submission(queue, waitCount, waitList, eventOut);
    submitLaunch(submission, CL_COMMAND_TASK, kernel, {1, nullptr, &kOne, &kOne});
  });
}
