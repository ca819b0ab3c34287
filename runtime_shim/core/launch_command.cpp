#include "runtime_shim/core/launch_command.h"

#include <fmt/format.h>

#include <algorithm>

#include "runtime_shim/core/platform.h"
#include "runtime_shim/core/printf_output.h"

namespace cl2cm::runtime {
namespace {

template <typename... Values>
[[noreturn, gnu::cold]] void refuse(cl_int code, fmt::format_string<Values...> why, Values&&... values) {
  throw Error{code, fmt::format(why, std::forward<Values>(values)...), Cause::InvalidCall};
}

void setLocalSize(Launch& launch, const NdRange& range, const DeviceInfo& device) {
  const std::array<uint32_t, 3>& required = launch.signature->requiredLocalSize;
  launch.localSizeGiven = range.local || required[0] != 0;
  if (range.local) {
    for (cl_uint i = 0; i < range.dimensions; ++i) {
      if (range.local[i] == 0) refuse(CL_INVALID_WORK_GROUP_SIZE, "the local size is zero in dimension {}", i);
      launch.localSize[i] = static_cast<uint32_t>(std::min(range.local[i], device.maxWorkGroupSize + 1));
    }
    if (required[0] != 0 && launch.localSize != required) {
      refuse(CL_INVALID_WORK_GROUP_SIZE, "it requires the local size {},{},{}", required[0], required[1], required[2]);
    }
  } else if (required[0] != 0) {
    launch.localSize = required;
  } else if (launch.signature->observesGroup) {
    launch.localSize = chooseLocalSize(launch.globalSize, device.maxWorkGroupSize);
  }
  uint64_t items = 1;
  for (int i = 0; i < 3; ++i) {
    items *= launch.localSize[i];
    if (items > device.maxWorkGroupSize) {
      refuse(CL_INVALID_WORK_GROUP_SIZE, "a work-group may have at most {} work-items", device.maxWorkGroupSize);
    }
    if (launch.globalSize[i] % launch.localSize[i] != 0 && !launch.signature->takesPartialGroups) {
      refuse(CL_INVALID_WORK_GROUP_SIZE, "the local size {} does not divide the global size {} in dimension {}",
             launch.localSize[i], launch.globalSize[i], i);
    }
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
  LaunchCommand(Kernel& kernel, const Launch& launch, const Queue& queue)
      : device_(queue.device().root()), heap_(queue.context->sharedHeap), values_(kernel.values()), launch_(launch) {
    args_.reserve(kernel.arguments().size() + 1);
    memory_.reserve(kernel.arguments().size());
    for (size_t i = 0; i < kernel.arguments().size(); ++i) {
      args_.push_back(capture(kernel.signature.args[i], kernel.arguments()[i]));
    }
    if (args_.size() < kernel.signature.args.size())
      args_.push_back(describeMemory(*memory_.emplace_back(kernel.executable->variables)));
    if (kernel.signature.usesPrintf) args_.emplace_back();
    launch_.args = args_;
    if (queue.device().parent) launch_.maxThreads = queue.device().info().computeUnits;
    launch_.mayReachLargeAllocation = kernel.signature.followsPointers && heap_.hasLargeAllocation();
    variant_ =
        kernel.executable->variantFor(device_, kernel.index, launch_, queue.isProfiled() || device_.showsMemory());
    launch_.specialization = &variant_->specialization();
  }

  void run(Interval& time) override {
    std::optional<PrintfBuffer> printed;
    if (launch_.signature->usesPrintf && device_.info().takesPrintfBuffer)
      args_.back() = printed.emplace(device_).argument();
    prepareMemory();
    const Observers& observers = device_.observers();
    if (device_.showsMemory()) syncToHost();
    for (const auto& observer : observers) observer->beforeLaunch(launch_);
    variant_->run(launch_, time);
    if (device_.showsMemory()) syncToHost();
    for (const auto& observer : observers) observer->afterLaunch(launch_, time);

    if (!printed) return;
    printed->print(*launch_.signature);
    args_.back() = {};
  }

  const Backend* pipeline() const override {
    return device_.info().queuesLaunches && !device_.showsMemory() ? &device_.backend() : nullptr;
  }
  std::shared_ptr<DeviceWork> start(Interval& time) override {
    prepareMemory();
    std::shared_ptr<DeviceWork> work = launch_.signature->usesPrintf ? nullptr : variant_->queue(launch_);
    if (!work) run(time);
    return work;
  }

  void describe(CommandRecord& record) const override { record.launch = &launch_; }
  Event* prerequisite() const override { return variant_->gate(); }

  std::optional<Demand> demand() const override {
    if (launch_.signature->usesPrintf || launch_.signature->followsPointers || device_.showsMemory() ||
        std::ranges::any_of(args_, &LaunchArg::isUnbounded)) {
      return std::nullopt;
    }
    return variant_->demand(launch_);
  }
  void listTouchedBytes(std::vector<ByteRange>& ranges) const override {
    for (size_t i = 0; i < args_.size(); ++i) {
      const LaunchArg& arg = args_[i];
      if (arg.allocation) ranges.push_back({arg.firstByte(), arg.reach(), launch_.signature->args[i].written});
    }
  }
  bool mayUse(const Allocation& allocation) const override {
    return launch_.signature->followsPointers || std::ranges::count(args_, &allocation, &LaunchArg::allocation) != 0;
  }

 private:
  LaunchArg capture(const ArgInfo& info, const Kernel::Argument& argument) {
    if (info.kind == ArgKind::Value) return {.value = &values_[argument.firstChunk], .size = info.size};
    if (argument.pointer) return capturePointer(argument.pointer);
    if (!argument.memory) return {.size = argument.localBytes, .sampler = argument.sampler};
    Memory* memory = Memory::find(argument.memory);
    if (!memory || memory->serial != argument.memorySerial)
      refuse(CL_INVALID_MEM_OBJECT, "argument {} has been released", info.name);
    memory_.emplace_back(memory);
    return describeMemory(*memory);
  }

  // Any pointer may be an argument, if only to be compared or stored.
  LaunchArg capturePointer(const void* pointer) {
    std::shared_ptr<Backing> backing = heap_.backingAt(pointer);
    if (!backing) backing = std::make_shared<Backing>(device_, const_cast<void*>(pointer), 0);
    Allocation& allocation = shared_.emplace_back(std::move(backing))->allocation;
    const size_t offset = static_cast<const std::byte*>(pointer) - allocation.data;
    return {.allocation = &allocation, .offset = offset, .size = allocation.size - offset, .lead = offset};
  }

  void prepareMemory() {
    for (const Ref<Memory>& memory : memory_) memory->prepare(memory->size);
    const bool runsAnywhere = device_.info().sharedMemory == SharedMemoryLevel::Concurrent;
    if (!launch_.signature->followsPointers || (runsAnywhere && !device_.showsMemory()) || !reachable_.empty()) return;
    for (std::shared_ptr<Backing>& backing : heap_.all())
      reachable_.push_back(&shared_.emplace_back(std::move(backing))->allocation);
    launch_.sharedAllocations = reachable_;
  }

  void syncToHost() {
    for (const Ref<Memory>& memory : memory_) memory->backing->syncToHost(false);
    for (const std::shared_ptr<Backing>& backing : shared_) backing->syncToHost(false);
  }

  ComputeDevice& device_;
  const SharedHeap& heap_;
  std::shared_ptr<ManagedVariant> variant_;
  std::vector<ValueChunk> values_;
  std::vector<Ref<Memory>> memory_;
  std::vector<std::shared_ptr<Backing>> shared_;
  std::vector<Allocation*> reachable_;
  std::vector<LaunchArg> args_;
  Launch launch_;
};

void requireArguments(const Kernel& kernel) {
  for (size_t i = 0; i < kernel.arguments().size(); ++i) {
    if (!kernel.arguments()[i].isSet)
      refuse(CL_INVALID_KERNEL_ARGS, "argument {} ({}) is not set", i, kernel.signature.args[i].name);
  }
}

}  // namespace

std::unique_ptr<Command> prepareLaunch(Kernel& kernel, const NdRange& range, const Queue& queue) {
  if (const Ref<Kernel> other = kernel.counterpartOn(queue.device())) return prepareLaunch(*other, range, queue);
  const DeviceInfo& device = queue.device().info();
  Launch launch{.program = kernel.executable->program.get(), .signature = &kernel.signature};
  const bool hasWork = setGlobalRange(launch, range);
  requireArguments(kernel);
  if (!hasWork) return nullptr;
  setLocalSize(launch, range, device);
  if (kernel.localMemoryBytes() > device.localMemoryBytes) {
    refuse(CL_OUT_OF_RESOURCES, "it needs {} bytes of local memory, and the device has {}", kernel.localMemoryBytes(),
           device.localMemoryBytes);
  }
  return std::make_unique<LaunchCommand>(kernel, launch, queue);
}

std::array<uint32_t, 3> suggestLocalSize(const Kernel& kernel, const NdRange& range, const Queue& queue) {
  Launch launch;
  require(setGlobalRange(launch, range), CL_INVALID_GLOBAL_WORK_SIZE);
  requireArguments(kernel);
  const std::array<uint32_t, 3>& required = kernel.signature.requiredLocalSize;
  return required[0] != 0 ? required : chooseLocalSize(launch.globalSize, queue.device().info().maxWorkGroupSize);
}

}  // namespace cl2cm::runtime
