// An open CmDevice with its queue.
#pragma once

#include <array>
#include <cstdint>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "common/contract/cm_contract.h"
#include "common/contract/gpu_target.h"
#include "runtime_shim/cm_backend/flavor.h"

class CmKernel;
class CmQueue;
class CmTask;

namespace cl2cm::runtime::cm {

// Throws Error unless `status` is CM_SUCCESS.
void check(int status, const char* call);

class Device {
 public:
  // Throws Error, whose message says why there is no usable device.
  Device();
  Device(const Device&) = delete;
  ~Device();

  // Starts one thread space with the kernel's current arguments and waits for it. Gives the device's time for it.
  std::optional<uint64_t> run(CmKernel& kernel, uint32_t threadsPerGroup, const std::array<uint32_t, 3>& groups);

  // After a reset this is another device, on which programs and surfaces must be made again. Throws Error.
  CmDevice& handle() {
    reopenIfReset();
    return *device_;
  }
  const GpuTarget& target() const { return *target_; }
  uint32_t platform() const { return platform_; }
  uint32_t maxThreadsPerGroup() const { return maxThreadsPerGroup_; }
  uint32_t hardwareThreads() const { return hardwareThreads_; }
  uint32_t megahertz() const { return megahertz_; }

  // Counts the tasks that were handed to the GPU.
  uint64_t tasksStarted() const { return tasksStarted_; }

  // Held around every use of the device and of its surfaces.
  std::unique_lock<std::mutex> lock() { return std::unique_lock(mutex_); }
  void afterFork();

  const Flavor flavor = cm::flavor();

 private:
  void open();
  void close();
  void reopenIfReset();

  std::mutex mutex_;
  void* library_ = nullptr;
  CmDevice* device_ = nullptr;
  CmQueue* queue_ = nullptr;
  CmTask* task_ = nullptr;
  const GpuTarget* target_ = nullptr;
  uint32_t platform_ = 0;
  uint32_t maxThreadsPerGroup_ = 0;
  uint32_t hardwareThreads_ = 0;
  uint32_t megahertz_ = 0;
  std::vector<CmDevice*> abandoned_;
  uint64_t tasksStarted_ = 0;
  bool wasReset_ = false;
  bool lostInFork_ = false;
};

}  // namespace cl2cm::runtime::cm
