#pragma once

#include <atomic>
#include <memory>

#include "runtime_shim/core/event.h"

namespace cl2cm::runtime {

// A variant through its life: asked for, compiled in the background, perhaps run as quick code, and tuned once it has
// run long enough to pay for that.
class ManagedVariant : public std::enable_shared_from_this<ManagedVariant> {
 public:
  ManagedVariant(ComputeDevice& device, std::shared_ptr<const BuiltProgram> program, const KernelSignature& kernel,
                 Specialization specialization);
  ~ManagedVariant();

  // Called once. Takes the code that is at hand, unless `isTimed` rules out quick code, or else has it made with the
  // given effort. Throws Error if it is plain already that there will be none.
  void request(Effort effort, bool isTimed);
  // What a launch must wait for, if anything.
  Event* gate() const { return gate_->isFinished() ? nullptr : gate_.get(); }
  bool hasFailed() const { return hasFailed_; }

  std::optional<Demand> demand(const Launch& launch) const;
  // Sets `time` to that of the run, and the launch's rival. Throws Error.
  void run(Launch& launch, Interval& time);

  // Null if the launch must be run instead.
  std::shared_ptr<DeviceWork> queue(const Launch& launch);

  const ComputeDevice& device() const { return device_; }
  const Specialization& specialization() const { return specialization_; }

 private:
  template <typename Load>
  bool finishLoading(const Load& load);
  Variant& install(std::unique_ptr<Variant> code);
  void account(uint64_t nanoseconds, uint64_t tuningTime);
  std::string usageTopic() const;

  ComputeDevice& device_;
  const std::shared_ptr<const BuiltProgram> program_;
  const KernelSignature& kernel_;
  const Specialization specialization_;
  const Ref<Event> gate_;
  std::vector<std::unique_ptr<Variant>> loaded_;  // quick code stays, as a launch may still be running it
  std::atomic<Variant*> current_ = nullptr;
  Error failure_;
  std::atomic<bool> hasFailed_ = false;
  uint64_t earlierQuickTime_ = 0;  // nanoseconds in earlier processes
  std::atomic<uint64_t> quickTime_ = 0;
};

}  // namespace cl2cm::runtime
