#include "runtime_shim/level_zero_backend/device.h"

#include <fmt/core.h>

#include <cstdlib>
#include <map>
#include <tuple>

#include "common/contract/level_zero_extensions.h"
#include "common/system/settings.h"
#include "runtime_shim/level_zero_backend/discovery.h"

namespace cl2cm::runtime::gpu {
namespace {

constexpr size_t kKeptViews = 256;

// A host may release its objects in a destructor that runs after the driver's.
constinit std::atomic<bool> isExiting = false;

#define CHECKED(function, ...) checkZe(ze.function(__VA_ARGS__), #function)

// The context, the command list and the event live as long as the process.
class LevelZeroGpu final : public Gpu {
 public:
  explicit LevelZeroGpu(GpuFacts facts) : Gpu(std::move(facts)) {
    const ze_context_desc_t contextWanted{ZE_STRUCTURE_TYPE_CONTEXT_DESC};
    CHECKED(zeContextCreate, found_.driver, &contextWanted, &context_);
    const ze_command_queue_desc_t queue{.stype = ZE_STRUCTURE_TYPE_COMMAND_QUEUE_DESC,
                                        .ordinal = found_.computeQueueGroup,
                                        .mode = ZE_COMMAND_QUEUE_MODE_ASYNCHRONOUS};
    CHECKED(zeCommandListCreateImmediate, context_, found_.device, &queue, &commands_);
    const ze_event_pool_desc_t poolWanted{
        .stype = ZE_STRUCTURE_TYPE_EVENT_POOL_DESC,
        .flags = ZE_EVENT_POOL_FLAG_HOST_VISIBLE | ZE_EVENT_POOL_FLAG_KERNEL_TIMESTAMP,
        .count = 1};
    ze_event_pool_handle_t pool = nullptr;
    ze_device_handle_t device = found_.device;
    CHECKED(zeEventPoolCreate, context_, &poolWanted, 1, &device, &pool);
    // The host's scope makes the GPU flush its caches before it signals.
    const ze_event_desc_t eventWanted{
        .stype = ZE_STRUCTURE_TYPE_EVENT_DESC, .signal = ZE_EVENT_SCOPE_FLAG_HOST, .wait = ZE_EVENT_SCOPE_FLAG_HOST};
    CHECKED(zeEventCreate, pool, &eventWanted, &done_);
    void* function = nullptr;
    if (ze.zeDriverGetExtensionFunctionAddress(found_.driver, kZeGetImagePitchName, &function) == ZE_RESULT_SUCCESS)
      getImagePitch_ = reinterpret_cast<ZeGetImagePitch*>(function);
    describe();
    std::atexit([] { isExiting = true; });
  }

  std::unique_ptr<GpuKernel> load(VariantResult code, const std::string& kernel) override;

  std::byte* allocate(size_t size) override {
    requireDevice();
    const ze_device_mem_alloc_desc_t wanted{ZE_STRUCTURE_TYPE_DEVICE_MEM_ALLOC_DESC};
    void* data = nullptr;
    CHECKED(zeMemAllocDevice, context_, &wanted, size, kPageBytes, found_.device, &data);
    return static_cast<std::byte*>(data);
  }

  // The driver makes no surface for other memory of the host's, not even once that is imported.
  std::byte* allocateShared(size_t size) override {
    const ze_host_mem_alloc_desc_t wanted{ZE_STRUCTURE_TYPE_HOST_MEM_ALLOC_DESC};
    void* data = nullptr;
    const bool isShared = found_.isIntegrated() && !isLost_ &&
                          ze.zeMemAllocHost(context_, &wanted, size, kPageBytes, &data) == ZE_RESULT_SUCCESS;
    return isShared ? static_cast<std::byte*>(data) : nullptr;
  }

  void free(std::byte* data, size_t size) noexcept override {
    if (isExiting) return;
    dropViews(views_.lower_bound({data, 0, 0}), views_.lower_bound({data + size, 0, 0}));
    ze.zeMemFree(context_, data);
  }

  void copy(void* to, const void* from, size_t size) override {
    requireDevice();
    CHECKED(zeCommandListAppendMemoryCopy, commands_, to, from, size, done_, 0, nullptr);
    awaitCommand();
  }

  void zero(std::byte* data, size_t size) override {
    constexpr std::byte kZero{};
    requireDevice();
    CHECKED(zeCommandListAppendMemoryFill, commands_, data, &kZero, sizeof kZero, size, done_, 0, nullptr);
    awaitCommand();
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
    if (views_.size() > kKeptViews) dropViews(views_.begin(), views_.end());
  }

  std::optional<uint64_t> run(ze_kernel_handle_t kernel, const std::array<uint32_t, 3>& groups) {
    const ze_group_count_t count{groups[0], groups[1], groups[2]};
    CHECKED(zeCommandListAppendLaunchKernel, commands_, kernel, &count, done_, 0, nullptr);
    ++spacesStarted_;
    return awaitCommand();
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
    facts_.maxAllocationBytes = device.maxMemAllocSize;
    facts_.bufferAlignment = 64;
    facts_.isIntegrated = found_.isIntegrated();
  }

  void requireDevice() const {
    requireOwnership();
    if (isLost_) throw Error{CL_OUT_OF_RESOURCES, "the GPU was lost, with whatever only it held"};
  }

  // Gives the command's nanoseconds. The driver ends the wait when the kernel's hang check resets the GPU.
  std::optional<uint64_t> awaitCommand() {
    ze_result_t result = ze.zeEventHostSynchronize(done_, UINT64_MAX);
    isLost_ = result != ZE_RESULT_SUCCESS;
    checkZe(result, "zeEventHostSynchronize");
    ze_kernel_timestamp_result_t stamps{};
    const bool isTimed = ze.zeEventQueryKernelTimestamp(done_, &stamps) == ZE_RESULT_SUCCESS;
    // With an event that stays signalled, no later command could be waited for.
    result = ze.zeEventHostReset(done_);
    isLost_ = result != ZE_RESULT_SUCCESS;
    checkZe(result, "zeEventHostReset");
    const ze_device_properties_t& device = found_.properties;
    if (!isTimed || device.timerResolution == 0) return std::nullopt;
    uint64_t ticks = stamps.global.kernelEnd - stamps.global.kernelStart;
    if (device.kernelTimestampValidBits < 64) ticks &= (uint64_t{1} << device.kernelTimestampValidBits) - 1;
    return static_cast<uint64_t>(static_cast<double>(ticks) * 1e9 / static_cast<double>(device.timerResolution));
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

  const FoundGpu found_ = findGpu(ze);
  ze_context_handle_t context_ = nullptr;
  ze_command_list_handle_t commands_ = nullptr;
  ze_event_handle_t done_ = nullptr;
  ZeGetImagePitch* getImagePitch_ = nullptr;  // null where no image can lie over a buffer
  Views views_;
  ze_image_handle_t blankView_ = nullptr;
  std::atomic<bool> isLost_ = false;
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
  void setScalar(uint32_t index, uint32_t size, uint64_t value) override { set(index, size, &value); }
  void setSurface(uint32_t index, Surface surface) override {
    set(index, sizeof surface, static_cast<void*>(&surface));
  }

  // A work-item of Level Zero's is a whole thread of CM.
  std::optional<uint64_t> run(uint32_t threadsPerGroup, const std::array<uint32_t, 3>& groups) override {
    CHECKED(zeKernelSetGroupSize, kernel_.get(), threadsPerGroup, 1, 1);
    return gpu_.run(kernel_.get(), groups);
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

std::unique_ptr<Gpu> openLevelZero(GpuFacts facts) { return std::make_unique<LevelZeroGpu>(std::move(facts)); }

}  // namespace cl2cm::runtime::gpu
