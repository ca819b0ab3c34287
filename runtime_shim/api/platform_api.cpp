// Platform and device discovery, and the description of both.
#include <CL/cl_ext.h>

#include "common/contract/language_features.h"
#include "common/contract/spirv_module.h"
#include "common/system/installation.h"
#include "runtime_shim/api/extensions.h"
#include "runtime_shim/core/memory.h"
#include "runtime_shim/core/printf_output.h"
#include "runtime_shim/selection/selection.h"

using namespace cl2cm::runtime;

namespace {

constexpr const char* kVendor = "cl2cm";
constexpr cl_version kOpenClVersion = CL_MAKE_VERSION(3, 0, 0);
constexpr cl_version kFirstVersion = CL_MAKE_VERSION(1, 0, 0);
constexpr cl_device_type kKnownDeviceTypes = 2 * CL_DEVICE_TYPE_CUSTOM - 1;

// Of cl_ext_float_atomics, which older headers lack. The bits are those for global and for local memory.
constexpr cl_device_info kSingleAtomicCapabilities = 0x4231;
constexpr cl_device_info kDoubleAtomicCapabilities = 0x4232;
constexpr cl_device_info kHalfAtomicCapabilities = 0x4233;
constexpr cl_bitfield kAtomicAddMinMax = 0x6 | 0x6 << 16;

using Names = std::vector<const char*>;

std::vector<cl_name_version> platformExtensions() { return {nameVersion("cl_khr_icd", kFirstVersion)}; }

std::string join(const std::vector<cl_name_version>& entries) {
  std::string text;
  for (const cl_name_version& entry : entries) text += (text.empty() ? "" : " ") + std::string(entry.name);
  return text;
}

std::vector<cl_name_version> withVersion(const Names& names, cl_version version) {
  std::vector<cl_name_version> entries;
  for (const char* name : names) entries.push_back(nameVersion(name, version));
  return entries;
}

std::vector<cl_name_version> deviceExtensions(const DeviceInfo& device) {
  std::vector extensions = withVersion(cl2cm::languageExtensions(device.features.doubles), kFirstVersion);
  // That name promises progress too. The functions stay, as a feature of OpenCL C 3.0 and under Intel's name.
  if (!device.subGroupsProgress)
    std::erase_if(extensions, [](const auto& entry) { return std::string_view(entry.name) == "cl_khr_subgroups"; });
  std::ranges::copy(apiExtensions(device), std::back_inserter(extensions));
  return extensions;
}

std::vector<cl_name_version> spirvVersions() {
  std::vector<cl_name_version> versions;
  for (uint32_t minor = 0; minor <= cl2cm::kLastSpirvMinorVersion; ++minor)
    versions.push_back(nameVersion("SPIR-V", CL_MAKE_VERSION(1, minor, 0)));
  return versions;
}

std::string spirvNames() {
  std::string text = "SPIR-V_1.0";
  for (uint32_t minor = 1; minor <= cl2cm::kLastSpirvMinorVersion; ++minor)
    text += " SPIR-V_1." + std::to_string(minor);
  return text;
}

std::string versionText() { return std::string("OpenCL 3.0 cl2cm ") + cl2cm::support::version(); }

// Each of the following answers the queries that it knows, and returns whether it did.
bool describeIdentity(ComputeDevice& device, cl_device_info name, const Info& info) {
  switch (name) {
    case CL_DEVICE_TYPE: info.value<cl_device_type>(device.type()); break;
    case CL_DEVICE_NAME: info.text(device.info().name); break;
    case CL_DEVICE_VENDOR: info.text(kVendor); break;
    case CL_DEVICE_VENDOR_ID: info.value<cl_uint>(0); break;
    case CL_DEVICE_PLATFORM: info.value<cl_platform_id>(Platform::instance().handle()); break;
    case CL_DEVICE_PROFILE: info.text("FULL_PROFILE"); break;
    case CL_DEVICE_VERSION: info.text(versionText()); break;
    case CL_DEVICE_NUMERIC_VERSION: info.value<cl_version>(kOpenClVersion); break;
    case CL_DRIVER_VERSION:
      info.text(cl2cm::support::version() + ("+" + device.code().identity().substr(0, 12)));
      break;
    case CL_DEVICE_OPENCL_C_VERSION: info.text("OpenCL C 1.2 cl2cm"); break;
    case CL_DEVICE_OPENCL_C_ALL_VERSIONS:
      info.array(std::array{nameVersion("OpenCL C", kFirstVersion), nameVersion("OpenCL C", CL_MAKE_VERSION(1, 1, 0)),
                            nameVersion("OpenCL C", CL_MAKE_VERSION(1, 2, 0)),
                            nameVersion("OpenCL C", kOpenClVersion)});
      break;
    case CL_DEVICE_OPENCL_C_FEATURES:
      info.array(withVersion(cl2cm::languageFeatures(device.info().features.doubles), kOpenClVersion));
      break;
    case CL_DEVICE_SUB_GROUP_INDEPENDENT_FORWARD_PROGRESS: info.value<cl_bool>(device.info().subGroupsProgress); break;
    case CL_DEVICE_NON_UNIFORM_WORK_GROUP_SUPPORT: info.value<cl_bool>(CL_TRUE); break;
    case CL_DEVICE_MAX_GLOBAL_VARIABLE_SIZE:
    case CL_DEVICE_GLOBAL_VARIABLE_PREFERRED_TOTAL_SIZE: info.value<size_t>(cl2cm::kMaxVariableBytes); break;
    case CL_DEVICE_IL_VERSION: info.text(spirvNames()); break;
    case CL_DEVICE_ILS_WITH_VERSION: info.array(spirvVersions()); break;
    case CL_DEVICE_EXTENSIONS: info.text(join(deviceExtensions(device.info()))); break;
    case CL_DEVICE_EXTENSIONS_WITH_VERSION: info.array(deviceExtensions(device.info())); break;
    // The form that stands for no submission.
    case CL_DEVICE_LATEST_CONFORMANCE_VERSION_PASSED: info.text("v0000-01-01-00"); break;
    case CL_DEVICE_COMPILER_AVAILABLE:
    case CL_DEVICE_LINKER_AVAILABLE: info.value<cl_bool>(device.code().canBuild()); break;
    case CL_DEVICE_AVAILABLE:
    case CL_DEVICE_ENDIAN_LITTLE: info.value<cl_bool>(CL_TRUE); break;
    default: return false;
  }
  return true;
}

bool describeExecution(const DeviceInfo& device, cl_device_info name, const Info& info) {
  const size_t group = device.maxWorkGroupSize;
  switch (name) {
    case CL_DEVICE_MAX_COMPUTE_UNITS: info.value<cl_uint>(device.computeUnits); break;
    case CL_DEVICE_MAX_CLOCK_FREQUENCY: info.value<cl_uint>(device.clockMegahertz); break;
    case CL_DEVICE_MAX_WORK_ITEM_DIMENSIONS: info.value<cl_uint>(3); break;
    case CL_DEVICE_MAX_WORK_ITEM_SIZES: info.array(std::array{group, group, group}); break;
    case CL_DEVICE_MAX_WORK_GROUP_SIZE: info.value<size_t>(group); break;
    case CL_DEVICE_PREFERRED_WORK_GROUP_SIZE_MULTIPLE: info.value<size_t>(device.preferredGroupMultiple); break;
    case CL_DEVICE_MAX_NUM_SUB_GROUPS: info.value<cl_uint>((group - 1) / cl2cm::kSubGroupSizes[0] + 1); break;
    case CL_DEVICE_MAX_PARAMETER_SIZE: info.value<size_t>(device.maxParameterBytes); break;
    case CL_DEVICE_PRINTF_BUFFER_SIZE: info.value<size_t>(kPrintfBytes); break;
    case CL_DEVICE_PROFILING_TIMER_RESOLUTION: info.value<size_t>(1); break;
    case CL_DEVICE_EXECUTION_CAPABILITIES: info.value<cl_device_exec_capabilities>(CL_EXEC_KERNEL); break;
    case CL_DEVICE_QUEUE_ON_HOST_PROPERTIES:
      info.value<cl_command_queue_properties>(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE | CL_QUEUE_PROFILING_ENABLE);
      break;
    case CL_DEVICE_ATOMIC_MEMORY_CAPABILITIES:
    case CL_DEVICE_ATOMIC_FENCE_CAPABILITIES:
      info.value<cl_bitfield>(CL_DEVICE_ATOMIC_ORDER_RELAXED | CL_DEVICE_ATOMIC_ORDER_ACQ_REL |
                              CL_DEVICE_ATOMIC_ORDER_SEQ_CST | CL_DEVICE_ATOMIC_SCOPE_WORK_GROUP |
                              CL_DEVICE_ATOMIC_SCOPE_DEVICE | CL_DEVICE_ATOMIC_SCOPE_ALL_DEVICES);
      break;
    case CL_DEVICE_WORK_GROUP_COLLECTIVE_FUNCTIONS_SUPPORT:
    case CL_DEVICE_GENERIC_ADDRESS_SPACE_SUPPORT: info.value<cl_bool>(CL_TRUE); break;
    case CL_DEVICE_SUB_GROUP_SIZES_INTEL: info.array(cl2cm::kSubGroupSizes); break;
    default: return false;
  }
  return true;
}

bool describeArithmetic(const DeviceInfo& device, cl_device_info name, const Info& info) {
  constexpr cl_device_fp_config kIeee = CL_FP_INF_NAN | CL_FP_ROUND_TO_NEAREST | CL_FP_FMA;
  const bool doubles = device.features.doubles;
  switch (name) {
    // Vectors are made across work-items, so scalar kernels are the best input.
    case CL_DEVICE_PREFERRED_VECTOR_WIDTH_CHAR:
    case CL_DEVICE_PREFERRED_VECTOR_WIDTH_SHORT:
    case CL_DEVICE_PREFERRED_VECTOR_WIDTH_INT:
    case CL_DEVICE_PREFERRED_VECTOR_WIDTH_LONG:
    case CL_DEVICE_PREFERRED_VECTOR_WIDTH_HALF:
    case CL_DEVICE_NATIVE_VECTOR_WIDTH_HALF:
    case CL_DEVICE_PREFERRED_VECTOR_WIDTH_FLOAT:
    case CL_DEVICE_NATIVE_VECTOR_WIDTH_CHAR:
    case CL_DEVICE_NATIVE_VECTOR_WIDTH_SHORT:
    case CL_DEVICE_NATIVE_VECTOR_WIDTH_INT:
    case CL_DEVICE_NATIVE_VECTOR_WIDTH_LONG:
    case CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT: info.value<cl_uint>(1); break;
    case CL_DEVICE_PREFERRED_VECTOR_WIDTH_DOUBLE:
    case CL_DEVICE_NATIVE_VECTOR_WIDTH_DOUBLE: info.value<cl_uint>(doubles); break;
    case CL_DEVICE_HALF_FP_CONFIG: info.value<cl_device_fp_config>(kIeee | CL_FP_DENORM); break;
    case kSingleAtomicCapabilities: info.value<cl_bitfield>(kAtomicAddMinMax); break;
    case kDoubleAtomicCapabilities: info.value<cl_bitfield>(doubles ? kAtomicAddMinMax : 0); break;
    case CL_DEVICE_INTEGER_DOT_PRODUCT_CAPABILITIES_KHR:
      info.value<cl_bitfield>(CL_DEVICE_INTEGER_DOT_PRODUCT_INPUT_4x8BIT_PACKED_KHR |
                              CL_DEVICE_INTEGER_DOT_PRODUCT_INPUT_4x8BIT_KHR);
      break;
    case CL_DEVICE_SINGLE_FP_CONFIG:
      info.value<cl_device_fp_config>(kIeee | CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT |
                                      (device.denormals ? CL_FP_DENORM : 0));
      break;
    case CL_DEVICE_DOUBLE_FP_CONFIG:
      info.value<cl_device_fp_config>(doubles ? kIeee | CL_FP_DENORM | CL_FP_ROUND_TO_ZERO | CL_FP_ROUND_TO_INF : 0);
      break;
    default: return false;
  }
  return true;
}

bool describeMemory(ComputeDevice& device, cl_device_info name, const Info& info) {
  const DeviceInfo& limits = device.info();
  switch (name) {
    case CL_DEVICE_ADDRESS_BITS: info.value<cl_uint>(64); break;
    case CL_DEVICE_GLOBAL_MEM_SIZE: info.value<cl_ulong>(device.globalMemoryBytes()); break;
    case CL_DEVICE_MAX_MEM_ALLOC_SIZE: info.value<cl_ulong>(limits.maxAllocationBytes); break;
    case CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE:
      info.value<cl_ulong>(std::min<uint64_t>(limits.maxAllocationBytes, 16 << 20));
      break;
    case CL_DEVICE_MAX_CONSTANT_ARGS: info.value<cl_uint>(16); break;
    case CL_DEVICE_MEM_BASE_ADDR_ALIGN: info.value<cl_uint>(8 * kBufferAlignment); break;
    case CL_DEVICE_MIN_DATA_TYPE_ALIGN_SIZE: info.value<cl_uint>(kBufferAlignment); break;
    case CL_DEVICE_GLOBAL_MEM_CACHE_TYPE: info.value<cl_device_mem_cache_type>(CL_READ_WRITE_CACHE); break;
    case CL_DEVICE_GLOBAL_MEM_CACHELINE_SIZE: info.value<cl_uint>(64); break;
    case CL_DEVICE_GLOBAL_MEM_CACHE_SIZE: info.value<cl_ulong>(limits.cacheBytes); break;
    case CL_DEVICE_LOCAL_MEM_TYPE:
      info.value<cl_device_local_mem_type>(limits.dedicatedLocalMemory ? CL_LOCAL : CL_GLOBAL);
      break;
    case CL_DEVICE_LOCAL_MEM_SIZE: info.value<cl_ulong>(limits.localMemoryBytes); break;
    case CL_DEVICE_HOST_UNIFIED_MEMORY: info.value<cl_bool>(limits.unifiedMemory); break;
    case CL_DEVICE_PREFERRED_INTEROP_USER_SYNC:
    case CL_DEVICE_IMAGE_SUPPORT: info.value<cl_bool>(CL_TRUE); break;
    case CL_DEVICE_MAX_READ_IMAGE_ARGS: info.value<cl_uint>(128); break;
    case CL_DEVICE_MAX_WRITE_IMAGE_ARGS:
    case CL_DEVICE_MAX_READ_WRITE_IMAGE_ARGS: info.value<cl_uint>(64); break;
    case CL_DEVICE_MAX_SAMPLERS: info.value<cl_uint>(16); break;
    case CL_DEVICE_IMAGE2D_MAX_WIDTH:
    case CL_DEVICE_IMAGE2D_MAX_HEIGHT: info.value<size_t>(limits.maxImageExtent); break;
    case CL_DEVICE_IMAGE3D_MAX_WIDTH:
    case CL_DEVICE_IMAGE3D_MAX_HEIGHT:
    case CL_DEVICE_IMAGE3D_MAX_DEPTH:
    case CL_DEVICE_IMAGE_MAX_ARRAY_SIZE: info.value<size_t>(kMaxImageDepth); break;
    case CL_DEVICE_IMAGE_MAX_BUFFER_SIZE: info.value<size_t>(kMaxImageBufferPixels); break;
    case CL_DEVICE_IMAGE_PITCH_ALIGNMENT:
    case CL_DEVICE_IMAGE_BASE_ADDRESS_ALIGNMENT: info.value<cl_uint>(1); break;
    default: return false;
  }
  return true;
}

bool describeAbsentFeature(cl_device_info name, const Info& info) {
  switch (name) {
    case CL_DEVICE_ERROR_CORRECTION_SUPPORT:
    case CL_DEVICE_QUEUE_ON_DEVICE_PREFERRED_SIZE:
    case CL_DEVICE_QUEUE_ON_DEVICE_MAX_SIZE:
    case CL_DEVICE_MAX_ON_DEVICE_QUEUES:
    case CL_DEVICE_MAX_ON_DEVICE_EVENTS:
    case CL_DEVICE_PIPE_SUPPORT:
    case CL_DEVICE_MAX_PIPE_ARGS:
    case CL_DEVICE_PIPE_MAX_ACTIVE_RESERVATIONS:
    case CL_DEVICE_PIPE_MAX_PACKET_SIZE:
    case CL_DEVICE_PREFERRED_PLATFORM_ATOMIC_ALIGNMENT:
    case CL_DEVICE_PREFERRED_GLOBAL_ATOMIC_ALIGNMENT:
    case CL_DEVICE_PREFERRED_LOCAL_ATOMIC_ALIGNMENT: info.value<cl_uint>(0); break;
    case kHalfAtomicCapabilities:
    case CL_DEVICE_QUEUE_ON_DEVICE_PROPERTIES:
    case CL_DEVICE_DEVICE_ENQUEUE_CAPABILITIES: info.value<cl_bitfield>(0); break;
    case CL_DEVICE_BUILT_IN_KERNELS: info.text(""); break;
    case CL_DEVICE_BUILT_IN_KERNELS_WITH_VERSION: info.empty(); break;
    default: return false;
  }
  return true;
}

}  // namespace

std::vector<ComputeDevice*> cl2cm::runtime::findDevices(cl_device_type type) {
  require(type == CL_DEVICE_TYPE_ALL || (type != 0 && (type & ~kKnownDeviceTypes) == 0), CL_INVALID_DEVICE_TYPE);
  static const Engine* const engine = Engine::open(selectBackend);
  std::vector<ComputeDevice*> devices = engine ? engine->devices : std::vector<ComputeDevice*>();
  std::erase_if(devices, [&](const ComputeDevice* device) { return !device->matches(type); });
  require(!devices.empty(), CL_DEVICE_NOT_FOUND);
  return devices;
}

cl_int clGetPlatformIDs(cl_uint capacity, cl_platform_id* platforms, cl_uint* countOut) {
  return call([&] {
    require(platforms ? capacity > 0 : countOut != nullptr, CL_INVALID_VALUE);
    returnList<cl_platform_id>(std::array{Platform::instance().handle()}, capacity, platforms, countOut);
  });
}

cl_int clIcdGetPlatformIDsKHR(cl_uint capacity, cl_platform_id* platforms, cl_uint* countOut) {
  return clGetPlatformIDs(capacity, platforms, countOut);
}

cl_int clGetPlatformInfo(cl_platform_id platform, cl_platform_info name, size_t capacity, void* value,
                         size_t* sizeOut) {
  return call([&] {
    if (platform) Platform::from(platform);
    const Info info{capacity, value, sizeOut};
    switch (name) {
      case CL_PLATFORM_PROFILE: return info.text("FULL_PROFILE");
      case CL_PLATFORM_VERSION: return info.text(versionText());
      case CL_PLATFORM_NUMERIC_VERSION: return info.value<cl_version>(kOpenClVersion);
      case CL_PLATFORM_NAME: return info.text("cl2cm");
      case CL_PLATFORM_VENDOR: return info.text(kVendor);
      case CL_PLATFORM_EXTENSIONS: return info.text(join(platformExtensions()));
      case CL_PLATFORM_EXTENSIONS_WITH_VERSION: return info.array(platformExtensions());
      case CL_PLATFORM_HOST_TIMER_RESOLUTION: return info.value<cl_ulong>(1);
      case CL_PLATFORM_ICD_SUFFIX_KHR: return info.text("CL2CM");
      default: fail(CL_INVALID_VALUE);
    }
  });
}

cl_int clGetDeviceIDs(cl_platform_id platform, cl_device_type type, cl_uint capacity, cl_device_id* devices,
                      cl_uint* countOut) {
  return call([&] {
    if (platform) Platform::from(platform);
    require(devices ? capacity > 0 : countOut != nullptr, CL_INVALID_VALUE);
    if (countOut) *countOut = 0;
    std::vector<cl_device_id> handles;
    for (ComputeDevice* device : findDevices(type)) {
      if (devices) device->adoptType(type);
      handles.push_back(device->handle());
    }
    returnList<cl_device_id>(handles, capacity, devices, countOut);
  });
}

cl_int clGetDeviceInfo(cl_device_id handle, cl_device_info name, size_t capacity, void* value, size_t* sizeOut) {
  return call([&] {
    ComputeDevice& device = ComputeDevice::from(handle);
    const Info info{capacity, value, sizeOut};
    require(describeIdentity(device, name, info) || describeExecution(device.info(), name, info) ||
                describeArithmetic(device.info(), name, info) || describeMemory(device, name, info) ||
                describeApiExtension(device, name, info) || describePartition(device, name, info) ||
                describeAbsentFeature(name, info),
            CL_INVALID_VALUE);
  });
}

cl_int clGetHostTimer(cl_device_id device, cl_ulong* hostTime) {
  return call([&] {
    ComputeDevice::from(device);
    require(hostTime, CL_INVALID_VALUE);
    *hostTime = now();
  });
}

cl_int clGetDeviceAndHostTimer(cl_device_id device, cl_ulong* deviceTime, cl_ulong* hostTime) {
  return call([&] {
    ComputeDevice::from(device);
    require(deviceTime && hostTime, CL_INVALID_VALUE);
    *deviceTime = *hostTime = now();
  });
}

cl_int clUnloadCompiler() { return CL_SUCCESS; }

cl_int clUnloadPlatformCompiler(cl_platform_id platform) {
  return call([&] { Platform::from(platform); });
}
