#pragma once

#include <vector>

#include "runtime_shim/core/fork_safety.h"
#include "runtime_shim/core/object.h"

namespace cl2cm::runtime {

class Device;

template <typename Handle>
class DestructorCallbacks {
 public:
  using Function = void(CL_CALLBACK*)(Handle, void*);

  void add(Function function, void* userData) {
    const std::lock_guard lock(globalMutex(GlobalLock::ObjectState));
    callbacks_.push_back({function, userData});
  }
  void callNewestFirst(Handle handle) {
    for (size_t i = callbacks_.size(); i-- > 0;) callbacks_[i].first(handle, callbacks_[i].second);
  }

 private:
  std::vector<std::pair<Function, void*>> callbacks_;
};

class Context : public Object<Context, cl_context, ObjectKind::Context, CL_INVALID_CONTEXT> {
 public:
  Context(Device& device, std::vector<cl_context_properties> properties)
      : device(device), properties(std::move(properties)) {}
  ~Context() {
    invalidate();
    destructorCallbacks.callNewestFirst(handle());
  }

  Device& device;
  const std::vector<cl_context_properties> properties;
  DestructorCallbacks<cl_context> destructorCallbacks;
};

}  // namespace cl2cm::runtime
