#include "tools/check/given_arguments.h"

#include <strings.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <ranges>
#include <stdexcept>

#include "common/contract/cl_names.h"
#include "common/contract/image_formats.h"

namespace cl2cm::check {
namespace {

struct Malformed {};

constexpr uint64_t kMaxCount = uint64_t{1} << 30;
constexpr uint64_t kMaxImageExtent = 16384;

std::vector<std::string> split(std::string_view text, std::string_view separator) {
  std::vector<std::string> parts;
  for (const auto part : std::views::split(text, separator)) parts.emplace_back(part.begin(), part.end());
  return parts;
}

template <typename Number, typename... Base>
Number parse(std::string_view text, Base... base) {
  Number number{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number, base...);
  if (error != std::errc() || end != text.data() + text.size()) throw Malformed{};
  return number;
}

uint64_t parseCount(std::string_view text, uint64_t most) {
  const auto count = parse<uint64_t>(text);
  if (count == 0 || count > most) throw Malformed{};
  return count;
}

uint64_t parseScalar(std::string_view text, const survey::Slot& slot) {
  if (slot.isFloat) {
    if (text.ends_with('f') && !text.ends_with("inf")) text.remove_suffix(1);
    return toBits(parse<double>(text), {.kind = diff::NumberKind::Float, .bytes = slot.bytes});
  }
  const unsigned unused = 64 - 8 * slot.bytes;
  if (text.starts_with('-')) {
    const auto number = parse<int64_t>(text);
    if (number < INT64_MIN >> unused) throw Malformed{};
    return number;
  }
  const uint64_t number = text.starts_with("0x") ? parse<uint64_t>(text.substr(2), 16) : parse<uint64_t>(text);
  if (number > UINT64_MAX >> unused) throw Malformed{};
  return number;
}

std::string parseValue(const std::string& text, const ArgInfo& arg, size_t index, const survey::KernelTraits& traits) {
  std::vector<survey::Slot> slots = traits.slots;
  std::erase_if(slots, [&](const survey::Slot& slot) { return slot.argument != index; });
  const std::vector<std::string> numbers = split(text, ",");
  if (numbers.size() != 1 && numbers.size() != slots.size()) throw Malformed{};
  std::string bytes(arg.size, '\0');
  for (size_t i = 0; i < slots.size(); ++i) {
    const uint64_t bits = parseScalar(numbers[i % numbers.size()], slots[i]);
    bytes.replace(slots[i].offset, slots[i].bytes, reinterpret_cast<const char*>(&bits), slots[i].bytes);
  }
  return bytes;
}

bool isNamed(const std::string& constant, const std::string& word) {
  return strcasecmp(constant.c_str(), word.c_str()) == 0 || strcasecmp(constant.c_str(), ("CL_" + word).c_str()) == 0;
}

void parseFormat(const std::vector<std::string>& words, GivenArgument& given) {
  for (const uint32_t order : kChannelOrders) {
    for (uint32_t type = kSnormInt8; type <= kFloat; ++type) {
      if (!isNamed(channelOrderName(order), words[0]) || !isNamed(channelTypeName(type), words[1])) continue;
      if (!isSupportedImageFormat(order, type)) continue;
      given.channelOrder = order;
      given.channelType = type;
      return;
    }
  }
  throw Malformed{};
}

uint32_t parseSampler(const std::string& text) {
  constexpr std::pair<std::string_view, uint32_t> kWords[] = {{"none", 0},
                                                              {"clamp_to_edge", kSamplerClampToEdge},
                                                              {"clamp", kSamplerClamp},
                                                              {"repeat", kSamplerRepeat},
                                                              {"nearest", 0},
                                                              {"mirrored_repeat", kSamplerMirroredRepeat},
                                                              {"linear", kSamplerLinear},
                                                              {"normalized", kSamplerNormalized}};
  uint32_t bits = 0;
  for (const std::string& word : split(text, ",")) {
    const auto* known = std::ranges::find(kWords, word, &std::pair<std::string_view, uint32_t>::first);
    if (known == std::end(kWords)) throw Malformed{};
    bits |= known->second;
  }
  return bits & kSamplerLinear ? bits : bits | kSamplerNearest;
}

void parseMemoryPart(const std::string& part, bool isImage, GivenArgument& given) {
  if (const std::vector<std::string> ends = split(part, ".."); ends.size() == 2) {
    given.filling = {Filling::Kind::Range, parse<double>(ends[0]), parse<double>(ends[1])};
    if (!(given.filling->low <= given.filling->high) || std::isinf(given.filling->high - given.filling->low))
      throw Malformed{};
  } else if (part == "zeros" || part == "indices" || part == "rising") {
    given.filling = {part == "zeros"    ? Filling::Kind::Range
                     : part == "rising" ? Filling::Kind::Rising
                                        : Filling::Kind::Indices};
  } else if (!isImage) {
    given.count = parseCount(part, kMaxCount);
  } else if (const std::vector<std::string> words = split(part, ","); words.size() == 2) {
    parseFormat(words, given);
  } else {
    const std::vector<std::string> sizes = split(part, "x");
    if (sizes.empty() || sizes.size() > 3) throw Malformed{};
    given.extent = {1, 1, 1};
    for (size_t i = 0; i < sizes.size(); ++i) (*given.extent)[i] = parseCount(sizes[i], kMaxImageExtent);
  }
}

std::string formsOf(const ArgInfo& arg) {
  switch (arg.kind) {
    case ArgKind::Value:
      return "a number of type " + arg.typeName + ", or one for each of its parts with commas between";
    case ArgKind::Sampler: return "ADDRESSING,FILTER[,normalized]";
    case ArgKind::LocalBuffer: return "a size in bytes";
    case ArgKind::Image: return "a .png or .npy file, ORDER,TYPE, WIDTHxHEIGHT or LOW..HIGH";
    default: return "a .npy or .png file, a number of elements, LOW..HIGH, zeros, indices or rising";
  }
}

}  // namespace

void parseArgument(const std::string& text, const KernelSignature& kernel, size_t index,
                   const survey::KernelTraits& traits, GivenArgument& given) {
  const ArgInfo& arg = kernel.args[index];
  try {
    if (text.empty()) throw Malformed{};
    if (arg.kind == ArgKind::Value) {
      given.value = parseValue(text, arg, index, traits);
    } else if (arg.kind == ArgKind::Sampler) {
      given.sampler = parseSampler(text);
    } else if (arg.kind == ArgKind::LocalBuffer) {
      given.count = parseCount(text, kCmMaxSlmBytes);
    } else if (namesDataFile(text)) {
      given.file = readDataFile(text);
    } else {
      for (const std::string& part : split(text, ":")) parseMemoryPart(part, arg.kind == ArgKind::Image, given);
    }
  } catch (const Malformed&) {
    throw std::runtime_error("--arg " + arg.name + " takes " + formsOf(arg) + ", and got '" + text + "'");
  }
}

void assumeContract(const CmContract& contract, const KernelSignature& kernel, Given& given) {
  const Specialization& assumed = contract.assumes;
  if (given.localSize.empty() && kernel.observesGroup && assumed.localSize[0] != 0) {
    given.localSize.assign(assumed.localSize.begin(), assumed.localSize.end());
  }
  for (size_t i = 0; i < std::min(assumed.args.size(), kernel.args.size()); ++i) {
    const ArgSpecialization& facts = assumed.args[i];
    GivenArgument& arg = given.args[i];
    if (arg.channelOrder == 0)
      std::tie(arg.channelOrder, arg.channelType) = std::pair(facts.channelOrder, facts.channelType);
    if (arg.sampler == 0) arg.sampler = facts.sampler;
    if (!arg.count && facts.localBytes != 0) arg.count = facts.localBytes;
    if (!arg.value && facts.value && kernel.args[i].size <= sizeof *facts.value) {
      arg.value.emplace(reinterpret_cast<const char*>(&*facts.value), kernel.args[i].size);
    }
  }
}

std::string argumentUsage(const ArgInfo& arg) {
  const char* form = arg.kind == ArgKind::Value         ? "NUMBER"
                     : arg.kind == ArgKind::LocalBuffer ? "BYTES"
                     : arg.kind == ArgKind::Image       ? "WIDTHxHEIGHT"
                                                        : "FILE.npy";
  return "--arg " + arg.name + "=" + form;
}

}  // namespace cl2cm::check
