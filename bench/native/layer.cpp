// A layer for the ICD loader. It offers any device as a GPU, which is all that x264 takes, and creates the file that
// BENCH_LAUNCH_MARK names at the first launch, since hosts fall back to their own code in silence. With BENCH_SHOW_GPU
// a device also gives its type as GPU.
#include <CL/cl_layer.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <mutex>

namespace {

cl_icd_dispatch next;
cl_icd_dispatch layer;

void markLaunch() {
  const char* path = std::getenv("BENCH_LAUNCH_MARK");
  if (std::FILE* file = path != nullptr ? std::fopen(path, "w") : nullptr) std::fclose(file);
}

cl_int describeAsGpu(cl_device_id device, cl_device_info name, size_t size, void* value, size_t* sizeOut) {
  const cl_int status = next.clGetDeviceInfo(device, name, size, value, sizeOut);
  if (status == CL_SUCCESS && name == CL_DEVICE_TYPE && value != nullptr) {
    *static_cast<cl_device_type*>(value) = CL_DEVICE_TYPE_GPU;
  }
  return status;
}

}  // namespace

extern "C" [[gnu::visibility("default")]] cl_int clGetLayerInfo(cl_layer_info name, size_t size, void* value,
                                                                size_t* sizeOut) {
  constexpr cl_layer_api_version kVersion = CL_LAYER_API_VERSION_100;
  if (name != CL_LAYER_API_VERSION || (value != nullptr && size < sizeof kVersion)) return CL_INVALID_VALUE;
  if (value != nullptr) std::memcpy(value, &kVersion, sizeof kVersion);
  if (sizeOut != nullptr) *sizeOut = sizeof kVersion;
  return CL_SUCCESS;
}

extern "C" [[gnu::visibility("default")]] cl_int clInitLayer(cl_uint entries, const cl_icd_dispatch* target,
                                                             cl_uint* entriesOut, const cl_icd_dispatch** dispatchOut) {
  *entriesOut = std::min<cl_uint>(entries, sizeof next / sizeof(void*));
  std::memcpy(&next, target, *entriesOut * sizeof(void*));
  layer = next;
  layer.clGetDeviceIDs = [](cl_platform_id platform, cl_device_type, cl_uint count, cl_device_id* devices,
                            cl_uint* found) {
    return next.clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, count, devices, found);
  };
  if (std::getenv("BENCH_SHOW_GPU") != nullptr) layer.clGetDeviceInfo = describeAsGpu;
  layer.clEnqueueNDRangeKernel = [](auto... arguments) {
    static std::once_flag once;
    std::call_once(once, markLaunch);
    return next.clEnqueueNDRangeKernel(arguments...);
  };
  *dispatchOut = &layer;
  return CL_SUCCESS;
}
