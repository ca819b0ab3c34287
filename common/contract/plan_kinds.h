// The kinds of plan that can be asked for by name. A request carries one as the rival kFirstPlanKind plus its number.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

namespace cl2cm {

enum class PlanKind : uint8_t { Masks, Scalar, Loops, Vectors, Turns, Compacted, InStep };

inline constexpr std::array<std::string_view, 7> kPlanKindNames{"masks", "scalar",    "loops",  "vectors",
                                                                "turns", "compacted", "in-step"};
inline constexpr uint32_t kFirstPlanKind = 1000;

inline std::optional<uint32_t> rivalNamed(std::string_view name) {
  const auto* const found = std::ranges::find(kPlanKindNames, name);
  if (found == kPlanKindNames.end()) return std::nullopt;
  return kFirstPlanKind + static_cast<uint32_t>(found - kPlanKindNames.begin());
}

inline std::optional<PlanKind> kindOfRival(uint32_t rival) {
  if (rival < kFirstPlanKind || rival - kFirstPlanKind >= kPlanKindNames.size()) return std::nullopt;
  return static_cast<PlanKind>(rival - kFirstPlanKind);
}

}  // namespace cl2cm
