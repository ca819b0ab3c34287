// How the bytes of a buffer or image divide into typed values.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "tools/replay_case/launch_case.h"

namespace cl2cm::diff {

enum class NumberKind : uint8_t { Signed, Unsigned, Float, Snorm, Unorm };

// `count` values in a row. Each is `bits` wide and lies `shift` bits up in a word of `bytes`.
struct ValueRun {
  std::string name;  // of a field or channel
  NumberKind kind = NumberKind::Unsigned;
  uint32_t bytes = 1;
  uint32_t bits = 8;
  uint32_t shift = 0;
  uint32_t offset = 0;
  uint32_t count = 1;

  uint64_t load(const char* word) const;
  // Normalised values count in levels.
  double toNumber(uint64_t raw) const;
  std::string toText(uint64_t raw) const;
  // The value's place among all of its type: neighbours are 1 apart, and the two zeros are the same.
  __int128 rank(uint64_t raw) const;
};

// Bytes that no run covers are padding.
struct ElementLayout {
  std::string type;
  uint32_t stride = 1;
  std::vector<ValueRun> runs;
  // Of memory that has no type. Its words count as floats, or their pairs as doubles, only where they look like it.
  bool isGuessed = false;

  // For example ".y", ".pos[2]" or nothing.
  std::string componentName(const ValueRun& run, uint32_t index) const;
};

// For a scalar or vector type such as "float4".
std::optional<ElementLayout> builtinLayout(std::string_view type);
ElementLayout layoutOf(const LaunchCase& launch, size_t arg);

}  // namespace cl2cm::diff
