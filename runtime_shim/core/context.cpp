#include "runtime_shim/core/context.h"

#include <algorithm>

#include "common/contract/cl_names.h"
#include "runtime_shim/core/failure.h"
#include "runtime_shim/core/platform.h"

namespace cl2cm::runtime {

Context::Context(std::vector<Ref<ComputeDevice>> members, std::vector<cl_context_properties> properties,
                 ErrorCallback onError)
    : devices(std::move(members)), device(*devices[0]), properties(std::move(properties)), onError_(onError) {}

Context::~Context() {
  invalidate();
  destructorCallbacks.callNewestFirst(handle());
}

ComputeDevice& Context::member(cl_device_id handle) const {
  ComputeDevice& wanted = ComputeDevice::from(handle);
  for (const ComputeDevice* whole = &wanted; whole; whole = whole->parent.get()) {
    if (std::ranges::count(devices, whole, &Ref<ComputeDevice>::get) != 0) return wanted;
  }
  fail(CL_INVALID_DEVICE);
}

std::vector<cl_device_id> Context::deviceHandles() const {
  std::vector<cl_device_id> handles(devices.size());
  std::ranges::transform(devices, handles.begin(), &Ref<ComputeDevice>::handleOrNull);
  return handles;
}

void Context::reportLostWork(std::string_view kernel, const Error& error) const noexcept {
  if (!onError_.function) return;
  catchFailure([&] {
    std::string text = kernel.empty() ? "a command" : "the launch of kernel " + std::string(kernel);
    text += " failed with " + errorName(error.code) + (error.message.empty() ? "" : ": " + error.message);
    onError_.function(text.c_str(), nullptr, 0, onError_.userData);
  });
}

}  // namespace cl2cm::runtime
