#include "runtime_shim/gpu_backend/kernel.h"

#include <algorithm>
#include <cstring>
#include <tuple>
#include <utility>

#include "runtime_shim/gpu_backend/placement.h"

namespace cl2cm::runtime::gpu {
namespace {

// Short tasks keep a display alive and stay clear of the driver's hang check.
constexpr uint64_t kThreadsPerSpace = uint64_t{1} << 20;
constexpr uint64_t kScratchPerSpace = uint64_t{64} << 20;
// What a kernel that cannot be split may have.
constexpr uint64_t kMaxThreadsPerSpace = uint64_t{1} << 31;
constexpr uint64_t kHotNanoseconds = 1'500'000'000;

using Extent = std::array<uint64_t, 3>;

int64_t readSigned(const void* bytes, uint32_t size) {
  int64_t value = 0;
  std::memcpy(&value, bytes, size);
  const int unused = 64 - 8 * static_cast<int>(size);
  return value << unused >> unused;
}

// Zero where the pitch overflows, which no view has.
int64_t pitchOf(const CmParam& view, const Launch& launch) {
  if (view.pitch.empty()) return launch.args[view.arg].image.rowPitch;
  int64_t sum = 0;
  for (const CmPitchTerm& term : view.pitch) {
    int64_t product = term.scale;
    for (const CmScalarRef& scalar : term.scalars) {
      const int64_t factor =
          readSigned(static_cast<const char*>(launch.args[scalar.arg].value) + scalar.offset, scalar.size);
      if (__builtin_mul_overflow(product, factor, &product)) return 0;
    }
    if (term.globalSize && __builtin_mul_overflow(product, launch.globalSize[*term.globalSize], &product)) return 0;
    if (__builtin_add_overflow(sum, product, &sum)) return 0;
  }
  return sum;
}

uint64_t imageField(const CpuImage& image, CmImageField field) {
  switch (field) {
    case CmImageField::Width: return image.width;
    case CmImageField::Height: return image.height;
    case CmImageField::Depth: return image.depth;
    case CmImageField::RowPitch: return image.rowPitch;
    case CmImageField::SlicePitch: return image.slicePitch;
  }
  return 0;
}

// The thread spaces of one launch.
class QueuedSpaces final : public DeviceWork {
 public:
  bool isDone() noexcept override { return spaces.back()->isDone(); }
  void await() override {
    for (const auto& space : spaces) space->await();
  }
  std::optional<Interval> time() override {
    const std::optional<Interval> first = spaces.front()->time();
    const std::optional<Interval> last = spaces.size() == 1 ? first : spaces.back()->time();
    return first && last ? std::optional(Interval{first->begin, last->end}) : std::nullopt;
  }

  std::vector<std::shared_ptr<DeviceWork>> spaces;
};

class BoundKernel final : public Variant {
 public:
  BoundKernel(Gpu& gpu, KernelText text, VariantResult code, Recompilers recompilers)
      : gpu_(gpu), text_(std::move(text)), recompilers_(std::move(recompilers)) {
    const auto lock = Gpu::lock();
    gpu_.requireOwnership();
    code_ = gpu_.load(std::move(code), contract().kernel);
  }

  ~BoundKernel() override {
    const auto lock = Gpu::lock();
    ownMemory_.clear();
    if (gpu_.belongsToParent()) std::ignore = code_.release();
    code_.reset();
  }

  std::optional<uint64_t> run(const Launch& launch) override {
    if (needsAddresses(launch)) return largeVariant().run(launch);
    std::optional<uint64_t> total = 0;
    start(launch, [&](uint32_t threads, const std::array<uint32_t, 3>& groups) {
      const std::optional<uint64_t> time = code_->run(threads, groups);
      total = total && time ? std::optional(*total + *time) : std::nullopt;
      busyNanoseconds_ += time.value_or(0);
    });
    return total;
  }

  std::shared_ptr<DeviceWork> queue(const Launch& launch) override {
    if (needsAddresses(launch)) return largeVariant().queue(launch);
    const auto work = std::make_shared<QueuedSpaces>();
    start(launch, [&](uint32_t threads, const std::array<uint32_t, 3>& groups) {
      work->spaces.push_back(code_->queue(threads, groups));
    });
    return work;
  }

 private:
  using RunSpace = std::function<void(uint32_t threadsPerGroup, const std::array<uint32_t, 3>& groups)>;

  bool takesAddresses() const {
    const auto needsSurface = [](const CmParam& param) {
      return param.kind == CmParamKind::Buffer || param.kind == CmParamKind::BufferAddress;
    };
    return gpu_.facts().target->hasAddresses() && contract().assumes.large &&
           std::ranges::none_of(contract().params, needsSurface);
  }

  // A surface reaches neither back from a pointer nor into other allocations, and its addresses are made up.
  bool needsAddresses(const Launch& launch) const {
    const auto showsSharedAddress = [&](const CmParam& param) {
      const Allocation* memory = param.kind == CmParamKind::BufferAddress ? launch.args[param.arg].allocation : nullptr;
      return memory != nullptr && memory->sharing != Sharing::None && param.arg < launch.signature->hostArgCount();
    };
    return (!launch.sharedAllocations.empty() || std::ranges::any_of(contract().params, showsSharedAddress) ||
            std::ranges::any_of(launch.args, [](const LaunchArg& arg) { return arg.lead > 0 || arg.isUnbounded(); })) &&
           !takesAddresses();
  }

  Variant& largeVariant() try {
    if (!gpu_.facts().target->hasAddresses() || contract().assumes.large)
      throw Error{CL_OUT_OF_RESOURCES, "its pointers into shared memory need addresses, and it has only surfaces"};
    auto lock = Gpu::lock();
    if (large_) return *large_;
    const auto load = recompilers_.loadLarge;
    lock.unlock();
    std::unique_ptr<Variant> loaded = load();
    lock.lock();
    if (!large_) large_ = std::move(loaded);
    return *large_;
  } catch (Error& error) {
    error.cause = Cause::NotStarted;
    throw;
  } catch (const std::runtime_error& error) {
    throw Error{CL_OUT_OF_RESOURCES, error.what(), Cause::NotStarted};
  }

  void start(const Launch& launch, const RunSpace& runSpace) {
    const auto lock = Gpu::lock();
    const uint64_t spacesBefore = gpu_.spacesStarted();
    try {
      gpu_.requireOwnership();
      runInSpaces(launch, runSpace);
    } catch (Error& error) {
      if (gpu_.spacesStarted() == spacesBefore) error.cause = Cause::NotStarted;
      throw;
    }
  }

  void runInSpaces(const Launch& launch, const RunSpace& runSpace) {
    const std::array<uint32_t, 3> unit = contract().unitFor(launch.localSize);
    Extent units;
    for (size_t d = 0; d < 3; ++d) units[d] = (launch.globalSize[d] + unit[d] - 1) / unit[d];
    const Extent space = spaceFor(units);

    code_->beginLaunch();
    ArgumentPlacement placement(gpu_, contract(), launch, text_.isEdited || launch.signature->followsPointers);
    if (takesAddresses()) placement.exposeSharedMemory();
    for (Extent base{}; base[2] < units[2]; advance(base, space, units)) {
      optimizeIfHot();
      std::array<uint32_t, 3> groups;
      for (size_t d = 0; d < 3; ++d) groups[d] = std::min(space[d], units[d] - base[d]);
      bind({launch, placement, base, space[0] * space[1] * space[2]});
      runSpace(contract().threadsFor(launch.localSize), groups);
    }
    placement.finish();
  }

  struct Space {
    const Launch& launch;
    ArgumentPlacement& placement;
    Extent base;
    uint64_t maxUnits;
  };

  const CmContract& contract() const { return text_.contract; }

  [[noreturn]] void refuse(const std::string& why) const {
    throw Error{CL_OUT_OF_RESOURCES, text_.source.name + ": " + why};
  }

  bool has(CmParamKind kind, uint32_t index) const {
    return std::ranges::any_of(contract().params, [&](const CmParam& p) { return p.kind == kind && p.index == index; });
  }

  void optimizeIfHot() {
    if (!gpu_.facts().recompilesHotKernels || triedOptimizing_ || busyNanoseconds_ < kHotNanoseconds) return;
    triedOptimizing_ = true;
    try {
      code_ = gpu_.load(recompilers_.compileOptimized(), contract().kernel);
    } catch (const Error&) {
      // The code that has run so far stays.
    }
  }

  // The largest box of units that one thread space takes. Dimensions without a UnitBase stay whole.
  Extent spaceFor(const Extent& units) const {
    uint64_t scratchPerUnit = 1;
    for (const CmParam& param : contract().params) {
      if (param.kind == CmParamKind::Scratch) scratchPerUnit += param.size;
    }
    double fixedThreads = contract().threadsPerGroup;
    uint64_t room = std::min(kThreadsPerSpace / contract().threadsPerGroup, kScratchPerSpace / scratchPerUnit);
    Extent space = units;
    for (uint32_t d = 0; d < 3; ++d) {
      if (has(CmParamKind::UnitBase, d)) continue;
      fixedThreads *= static_cast<double>(units[d]);
      room /= units[d];
    }
    if (fixedThreads > kMaxThreadsPerSpace)
      refuse("the range needs several thread spaces, but the contract has no unit-base");
    for (uint32_t d = 0; d < 3; ++d) {
      if (!has(CmParamKind::UnitBase, d)) continue;
      space[d] = std::clamp<uint64_t>(room, 1, units[d]);
      room /= space[d];
    }
    return space;
  }

  static void advance(Extent& base, const Extent& space, const Extent& units) {
    for (size_t d = 0; d < 3; ++d) {
      base[d] += space[d];
      if (base[d] < units[d] || d == 2) return;
      base[d] = 0;
    }
  }

  void bind(const Space& space) {
    for (uint32_t i = 0; i < contract().params.size(); ++i) {
      const CmParam& param = contract().params[i];
      if (param.kind == CmParamKind::Sampler) {
        code_->setSampler(i, param.index);
      } else if (param.kind == CmParamKind::Value && space.launch.signature->args[param.arg].kind == ArgKind::Value) {
        code_->setValue(i, param.size, static_cast<const char*>(space.launch.args[param.arg].value) + param.index);
      } else if (!param.isSurface()) {
        const uint64_t scalar = scalarFor(param, space);
        code_->setValue(i, param.size, &scalar);
      } else if (const Surface surface = surfaceFor(i, space)) {
        code_->setSurface(i, surface);
      } else {
        // A real surface in place of none is safe on every runtime.
        code_->setSurface(i, param.kind == CmParamKind::View ? gpu_.blankView() : ownBuffer(i, 16));
      }
    }
  }

  std::byte* ownMemory(uint32_t index, size_t size) {
    GpuBlock& kept = ownMemory_[index];
    if (kept && kept.get_deleter().size >= size) return kept.get();
    if (kept) gpu_.awaitQueued();
    kept.reset();
    GpuBlock block = allocateOnGpu(gpu_, size);
    const std::vector<uint8_t>& table = contract().params[index].bytes;
    if (!table.empty()) gpu_.copy(block.get(), table.data(), table.size());
    kept = std::move(block);
    return kept.get();
  }

  Surface ownBuffer(uint32_t index, size_t size) {
    return gpu_.buffer(ownMemory(index, size), std::max<size_t>(size, 1));
  }

  View viewFor(const CmParam& param, const Space& space) {
    const LaunchArg& arg = space.launch.args[param.arg];
    if (arg.allocation == nullptr) return {};
    const AliasRegion& region = space.placement.regionOf(param.arg);
    std::byte* data = region.data + region.offsets.at(param.arg);
    const int64_t pitch = pitchOf(param, space.launch);
    if (!startsPage(data) || pitch <= 0 || pitch > int64_t{kMaxViewExtent} || pitch % 4 != 0) return {};
    return gpu_.view(data, arg.size, pitch);
  }

  // An image that the host has laid out otherwise than the driver would is copied for the launch.
  Surface pictureFor(uint32_t index, const Space& space) {
    const CmParam& param = contract().params[index];
    const LaunchArg& arg = space.launch.args[param.arg];
    const AliasRegion& region = space.placement.regionOf(param.arg);
    std::byte* data = region.data + region.offsets.at(param.arg);
    const Picture picture =
        gpu_.layOut({static_cast<uint32_t>(arg.image.width), static_cast<uint32_t>(arg.image.height), param.size});
    const size_t rowBytes = size_t{picture.width} * picture.pixelBytes;
    if (std::cmp_greater(rowBytes, arg.image.rowPitch)) refuse("the pixels of " + param.name + " are not that large");
    if (startsPage(data) && std::cmp_equal(picture.pitch, arg.image.rowPitch) &&
        picture.size <= roundUp(arg.size, kPageBytes))
      return gpu_.picture(data, picture);
    std::byte* copy = ownMemory(index, picture.size);
    for (size_t y = 0; y < picture.height; ++y)
      gpu_.copy(copy + y * picture.pitch, data + y * arg.image.rowPitch, rowBytes);
    return gpu_.picture(copy, picture);
  }

  Surface surfaceFor(uint32_t index, const Space& space) {
    const CmParam& param = contract().params[index];
    if (param.kind == CmParamKind::Picture) return pictureFor(index, space);
    if (param.kind == CmParamKind::Table) return ownBuffer(index, param.bytes.size());
    if (param.kind == CmParamKind::Scratch) return ownBuffer(index, param.size * space.maxUnits);
    if (param.kind == CmParamKind::Locks) {
      // A task that was reset may have left some taken.
      gpu_.zero(ownMemory(index, param.size), param.size);
      return ownBuffer(index, param.size);
    }
    if (param.kind == CmParamKind::View) {
      const View view = viewFor(param, space);
      if (view.rows != 0 || has(CmParamKind::ViewRows, index)) return view.surface;
      refuse("the device allows no 2-D surface for " + param.name + " with a pitch of " +
             std::to_string(pitchOf(param, space.launch)) + " bytes, and the contract has no view-rows");
    }
    const uint32_t arg = param.kind == CmParamKind::Printf ? space.launch.signature->args.size() : param.arg;
    const AliasRegion& region = space.placement.regionOf(arg);
    if (region.size > kMaxSurfaceBytes + kPageBytes) refuse("a surface holds at most 2 GB");
    return region.data != nullptr ? gpu_.buffer(region.data, region.size) : nullptr;
  }

  uint64_t scalarFor(const CmParam& param, const Space& space) {
    const Launch& launch = space.launch;
    switch (param.kind) {
      case CmParamKind::Value: return launch.args[param.arg].sampler;
      case CmParamKind::BufferOffset:
      case CmParamKind::BufferAddress: {
        if (launch.args[param.arg].allocation == nullptr) return 0;
        const uint64_t offset = space.placement.regionOf(param.arg).offsets.at(param.arg);
        if (param.kind == CmParamKind::BufferOffset) return offset;
        // Pointers among a program's variables outlive the launch.
        if (param.arg == launch.signature->hostArgCount())
          return reinterpret_cast<uintptr_t>(launch.args[param.arg].data());
        return (uint64_t{space.placement.aliasClass(param.arg) + 1} << 32) + offset;
      }
      case CmParamKind::Address: return reinterpret_cast<uintptr_t>(space.placement.addressOf(param.arg));
      case CmParamKind::ViewRows: return viewFor(contract().params[param.index], space).rows;
      case CmParamKind::ImageField:
        return imageField(launch.args[param.arg].image, static_cast<CmImageField>(param.index));
      case CmParamKind::GlobalSize: return launch.globalSize[param.index];
      case CmParamKind::GlobalOffset: return launch.globalOffset[param.index];
      case CmParamKind::LocalSize: return launch.localSize[param.index];
      case CmParamKind::UnitBase: return space.base[param.index];
      case CmParamKind::WorkDim: return launch.workDim;
      default: return 0;
    }
  }

  Gpu& gpu_;
  const KernelText text_;
  Recompilers recompilers_;
  std::unique_ptr<Variant> large_;
  std::unique_ptr<GpuKernel> code_;
  std::map<uint32_t, GpuBlock> ownMemory_;  // by parameter
  uint64_t busyNanoseconds_ = 0;
  bool triedOptimizing_ = false;
};

}  // namespace

std::unique_ptr<Variant> loadKernel(Gpu& gpu, KernelText text, VariantResult compiled, Recompilers recompilers) {
  return std::make_unique<BoundKernel>(gpu, std::move(text), std::move(compiled), std::move(recompilers));
}

}  // namespace cl2cm::runtime::gpu
