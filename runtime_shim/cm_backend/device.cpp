#include "runtime_shim/cm_backend/device.h"

#include <cm_rt.h>
#include <dlfcn.h>
#include <sys/mman.h>

#include <chrono>
#include <cstring>
#include <utility>

#include "common/contract/cm_contract.h"
#include "common/system/settings.h"
#include "runtime_shim/cm_backend/status.h"
#include "runtime_shim/cm_backend/surfaces.h"

namespace cl2cm::runtime::gpu {
namespace {

constexpr uint32_t kThreadsPerExecutionUnit = 7;

// The media driver's numbers for CAP_GPU_PLATFORM, of which cm_rt.h names only some.
const GpuTarget* targetOf(uint32_t platform) {
  enum : uint32_t { Skl = 7, Bxt = 8, Kbl = 11, IclLp = 13, TglLp = 15, Glk = 16, Cfl = 17, Ehl = 18 };
  enum : uint32_t { Rkl = 19, Dg1 = 20, AdlS = 21, AdlP = 23, AdlN = 24 };
  auto isAmong = [&](std::initializer_list<uint32_t> family) { return std::ranges::count(family, platform) != 0; };
  if (isAmong({Skl, Bxt, Kbl, Glk, Cfl})) return findGpuTarget("skl");
  if (isAmong({IclLp, Ehl})) return findGpuTarget("icllp");
  if (isAmong({TglLp, Rkl, Dg1, AdlS, AdlP, AdlN})) return findGpuTarget("tgllp");
  return nullptr;
}

uint32_t capability(CmDevice& device, CM_DEVICE_CAP_NAME name, uint32_t fallback) {
  uint32_t value = 0;
  size_t size = sizeof value;
  return device.GetCaps(name, size, &value) == CM_SUCCESS ? value : fallback;
}

// False if the GPU was reset. The driver has no status for that: its wait then times out without having waited.
// The status is not asked for, since on Gen12 a wait is unsafe once it has shown the task finished.
bool waitFor(CmEvent& event) {
  constexpr std::chrono::milliseconds kWait{200};
  constexpr int kEarlyReturnsOfAReset = 3;
  for (int early = 0; early < kEarlyReturnsOfAReset;) {
    const auto start = std::chrono::steady_clock::now();
    const int status = event.WaitForTaskFinished(kWait.count());
    if (status == CM_SUCCESS) return true;
    if (status != CM_EXCEED_MAX_TIMEOUT) checkCm(status, "WaitForTaskFinished");
    early = std::chrono::steady_clock::now() - start < kWait / 2 ? early + 1 : 0;
  }
  return false;
}

class CmGpu final : public Gpu {
 public:
  CmGpu(GpuFacts facts, CmLibrary library) : Gpu(std::move(facts)), library(std::move(library)) {
    try {
      open();
      describe();
    } catch (const Error&) {
      close();
      throw;
    }
  }
  ~CmGpu() override { close(); }

  std::unique_ptr<GpuKernel> load(VariantResult code, const std::string& kernel) override;

  std::byte* allocate(size_t size) override {
    void* memory = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    require(memory != MAP_FAILED, CL_MEM_OBJECT_ALLOCATION_FAILURE);
    return static_cast<std::byte*>(memory);
  }
  void free(std::byte* data, size_t size) noexcept override {
    forget(data, size);
    munmap(data, size);
  }
  void copy(void* to, const void* from, size_t size) override { std::memcpy(to, from, size); }
  void zero(std::byte* data, size_t size) override { std::memset(data, 0, size); }
  bool reachesInPlace(const std::byte* data) const override { return startsPage(data); }
  void forget(std::byte* data, size_t size) noexcept override { surfaces.forget(data, size); }

  Surface buffer(std::byte* data, size_t size) override { return surfaces.buffer(data, size); }
  View view(std::byte* data, size_t size, uint32_t pitch) override { return surfaces.view(data, size, pitch); }
  Surface blankView() override {
    constexpr uint32_t kPitch = 128;
    const Surface surface = view(blankPage_, kPageBytes, kPitch).surface;
    if (surface == nullptr) checkCm(CM_SURFACE_ALLOCATION_FAILURE, "CreateSurface2DUP");
    return surface;
  }
  Picture layOut(Picture picture) override { return surfaces.layOut(picture); }
  Surface picture(std::byte* data, const Picture& picture) override { return surfaces.picture(data, picture); }

  // After a reset this is another device, on which programs and surfaces must be made again. The driver's queue never
  // gets past a task that was reset, and closing the device would wait for that task.
  CmDevice& handle() {
    if (!wasReset_) return *device_;
    if (device_ != nullptr) abandoned_.push_back(std::exchange(device_, nullptr));
    task_ = nullptr;
    open();
    wasReset_ = false;
    return *device_;
  }

  std::optional<uint64_t> run(CmKernel& kernel, uint32_t threadsPerGroup, const std::array<uint32_t, 3>& groups) {
    struct Scope {
      ~Scope() {
        if (event != nullptr) device.queue_->DestroyEvent(event);
        if (space != nullptr) device.device_->DestroyThreadGroupSpace(space);
        device.task_->Reset();
      }
      CmGpu& device;
      CmThreadGroupSpace* space = nullptr;
      CmEvent* event = nullptr;
    } scope{*this};
    checkCm(device_->CreateThreadGroupSpaceEx(threadsPerGroup, 1, 1, groups[0], groups[1], groups[2], scope.space),
            "CreateThreadGroupSpaceEx");
    checkCm(task_->AddKernel(&kernel), "AddKernel");
    checkCm(queue_->EnqueueWithGroup(task_, scope.event, scope.space), "EnqueueWithGroup");
    ++spacesStarted_;
    if (scope.event == nullptr) checkCm(CM_NULL_POINTER, "EnqueueWithGroup");
    wasReset_ = !waitFor(*scope.event);
    if (wasReset_) throw Error{CL_OUT_OF_RESOURCES, "the device was reset while it ran a kernel"};
    UINT64 nanoseconds = 0;
    if (!library.measuresTime || scope.event->GetExecutionTime(nanoseconds) != CM_SUCCESS) return std::nullopt;
    return nanoseconds;
  }

  const CmLibrary library;
  Surfaces surfaces;

 private:
  void open() {
    module_ = dlopen(library.path.c_str(), RTLD_NOW | RTLD_LOCAL);
    if (module_ == nullptr) throw Error{CL_DEVICE_NOT_AVAILABLE, std::string(dlerror()) + "; " + library.remedy};
    const auto create = reinterpret_cast<int (*)(CmDevice*&, UINT&, void*)>(dlsym(module_, "CreateCmDevice"));
    UINT version = 0;
    const int status = create != nullptr ? create(device_, version, nullptr) : CM_FAILURE;
    if (status != CM_SUCCESS || device_ == nullptr) {
      const std::string cause = "CreateCmDevice gave " + std::to_string(status);
      throw Error{CL_DEVICE_NOT_AVAILABLE,
                  facts_.isHardware ? "no Intel GPU that CmDevice can open (" + cause + ")" : cause};
    }
    checkCm(device_->CreateQueue(queue_), "CreateQueue");
    checkCm(device_->CreateTask(task_), "CreateTask");
  }

  void describe() {
    const uint32_t platform = capability(*device_, CAP_GPU_PLATFORM, PLATFORM_INTEL_UNKNOWN);
    facts_.target = targetOf(platform);
    if (facts_.target == nullptr) {
      throw Error{CL_DEVICE_NOT_AVAILABLE,
                  "CM platform " + std::to_string(platform) + " is none of Gen9, Gen11 and Gen12LP"};
    }
    facts_.identity = std::to_string(platform) + support::setting(support::Setting::CmEmu);
    facts_.maxThreadsPerGroup =
        capability(*device_, CAP_USER_DEFINED_THREAD_COUNT_PER_THREAD_GROUP, kCmMaxThreadsPerGroup);
    facts_.executionUnits = capability(*device_, CAP_HW_THREAD_COUNT, 0) / kThreadsPerExecutionUnit;
    facts_.megahertz = facts_.isHardware ? capability(*device_, CAP_MAX_FREQUENCY, 0) : 0;
  }

  // The library stays loaded, as it may have registered exit handlers.
  void close() {
    if (device_ == nullptr) return;
    if (task_ != nullptr) device_->DestroyTask(task_);
    if (const auto destroy = reinterpret_cast<int (*)(CmDevice*&)>(dlsym(module_, "DestroyCmDevice"))) destroy(device_);
  }

  void* module_ = nullptr;
  CmDevice* device_ = nullptr;
  CmQueue* queue_ = nullptr;
  CmTask* task_ = nullptr;
  std::vector<CmDevice*> abandoned_;
  bool wasReset_ = false;
  alignas(kPageBytes) std::byte blankPage_[kPageBytes] = {};
};

// A program and its one kernel.
class CmGpuKernel final : public GpuKernel {
 public:
  CmGpuKernel(CmGpu& gpu, VariantResult code, std::string name)
      : gpu_(gpu), code_(std::move(code)), name_(std::move(name)) {
    loadOn(gpu.handle());
  }
  ~CmGpuKernel() override { unload(); }

  void beginLaunch() override {
    CmDevice& device = gpu_.handle();
    gpu_.surfaces.beginLaunch(device);
    if (&device == device_) return;
    unload();
    loadOn(device);
  }
  void setValue(uint32_t index, uint32_t size, const void* bytes) override {
    checkCm(kernel_->SetKernelArg(index, size, bytes), "SetKernelArg");
  }
  void setSurface(uint32_t index, Surface surface) override {
    checkCm(kernel_->SetKernelArg(index, sizeof(SurfaceIndex), surface), "SetKernelArg");
  }
  void setSampler(uint32_t index, uint32_t addressing) override {
    checkCm(kernel_->SetKernelArg(index, sizeof(SamplerIndex), gpu_.surfaces.sampler(addressing)), "SetKernelArg");
  }
  std::optional<uint64_t> run(uint32_t threadsPerGroup, const std::array<uint32_t, 3>& groups) override {
    return gpu_.run(*kernel_, threadsPerGroup, groups);
  }

 private:
  void loadOn(CmDevice& device) {
    checkCm(gpu_.library.loadProgram(device, code_, program_), "LoadProgram");
    const int status = device.CreateKernel(program_, name_.c_str(), kernel_);
    if (status != CM_SUCCESS) device.DestroyProgram(program_);
    checkCm(status, "CreateKernel");
    device_ = &device;
  }
  void unload() {
    if (device_ == nullptr) return;
    device_->DestroyKernel(kernel_);
    std::exchange(device_, nullptr)->DestroyProgram(program_);
  }

  CmGpu& gpu_;
  VariantResult code_;
  std::string name_;
  CmDevice* device_ = nullptr;  // on which it is loaded
  CmProgram* program_ = nullptr;
  CmKernel* kernel_ = nullptr;
};

std::unique_ptr<GpuKernel> CmGpu::load(VariantResult code, const std::string& kernel) {
  return std::make_unique<CmGpuKernel>(*this, std::move(code), kernel);
}

}  // namespace

// There is no falling back from the JIT, since the code may count on it for spill space.
int loadContainer(CmDevice& device, VariantResult& compiled, CmProgram*& program) {
  return device.LoadProgram(compiled.code.data(), compiled.code.size(), program,
                            compiled.suitsJit ? nullptr : "nojitter");
}

Gpus openCmDevice(GpuFacts facts, CmLibrary library) {
  Gpus one;
  one.push_back(std::make_unique<CmGpu>(std::move(facts), std::move(library)));
  return one;
}

}  // namespace cl2cm::runtime::gpu
