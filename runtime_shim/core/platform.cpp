#include "runtime_shim/core/platform.h"

#include <algorithm>
#include <bit>
#include <cstdlib>

#include "common/system/settings.h"
#include "runtime_shim/core/fork_safety.h"
#include "runtime_shim/core/host_memory.h"
#include "runtime_shim/core/observer_module.h"
#include "runtime_shim/core/threads.h"

namespace cl2cm::runtime {
namespace {

constexpr cl_device_type kCpuOrGpu = CL_DEVICE_TYPE_CPU | CL_DEVICE_TYPE_GPU;

constinit std::atomic<ComputeDevice*> readyDevice = nullptr;

std::optional<Effort> effortSetting() {
  const std::string code = support::setting(support::Setting::Code);
  if (code == "tuned") return Effort::Tuned;
  if (code == "quick") return Effort::Quick;
  if (!code.empty()) support::warn("ignoring CL2CM_CODE=" + code + ", which is neither tuned nor quick");
  return std::nullopt;
}

}  // namespace

Platform::Platform() : observers_(loadObservers()) {
  timesApiCalls_ = std::ranges::any_of(observers_, [](const auto& observer) { return observer->wantsApiCalls(); });
}

Platform& Platform::instance() {
  static Platform* const platform = new Platform();
  return *platform;
}

ComputeDevice::ComputeDevice()
    : observers_(Platform::instance().observers()),
      pool_(std::make_unique<ThreadPool>(usableCores())),
      scheduler_(observers_, *pool_),
      background_(pool_->threads()),
      code_(observers_, background_),
      globalMemoryBytes_(physicalMemoryBytes() / 4 * 3),
      anyType_(support::numericSetting(support::Setting::AnyDeviceType).value_or(0) != 0),
      showsMemory_(std::ranges::any_of(observers_, [](const auto& observer) { return observer->wantsMemory(); })),
      forcedEffort_(effortSetting()) {}

ComputeDevice* ComputeDevice::open(Selector select) {
  std::unique_ptr<ComputeDevice> made(new ComputeDevice());
  const Selection selection = select(made->code_, *made->pool_);
  if (!selection.backend) return nullptr;
  made->adopt(selection);
  readyDevice = made.get();
  handleForks([] { readyDevice.load()->afterFork(); });
  std::atexit([] {
    readyDevice.load()->scheduler_.stopForExit();
    for (const auto& observer : readyDevice.load()->observers_) observer->finish();
  });
  return made.release();
}

void ComputeDevice::adopt(const Selection& selection) {
  backend_ = selection.backend;
  info_ = backend_->info();
  const uint64_t hostLimit = std::bit_floor(globalMemoryBytes_);
  if (info_.maxAllocationBytes == 0 || info_.maxAllocationBytes > hostLimit) info_.maxAllocationBytes = hostLimit;
  globalMemoryBytes_ = std::min(globalMemoryBytes_, 4 * info_.maxAllocationBytes);
  type_ = anyType_ ? CL_DEVICE_TYPE_GPU : info_.type;
  for (const auto& observer : observers_) observer->deviceReady(describeToObservers(info_, code_, selection.note));
}

bool ComputeDevice::matches(cl_device_type wanted) const {
  return wanted & (CL_DEVICE_TYPE_DEFAULT | info_.type | (anyType_ ? kCpuOrGpu : 0));
}

void ComputeDevice::adoptType(cl_device_type wanted) {
  if (anyType_) type_ = (wanted & kCpuOrGpu) == CL_DEVICE_TYPE_CPU ? CL_DEVICE_TYPE_CPU : CL_DEVICE_TYPE_GPU;
}

void ComputeDevice::afterFork() {
  code_.afterFork();
  background_.afterFork();
  pool_->afterFork();
  backend_->afterFork();
  for (const auto& observer : observers_) observer->afterFork();
  scheduler_.afterFork();
}

}  // namespace cl2cm::runtime
