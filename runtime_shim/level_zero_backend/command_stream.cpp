#include "runtime_shim/level_zero_backend/command_stream.h"

#include "runtime_shim/gpu_backend/gpu.h"

namespace cl2cm::runtime::gpu {

class CommandStream::Work final : public DeviceWork {
 public:
  Work(CommandStream& stream, ze_event_handle_t done) : stream_(stream), ze(stream.ze), done_(done) {}

  ~Work() override {
    const bool isSpare =
        !isAppended || (wait() == ZE_RESULT_SUCCESS && ze.zeEventHostReset(done_) == ZE_RESULT_SUCCESS);
    const auto lock = Gpu::lock();
    if (isAppended) --stream_.unfinished_;
    if (isSpare) stream_.spareEvents_.push_back(done_);
  }

  bool isDone() noexcept override { return ze.zeEventQueryStatus(done_) != ZE_RESULT_NOT_READY; }
  void await() override { checkZe(wait(), "zeEventHostSynchronize"); }

  // The device's counter wraps within minutes, so its stamps are counted back from now.
  std::optional<Interval> time() override {
    const ze_device_properties_t& device = stream_.gpu_.properties;
    ze_kernel_timestamp_result_t stamps{};
    if (ze.zeEventQueryKernelTimestamp(done_, &stamps) != ZE_RESULT_SUCCESS || device.timerResolution == 0) return {};
    const uint32_t bits = std::min(device.kernelTimestampValidBits, device.timestampValidBits);
    const auto nanoseconds = [&](uint64_t ticks) {
      if (bits < 64) ticks &= (uint64_t{1} << bits) - 1;
      return static_cast<uint64_t>(static_cast<double>(ticks) * 1e9 / static_cast<double>(device.timerResolution));
    };
    uint64_t driversTime = 0;
    uint64_t ticksNow = 0;
    if (ze.zeDeviceGetGlobalTimestamps(stream_.gpu_.device, &driversTime, &ticksNow) != ZE_RESULT_SUCCESS)
      ticksNow = stamps.global.kernelEnd;
    const uint64_t present = now();
    const uint64_t age = nanoseconds(ticksNow - stamps.global.kernelEnd);
    const uint64_t end = age <= present - submitted_ ? present - age : present;
    return Interval{end - std::min(end, nanoseconds(stamps.global.kernelEnd - stamps.global.kernelStart)), end};
  }

  // The driver ends the wait when the kernel's hang check resets the GPU.
  ze_result_t wait() {
    if (result_ == ZE_RESULT_NOT_READY) result_ = ze.zeEventHostSynchronize(done_, UINT64_MAX);
    if (result_ != ZE_RESULT_SUCCESS) stream_.isLost_ = true;
    return result_;
  }

  bool isAppended = false;

 private:
  CommandStream& stream_;
  const LevelZeroLoader& ze;
  ze_event_handle_t done_;
  uint64_t submitted_ = now();
  std::atomic<ze_result_t> result_ = ZE_RESULT_NOT_READY;
};

CommandStream::CommandStream(const LevelZeroLoader& ze, const FoundGpu& gpu, ze_context_handle_t context,
                             std::atomic<bool>& isLost)
    : ze(ze), gpu_(gpu), context_(context), isLost_(isLost) {
  const ze_command_queue_desc_t queue{.stype = ZE_STRUCTURE_TYPE_COMMAND_QUEUE_DESC,
                                      .ordinal = gpu.computeQueueGroup,
                                      .mode = ZE_COMMAND_QUEUE_MODE_ASYNCHRONOUS};
  CHECKED(zeCommandListCreateImmediate, context, gpu.device, &queue, &list_);
}

ze_event_handle_t CommandStream::takeEvent() {
  constexpr uint32_t kEventsPerPool = 64;
  if (spareEvents_.empty()) {
    const ze_event_pool_desc_t poolWanted{
        .stype = ZE_STRUCTURE_TYPE_EVENT_POOL_DESC,
        .flags = ZE_EVENT_POOL_FLAG_HOST_VISIBLE | ZE_EVENT_POOL_FLAG_KERNEL_TIMESTAMP,
        .count = kEventsPerPool};
    ze_event_pool_handle_t pool = nullptr;
    ze_device_handle_t device = gpu_.device;
    CHECKED(zeEventPoolCreate, context_, &poolWanted, 1, &device, &pool);
    // An event that comes back needs no memory.
    spareEvents_.reserve(spareEvents_.capacity() + kEventsPerPool);
    for (uint32_t index = 0; index < kEventsPerPool; ++index) {
      // The host's scope makes the GPU flush its caches before it signals.
      const ze_event_desc_t wanted{.stype = ZE_STRUCTURE_TYPE_EVENT_DESC,
                                   .index = index,
                                   .signal = ZE_EVENT_SCOPE_FLAG_HOST,
                                   .wait = ZE_EVENT_SCOPE_FLAG_HOST};
      ze_event_handle_t event = nullptr;
      CHECKED(zeEventCreate, pool, &wanted, &event);
      spareEvents_.push_back(event);
    }
  }
  const ze_event_handle_t event = spareEvents_.back();
  spareEvents_.pop_back();
  return event;
}

// Lists that keep their order by themselves are newer than Debian 12's driver.
std::shared_ptr<DeviceWork> CommandStream::submit(const Append& append) {
  const ze_event_handle_t done = takeEvent();
  const auto work = std::make_shared<Work>(*this, done);
  if (unfinished_ > 0) CHECKED(zeCommandListAppendBarrier, list_, nullptr, 0, nullptr);
  append(list_, done);
  work->isAppended = true;
  ++unfinished_;
  return work;
}

void CommandStream::drain() noexcept {
  if (unfinished_ == 0 || isLost_) return;
  try {
    submit([&](auto list, auto done) { CHECKED(zeCommandListAppendBarrier, list, done, 0, nullptr); })->await();
  } catch (...) {
    isLost_ = true;
  }
}

}  // namespace cl2cm::runtime::gpu
