#include "runtime_shim/core/platform.h"

#include <dlfcn.h>

#include <algorithm>
#include <bit>
#include <cstdlib>

#include "common/system/installation.h"
#include "common/system/settings.h"
#include "runtime_shim/core/fork_safety.h"
#include "runtime_shim/core/host_memory.h"
#include "runtime_shim/core/observer_module.h"
#include "runtime_shim/core/threads.h"
#include "runtime_shim/cpu_backend/cpu_backend.h"

namespace cl2cm::runtime {
namespace {

constexpr cl_device_type kCpuOrGpu = CL_DEVICE_TYPE_CPU | CL_DEVICE_TYPE_GPU;

constinit std::atomic<Device*> readyDevice = nullptr;

Backend* loadModule(const std::string& name, Services& services, Backend* cpu, std::string& whyNot) {
  const std::string path = support::installedPath("lib/cl2cm/libcl2cm-" + name + ".so");
  void* module = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL);
  auto* create = module ? reinterpret_cast<CreateBackend*>(dlsym(module, kCreateBackendSymbol)) : nullptr;
  if (!create) {
    whyNot = dlerror();
    return nullptr;
  }
  try {
    return create(services, cpu, whyNot);
  } catch (const Error& error) {
    whyNot = error.message;
  } catch (const std::exception& error) {
    whyNot = error.what();
  }
  return nullptr;
}

}  // namespace

Platform::Platform() : observers_(loadObservers()) {
  timesApiCalls_ = std::ranges::any_of(observers_, [](const auto& observer) { return observer->wantsApiCalls(); });
}

Platform& Platform::instance() {
  static Platform* const platform = new Platform();
  return *platform;
}

Device::Device()
    : observers_(Platform::instance().observers()),
      code_(observers_),
      pool_(std::make_unique<ThreadPool>(usableCores())),
      scheduler_(observers_),
      globalMemoryBytes_(physicalMemoryBytes() / 4 * 3),
      anyType_(support::numericSetting(support::Setting::AnyDeviceType).value_or(0) != 0) {}

Device* Device::instance() {
  static Device* const device = []() -> Device* {
    std::unique_ptr<Device> made(new Device());
    if (!made->chooseBackend()) return nullptr;
    readyDevice = made.get();
    handleForks([] { readyDevice.load()->afterFork(); });
    std::atexit([] {
      readyDevice.load()->scheduler_.stopForExit();
      for (const auto& observer : readyDevice.load()->observers_) observer->finish();
    });
    return made.release();
  }();
  return device;
}

bool Device::chooseBackend() {
  const std::string name = support::setting(support::Setting::Backend);
  std::string whyNot;
  if (name == "cm" || name == "cm-emu" || name == "intel-emu" || name == "sim") {
    backend_ = loadModule(name, code_, nullptr, whyNot);
  } else if (name.empty() || name == "auto" || name == "cpu") {
    cpu_ = createCpuBackend(code_, *pool_);
    // With its options set, the software device stands in for the GPU.
    const char* gpu = support::setting(support::Setting::CmEmu).empty() ? "cm" : "cm-emu";
    if (name != "cpu") backend_ = loadModule(gpu, code_, cpu_.get(), whyNot);
    if (!backend_) backend_ = cpu_.get();
  } else {
    whyNot = "the back ends are auto, cpu, cm, cm-emu, intel-emu and sim";
  }
  if (!backend_) {
    support::warn("cannot use back end '" + name + "': " + whyNot);
    return false;
  }

  info_ = backend_->info();
  const uint64_t hostLimit = std::bit_floor(globalMemoryBytes_);
  if (info_.maxAllocationBytes == 0 || info_.maxAllocationBytes > hostLimit) info_.maxAllocationBytes = hostLimit;
  globalMemoryBytes_ = std::min(globalMemoryBytes_, 4 * info_.maxAllocationBytes);
  type_ = info_.type;
  for (const auto& observer : observers_) observer->deviceReady(describeToObservers(info_, code_, whyNot));
  return true;
}

bool Device::matches(cl_device_type wanted) const {
  return wanted & (CL_DEVICE_TYPE_DEFAULT | info_.type | (anyType_ ? kCpuOrGpu : 0));
}

void Device::adoptType(cl_device_type wanted) {
  if (!anyType_) return;
  if (wanted == CL_DEVICE_TYPE_ALL) {
    type_ = kCpuOrGpu;
  } else {
    type_ = std::has_single_bit(wanted & kCpuOrGpu) ? wanted & kCpuOrGpu : info_.type;
  }
}

void Device::afterFork() {
  code_.afterFork();
  pool_->afterFork();
  backend_->afterFork();
  for (const auto& observer : observers_) observer->afterFork();
  scheduler_.afterFork();
}

}  // namespace cl2cm::runtime
