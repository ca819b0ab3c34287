#include "common/variants/variant_policy.h"

#include <algorithm>
#include <bit>
#include <cstdio>
#include <cstring>

#include "common/contract/reuse.h"
#include "common/system/settings.h"

namespace cl2cm::runtime {
namespace {

constexpr uint32_t kFullGang = 64;
constexpr uint32_t kNarrowGang = 16;
constexpr uint32_t kModestGroup = 256;
// Launches with fewer work-items do not repay a compilation that only buys speed.
constexpr uint64_t kBigLaunch = 8192;
constexpr uint64_t kMaxFixedValue = 16;
constexpr unsigned kMaxVariantsWithValues = 4;
// Past this many compilations, a kernel gets the most general variant that its launch allows.
constexpr unsigned kMaxSpecificVariants = 12;
constexpr uint32_t kMinLocalBytes = 256;

bool isBig(const Launch& launch) {
  return launch.globalSize[0] * launch.globalSize[1] * launch.globalSize[2] >= kBigLaunch;
}

bool overlap(const LaunchArg& a, const LaunchArg& b) {
  if (!a.allocation || !b.allocation) return false;
  return a.isUnbounded() || b.isUnbounded() || (a.firstByte() < b.data() + b.size && b.firstByte() < a.data() + a.size);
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

uint32_t largestDivisor(uint64_t value, uint64_t limit) {
  uint64_t divisor = std::min(value, limit);
  while (value % divisor != 0) --divisor;
  return static_cast<uint32_t>(divisor);
}

}  // namespace

std::array<uint32_t, 3> chooseLocalSize(const std::array<uint64_t, 3>& global, size_t maxGroupSize) {
  const size_t modest = std::min<size_t>(kModestGroup, maxGroupSize);
  uint32_t x = global[0] % kFullGang == 0 && kFullGang <= modest ? kFullGang : largestDivisor(global[0], modest);
  if (x < kNarrowGang) x = largestDivisor(global[0], maxGroupSize);
  const uint32_t y =
      x < kNarrowGang ? largestDivisor(global[1], std::max<size_t>(std::min<size_t>(kFullGang, modest) / x, 1)) : 1;
  return {x, y, 1};
}

Specialization specialize(const Launch& launch, uint64_t localMemoryBytes) {
  const KernelSignature& kernel = *launch.signature;
  Specialization result{.large = launch.mayReachLargeAllocation};
  if (kernel.observesGroup) result.localSize = launch.localSize;
  result.extentHint = extentHint(launch);
  for (int i = 0; i < 3; ++i) {
    result.hasPartialGroups |= launch.globalSize[i] % result.localSize[i] != 0;
    result.hasGlobalOffset |= launch.globalOffset[i] != 0;
    result.large |= launch.globalSize[i] + launch.globalOffset[i] >= kLargeLaunchLimit;
  }
  result.args.resize(kernel.args.size());
  for (size_t i = 0; i < kernel.args.size(); ++i) {
    const LaunchArg& arg = launch.args[i];
    result.args[i] = {arg.format.image_channel_order, arg.format.image_channel_data_type, arg.sampler};
    if (arg.value && kernel.args[i].boundsLoop) result.args[i].value = smallValue(arg);
    result.large |= arg.allocation && (arg.reach() >= kLargeLaunchLimit || arg.isUnbounded());
  }
  assignAliasClasses(launch, result.args);
  assignLocalSizes(launch, localMemoryBytes, result.args);
  return result;
}

unsigned generality(const Specialization& have, const Specialization& wanted) {
  unsigned score = (have.hasGlobalOffset != wanted.hasGlobalOffset) + (have.large != wanted.large) +
                   (have.hasPartialGroups != wanted.hasPartialGroups) + (have.extentHint != wanted.extentHint);
  for (size_t i = 0; i < have.args.size(); ++i) score += have.args[i] != wanted.args[i];
  return score;
}

std::pair<uint32_t, uint32_t> forcedGang() {
  const std::string gang = support::setting(support::Setting::Gang);
  if (gang.empty()) return {};
  uint32_t columns = 0;
  uint32_t rows = 1;
  if (std::sscanf(gang.c_str(), "%4ux%4u", &columns, &rows) >= 1 && std::has_single_bit(columns * rows))
    return {columns, rows};
  support::warn("ignoring CL2CM_GANG=" + gang + ": expected powers of two, as in 16 or 16x4");
  return {};
}

bool VariantBudget::makeDo(const Launch& launch, Specialization& wanted, const Search& search) const {
  const bool exhausted = compiled_ >= kMaxSpecificVariants;
  if (exhausted || !isBig(launch)) {
    const auto isGoodEnough = [&](const Specialization& have) {
      return (exhausted || have.extentHint[0] >= wanted.extentHint[0]) && serves(have, wanted);
    };
    if (search(isGoodEnough)) return true;
  } else if (compiledWithValues_ < kMaxVariantsWithValues) {
    return false;
  }
  for (ArgSpecialization& arg : wanted.args) arg.value.reset();
  if (exhausted) {
    wanted.hasGlobalOffset = true;
    wanted.extentHint[0] = kMaxExtentHint;
  }
  return search([&](const Specialization& have) { return have == wanted; });
}

void VariantBudget::spend(const Specialization& compiled) {
  ++compiled_;
  compiledWithValues_ +=
      std::ranges::any_of(compiled.args, [](const ArgSpecialization& arg) { return arg.value.has_value(); });
}

}  // namespace cl2cm::runtime
