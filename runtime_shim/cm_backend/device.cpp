#include "runtime_shim/cm_backend/device.h"

#include <cm_rt.h>
#include <dlfcn.h>

#include <chrono>
#include <memory>
#include <utility>

#include "runtime_shim/core/error.h"

namespace cl2cm::runtime::cm {
namespace {

// The media driver's numbers for CAP_GPU_PLATFORM, of which cm_rt.h names only some.
const GpuTarget* targetOf(uint32_t platform) {
  enum : uint32_t { Skl = 7, Bxt = 8, Kbl = 11, IclLp = 13, TglLp = 15, Glk = 16, Cfl = 17, Ehl = 18 };
  enum : uint32_t { Rkl = 19, Dg1 = 20, AdlS = 21, AdlP = 23, AdlN = 24 };
  auto isAmong = [&](std::initializer_list<uint32_t> family) { return std::ranges::count(family, platform) != 0; };
  if (isAmong({Skl, Bxt, Kbl, Glk, Cfl})) return findGpuTarget("skl");
  if (isAmong({IclLp, Ehl})) return findGpuTarget("icllp");
  if (isAmong({TglLp, Rkl, Dg1, AdlS, AdlP, AdlN})) return findGpuTarget("tgllp");
  return nullptr;
}

const char* explain(int status) {
  switch (status) {
    case CM_OUT_OF_HOST_MEMORY:
    case CM_SURFACE_ALLOCATION_FAILURE: return " (out of memory)";
    case CM_INVALID_COMMON_ISA: return " (the driver cannot read the program)";
    case CM_INVALID_GENX_BINARY: return " (the machine code is for another GPU)";
    case CM_JITDLL_LOAD_FAILURE:
    case CM_JITDLL_OLDER_THAN_ISA:
      return " (cmc's code needs the driver's JIT; install libigc-dev, or take cmc off PATH)";
    case CM_JIT_COMPILE_FAILURE: return " (the driver's JIT failed)";
    case CM_EXCEED_SURFACE_AMOUNT: return " (too many surfaces)";
    default: return "";
  }
}

uint32_t capability(CmDevice& device, CM_DEVICE_CAP_NAME name, uint32_t fallback) {
  uint32_t value = 0;
  size_t size = sizeof value;
  return device.GetCaps(name, size, &value) == CM_SUCCESS ? value : fallback;
}

// False if the GPU was reset. The driver has no status for that: its wait then times out without having waited.
// The status is not asked for, since on Gen12 a wait is unsafe once it has shown the task finished.
bool waitFor(CmEvent& event) {
  constexpr std::chrono::milliseconds kWait{200};
  constexpr int kEarlyReturnsOfAReset = 3;
  for (int early = 0; early < kEarlyReturnsOfAReset;) {
    const auto start = std::chrono::steady_clock::now();
    const int status = event.WaitForTaskFinished(kWait.count());
    if (status == CM_SUCCESS) return true;
    if (status != CM_EXCEED_MAX_TIMEOUT) check(status, "WaitForTaskFinished");
    early = std::chrono::steady_clock::now() - start < kWait / 2 ? early + 1 : 0;
  }
  return false;
}

}  // namespace

void check(int status, const char* call) {
  if (status == CM_SUCCESS) return;
  throw Error{CL_OUT_OF_RESOURCES,
              std::string(call) + " failed with CM error " + std::to_string(status) + explain(status)};
}

Device::Device() {
  try {
    open();
  } catch (const Error&) {
    close();
    throw;
  }
}

Device::~Device() { close(); }

void Device::open() {
  library_ = dlopen(flavor.library.c_str(), RTLD_NOW | RTLD_LOCAL);
  if (library_ == nullptr) throw Error{CL_DEVICE_NOT_AVAILABLE, std::string(dlerror()) + "; " + flavor.remedy};
  const auto create = reinterpret_cast<int (*)(CmDevice*&, UINT&, void*)>(dlsym(library_, "CreateCmDevice"));
  UINT version = 0;
  const int status = create != nullptr ? create(device_, version, nullptr) : CM_FAILURE;
  if (status != CM_SUCCESS || device_ == nullptr) {
    const std::string cause = "CreateCmDevice gave " + std::to_string(status);
    throw Error{CL_DEVICE_NOT_AVAILABLE,
                flavor.isHardware ? "no Intel GPU that CmDevice can open (" + cause + ")" : cause};
  }
  platform_ = capability(*device_, CAP_GPU_PLATFORM, PLATFORM_INTEL_UNKNOWN);
  target_ = flavor.gpu != nullptr ? flavor.gpu : targetOf(platform_);
  if (target_ == nullptr) {
    throw Error{CL_DEVICE_NOT_AVAILABLE,
                "CM platform " + std::to_string(platform_) + " is none of Gen9, Gen11 and Gen12LP"};
  }
  maxThreadsPerGroup_ =
      std::min(capability(*device_, CAP_USER_DEFINED_THREAD_COUNT_PER_THREAD_GROUP, kCmMaxThreadsPerGroup),
               kCmMaxThreadsPerGroup);
  hardwareThreads_ = capability(*device_, CAP_HW_THREAD_COUNT, 0);
  megahertz_ = flavor.isHardware ? capability(*device_, CAP_MAX_FREQUENCY, 0) : 0;
  check(device_->CreateQueue(queue_), "CreateQueue");
  check(device_->CreateTask(task_), "CreateTask");
}

// The library stays loaded, as it may have registered exit handlers.
void Device::close() {
  if (device_ == nullptr) return;
  if (task_ != nullptr) device_->DestroyTask(task_);
  if (const auto destroy = reinterpret_cast<int (*)(CmDevice*&)>(dlsym(library_, "DestroyCmDevice"))) destroy(device_);
}

// The driver's queue never gets past a task that was reset, and closing the device would wait for that task.
void Device::reopenIfReset() {
  if (!wasReset_) return;
  if (device_ != nullptr) abandoned_.push_back(std::exchange(device_, nullptr));
  task_ = nullptr;
  open();
  wasReset_ = false;
}

void Device::afterFork() {
  std::construct_at(&mutex_);
  lostInFork_ = flavor.isHardware;
}

std::optional<uint64_t> Device::run(CmKernel& kernel, uint32_t threadsPerGroup, const std::array<uint32_t, 3>& groups) {
  if (lostInFork_) throw Error{CL_OUT_OF_RESOURCES, "a forked process cannot use its parent's GPU"};
  struct Scope {
    ~Scope() {
      if (event != nullptr) device.queue_->DestroyEvent(event);
      if (space != nullptr) device.device_->DestroyThreadGroupSpace(space);
      device.task_->Reset();
    }
    Device& device;
    CmThreadGroupSpace* space = nullptr;
    CmEvent* event = nullptr;
  } scope{*this};
  check(device_->CreateThreadGroupSpaceEx(threadsPerGroup, 1, 1, groups[0], groups[1], groups[2], scope.space),
        "CreateThreadGroupSpaceEx");
  check(task_->AddKernel(&kernel), "AddKernel");
  check(queue_->EnqueueWithGroup(task_, scope.event, scope.space), "EnqueueWithGroup");
  ++tasksStarted_;
  if (scope.event == nullptr) check(CM_NULL_POINTER, "EnqueueWithGroup");
  wasReset_ = !waitFor(*scope.event);
  if (wasReset_) throw Error{CL_OUT_OF_RESOURCES, "the device was reset while it ran a kernel"};
  UINT64 nanoseconds = 0;
  if (!flavor.measuresTime || scope.event->GetExecutionTime(nanoseconds) != CM_SUCCESS) return std::nullopt;
  return nanoseconds;
}

}  // namespace cl2cm::runtime::cm
