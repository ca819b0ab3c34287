// The entry points of the Level Zero loader, which is opened at run time.
#pragma once

#include <level_zero/ze_api.h>

#include <string>

// clang-format off
#define CL2CM_LEVEL_ZERO_FUNCTIONS(F) \
  F(zeInit) F(zeDriverGet) F(zeDriverGetProperties) F(zeDriverGetExtensionFunctionAddress) \
  F(zeDeviceGet) F(zeDeviceGetProperties) F(zeDeviceGetCommandQueueGroupProperties) F(zeContextCreate) \
  F(zeMemAllocDevice) F(zeMemAllocHost) F(zeMemFree) F(zeImageCreate) F(zeImageDestroy) \
  F(zeModuleCreate) F(zeModuleDestroy) F(zeModuleBuildLogGetString) F(zeModuleBuildLogDestroy) \
  F(zeKernelCreate) F(zeKernelDestroy) F(zeKernelGetProperties) F(zeKernelSetArgumentValue) F(zeKernelSetGroupSize) \
  F(zeCommandListCreateImmediate) F(zeCommandListAppendLaunchKernel) F(zeCommandListAppendMemoryCopy) \
  F(zeCommandListAppendMemoryFill) F(zeCommandListAppendBarrier) F(zeContextMakeMemoryResident) \
  F(zeDriverGetExtensionProperties) F(zeDeviceGetMemoryProperties) F(zeDeviceGetGlobalTimestamps) F(zeEventQueryStatus) \
  F(zeEventPoolCreate) F(zeEventCreate) F(zeEventHostSynchronize) F(zeEventHostReset) F(zeEventQueryKernelTimestamp)
// clang-format on

namespace cl2cm::runtime::gpu {

struct LevelZeroLoader {
  // Throws Error. The library stays loaded.
  LevelZeroLoader();

#define CL2CM_DECLARE(name) decltype(&::name) name = nullptr;
  CL2CM_LEVEL_ZERO_FUNCTIONS(CL2CM_DECLARE)
#undef CL2CM_DECLARE
};

// Throws Error, with the OpenCL code that fits, unless `result` is a success.
void checkZe(ze_result_t result, const char* call, const std::string& details = "");

// Where the loader is called `ze`.
#define CHECKED(function, ...) checkZe(ze.function(__VA_ARGS__), #function)

}  // namespace cl2cm::runtime::gpu
