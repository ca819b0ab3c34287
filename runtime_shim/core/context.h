#pragma once

#include <string_view>
#include <vector>

#include "runtime_shim/core/fork_safety.h"
#include "runtime_shim/core/object.h"
#include "runtime_shim/core/shared_heap.h"

namespace cl2cm::runtime {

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
  struct ErrorCallback {
    void(CL_CALLBACK* function)(const char*, const void*, size_t, void*) = nullptr;
    void* userData = nullptr;
  };

  Context(std::vector<Ref<ComputeDevice>> devices, std::vector<cl_context_properties> properties,
          ErrorCallback onError);
  ~Context();

  // Hosts take any call of their error callback for a fatal error, so it hears only of work that was not done.
  void reportLostWork(std::string_view kernel, const Error& error) const noexcept;

  // Throws unless it is one of the context's devices, or a part of one.
  ComputeDevice& member(cl_device_id handle) const;
  std::vector<cl_device_id> deviceHandles() const;

  const std::vector<Ref<ComputeDevice>> devices;
  ComputeDevice& device;  // the first, which provides the memory
  SharedHeap sharedHeap;
  const std::vector<cl_context_properties> properties;
  DestructorCallbacks<cl_context> destructorCallbacks;

 private:
  ErrorCallback onError_;
};

}  // namespace cl2cm::runtime
