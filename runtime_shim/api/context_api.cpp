// Contexts, queues and samplers.
#include "runtime_shim/api/entry.h"
#include "runtime_shim/core/sampler.h"

using namespace cl2cm::runtime;

namespace {

using NotifyFunction = decltype(Context::ErrorCallback::function);

std::vector<cl_context_properties> checkContextArguments(const cl_context_properties* properties,
                                                         NotifyFunction callback, void* userData) {
  require(callback || !userData, CL_INVALID_VALUE);
  return parseProperties(properties, CL_INVALID_PROPERTY, [](cl_context_properties name, cl_context_properties value) {
    if (name == CL_CONTEXT_PLATFORM) {
      require(value == reinterpret_cast<cl_context_properties>(Platform::instance().handle()), CL_INVALID_PLATFORM);
    } else {
      require(name == CL_CONTEXT_INTEROP_USER_SYNC && (value == CL_TRUE || value == CL_FALSE), CL_INVALID_PROPERTY);
    }
  });
}

cl_command_queue makeQueue(cl_context context, cl_device_id device, cl_command_queue_properties flags,
                           const cl_queue_properties* list) {
  Context& owner = Context::from(context);
  ComputeDevice& member = owner.member(device);
  auto properties = parseProperties(list, CL_INVALID_VALUE, [&](cl_queue_properties name, cl_queue_properties value) {
    require(name == CL_QUEUE_PROPERTIES || name == CL_QUEUE_SIZE, CL_INVALID_VALUE);
    require(name != CL_QUEUE_SIZE, CL_INVALID_QUEUE_PROPERTIES);
    flags = value;
  });
  require(flags < 2 * CL_QUEUE_ON_DEVICE_DEFAULT, CL_INVALID_VALUE);
  require(flags < CL_QUEUE_ON_DEVICE, CL_INVALID_QUEUE_PROPERTIES);
  return makeRef<Queue>(owner, member, flags, std::move(properties))->retainForHost();
}

cl_sampler publish(const Ref<Sampler>& sampler) {
  require(sampler->normalized == CL_TRUE || sampler->normalized == CL_FALSE, CL_INVALID_VALUE);
  require(sampler->addressing >= CL_ADDRESS_NONE && sampler->addressing <= CL_ADDRESS_MIRRORED_REPEAT,
          CL_INVALID_VALUE);
  require(sampler->filter == CL_FILTER_NEAREST || sampler->filter == CL_FILTER_LINEAR, CL_INVALID_VALUE);
  return sampler->retainForHost();
}

}  // namespace

cl_context clCreateContext(const cl_context_properties* list, cl_uint deviceCount, const cl_device_id* devices,
                           NotifyFunction callback, void* userData, cl_int* errorOut) {
  return create(errorOut, [&] {
    auto properties = checkContextArguments(list, callback, userData);
    require(devices && deviceCount > 0, CL_INVALID_VALUE);
    std::vector<Ref<ComputeDevice>> members;
    for (const cl_device_id* device = devices; device < devices + deviceCount; ++device) {
      if (std::find(devices, device, *device) == device) members.emplace_back(&ComputeDevice::from(*device));
    }
    return makeRef<Context>(std::move(members), std::move(properties), Context::ErrorCallback{callback, userData})
        ->retainForHost();
  });
}

cl_context clCreateContextFromType(const cl_context_properties* list, cl_device_type type, NotifyFunction callback,
                                   void* userData, cl_int* errorOut) {
  return create(errorOut, [&] {
    auto properties = checkContextArguments(list, callback, userData);
    std::vector<Ref<ComputeDevice>> members;
    for (ComputeDevice* device : findDevices(type)) members.emplace_back(device)->adoptType(type);
    return makeRef<Context>(std::move(members), std::move(properties), Context::ErrorCallback{callback, userData})
        ->retainForHost();
  });
}

cl_int clRetainContext(cl_context context) {
  return call([&] { Context::from(context).retainForHost(); });
}

cl_int clReleaseContext(cl_context context) {
  return call([&] { Context::from(context).releaseForHost(); });
}

cl_int clGetContextInfo(cl_context handle, cl_context_info name, size_t capacity, void* value, size_t* sizeOut) {
  return call([&] {
    const Context& context = Context::from(handle);
    const Info info{capacity, value, sizeOut};
    switch (name) {
      case CL_CONTEXT_REFERENCE_COUNT: return info.value<cl_uint>(context.hostReferences());
      case CL_CONTEXT_NUM_DEVICES: return info.value<cl_uint>(context.devices.size());
      case CL_CONTEXT_DEVICES: return info.array(context.deviceHandles());
      case CL_CONTEXT_PROPERTIES: return info.array(context.properties);
      default: fail(CL_INVALID_VALUE);
    }
  });
}

cl_int clSetContextDestructorCallback(cl_context handle, void(CL_CALLBACK* callback)(cl_context, void*),
                                      void* userData) {
  return call([&] {
    Context& context = Context::from(handle);
    require(callback, CL_INVALID_VALUE);
    context.destructorCallbacks.add(callback, userData);
  });
}

cl_command_queue clCreateCommandQueue(cl_context context, cl_device_id device, cl_command_queue_properties flags,
                                      cl_int* errorOut) {
  return create(errorOut, [&] { return makeQueue(context, device, flags, nullptr); });
}

cl_command_queue clCreateCommandQueueWithProperties(cl_context context, cl_device_id device,
                                                    const cl_queue_properties* properties, cl_int* errorOut) {
  return create(errorOut, [&] { return makeQueue(context, device, 0, properties); });
}

cl_int clRetainCommandQueue(cl_command_queue queue) {
  return call([&] { Queue::from(queue).retainForHost(); });
}

cl_int clReleaseCommandQueue(cl_command_queue handle) {
  return call([&] {
    Queue& queue = Queue::from(handle);
    // A flush would do, but hosts that were written against other drivers rely on the work being done.
    if (queue.hostReferences() == 1) queue.device().scheduler().drain(queue);
    queue.releaseForHost();
  });
}

cl_int clGetCommandQueueInfo(cl_command_queue handle, cl_command_queue_info name, size_t capacity, void* value,
                             size_t* sizeOut) {
  return call([&] {
    const Queue& queue = Queue::from(handle);
    const Info info{capacity, value, sizeOut};
    switch (name) {
      case CL_QUEUE_CONTEXT: return info.value<cl_context>(queue.context->handle());
      case CL_QUEUE_DEVICE: return info.value<cl_device_id>(queue.device().handle());
      case CL_QUEUE_REFERENCE_COUNT: return info.value<cl_uint>(queue.hostReferences());
      case CL_QUEUE_PROPERTIES: return info.value<cl_command_queue_properties>(queue.flags);
      case CL_QUEUE_PROPERTIES_ARRAY: return info.array(queue.properties);
      case CL_QUEUE_DEVICE_DEFAULT: return info.value<cl_command_queue>(nullptr);
      case CL_QUEUE_SIZE: fail(CL_INVALID_COMMAND_QUEUE);
      default: fail(CL_INVALID_VALUE);
    }
  });
}

cl_int clFlush(cl_command_queue queue) {
  return call([&] { Queue::from(queue).device().scheduler().flush(); });
}

cl_int clFinish(cl_command_queue handle) {
  return call([&] {
    const Ref<Queue> queue = &Queue::from(handle);
    queue->device().scheduler().finish(*queue);
    const cl_int fault = queue->takeFault();
    require(fault == CL_SUCCESS, fault);
  });
}

cl_sampler clCreateSampler(cl_context context, cl_bool normalized, cl_addressing_mode addressing, cl_filter_mode filter,
                           cl_int* errorOut) {
  return create(errorOut, [&] {
    const Ref<Sampler> sampler = makeRef<Sampler>(Context::from(context));
    sampler->normalized = normalized;
    sampler->addressing = addressing;
    sampler->filter = filter;
    return publish(sampler);
  });
}

cl_sampler clCreateSamplerWithProperties(cl_context context, const cl_sampler_properties* list, cl_int* errorOut) {
  return create(errorOut, [&] {
    const Ref<Sampler> sampler = makeRef<Sampler>(Context::from(context));
    sampler->properties =
        parseProperties(list, CL_INVALID_VALUE, [&](cl_sampler_properties name, cl_sampler_properties value) {
          switch (name) {
            case CL_SAMPLER_NORMALIZED_COORDS: sampler->normalized = static_cast<cl_bool>(value); break;
            case CL_SAMPLER_ADDRESSING_MODE: sampler->addressing = static_cast<cl_addressing_mode>(value); break;
            case CL_SAMPLER_FILTER_MODE: sampler->filter = static_cast<cl_filter_mode>(value); break;
            default: fail(CL_INVALID_VALUE);
          }
        });
    return publish(sampler);
  });
}

cl_int clRetainSampler(cl_sampler sampler) {
  return call([&] { Sampler::from(sampler).retainForHost(); });
}

cl_int clReleaseSampler(cl_sampler sampler) {
  return call([&] { Sampler::from(sampler).releaseForHost(); });
}

cl_int clGetSamplerInfo(cl_sampler handle, cl_sampler_info name, size_t capacity, void* value, size_t* sizeOut) {
  return call([&] {
    const Sampler& sampler = Sampler::from(handle);
    const Info info{capacity, value, sizeOut};
    switch (name) {
      case CL_SAMPLER_REFERENCE_COUNT: return info.value<cl_uint>(sampler.hostReferences());
      case CL_SAMPLER_CONTEXT: return info.value<cl_context>(sampler.context->handle());
      case CL_SAMPLER_NORMALIZED_COORDS: return info.value<cl_bool>(sampler.normalized);
      case CL_SAMPLER_ADDRESSING_MODE: return info.value<cl_addressing_mode>(sampler.addressing);
      case CL_SAMPLER_FILTER_MODE: return info.value<cl_filter_mode>(sampler.filter);
      case CL_SAMPLER_PROPERTIES: return info.array(sampler.properties);
      default: fail(CL_INVALID_VALUE);
    }
  });
}
