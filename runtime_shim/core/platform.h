// The one platform and its one device. Both are made on first use and never destroyed, so that a host may call the API
// from its exit handlers.
#pragma once

#include <memory>
#include <vector>

#include "common/observer/observer.h"
#include "runtime_shim/core/backend.h"
#include "runtime_shim/core/code_store.h"
#include "runtime_shim/core/object.h"
#include "runtime_shim/core/scheduler.h"
#include "runtime_shim/core/thread_pool.h"

namespace cl2cm::runtime {

using Observers = std::vector<std::unique_ptr<Observer>>;

class Device : public Object<Device, cl_device_id, ObjectKind::Device, CL_INVALID_DEVICE> {
 public:
  // Null, after a warning, if the chosen back end cannot run here.
  static Device* instance();

  const DeviceInfo& info() const { return info_; }
  Backend& backend() { return *backend_; }
  CodeStore& code() { return code_; }
  ThreadPool& pool() { return *pool_; }
  Scheduler& scheduler() { return scheduler_; }
  const Observers& observers() const { return observers_; }
  uint64_t globalMemoryBytes() const { return globalMemoryBytes_; }

  bool matches(cl_device_type wanted) const;
  // Under CL2CM_ANY_DEVICE_TYPE the device takes on the type that the host fetched it by, since many check again.
  void adoptType(cl_device_type wanted);
  cl_device_type type() const { return type_; }

  void syncToHost(Allocation& allocation, bool willWrite) {
    if (allocation.deviceState.load()) backend_->syncToHost(allocation, willWrite);
  }

 private:
  Device();
  bool chooseBackend();
  void afterFork();

  const Observers& observers_;
  CodeStore code_;
  std::unique_ptr<ThreadPool> pool_;
  Scheduler scheduler_;
  std::unique_ptr<Backend> cpu_;  // also the reference of a GPU's self-test
  Backend* backend_ = nullptr;
  DeviceInfo info_;
  uint64_t globalMemoryBytes_;
  bool anyType_;
  std::atomic<cl_device_type> type_ = 0;
};

class Platform : public Object<Platform, cl_platform_id, ObjectKind::Platform, CL_INVALID_PLATFORM> {
 public:
  static Platform& instance();

  const Observers& observers() const { return observers_; }
  bool timesApiCalls() const { return timesApiCalls_; }

 private:
  Platform();

  Observers observers_;
  bool timesApiCalls_ = false;
};

}  // namespace cl2cm::runtime
