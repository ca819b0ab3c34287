// The extensions of the API, as opposed to those of the language.
#pragma once

#include <string_view>
#include <vector>

#include "runtime_shim/api/entry.h"

// In a function that looks for the entry point `name`.
#define CL2CM_OFFER(function) \
  if (name == #function) return reinterpret_cast<void*>(function);

namespace cl2cm::runtime {

cl_name_version nameVersion(const char* name, cl_version version);

std::vector<cl_name_version> apiExtensions(const DeviceInfo& device);
// Answers the device queries of these extensions and of SVM, and returns whether it did.
bool describeApiExtension(ComputeDevice& device, cl_device_info name, const Info& info);
// The same for sub-devices.
bool describePartition(const ComputeDevice& device, cl_device_info name, const Info& info);

void* findCommandBufferFunction(std::string_view name);

}  // namespace cl2cm::runtime
