// The software CmDevice: the classes of cm_rt.h, with the media driver's limits and return codes.
#include "common/contract/cm_contract.h"
#include "emulators/cm_device/device_objects.h"

namespace cl2cm::cmrt {
namespace {

constexpr size_t kPageBytes = 4096;
constexpr size_t kMaxBuffers = 256;
constexpr size_t kMaxSurfaces2D = 512;
constexpr UINT kMaxThreadsPerDimension = 64;

bool startsPage(const void* address) { return address && reinterpret_cast<uintptr_t>(address) % kPageBytes == 0; }

UINT pixelBytes(CM_SURFACE_FORMAT format) {
  switch (format) {
    case CM_SURFACE_FORMAT_A8:
    case CM_SURFACE_FORMAT_P8:
    case CM_SURFACE_FORMAT_R8_UINT: return 1;
    case CM_SURFACE_FORMAT_R16_UINT: return 2;
    case CM_SURFACE_FORMAT_A8R8G8B8:
    case CM_SURFACE_FORMAT_R32F: return 4;
    default: return 0;
  }
}

// Owns the objects of one kind, and tells a live handle from any other pointer.
template <typename T>
class Table {
 public:
  template <typename... Args>
  T* add(Args&&... args) {
    return adopt(std::make_shared<T>(std::forward<Args>(args)...));
  }
  T* adopt(const std::shared_ptr<T>& object) { return objects_.emplace(object.get(), object).first->second.get(); }
  std::shared_ptr<T> find(const void* handle) const {
    const auto entry = objects_.find(handle);
    return entry == objects_.end() ? nullptr : entry->second;
  }
  template <typename Handle>
  INT destroy(Handle*& handle) {
    if (objects_.erase(handle) == 0) return handle ? CM_FAILURE : CM_NULL_POINTER;
    handle = nullptr;
    return CM_SUCCESS;
  }
  size_t size() const { return objects_.size(); }

 private:
  std::map<const void*, std::shared_ptr<T>> objects_;
};

// Zero for a state that the software device does not offer.
uint32_t samplerBits(const CM_SAMPLER_STATE& state) {
  if (state.minFilterType != CM_TEXTURE_FILTER_TYPE_LINEAR || state.magFilterType != CM_TEXTURE_FILTER_TYPE_LINEAR ||
      state.addressU != state.addressV)
    return 0;
  constexpr uint32_t kLinear = kSamplerNormalized | kSamplerLinear;
  switch (state.addressU) {
    case CM_TEXTURE_ADDRESS_WRAP: return kLinear | kSamplerRepeat;
    case CM_TEXTURE_ADDRESS_MIRROR: return kLinear | kSamplerMirroredRepeat;
    case CM_TEXTURE_ADDRESS_CLAMP: return kLinear | kSamplerClampToEdge;
    default: return 0;
  }
}

// A device has one queue, so one object is both.
class Device final : public PartialDevice, public PartialQueue {
 public:
  explicit Device(std::string_view options) : shared_(options) {}
  ~Device() { shared_.drain(); }

  bool refusesToOpen() { return shared_.options.fails("CreateCmDevice"); }

  INT CreateQueue(CmQueue*& queue) override {
    return call("CreateQueue", [&] {
      queue = this;
      return CM_SUCCESS;
    });
  }

  INT GetCaps(CM_DEVICE_CAP_NAME name, size_t& size, void* value) override {
    return call("GetCaps", [&] {
      const std::optional<uint32_t> answer = capability(name);
      if (!answer) return CM_INVALID_CAP_NAME;
      if (value == nullptr || size < sizeof *answer) return CM_INVALID_ARG_SIZE;
      size = sizeof *answer;
      std::memcpy(value, &*answer, size);
      return CM_SUCCESS;
    });
  }

  INT CreateBuffer(UINT size, CmBuffer*& buffer) override {
    return call("CreateBuffer", [&] {
      if (size == 0 || size > CM_MAX_1D_SURF_WIDTH) return CM_INVALID_WIDTH;
      if (buffers_.size() + userBuffers_.size() == kMaxBuffers) return CM_EXCEED_SURFACE_AMOUNT;
      buffer = buffers_.add(shared_, size);
      return CM_SUCCESS;
    });
  }

  INT CreateBufferUP(UINT size, void* memory, CmBufferUP*& buffer) override {
    return call("CreateBufferUP", [&] {
      if (size == 0 || size > CM_MAX_1D_SURF_WIDTH || size % 4 != 0) return CM_INVALID_WIDTH;
      if (!startsPage(memory)) return CM_INVALID_ARG_VALUE;
      if (buffers_.size() + userBuffers_.size() == kMaxBuffers) return CM_EXCEED_SURFACE_AMOUNT;
      buffer = userBuffers_.add(shared_, Binding{Binding::Kind::Buffer, static_cast<std::byte*>(memory), size});
      return CM_SUCCESS;
    });
  }

  INT GetSurface2DInfo(UINT width, UINT height, CM_SURFACE_FORMAT format, UINT& pitch, UINT& size) override {
    if (width == 0 || width > CM_MAX_2D_SURF_WIDTH) return CM_INVALID_WIDTH;
    if (height == 0 || height > CM_MAX_2D_SURF_HEIGHT) return CM_INVALID_HEIGHT;
    if (pixelBytes(format) == 0) return CM_SURFACE_FORMAT_NOT_SUPPORTED;
    pitch = roundUp(size_t{width} * pixelBytes(format), 64);
    size = roundUp(size_t{pitch} * height, kPageBytes);
    return CM_SUCCESS;
  }

  INT CreateSurface2DUP(UINT width, UINT height, CM_SURFACE_FORMAT format, void* memory,
                        CmSurface2DUP*& surface) override {
    return call("CreateSurface2DUP", [&]() -> INT {
      UINT pitch = 0;
      UINT size = 0;
      if (const INT status = GetSurface2DInfo(width, height, format, pitch, size)) return status;
      if (!startsPage(memory)) return CM_INVALID_ARG_VALUE;
      if (surfaces_.size() == kMaxSurfaces2D) return CM_EXCEED_SURFACE_AMOUNT;
      const int bytes = static_cast<int>(pixelBytes(format));
      surface = surfaces_.add(
          shared_,
          Binding{Binding::Kind::Surface2D, static_cast<std::byte*>(memory), size, static_cast<int>(width) * bytes,
                  static_cast<int>(height), static_cast<int>(pitch), bytes},
          format);
      return CM_SUCCESS;
    });
  }

  INT CreateSamplerSurface2DUP(CmSurface2DUP* handle, SurfaceIndex*& index) override {
    return call("CreateSamplerSurface2DUP", [&]() -> INT {
      const std::shared_ptr<UserSurface> surface = surfaces_.find(handle);
      if (!surface) return CM_NULL_POINTER;
      if (surface->format != CM_SURFACE_FORMAT_A8 && surface->format != CM_SURFACE_FORMAT_A8R8G8B8)
        return CM_SURFACE_FORMAT_NOT_SUPPORTED;
      Binding binding = surface->binding;
      binding.kind = Binding::Kind::Sampled;
      auto sampled = std::make_unique<UserSurface>(shared_, binding, surface->format);
      sampled->GetIndex(index);
      sampledSurfaces_[index] = std::move(sampled);
      return CM_SUCCESS;
    });
  }

  INT DestroySamplerSurface(SurfaceIndex*& index) override {
    const std::lock_guard lock(shared_.mutex);
    return sampledSurfaces_.erase(std::exchange(index, nullptr)) != 0 ? CM_SUCCESS : CM_FAILURE;
  }

  INT CreateSampler(const CM_SAMPLER_STATE& state, CmSampler*& sampler) override {
    return call("CreateSampler", [&] {
      if (samplerBits(state) == 0) return CM_NOT_IMPLEMENTED;
      sampler = samplers_.add(shared_, samplerBits(state));
      return CM_SUCCESS;
    });
  }

  INT LoadProgram(void* code, UINT size, CmProgram*& program, const char* options) override {
    return call("LoadProgram", [&] {
      if (code == nullptr || size == 0) return CM_INVALID_COMMON_ISA;
      if (options && std::strlen(options) >= CM_MAX_OPTION_SIZE_IN_BYTE) return CM_INVALID_ARG_VALUE;
      program = reinterpret_cast<CmProgram*>(programs_.adopt(
          loadProgram({static_cast<char*>(code), size}, shared_.options.gpu(), options != nullptr ? options : "")));
      return CM_SUCCESS;
    });
  }

  INT CreateKernel(CmProgram* handle, const char* name, CmKernel*& kernel, const char*) override {
    return call("CreateKernel", [&] {
      const std::shared_ptr<DeviceProgram> program = programs_.find(handle);
      if (!program || name == nullptr) return CM_NULL_POINTER;
      const std::shared_ptr<KernelCode> code = program->findKernel(name);
      if (code == nullptr || std::strlen(name) >= CM_MAX_KERNEL_NAME_SIZE_IN_BYTE) return CM_FAILURE;
      if (code->parameters.size() > kCmMaxParameters) return CM_EXCEED_KERNEL_ARG_AMOUNT;
      size_t bytes = 0;
      for (const unsigned size : code->parameters) bytes += size == cm_detail::kSurfaceParameter ? 4 : size;
      if (bytes > kCmMaxParameterBytes) return CM_EXCEED_KERNEL_ARG_SIZE_IN_BYTE;
      kernel = kernels_.add(shared_, program, code);
      return CM_SUCCESS;
    });
  }

  INT CreateKernel(CmProgram* program, const char* name, const void*, CmKernel*& kernel, const char* options) override {
    return CreateKernel(program, name, kernel, options);
  }

  INT CreateTask(CmTask*& task) override {
    return call("CreateTask", [&] {
      task = tasks_.add();
      return CM_SUCCESS;
    });
  }

  INT CreateThreadGroupSpace(UINT width, UINT height, UINT groupsX, UINT groupsY, CmThreadGroupSpace*& space) override {
    return CreateThreadGroupSpaceEx(width, height, 1, groupsX, groupsY, 1, space);
  }

  INT CreateThreadGroupSpaceEx(UINT width, UINT height, UINT depth, UINT groupsX, UINT groupsY, UINT groupsZ,
                               CmThreadGroupSpace*& space) override {
    return call("CreateThreadGroupSpaceEx", [&] {
      // The driver counts a task's threads in 32 bits.
      const double threads = 1.0 * width * height * depth * groupsX * groupsY * groupsZ;
      if (threads == 0 || threads > UINT32_MAX || std::max({width, height, depth}) > kMaxThreadsPerDimension ||
          width * height * depth > capability(CAP_USER_DEFINED_THREAD_COUNT_PER_THREAD_GROUP)) {
        return CM_INVALID_THREAD_GROUP_SPACE;
      }
      space = reinterpret_cast<CmThreadGroupSpace*>(
          spaces_.add(GroupSpace{{width, height, depth}, {groupsX, groupsY, groupsZ}}));
      return CM_SUCCESS;
    });
  }

  INT EnqueueWithGroup(CmTask* handle, CmEvent*& event, const CmThreadGroupSpace* spaceHandle) override {
    return call("EnqueueWithGroup", [&]() -> INT {
      const std::shared_ptr<Task> task = tasks_.find(handle);
      const std::shared_ptr<GroupSpace> space = spaces_.find(spaceHandle);
      if (!task || task->kernels.empty()) return CM_INVALID_ARG_VALUE;
      if (!space) return CM_INVALID_THREAD_GROUP_SPACE;
      const auto pending = std::make_shared<Pending>(Pending{.timeoutsLeft = shared_.options.timeouts()});
      for (const CmKernel* kernelHandle : task->kernels) {
        const std::shared_ptr<Kernel> kernel = kernels_.find(kernelHandle);
        if (!kernel) return CM_INVALID_ARG_VALUE;
        Pending::Step& step = pending->steps.emplace_back();
        if (const INT status = kernel->snapshot(step)) return status;
        step.dispatch.threads = space->threads;
        step.dispatch.groups = space->groups;
      }
      shared_.queue.push_back(pending);
      event = event == CM_NO_EVENT ? nullptr : events_.add(shared_, pending);
      return CM_SUCCESS;
    });
  }

  using PartialDevice::DestroySurface;
  INT DestroySurface(CmBuffer*& buffer) override { return destroy(buffers_, buffer); }
  INT DestroyBufferUP(CmBufferUP*& buffer) override { return destroy(userBuffers_, buffer); }
  INT DestroySurface2DUP(CmSurface2DUP*& surface) override { return destroy(surfaces_, surface); }
  INT DestroySampler(CmSampler*& sampler) override { return destroy(samplers_, sampler); }
  INT DestroyProgram(CmProgram*& program) override { return destroy(programs_, program); }
  INT DestroyKernel(CmKernel*& kernel) override { return destroy(kernels_, kernel); }
  INT DestroyTask(CmTask*& task) override { return destroy(tasks_, task); }
  INT DestroyThreadGroupSpace(CmThreadGroupSpace*& space) override { return destroy(spaces_, space); }
  INT DestroyEvent(CmEvent*& event) override { return destroy(events_, event); }

 private:
  template <typename Body>
  INT call(const char* method, Body body) {
    const std::lock_guard lock(shared_.mutex);
    try {
      return shared_.options.fails(method) ? INT{CM_OUT_OF_HOST_MEMORY} : INT{body()};
    } catch (const std::bad_alloc&) {
      return CM_OUT_OF_HOST_MEMORY;
    } catch (const std::runtime_error& badProgram) {
      support::warn(std::string("software CmDevice: ") + badProgram.what());
      return CM_INVALID_COMMON_ISA;
    }
  }

  template <typename T, typename Handle>
  INT destroy(Table<T>& table, Handle*& handle) {
    const std::lock_guard lock(shared_.mutex);
    return table.destroy(handle);
  }

  std::optional<uint32_t> capability(CM_DEVICE_CAP_NAME name) const {
    const unsigned generation = shared_.options.gpu().generation;
    switch (name) {
      case CAP_GPU_PLATFORM:
        return generation < 1100 ? PLATFORM_INTEL_SKL : generation < 1200 ? PLATFORM_INTEL_ICLLP : PLATFORM_INTEL_TGLLP;
      case CAP_USER_DEFINED_THREAD_COUNT_PER_THREAD_GROUP:
        return generation < 1200 ? 56 : generation == 1200 ? 112 : 64;
      case CAP_HW_THREAD_COUNT: return 24 * 7;
      case CAP_KERNEL_COUNT_PER_TASK: return kMaxKernelsPerTask;
      case CAP_BUFFER_COUNT: return kMaxBuffers;
      case CAP_SURFACE2DUP_COUNT: return kMaxSurfaces2D;
      case CAP_SURFACE_COUNT_PER_KERNEL: return kMaxSurfacesPerKernel;
      case CAP_ARG_COUNT_PER_KERNEL: return kCmMaxParameters;
      case CAP_ARG_SIZE_PER_KERNEL: return kCmMaxParameterBytes;
      case CAP_MAX_BUFFER_SIZE: return CM_MAX_1D_SURF_WIDTH;
      default: return std::nullopt;
    }
  }

  Shared shared_;
  Table<Buffer> buffers_;
  Table<Surface<PartialBufferUP>> userBuffers_;
  Table<UserSurface> surfaces_;
  std::map<const SurfaceIndex*, std::unique_ptr<UserSurface>> sampledSurfaces_;
  Table<Sampler> samplers_;
  Table<DeviceProgram> programs_;
  Table<Kernel> kernels_;
  Table<Task> tasks_;
  Table<GroupSpace> spaces_;
  Table<Event> events_;
};

}  // namespace
}  // namespace cl2cm::cmrt

extern "C" [[gnu::visibility("default")]] INT CreateCmDevice(CmDevice*& device, UINT& version, VADisplay) {
  using cl2cm::support::Setting;
  try {
    auto created = std::make_unique<cl2cm::cmrt::Device>(cl2cm::support::setting(Setting::CmEmu));
    if (created->refusesToOpen()) return CM_FAILURE;
    device = created.release();
    version = CM_7_2;
    return CM_SUCCESS;
  } catch (const std::exception& error) {
    cl2cm::support::warn(std::string(cl2cm::support::settingName(Setting::CmEmu)) + ": " + error.what());
    return CM_FAILURE;
  }
}

extern "C" [[gnu::visibility("default")]] INT DestroyCmDevice(CmDevice*& device) {
  delete static_cast<cl2cm::cmrt::Device*>(device);
  device = nullptr;
  return CM_SUCCESS;
}
