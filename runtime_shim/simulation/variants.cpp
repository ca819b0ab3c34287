#include "runtime_shim/simulation/variants.h"

#include <atomic>
#include <optional>
#include <stdexcept>
#include <string>

#include "common/contract/cost_log.h"
#include "common/system/files.h"
#include "common/system/settings.h"
#include "runtime_shim/simulation/intel_kernel.h"

namespace cl2cm::runtime::gpu {
namespace {

using support::Setting;

void bringToHost(Backend& backend, const Launch& launch, bool willWrite) {
  for (const LaunchArg& argument : launch.args) {
    if (argument.allocation != nullptr && argument.allocation->deviceState != nullptr)
      backend.syncToHost(*argument.allocation, willWrite);
  }
}

class IntelVariant final : public Variant {
 public:
  IntelVariant(Simulator& simulator, const VariantLoad& load)
      : backend_(load.backend), kernel_(simulator, load.services, load.gpu, load.program, load.kernel) {}

  std::optional<uint64_t> run(const Launch& launch) override try {
    bringToHost(backend_, launch, true);
    kernel_.run(launch);
    return std::nullopt;
  } catch (const std::runtime_error& error) {
    throw Error{CL_OUT_OF_RESOURCES, error.what()};
  }

 private:
  Backend& backend_;
  IntelKernel kernel_;
};

// Whatever goes wrong with Intel's code costs only its figures.
class CostedVariant final : public Variant {
 public:
  CostedVariant(Simulator& simulator, const VariantLoad& load, std::string logPath)
      : simulator_(simulator),
        backend_(load.backend),
        name_(load.kernel.name),
        logPath_(std::move(logPath)),
        ours_(load.loadOurs()) {
    tryIntel([&] { intel_.emplace(simulator, load.services, load.gpu, load.program, load.kernel); });
  }

  std::optional<uint64_t> run(const Launch& launch) override {
    KernelCost cost{name_};
    bringToHost(backend_, launch, false);
    tryIntel([&] { cost.intel = intel_->runOnCopies(launch); });
    simulator_.takeDeviceCost();
    const std::optional<uint64_t> time = ours_->run(launch);
    cost.ours = simulator_.takeDeviceCost();
    appendCost(logPath_, cost);
    return time;
  }

 private:
  template <typename Step>
  void tryIntel(Step step) {
    try {
      if (!intelFailed_) step();
    } catch (const std::runtime_error& error) {
      if (!intelFailed_.exchange(true))
        support::warn("Intel's code of kernel " + name_ + " is not counted: " + error.what());
    }
  }

  Simulator& simulator_;
  Backend& backend_;
  std::string name_;
  std::string logPath_;
  std::unique_ptr<Variant> ours_;
  std::optional<IntelKernel> intel_;
  std::atomic<bool> intelFailed_ = false;
};

}  // namespace

std::unique_ptr<Variant> loadSimulated(Simulator& simulator, const VariantLoad& load) {
  if (support::numericSetting(Setting::SimCalibrate).value_or(0) != 0)
    return std::make_unique<IntelVariant>(simulator, load);
  const std::string session = support::setting(Setting::Session);
  if (session.empty() || !support::fileExists(costLogPath(session))) return load.loadOurs();
  return std::make_unique<CostedVariant>(simulator, load, costLogPath(session));
}

}  // namespace cl2cm::runtime::gpu
