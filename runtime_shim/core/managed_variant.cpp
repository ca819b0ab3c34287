#include "runtime_shim/core/managed_variant.h"

#include <cstdlib>

#include "common/contract/serialization.h"
#include "runtime_shim/core/failure.h"
#include "runtime_shim/core/platform.h"
#include "runtime_shim/core/rival_plans.h"
#include "runtime_shim/core/threads.h"

namespace cl2cm::runtime {
namespace {

// Quick code's running time is counted in steps of this fraction of the time that tuning takes. A process that has run
// a few steps is likely to run long enough to see tuning end. A short one never would, so its steps are noted in the
// cache, and once they add up to the whole, a later process waits for tuned code.
constexpr uint64_t kStepsToPayForTuning = 32;
constexpr uint64_t kStepsBeforeTuning = 8;

}  // namespace

ManagedVariant::ManagedVariant(ComputeDevice& device, std::shared_ptr<const BuiltProgram> program,
                               const KernelSignature& kernel, Specialization specialization)
    : device_(device),
      program_(std::move(program)),
      kernel_(kernel),
      specialization_(std::move(specialization)),
      gate_(device.scheduler().makeGate()) {}

ManagedVariant::~ManagedVariant() { device_.scheduler().openGate(*gate_); }

// False if `load` gives no code and no error.
template <typename Load>
bool ManagedVariant::finishLoading(const Load& load) {
  try {
    const uint64_t start = now();
    std::unique_ptr<Variant> code = load();
    if (!code) return false;
    install(std::move(code));
    for (const auto& observer : device_.observers())
      observer->variantLoaded(*program_, kernel_, specialization_, {start, now()});
  } catch (...) {
    failure_ = currentFailure();
    hasFailed_ = true;
  }
  device_.scheduler().openGate(*gate_);
  return true;
}

void ManagedVariant::request(Effort effort, bool isTimed) {
  const std::optional<Effort> forced = device_.forcedEffort();
  effort = forced.value_or(isTimed ? Effort::Tuned : effort);
  const bool isFinished = finishLoading([&]() -> std::unique_ptr<Variant> {
    std::unique_ptr<Variant> code = device_.backend().loadAtEnqueue(
        *program_, kernel_, specialization_, forced.value_or(isTimed ? Effort::Tuned : Effort::QuickIfLarge));
    if (code && code->tuningTime() != 0 && !forced) {
      earlierQuickTime_ = std::strtoull(device_.code().recall(usageTopic()).value_or("").c_str(), nullptr, 10);
      if (earlierQuickTime_ < code->tuningTime()) return code;
      effort = Effort::Tuned;
    } else if (code) {
      return code;
    }
    // No other thread could load the code before this one has left the dynamic loader.
    if (isInsideDynamicLoader()) return device_.backend().loadInBackground(*program_, kernel_, specialization_, effort);
    device_.background().start([this, self = shared_from_this(), effort] {
      finishLoading([&] { return device_.backend().loadInBackground(*program_, kernel_, specialization_, effort); });
    });
    return nullptr;
  });
  if (isFinished && hasFailed_) throw Error(failure_);
}

Variant& ManagedVariant::install(std::unique_ptr<Variant> code) {
  code = withRivalPlans(std::move(code), device_.backend(), device_.code(), program_, kernel_, specialization_);
  const std::lock_guard lock(globalMutex(GlobalLock::ObjectState));
  current_ = loaded_.emplace_back(std::move(code)).get();
  return *loaded_.back();
}

std::optional<Demand> ManagedVariant::demand(const Launch& launch) const {
  const Variant* code = current_;
  return code ? code->demand(launch) : std::nullopt;
}

void ManagedVariant::run(Launch& launch, Interval& time) {
  if (hasFailed_) throw Error(failure_);
  Variant* code = current_;
  // The child of a fork has lost the thread that was compiling.
  if (!code) code = &install(device_.backend().load(*program_, kernel_, specialization_));
  launch.rival = code->rival();
  time.begin = now();
  const std::optional<uint64_t> duration = code->run(launch);
  time.end = now();
  if (duration) time.begin = time.end - std::min(*duration, time.end - time.begin);
  if (code->tuningTime() != 0 && !device_.forcedEffort()) account(time.end - time.begin, code->tuningTime());
}

std::shared_ptr<DeviceWork> ManagedVariant::queue(const Launch& launch) {
  Variant* code = current_;
  return code ? code->queue(launch) : nullptr;
}

void ManagedVariant::account(uint64_t nanoseconds, uint64_t tuningTime) {
  const uint64_t step = tuningTime / kStepsToPayForTuning + 1;
  const uint64_t total = quickTime_ += nanoseconds;
  const uint64_t stepsBefore = (total - nanoseconds) / step;
  if (total / step == stepsBefore || stepsBefore >= kStepsToPayForTuning) return;
  device_.code().remember(usageTopic(), std::to_string(earlierQuickTime_ + total));
  if (stepsBefore >= kStepsBeforeTuning || total / step < kStepsBeforeTuning) return;
  device_.code().startWhenIdle([weak = weak_from_this()] {
    const std::shared_ptr<ManagedVariant> self = weak.lock();
    if (!self) return;
    // After a failure the quick code stays.
    catchFailure(
        [&] { self->install(self->device_.backend().load(*self->program_, self->kernel_, self->specialization_)); });
  });
}

std::string ManagedVariant::usageTopic() const {
  return "quick time " + encode(VariantRequest{program_->key, "", kernel_.name, specialization_});
}

}  // namespace cl2cm::runtime
