#include "runtime_shim/api/extensions.h"

#include <CL/cl_ext.h>

#include <cstring>

#include "common/contract/variables_access.h"
#include "common/system/installation.h"
#include "runtime_shim/core/kernel.h"

namespace cl2cm::runtime {
namespace {

// Older headers lack it.
constexpr cl_device_info kCommandBufferQueueProperties = 0x129A;

cl_bitfield svmCapabilities(SharedMemoryLevel level) {
  if (level == SharedMemoryLevel::None) return 0;
  return CL_DEVICE_SVM_COARSE_GRAIN_BUFFER | CL_DEVICE_SVM_FINE_GRAIN_BUFFER |
         (level == SharedMemoryLevel::Concurrent ? CL_DEVICE_SVM_ATOMICS : 0);
}

cl_bitfield unifiedCapabilities(SharedMemoryLevel level) {
  if (level == SharedMemoryLevel::None) return 0;
  constexpr cl_bitfield kConcurrent =
      CL_UNIFIED_SHARED_MEMORY_CONCURRENT_ACCESS_INTEL | CL_UNIFIED_SHARED_MEMORY_CONCURRENT_ATOMIC_ACCESS_INTEL;
  return CL_UNIFIED_SHARED_MEMORY_ACCESS_INTEL | CL_UNIFIED_SHARED_MEMORY_ATOMIC_ACCESS_INTEL |
         (level == SharedMemoryLevel::Concurrent ? kConcurrent : 0);
}

cl_mem getVariables(cl_kernel kernel) {
  return create(nullptr, [&] {
    const Ref<Memory>& variables = Kernel::from(kernel).executable->variables;
    return variables ? variables->retainForHost() : nullptr;
  });
}

}  // namespace

cl_name_version nameVersion(const char* name, cl_version version) {
  cl_name_version entry{version, {}};
  std::strncpy(entry.name, name, sizeof entry.name - 1);
  return entry;
}

std::vector<cl_name_version> apiExtensions(const DeviceInfo& device) {
  std::vector extensions{nameVersion("cl_khr_command_buffer", CL_MAKE_VERSION(0, 9, 8)),
                         nameVersion("cl_khr_device_uuid", CL_MAKE_VERSION(1, 0, 0)),
                         nameVersion("cl_khr_suggested_local_work_size", CL_MAKE_VERSION(1, 0, 0))};
  if (device.sharedMemory != SharedMemoryLevel::None)
    extensions.push_back(nameVersion("cl_intel_unified_shared_memory", CL_MAKE_VERSION(1, 2, 0)));
  return extensions;
}

bool describeApiExtension(ComputeDevice& device, cl_device_info name, const Info& info) {
  switch (name) {
    case CL_DEVICE_SVM_CAPABILITIES: info.value<cl_bitfield>(svmCapabilities(device.info().sharedMemory)); break;
    case CL_DEVICE_HOST_MEM_CAPABILITIES_INTEL:
    case CL_DEVICE_DEVICE_MEM_CAPABILITIES_INTEL:
    case CL_DEVICE_SINGLE_DEVICE_SHARED_MEM_CAPABILITIES_INTEL:
    case CL_DEVICE_CROSS_DEVICE_SHARED_MEM_CAPABILITIES_INTEL:
      info.value<cl_bitfield>(unifiedCapabilities(device.info().sharedMemory));
      break;
    case CL_DEVICE_SHARED_SYSTEM_MEM_CAPABILITIES_INTEL:
    case CL_DEVICE_COMMAND_BUFFER_REQUIRED_QUEUE_PROPERTIES_KHR: info.value<cl_bitfield>(0); break;
    case CL_DEVICE_COMMAND_BUFFER_CAPABILITIES_KHR:
      info.value<cl_bitfield>(CL_COMMAND_BUFFER_CAPABILITY_KERNEL_PRINTF_KHR);
      break;
    case kCommandBufferQueueProperties:
      info.value<cl_bitfield>(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE | CL_QUEUE_PROFILING_ENABLE);
      break;
    case CL_DEVICE_UUID_KHR: info.array(device.info().uuid); break;
    case CL_DRIVER_UUID_KHR: info.array(uuidOf(support::version() + device.code().identity())); break;
    // A LUID exists only on Windows.
    case CL_DEVICE_LUID_KHR: info.array(std::array<cl_uchar, CL_LUID_SIZE_KHR>{}); break;
    case CL_DEVICE_LUID_VALID_KHR:
    case CL_DEVICE_NODE_MASK_KHR: info.value<cl_uint>(0); break;
    default: return false;
  }
  return true;
}

}  // namespace cl2cm::runtime

void* clGetExtensionFunctionAddress(const char* wanted) {
  const std::string_view name = wanted ? wanted : "";
  if (name == "clGetKernelSubGroupInfoKHR") return reinterpret_cast<void*>(clGetKernelSubGroupInfo);
  if (name == "clCreateProgramWithILKHR") return reinterpret_cast<void*>(clCreateProgramWithIL);
  if (name == cl2cm::kGetVariablesName) return reinterpret_cast<void*>(cl2cm::runtime::getVariables);
  CL2CM_OFFER(clIcdGetPlatformIDsKHR)
  CL2CM_OFFER(clGetPlatformInfo)
  CL2CM_OFFER(clGetKernelSuggestedLocalWorkSizeKHR)
  CL2CM_OFFER(clHostMemAllocINTEL)
  CL2CM_OFFER(clDeviceMemAllocINTEL)
  CL2CM_OFFER(clSharedMemAllocINTEL)
  CL2CM_OFFER(clMemFreeINTEL)
  CL2CM_OFFER(clMemBlockingFreeINTEL)
  CL2CM_OFFER(clGetMemAllocInfoINTEL)
  CL2CM_OFFER(clSetKernelArgMemPointerINTEL)
  CL2CM_OFFER(clEnqueueMemFillINTEL)
  CL2CM_OFFER(clEnqueueMemsetINTEL)
  CL2CM_OFFER(clEnqueueMemcpyINTEL)
  CL2CM_OFFER(clEnqueueMigrateMemINTEL)
  CL2CM_OFFER(clEnqueueMemAdviseINTEL)
  return cl2cm::runtime::findCommandBufferFunction(name);
}

void* clGetExtensionFunctionAddressForPlatform(cl_platform_id platform, const char* name) {
  return cl2cm::runtime::Platform::find(platform) ? clGetExtensionFunctionAddress(name) : nullptr;
}
