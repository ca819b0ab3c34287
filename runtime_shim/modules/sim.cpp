// The simulator, behind the software stand-in for the driver that its GPU would have.
#include <dlfcn.h>

#include <cstdlib>

#include "common/system/installation.h"
#include "runtime_shim/cm_backend/device.h"
#include "runtime_shim/level_zero_backend/device.h"
#include "runtime_shim/simulation/variants.h"

namespace cl2cm::runtime::gpu {
namespace {

// The loader takes its orders from the environment alone, and the host's children should not inherit ours.
class ScopedVariable {
 public:
  ScopedVariable(const char* name, const std::string& value) : name_(name) {
    if (const char* before = std::getenv(name)) before_ = before;
    setenv(name, value.c_str(), 1);
  }
  ScopedVariable(const ScopedVariable&) = delete;
  ~ScopedVariable() { before_ ? setenv(name_, before_->c_str(), 1) : unsetenv(name_); }

 private:
  const char* name_;
  std::optional<std::string> before_;
};

Gpus openOnLevelZero(GpuFacts facts, const std::string& driver) {
  const ScopedVariable variables[] = {
      {"ZE_ENABLE_ALT_DRIVERS", driver}, {"ZE_ENABLE_VALIDATION_LAYER", "1"}, {"ZE_ENABLE_PARAMETER_VALIDATION", "1"}};
  return openLevelZero(std::move(facts));
}

}  // namespace

GpuModule openModule() {
  const GpuFacts facts{.backend = "sim", .deviceName = "cl2cm CM on a simulated GPU"};
  const bool hasCmDevice = simulatedGpu().hasCmDevice();
  const std::string driver =
      support::installedPath(hasCmDevice ? "lib/cl2cm/libcl2cm-cmrt-sim.so" : "lib/cl2cm/libcl2cm-ze-sim.so");
  Gpus gpus = hasCmDevice ? openCmDevice(facts, {driver, "install the package cl2cm-runtime again"})
                          : openOnLevelZero(facts, driver);
  void* library = dlopen(driver.c_str(), RTLD_NOW | RTLD_NOLOAD);
  if (library == nullptr) throw Error{CL_DEVICE_NOT_AVAILABLE, "the host has started Level Zero with another driver"};
  Simulator* simulator = reinterpret_cast<OpenSimulator*>(dlsym(library, kOpenSimulatorSymbol))();
  return {std::move(gpus), [simulator](const VariantLoad& load) { return loadSimulated(*simulator, load); }};
}

}  // namespace cl2cm::runtime::gpu
