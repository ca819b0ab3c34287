#include "tools/check/contents.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <random>
#include <stdexcept>

namespace cl2cm::check {
namespace {

using diff::NumberKind;
using diff::ValueRun;

constexpr uint64_t kMaxBytes = 256 << 20;

void store(char* word, const ValueRun& run, uint64_t bits) {
  uint64_t raw = 0;
  std::memcpy(&raw, word, run.bytes);
  raw |= (bits & (~uint64_t{0} >> (64 - run.bits))) << run.shift;
  std::memcpy(word, &raw, run.bytes);
}

uint64_t draw(const ValueRun& run, const Filling& filling, uint64_t index, uint64_t& sum, std::mt19937_64& random) {
  const uint64_t bits = random();
  const double unit = std::ldexp(static_cast<double>(bits >> 11), -53);
  const bool isFloat = run.kind == NumberKind::Float;
  switch (isFloat && filling.keepsFloats ? Filling::Kind::Natural : filling.kind) {
    case Filling::Kind::Indices: return toBits(static_cast<double>(index), run);
    case Filling::Kind::Rising: return toBits(static_cast<double>(std::exchange(sum, sum + bits % 4)), run);
    case Filling::Kind::Range:
      if (isFloat) return toBits(filling.low + unit * (filling.high - filling.low), run);
      return toBits(std::min(std::floor(filling.low + unit * (filling.high - filling.low + 1)), filling.high), run);
    default:
      // Other compilers take it for granted that signed arithmetic does not overflow.
      return isFloat ? toBits(unit, run) : run.kind == NumberKind::Signed && run.bytes >= 4 ? bits % 256 : bits;
  }
}

}  // namespace

uint64_t toBits(double number, const ValueRun& run) {
  if (run.kind != NumberKind::Float) {
    return number < 0 ? static_cast<uint64_t>(static_cast<int64_t>(std::max(number, -0x1p63)))
                      : static_cast<uint64_t>(std::min(number, 0x1p64 - 2048));
  }
  if (run.bytes == 2) return std::bit_cast<uint16_t>(static_cast<_Float16>(static_cast<float>(number)));
  return run.bytes == 4 ? std::bit_cast<uint32_t>(static_cast<float>(number)) : std::bit_cast<uint64_t>(number);
}

std::string fill(const diff::ElementLayout& layout, uint64_t bytes, const Filling& filling, uint64_t seed) {
  if (bytes > kMaxBytes) throw std::runtime_error(fmt::format("an argument of {} MB is too large", bytes / 1'000'000));
  std::mt19937_64 random(seed);
  std::string contents((bytes / layout.stride + 1) * layout.stride, '\0');
  uint64_t sum = 0;
  for (uint64_t element = 0; element * layout.stride < bytes; ++element) {
    for (const ValueRun& run : layout.runs) {
      for (uint64_t i = 0; i < run.count; ++i) {
        store(&contents[element * layout.stride + run.offset + i * run.bytes], run,
              draw(run, filling, element, sum, random));
      }
    }
  }
  contents.resize(bytes);
  return contents;
}

std::string convert(const DataFile& data, const diff::ElementLayout& layout) {
  const ValueRun& to = layout.runs[0];
  const bool isMixed = std::ranges::any_of(layout.runs, [&](const ValueRun& run) {
    return run.kind != to.kind || run.bytes != to.bytes || run.bits != 8 * run.bytes;
  });
  // Hosts pass any matrix as bytes.
  if (data.type.empty() || isMixed || (layout.type == "uchar" && !data.isPicture)) {
    if (data.bytes.size() % layout.stride == 0) return data.bytes;
    throw std::runtime_error(
        fmt::format("{} has {} bytes, which are no whole number of {}", data.path, data.bytes.size(), layout.type));
  }
  const ValueRun from = diff::builtinLayout(data.type).value().runs[0];
  const bool isNormalized = to.kind == NumberKind::Unorm || to.kind == NumberKind::Snorm;
  const double fullScale =
      to.kind == NumberKind::Float ? 1 : std::ldexp(1, static_cast<int>(to.bits) - (to.kind == NumberKind::Snorm)) - 1;
  double scale = isNormalized && from.kind == NumberKind::Float ? fullScale : 1;
  if (data.isPicture && (isNormalized || to.kind == NumberKind::Float || to.bits < from.bits)) {
    scale = fullScale / (std::ldexp(1, static_cast<int>(from.bits)) - 1);
  }
  const bool hasGaps = to.count == 3 && layout.runs.size() == 1 && !data.shape.empty() && data.shape.back() == 3;

  std::string contents;
  for (uint64_t i = 0; i < data.bytes.size() / from.bytes; ++i) {
    uint64_t bits = from.load(&data.bytes[i * from.bytes]);
    const double number = from.toNumber(bits) * scale;
    if (from.kind != to.kind || from.bytes != to.bytes) {
      const double wanted = to.kind != NumberKind::Float && scale != 1 ? std::nearbyint(number) : number;
      bits = std::isnan(wanted) && to.kind != NumberKind::Float ? 0
                                                                : toBits(wanted, to) & (~uint64_t{0} >> (64 - to.bits));
      if (to.kind != NumberKind::Float && to.toNumber(bits) != wanted) {
        throw std::runtime_error(fmt::format("{} holds {:g} at index {}, which is no value of {}", data.path,
                                             number / scale, i, layout.type));
      }
    }
    contents.append(reinterpret_cast<const char*>(&bits), to.bytes);
    if (hasGaps && i % 3 == 2) contents.append(to.bytes, '\0');
  }
  return contents;
}

}  // namespace cl2cm::check
