// The one platform and its devices. Only sub-devices are ever destroyed.
#pragma once

#include <vector>

#include "runtime_shim/core/engine.h"
#include "runtime_shim/core/object.h"

namespace cl2cm::runtime {

class ComputeDevice : public Object<ComputeDevice, cl_device_id, ObjectKind::Device, CL_INVALID_DEVICE> {
 public:
  using Partition = std::vector<cl_device_partition_property>;

  ComputeDevice(Engine& engine, Backend& backend);
  // Part number `index` of a CPU, whose launches take at most so many threads.
  ComputeDevice(ComputeDevice& parent, Partition partition, size_t index, uint32_t computeUnits);

  const DeviceInfo& info() const { return info_; }
  Backend& backend() { return backend_; }
  uint64_t globalMemoryBytes() const { return globalMemoryBytes_; }
  ComputeDevice& root() { return parent ? parent->root() : *this; }

  CodeStore& code() { return engine_.code; }
  ThreadPool& pool() { return engine_.pool; }
  Scheduler& scheduler() { return engine_.scheduler; }
  Background& background() { return engine_.background; }
  const Observers& observers() const { return engine_.observers; }
  bool showsMemory() const { return engine_.showsMemory; }
  std::optional<Effort> forcedEffort() const { return engine_.forcedEffort; }

  bool matches(cl_device_type wanted) const;
  // Under CL2CM_ANY_DEVICE_TYPE the device is a GPU, unless the host fetched it as a CPU, since many check again.
  void adoptType(cl_device_type wanted);
  cl_device_type type() { return root().type_; }

  void syncToHost(Allocation& allocation, bool willWrite) {
    if (allocation.deviceState.load()) backend_.syncToHost(allocation, willWrite);
  }

  const Ref<ComputeDevice> parent;
  const Partition partition;  // that made it

 private:
  Engine& engine_;
  Backend& backend_;
  DeviceInfo info_;
  uint64_t globalMemoryBytes_;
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

// Sixteen bytes that follow from the text, in the form of RFC 9562's version 8.
std::string uuidOf(std::string_view text);

}  // namespace cl2cm::runtime
