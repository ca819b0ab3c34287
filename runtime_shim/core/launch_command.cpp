#include "runtime_shim/core/launch_command.h"

#include <algorithm>

#include "runtime_shim/core/platform.h"
#include "runtime_shim/core/printf_output.h"

namespace cl2cm::runtime {
namespace {

constexpr uint32_t kFullGang = 64;
constexpr uint32_t kNarrowGang = 16;
constexpr uint32_t kModestGroup = 256;

uint32_t largestDivisor(uint64_t value, uint64_t limit) {
  uint64_t divisor = std::min(value, limit);
  while (value % divisor != 0) --divisor;
  return static_cast<uint32_t>(divisor);
}

void setLocalSize(Launch& launch, const NdRange& range, const DeviceInfo& device) {
  const std::array<uint32_t, 3>& required = launch.signature->requiredLocalSize;
  launch.localSizeGiven = range.local || required[0] != 0;
  if (range.local) {
    for (cl_uint i = 0; i < range.dimensions; ++i) {
      require(range.local[i] > 0, CL_INVALID_WORK_GROUP_SIZE);
      launch.localSize[i] = static_cast<uint32_t>(std::min(range.local[i], device.maxWorkGroupSize + 1));
    }
    require(required[0] == 0 || launch.localSize == required, CL_INVALID_WORK_GROUP_SIZE);
  } else if (required[0] != 0) {
    launch.localSize = required;
  } else if (launch.signature->observesGroup) {
    launch.localSize = chooseLocalSize(launch.globalSize, device.maxWorkGroupSize);
  }
  uint64_t items = 1;
  for (int i = 0; i < 3; ++i) {
    items *= launch.localSize[i];
    require(items <= device.maxWorkGroupSize && launch.globalSize[i] % launch.localSize[i] == 0,
            CL_INVALID_WORK_GROUP_SIZE);
  }
}

// Returns false for an empty range.
bool setGlobalRange(Launch& launch, const NdRange& range) {
  require(range.dimensions >= 1 && range.dimensions <= 3, CL_INVALID_WORK_DIMENSION);
  if (!range.global) return false;
  launch.workDim = range.dimensions;
  int64_t items = 1;
  for (cl_uint i = 0; i < range.dimensions; ++i) {
    launch.globalSize[i] = range.global[i];
    launch.globalOffset[i] = range.offset ? range.offset[i] : 0;
    require(launch.globalOffset[i] <= UINT64_MAX - launch.globalSize[i], CL_INVALID_GLOBAL_OFFSET);
    require(!__builtin_mul_overflow(items, range.global[i], &items), CL_INVALID_GLOBAL_WORK_SIZE);
  }
  return items > 0;
}

LaunchArg describeMemory(Memory& memory) {
  LaunchArg arg{.allocation = &memory.allocation, .offset = memory.offset, .size = memory.size};
  if (!memory.isImage()) return arg;
  const ImageLayout& image = memory.image;
  arg.format = image.format;
  arg.image = {memory.data(),
               static_cast<int32_t>(image.width),
               static_cast<int32_t>(image.height),
               static_cast<int32_t>(image.depth),
               static_cast<int32_t>(image.rowPitch),
               static_cast<int64_t>(image.slicePitch)};
  return arg;
}

class LaunchCommand final : public Command {
 public:
  LaunchCommand(Kernel& kernel, const Launch& launch)
      : device_(kernel.program->context->device),
        executable_(kernel.executable),
        values_(kernel.values()),
        launch_(launch) {
    args_.reserve(kernel.arguments().size() + 1);
    memory_.reserve(kernel.arguments().size());
    for (size_t i = 0; i < kernel.arguments().size(); ++i) {
      args_.push_back(capture(kernel.signature.args[i], kernel.arguments()[i]));
    }
    if (kernel.signature.usesPrintf) args_.emplace_back();
    launch_.args = args_;
    variant_ = executable_->variants[kernel.index].select(device_, launch_);
    launch_.specialization = &variant_->specialization;
  }

  void run(Interval& time) override {
    std::optional<PrintfBuffer> printed;
    if (launch_.signature->usesPrintf) args_.back() = printed.emplace(device_).argument();
    const Observers& observers = device_.observers();
    const bool showMemory =
        std::ranges::any_of(observers, [](const auto& observer) { return observer->wantsMemory(); });

    if (showMemory) syncToHost();
    for (const auto& observer : observers) observer->beforeLaunch(launch_);
    time.begin = now();
    const std::optional<uint64_t> duration = variant_->code->run(launch_);
    time.end = now();
    if (duration) time.begin = time.end - std::min(*duration, time.end - time.begin);
    if (showMemory) syncToHost();
    for (const auto& observer : observers) observer->afterLaunch(launch_, time);

    if (!printed) return;
    printed->print(*launch_.signature);
    args_.back() = {};
  }

  void describe(CommandRecord& record) const override { record.launch = &launch_; }

 private:
  LaunchArg capture(const ArgInfo& info, const Kernel::Argument& argument) {
    if (info.kind == ArgKind::Value) return {.value = &values_[argument.firstChunk], .size = info.size};
    if (!argument.memory) return {.size = argument.localBytes, .sampler = argument.sampler};
    Memory& memory = Memory::from(argument.memory);
    require(memory.serial == argument.memorySerial, CL_INVALID_MEM_OBJECT);
    memory_.emplace_back(&memory);
    return describeMemory(memory);
  }

  void syncToHost() {
    for (const Ref<Memory>& memory : memory_) device_.syncToHost(memory->allocation, false);
  }

  Device& device_;
  std::shared_ptr<Executable> executable_;
  std::shared_ptr<LoadedVariant> variant_;
  std::vector<ValueChunk> values_;
  std::vector<Ref<Memory>> memory_;
  std::vector<LaunchArg> args_;
  Launch launch_;
};

}  // namespace

std::array<uint32_t, 3> chooseLocalSize(const std::array<uint64_t, 3>& global, size_t maxGroupSize) {
  const size_t modest = std::min<size_t>(kModestGroup, maxGroupSize);
  uint32_t x = global[0] % kFullGang == 0 && kFullGang <= modest ? kFullGang : largestDivisor(global[0], modest);
  if (x < kNarrowGang) x = largestDivisor(global[0], maxGroupSize);
  const uint32_t y =
      x < kNarrowGang ? largestDivisor(global[1], std::max<size_t>(std::min<size_t>(kFullGang, modest) / x, 1)) : 1;
  return {x, y, 1};
}

std::unique_ptr<Command> prepareLaunch(Kernel& kernel, const NdRange& range) {
  const DeviceInfo& device = kernel.program->context->device.info();
  Launch launch{.program = kernel.executable->program.get(), .signature = &kernel.signature};
  const bool hasWork = setGlobalRange(launch, range);
  require(std::ranges::all_of(kernel.arguments(), &Kernel::Argument::isSet), CL_INVALID_KERNEL_ARGS);
  if (!hasWork) return nullptr;
  setLocalSize(launch, range, device);
  require(kernel.localMemoryBytes() <= device.localMemoryBytes, CL_OUT_OF_RESOURCES);
  return std::make_unique<LaunchCommand>(kernel, launch);
}

}  // namespace cl2cm::runtime
