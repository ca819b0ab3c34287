#include "tools/diff/element_layout.h"

#include <algorithm>
#include <bit>
#include <charconv>
#include <cmath>
#include <cstring>

#include <fmt/format.h>
#include "common/contract/image_formats.h"
#include "common/system/text.h"

namespace cl2cm::diff {
namespace {

using enum NumberKind;

struct Scalar {
  std::string_view name;
  NumberKind kind;
  uint32_t bytes;
};

constexpr Scalar kScalars[] = {{"char", Signed, 1},     {"uchar", Unsigned, 1}, {"short", Signed, 2},
                               {"ushort", Unsigned, 2}, {"int", Signed, 4},     {"uint", Unsigned, 4},
                               {"long", Signed, 8},     {"ulong", Unsigned, 8}, {"half", Float, 2},
                               {"float", Float, 4},     {"double", Float, 8}};

double fromHalf(uint64_t raw) {
  const int exponent = (raw >> 10) & 31;
  const double fraction = raw & 1023;
  double magnitude = exponent ? std::ldexp(1024 + fraction, exponent - 25) : std::ldexp(fraction, -24);
  if (exponent == 31) magnitude = fraction == 0 ? INFINITY : NAN;
  return raw >> 15 ? -magnitude : magnitude;
}

template <typename T>
std::string shortestText(T value) {
  char text[32];
  return {text, std::to_chars(text, text + sizeof text, value).ptr};
}

NumberKind channelKind(uint32_t type) {
  if (type <= kSnormInt16) return Snorm;
  if (type <= kUnormInt101010) return Unorm;
  if (type <= kSignedInt32) return Signed;
  return type <= kUnsignedInt32 ? Unsigned : Float;
}

ElementLayout imageLayout(const ImageShape& image) {
  const uint32_t type = image.channelType;
  ElementLayout layout{imageFormatName(image), pixelBytes(image.channelOrder, type)};
  if (image.channelOrder == kOrderRGB) {
    const uint32_t bits = type == kUnormInt101010 ? 10 : 5;
    const uint32_t greenBits = type == kUnormShort565 ? 6 : bits;
    layout.runs = {{"r", Unorm, layout.stride, bits, bits + greenBits},
                   {"g", Unorm, layout.stride, greenBits, bits},
                   {"b", Unorm, layout.stride, bits, 0}};
    return layout;
  }
  const uint32_t bytes = pixelBytes(kOrderR, type);
  // The name of an order spells its channels.
  for (uint32_t i = 0; i < layout.stride / bytes; ++i) {
    const std::string channel(1, static_cast<char>(std::tolower(layout.type[i])));
    layout.runs.push_back({channel, channelKind(type), bytes, bytes * 8, 0, i * bytes});
  }
  return layout;
}

std::optional<ElementLayout> structLayout(const ArgInfo& info) {
  ElementLayout layout{info.typeName.substr(0, info.typeName.rfind('*')), info.size};
  for (const ElementField& field : info.fields) {
    const std::optional<ElementLayout> scalar = builtinLayout(field.type);
    if (!scalar || field.offset + uint64_t{field.count} * scalar->runs[0].bytes > info.size) return std::nullopt;
    ValueRun run = scalar->runs[0];
    run.name = field.name;
    run.offset = field.offset;
    run.count = field.count;
    layout.runs.push_back(run);
  }
  if (layout.runs.empty() || layout.stride == 0) return std::nullopt;
  return layout;
}

}  // namespace

uint64_t ValueRun::load(const char* word) const {
  uint64_t raw = 0;
  std::memcpy(&raw, word, bytes);
  return (raw >> shift) & (~uint64_t{0} >> (64 - bits));
}

__int128 ValueRun::rank(uint64_t raw) const {
  const __int128 sign = __int128{1} << (bits - 1);
  const __int128 value = raw;
  if (kind == Unsigned || kind == Unorm || value < sign) return value;
  if (kind == Float) return sign - value;
  // The two lowest signed normalised levels both mean -1.
  return kind == Snorm && value == sign ? 1 - sign : value - 2 * sign;
}

double ValueRun::toNumber(uint64_t raw) const {
  if (kind != Float) return static_cast<double>(rank(raw));
  if (bytes == 2) return fromHalf(raw);
  return bytes == 4 ? std::bit_cast<float>(static_cast<uint32_t>(raw)) : std::bit_cast<double>(raw);
}

std::string ValueRun::toText(uint64_t raw) const {
  if (kind == Float) return bytes == 8 ? shortestText(toNumber(raw)) : shortestText(static_cast<float>(toNumber(raw)));
  return rank(raw) < 0 ? std::to_string(static_cast<int64_t>(rank(raw))) : std::to_string(raw);
}

std::string ElementLayout::componentName(const ValueRun& run, uint32_t index) const {
  if (!run.name.empty()) return "." + run.name + (run.count > 1 ? "[" + std::to_string(index) + "]" : "");
  if (run.count == 1) return "";
  return run.count <= 4 ? std::string(".") + "xyzw"[index] : fmt::format(".s{:x}", index);
}

std::optional<ElementLayout> builtinLayout(std::string_view type) {
  for (const Scalar& scalar : kScalars) {
    for (const uint32_t width : {1, 2, 3, 4, 8, 16}) {
      if (type != std::string(scalar.name) + (width > 1 ? std::to_string(width) : "")) continue;
      const ValueRun run{"", scalar.kind, scalar.bytes, scalar.bytes * 8, 0, 0, width};
      return ElementLayout{std::string(type), scalar.bytes * std::bit_ceil(width), {run}};
    }
  }
  return std::nullopt;
}

ElementLayout layoutOf(const LaunchCase& launch, size_t arg) {
  const ArgInfo& info = launch.signature.args[arg];
  if (info.kind == ArgKind::Image) return imageLayout(launch.args[arg].image);
  if (launch.args[arg].isReached && info.canonicalTypeName.empty())
    return {"no type", 4, builtinLayout("float")->runs, true};
  const bool hasStoredType = info.fields.size() == 1 && info.fields[0].name.empty() && info.size <= 1;
  const std::string& type = hasStoredType ? info.fields[0].type : info.canonicalTypeName;
  if (auto layout = builtinLayout(type.substr(0, type.rfind('*')))) return *layout;
  return structLayout(info).value_or(*builtinLayout("uchar"));
}

}  // namespace cl2cm::diff
