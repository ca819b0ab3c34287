#include "runtime_shim/core/variant_set.h"

#include <algorithm>
#include <bit>
#include <cstring>

#include "common/contract/reuse.h"
#include "runtime_shim/core/platform.h"

namespace cl2cm::runtime {
namespace {

// Launches with fewer work-items do not repay a compilation that only buys speed.
constexpr uint64_t kBigLaunch = 8192;
constexpr uint64_t kMaxFixedValue = 16;
constexpr unsigned kMaxVariantsWithValues = 4;
// Past this many compilations, a kernel gets the most general variant that its launch allows.
constexpr unsigned kMaxTunedVariants = 12;
constexpr size_t kMaxLoadedVariants = 64;
constexpr uint32_t kMinLocalBytes = 256;

bool isBig(const Launch& launch) {
  return launch.globalSize[0] * launch.globalSize[1] * launch.globalSize[2] >= kBigLaunch;
}

bool overlap(const LaunchArg& a, const LaunchArg& b) {
  return a.allocation && b.allocation && a.data() < b.data() + b.size && b.data() < a.data() + a.size;
}

void assignAliasClasses(const Launch& launch, std::vector<ArgSpecialization>& args) {
  for (uint32_t i = 0; i < args.size(); ++i) {
    args[i].aliasClass = i;
    for (uint32_t j = 0; launch.args[i].allocation && j < i; ++j) {
      if (!overlap(launch.args[i], launch.args[j])) continue;
      const uint32_t low = std::min(args[i].aliasClass, args[j].aliasClass);
      const uint32_t high = std::max(args[i].aliasClass, args[j].aliasClass);
      for (uint32_t k = 0; k <= i; ++k) {
        if (args[k].aliasClass == high) args[k].aliasClass = low;
      }
    }
  }
}

// Rounding up lets one variant serve many sizes.
void assignLocalSizes(const Launch& launch, uint64_t limit, std::vector<ArgSpecialization>& args) {
  for (const bool roundUp : {true, false}) {
    uint64_t total = launch.signature->localBytes;
    for (size_t i = 0; i < args.size(); ++i) {
      if (launch.signature->args[i].kind != ArgKind::LocalBuffer) continue;
      const auto bytes = static_cast<uint32_t>(launch.args[i].size);
      args[i].localBytes = roundUp ? std::bit_ceil(std::max(bytes, kMinLocalBytes)) : bytes;
      total += args[i].localBytes;
    }
    if (total <= limit) return;
  }
}

std::optional<int64_t> smallValue(const LaunchArg& arg) {
  uint64_t value = 0;
  if (arg.size > sizeof value) return std::nullopt;
  std::memcpy(&value, arg.value, arg.size);
  return value <= kMaxFixedValue ? std::optional<int64_t>(value) : std::nullopt;
}

std::array<uint32_t, 2> extentHint(const Launch& launch) {
  const auto hint = [&](int dimension) {
    return static_cast<uint32_t>(std::bit_ceil(std::min<uint64_t>(launch.globalSize[dimension], kMaxExtentHint)));
  };
  if (isBig(launch)) return {hint(0), hint(1)};
  return {hint(0) == 1 ? 1 : hint(0) <= 8 ? 8 : kMaxExtentHint, hint(1) == 1 ? 1 : kMaxExtentHint};
}

Specialization specialize(const Launch& launch, const DeviceInfo& device) {
  const KernelSignature& kernel = *launch.signature;
  Specialization result;
  if (kernel.observesGroup) result.localSize = launch.localSize;
  result.extentHint = extentHint(launch);
  for (int i = 0; i < 3; ++i) {
    result.hasGlobalOffset |= launch.globalOffset[i] != 0;
    result.large |= launch.globalSize[i] + launch.globalOffset[i] >= kLargeLaunchLimit;
  }
  result.args.resize(kernel.args.size());
  for (size_t i = 0; i < kernel.args.size(); ++i) {
    const LaunchArg& arg = launch.args[i];
    result.args[i] = {arg.format.image_channel_order, arg.format.image_channel_data_type, arg.sampler};
    if (arg.value && kernel.args[i].boundsLoop) result.args[i].value = smallValue(arg);
    result.large |= arg.allocation && arg.size >= kLargeLaunchLimit;
  }
  assignAliasClasses(launch, result.args);
  assignLocalSizes(launch, device.localMemoryBytes, result.args);
  return result;
}

bool fixesValues(const Specialization& specialization) {
  return std::ranges::any_of(specialization.args, [](const ArgSpecialization& arg) { return arg.value.has_value(); });
}

void forgetValues(Specialization& specialization) {
  for (ArgSpecialization& arg : specialization.args) arg.value.reset();
}

}  // namespace

// On a miss, `wanted` is left as what should be compiled.
std::shared_ptr<LoadedVariant> VariantSet::find(const Launch& launch, Specialization& wanted) {
  const std::lock_guard lock(globalMutex(GlobalLock::ObjectState));
  const auto search = [&](const auto& accepts) -> std::shared_ptr<LoadedVariant> {
    for (auto variant = variants_.rbegin(); variant != variants_.rend(); ++variant) {
      if (!accepts((*variant)->specialization)) continue;
      std::rotate(variant.base() - 1, variant.base(), variants_.end());
      return variants_.back();
    }
    return nullptr;
  };
  const auto isExact = [&](const Specialization& have) { return have == wanted; };
  if (auto variant = search(isExact)) return variant;

  const bool exhausted = loaded_ >= kMaxTunedVariants;
  if (exhausted || !isBig(launch)) {
    const auto isGoodEnough = [&](const Specialization& have) {
      return (exhausted || have.extentHint[0] >= wanted.extentHint[0]) && serves(have, wanted);
    };
    if (auto variant = search(isGoodEnough)) return variant;
  } else if (loadedWithValues_ < kMaxVariantsWithValues) {
    return nullptr;
  }
  forgetValues(wanted);
  if (exhausted) {
    wanted.hasGlobalOffset = true;
    wanted.extentHint[0] = kMaxExtentHint;
  }
  return search(isExact);
}

std::shared_ptr<LoadedVariant> VariantSet::select(Device& device, const Launch& launch) {
  Specialization wanted = specialize(launch, device.info());
  if (auto variant = find(launch, wanted)) return variant;

  const uint64_t start = now();
  auto variant = std::make_shared<LoadedVariant>(std::move(wanted));
  variant->code = device.backend().load(*launch.program, *launch.signature, variant->specialization);
  for (const auto& observer : device.observers()) {
    observer->variantLoaded(*launch.program, *launch.signature, variant->specialization, {start, now()});
  }

  std::shared_ptr<LoadedVariant> evicted;
  const std::lock_guard lock(globalMutex(GlobalLock::ObjectState));
  // Another thread may have loaded the same meanwhile.
  const auto isSame = [&](const auto& other) { return other->specialization == variant->specialization; };
  if (const auto same = std::ranges::find_if(variants_, isSame); same != variants_.end()) return *same;
  if (variants_.size() == kMaxLoadedVariants) {
    evicted = std::move(variants_.front());
    variants_.erase(variants_.begin());
  }
  variants_.push_back(variant);
  ++loaded_;
  loadedWithValues_ += fixesValues(variant->specialization);
  return variant;
}

}  // namespace cl2cm::runtime
