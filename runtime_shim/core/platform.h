// The one platform and its one device. Both are made on first use and never destroyed, so that a host may call the API
// from its exit handlers.
#pragma once

#include <memory>
#include <vector>

#include "common/observer/observer.h"
#include "runtime_shim/core/backend.h"
#include "runtime_shim/core/background.h"
#include "runtime_shim/core/code_store.h"
#include "runtime_shim/core/object.h"
#include "runtime_shim/core/scheduler.h"
#include "runtime_shim/core/thread_pool.h"

namespace cl2cm::runtime {

using Observers = std::vector<std::unique_ptr<Observer>>;

class ComputeDevice : public Object<ComputeDevice, cl_device_id, ObjectKind::Device, CL_INVALID_DEVICE> {
 public:
  struct Selection {
    Backend* backend = nullptr;  // never destroyed
    std::string note;            // why an automatic choice fell to the CPU
  };
  using Selector = Selection (*)(CodeStore& code, ThreadPool& pool);

  // Called once. Null if `select` finds no back end.
  static ComputeDevice* open(Selector select);

  const DeviceInfo& info() const { return info_; }
  Backend& backend() { return *backend_; }
  CodeStore& code() { return code_; }
  ThreadPool& pool() { return *pool_; }
  Scheduler& scheduler() { return scheduler_; }
  Background& background() { return background_; }
  const Observers& observers() const { return observers_; }
  // Whether an observer looks at the memory of launches.
  bool showsMemory() const { return showsMemory_; }
  // CL2CM_CODE.
  std::optional<Effort> forcedEffort() const { return forcedEffort_; }
  uint64_t globalMemoryBytes() const { return globalMemoryBytes_; }

  bool matches(cl_device_type wanted) const;
  // Under CL2CM_ANY_DEVICE_TYPE the device is a GPU, unless the host fetched it as a CPU, since many check again.
  void adoptType(cl_device_type wanted);
  cl_device_type type() const { return type_; }

  void syncToHost(Allocation& allocation, bool willWrite) {
    if (allocation.deviceState.load()) backend_->syncToHost(allocation, willWrite);
  }

 private:
  ComputeDevice();
  void adopt(const Selection& selection);
  void afterFork();

  const Observers& observers_;
  std::unique_ptr<ThreadPool> pool_;
  Scheduler scheduler_;
  Background background_;
  CodeStore code_;
  Backend* backend_ = nullptr;
  DeviceInfo info_;
  uint64_t globalMemoryBytes_;
  bool anyType_;
  bool showsMemory_;
  std::optional<Effort> forcedEffort_;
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
