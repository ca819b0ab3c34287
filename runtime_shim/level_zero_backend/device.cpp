#include "runtime_shim/level_zero_backend/device.h"

#include <fmt/core.h>

#include <cstdlib>
#include <map>
#include <tuple>

#include "common/contract/level_zero_extensions.h"
#include "common/system/settings.h"
#include "runtime_shim/level_zero_backend/command_stream.h"

namespace cl2cm::runtime::gpu {
namespace {

constexpr size_t kKeptViews = 256;

// A host may release its objects in a destructor that runs after the driver's.
constinit std::atomic<bool> isExiting = false;

// It lives as long as the process. The GPUs of a driver share its context, and so the memory that lies on the host.
class LevelZeroGpu final : public Gpu {
 public:
  LevelZeroGpu(GpuFacts facts, const LevelZeroLoader& loader, FoundGpu found, ze_context_handle_t context)
      : Gpu(std::move(facts)), ze(loader), found_(std::move(found)), context_(context) {
    void* function = nullptr;
    if (ze.zeDriverGetExtensionFunctionAddress(found_.driver, kZeGetImagePitchName, &function) == ZE_RESULT_SUCCESS)
      getImagePitch_ = reinterpret_cast<ZeGetImagePitch*>(function);
    describe();
  }

  std::unique_ptr<GpuKernel> load(VariantResult code, const std::string& kernel) override;

  std::byte* allocate(size_t size) override {
    requireDevice();
    const ze_device_mem_alloc_desc_t wanted{ZE_STRUCTURE_TYPE_DEVICE_MEM_ALLOC_DESC, limitsFor(size)};
    void* data = nullptr;
    CHECKED(zeMemAllocDevice, context_, &wanted, size, kPageBytes, found_.device, &data);
    return static_cast<std::byte*>(data);
  }

  // The driver makes no surface for other memory of the host's, not even once that is imported.
  std::byte* allocateShared(size_t size) override {
    const ze_host_mem_alloc_desc_t wanted{ZE_STRUCTURE_TYPE_HOST_MEM_ALLOC_DESC, limitsFor(size)};
    void* data = nullptr;
    CHECKED(zeMemAllocHost, context_, &wanted, size, kPageBytes, &data);
    return static_cast<std::byte*>(data);
  }

  void free(std::byte* data, size_t size) noexcept override {
    forget(data, size);
    if (!isExiting) ze.zeMemFree(context_, data);
  }

  void forget(std::byte* data, size_t size) noexcept override {
    if (!isExiting) dropViews(views_.lower_bound({data, 0, 0}), views_.lower_bound({data + size, 0, 0}));
  }

  void copy(void* to, const void* from, size_t size) override {
    submit([&](auto list, auto done) {
      CHECKED(zeCommandListAppendMemoryCopy, list, to, from, size, done, 0, nullptr);
    })->await();
  }

  void zero(std::byte* data, size_t size) override { fill(data, size, std::array<std::byte, 1>{}); }

  bool fill(std::byte* data, size_t size, std::span<const std::byte> pattern) override {
    if (pattern.size() > found_.maxFillPatternBytes) return false;
    submit([&](auto list, auto done) {
      CHECKED(zeCommandListAppendMemoryFill, list, data, pattern.data(), pattern.size(), size, done, 0, nullptr);
    })->await();
    return true;
  }

  void awaitQueued() noexcept override { stream_.drain(); }

  // The driver honours a kernel's flags for indirect access only where the compiler has noticed such an access.
  void keepResident(std::byte* data, size_t size) override {
    CHECKED(zeContextMakeMemoryResident, context_, found_.device, data, size);
  }

  Surface buffer(std::byte* data, size_t) override { return data; }

  View view(std::byte* data, size_t size, uint32_t pitch) override {
    const auto rows = static_cast<uint32_t>(std::min(size / pitch, kMaxViewExtent));
    if (getImagePitch_ == nullptr || rows == 0) return {};
    const auto [entry, isNew] = views_.try_emplace({data, pitch, rows});
    size_t driversPitch = 0;
    if (isNew && getImagePitch_(context_, found_.device, pitch, rows, 1, &driversPitch) == ZE_RESULT_SUCCESS &&
        driversPitch == pitch) {
      const ZePitchedImage memory{.data = data};
      if (createImage(pitch, rows, &memory, entry->second) != ZE_RESULT_SUCCESS) entry->second = nullptr;
    }
    return entry->second != nullptr ? View{entry->second, rows} : View{};
  }

  Surface blankView() override {
    constexpr uint32_t kExtent = 64;
    ze_image_handle_t image = blankView_;
    if (image == nullptr) checkZe(createImage(kExtent, kExtent, nullptr, image), "zeImageCreate");
    return blankView_ = image;
  }

  void beginLaunch() {
    requireDevice();
    if (views_.size() <= kKeptViews) return;
    awaitQueued();
    dropViews(views_.begin(), views_.end());
  }

  std::shared_ptr<DeviceWork> queue(ze_kernel_handle_t kernel, const std::array<uint32_t, 3>& groups) {
    const ze_group_count_t count{groups[0], groups[1], groups[2]};
    std::shared_ptr<DeviceWork> work = submit([&](auto list, auto done) {
      CHECKED(zeCommandListAppendLaunchKernel, list, kernel, &count, done, 0, nullptr);
    });
    ++spacesStarted_;
    return work;
  }

  const LevelZeroLoader ze;

 private:
  using Views = std::map<std::tuple<std::byte*, uint32_t, uint32_t>, ze_image_handle_t>;  // null where it was refused

  void describe() {
    const ze_device_properties_t& device = found_.properties;
    ze_driver_properties_t driver{ZE_STRUCTURE_TYPE_DRIVER_PROPERTIES};
    CHECKED(zeDriverGetProperties, found_.driver, &driver);
    facts_.target = found_.target;
    facts_.exactDevice = found_.exactDevice;
    facts_.identity = fmt::format("{} {} {} {}", device.deviceId, found_.exactDevice, driver.driverVersion,
                                  support::setting(support::Setting::ZeSim));
    // A group runs on one subslice.
    facts_.maxThreadsPerGroup = device.numEUsPerSubslice * device.numThreadsPerEU;
    facts_.executionUnits = device.numEUsPerSubslice * device.numSubslicesPerSlice * device.numSlices;
    facts_.megahertz = device.coreClockRate;
    facts_.maxAllocationBytes = found_.maxAllocationBytes;
    facts_.uuid.assign(std::begin(device.uuid.id), std::end(device.uuid.id));
    facts_.queuesLaunches = true;
    facts_.bufferAlignment = 64;
    facts_.isIntegrated = found_.isIntegrated();
  }

  void requireDevice() const {
    requireOwnership();
    if (isLost_) throw Error{CL_OUT_OF_RESOURCES, "the GPU was lost, with whatever only it held"};
  }

  std::shared_ptr<DeviceWork> submit(const CommandStream::Append& append) {
    requireDevice();
    return stream_.submit(append);
  }

  const void* limitsFor(size_t size) const {
    static constexpr ze_relaxed_allocation_limits_exp_desc_t kRelaxed{
        ZE_STRUCTURE_TYPE_RELAXED_ALLOCATION_LIMITS_EXP_DESC, nullptr, ZE_RELAXED_ALLOCATION_LIMITS_EXP_FLAG_MAX_SIZE};
    return size > found_.properties.maxMemAllocSize ? &kRelaxed : nullptr;
  }

  ze_result_t createImage(uint32_t width, uint32_t rows, const ZePitchedImage* memory, ze_image_handle_t& image) {
    const ze_image_desc_t wanted{
        .stype = ZE_STRUCTURE_TYPE_IMAGE_DESC,
        .pNext = memory,
        .flags = ZE_IMAGE_FLAG_KERNEL_WRITE,
        .type = ZE_IMAGE_TYPE_2D,
        .format = {ZE_IMAGE_FORMAT_LAYOUT_8, ZE_IMAGE_FORMAT_TYPE_UINT, ZE_IMAGE_FORMAT_SWIZZLE_R,
                   ZE_IMAGE_FORMAT_SWIZZLE_0, ZE_IMAGE_FORMAT_SWIZZLE_0, ZE_IMAGE_FORMAT_SWIZZLE_1},
        .width = width,
        .height = rows,
        .depth = 1};
    return ze.zeImageCreate(context_, found_.device, &wanted, &image);
  }

  void dropViews(Views::iterator first, Views::iterator last) {
    for (; first != last; first = views_.erase(first)) {
      if (first->second != nullptr) ze.zeImageDestroy(first->second);
    }
  }

  const FoundGpu found_;
  ze_context_handle_t context_;
  CommandStream stream_{ze, found_, context_, isLost_};
  ZeGetImagePitch* getImagePitch_ = nullptr;  // null where no image can lie over a buffer
  Views views_;
  ze_image_handle_t blankView_ = nullptr;
};

template <typename Handle>
auto owned(Handle handle, ze_result_t (*destroy)(Handle)) {
  return std::shared_ptr<std::remove_pointer_t<Handle>>(handle, [destroy](Handle made) {
    if (!isExiting) destroy(made);
  });
}

class LevelZeroKernel final : public GpuKernel {
 public:
  LevelZeroKernel(LevelZeroGpu& gpu, std::shared_ptr<_ze_module_handle_t> module, const std::string& name)
      : gpu_(gpu), module_(std::move(module)) {
    const ze_kernel_desc_t wanted{.stype = ZE_STRUCTURE_TYPE_KERNEL_DESC, .pKernelName = name.c_str()};
    ze_kernel_handle_t kernel = nullptr;
    CHECKED(zeKernelCreate, module_.get(), &wanted, &kernel);
    kernel_ = owned(kernel, ze.zeKernelDestroy);
    ze_kernel_properties_t properties{ZE_STRUCTURE_TYPE_KERNEL_PROPERTIES};
    CHECKED(zeKernelGetProperties, kernel, &properties);
    argumentCount_ = properties.numKernelArgs;
  }

  void beginLaunch() override { gpu_.beginLaunch(); }
  void setValue(uint32_t index, uint32_t size, const void* bytes) override { set(index, size, bytes); }
  void setSurface(uint32_t index, Surface surface) override {
    set(index, sizeof surface, static_cast<void*>(&surface));
  }

  std::optional<uint64_t> run(uint32_t threadsPerGroup, const std::array<uint32_t, 3>& groups) override {
    const std::shared_ptr<DeviceWork> work = queue(threadsPerGroup, groups);
    work->await();
    const std::optional<Interval> time = work->time();
    return time ? std::optional(time->end - time->begin) : std::nullopt;
  }

  // A work-item of Level Zero's is a whole thread of CM.
  std::shared_ptr<DeviceWork> queue(uint32_t threadsPerGroup, const std::array<uint32_t, 3>& groups) override {
    CHECKED(zeKernelSetGroupSize, kernel_.get(), threadsPerGroup, 1, 1);
    return gpu_.queue(kernel_.get(), groups);
  }

 private:
  // The compiler may have left out the last parameters, if the kernel does not use them.
  void set(uint32_t index, size_t size, const void* value) {
    if (index < argumentCount_) CHECKED(zeKernelSetArgumentValue, kernel_.get(), index, size, value);
  }

  LevelZeroGpu& gpu_;
  const LevelZeroLoader& ze = gpu_.ze;
  std::shared_ptr<_ze_module_handle_t> module_;
  std::shared_ptr<_ze_kernel_handle_t> kernel_;
  uint32_t argumentCount_ = 0;
};

std::string takeLog(const LevelZeroLoader& ze, ze_module_build_log_handle_t log) {
  if (log == nullptr) return "";
  const auto keep = owned(log, ze.zeModuleBuildLogDestroy);
  size_t size = 0;
  if (ze.zeModuleBuildLogGetString(log, &size, nullptr) != ZE_RESULT_SUCCESS) return "";
  std::string text(size, '\0');
  ze.zeModuleBuildLogGetString(log, &size, text.data());
  return text.substr(0, text.find('\0'));
}

std::unique_ptr<GpuKernel> LevelZeroGpu::load(VariantResult code, const std::string& kernel) {
  requireDevice();
  const ze_module_desc_t wanted{.stype = ZE_STRUCTURE_TYPE_MODULE_DESC,
                                .format = ZE_MODULE_FORMAT_NATIVE,
                                .inputSize = code.code.size(),
                                .pInputModule = reinterpret_cast<const uint8_t*>(code.code.data())};
  ze_module_handle_t module = nullptr;
  ze_module_build_log_handle_t log = nullptr;
  const ze_result_t result = ze.zeModuleCreate(context_, found_.device, &wanted, &module, &log);
  checkZe(result, "zeModuleCreate", takeLog(ze, log));
  return std::make_unique<LevelZeroKernel>(*this, owned(module, ze.zeModuleDestroy), kernel);
}

}  // namespace

Gpus openLevelZero(GpuFacts facts) {
  const LevelZeroLoader ze;
  std::map<ze_driver_handle_t, std::pair<uint32_t, ze_context_handle_t>> contexts;
  Gpus gpus;
  for (FoundGpu& found : findGpus(ze)) {
    auto& [domain, context] = contexts.try_emplace(found.driver, contexts.size(), nullptr).first->second;
    const ze_context_desc_t wanted{ZE_STRUCTURE_TYPE_CONTEXT_DESC};
    if (context == nullptr) CHECKED(zeContextCreate, found.driver, &wanted, &context);
    facts.memoryDomain = domain;
    gpus.push_back(std::make_unique<LevelZeroGpu>(facts, ze, std::move(found), context));
  }
  std::atexit([] { isExiting = true; });
  return gpus;
}

}  // namespace cl2cm::runtime::gpu
