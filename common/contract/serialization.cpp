#include "common/contract/serialization.h"

#include <nlohmann/json.hpp>
#include <type_traits>
#include <utility>

#include "common/contract/compiler_protocol.h"

namespace cl2cm {
namespace {

using Json = nlohmann::json;

#define FIELD(name) visit(#name, value.name)
#define FIELDS(Type, ...)                               \
  template <typename Visitor>                           \
  void visitFields(Type& value, const Visitor& visit) { \
    __VA_ARGS__;                                        \
  }

FIELDS(ElementField, FIELD(name), FIELD(type), FIELD(offset), FIELD(count))
FIELDS(ArgInfo, FIELD(name), FIELD(typeName), FIELD(canonicalTypeName), FIELD(kind), FIELD(size), FIELD(typeQualifiers),
       FIELD(access), FIELD(imageType), FIELD(written), FIELD(boundsLoop), FIELD(fields), FIELD(holdsVariables))
FIELDS(PrintfFormat, FIELD(text))
FIELDS(KernelSignature, FIELD(name), FIELD(args), FIELD(attributes), FIELD(requiredLocalSize), FIELD(localBytes),
       FIELD(privateBytes), FIELD(observesGroup), FIELD(usesDoubles), FIELD(usesPrintf), FIELD(printfFormats),
       FIELD(followsPointers), FIELD(takesPartialGroups))
FIELDS(ArgSpecialization, FIELD(channelOrder), FIELD(channelType), FIELD(sampler), FIELD(localBytes), FIELD(aliasClass),
       FIELD(value))
FIELDS(Specialization, FIELD(localSize), FIELD(extentHint), FIELD(hasGlobalOffset), FIELD(large), FIELD(args),
       FIELD(hasPartialGroups))
FIELDS(SourceFile, FIELD(name), FIELD(text))
FIELDS(SourceUnit, FIELD(source), FIELD(options), FIELD(headers), FIELD(workingDirectory))
FIELDS(DeviceFeatures, FIELD(doubles))
FIELDS(BuildRequest, FIELD(units), FIELD(link), FIELD(features))
FIELDS(ProgramVariables, FIELD(size), FIELD(bytes), FIELD(pointers))
FIELDS(BuildResult, FIELD(status), FIELD(log), FIELD(ir), FIELD(kernels), FIELD(includedFiles), FIELD(absentFiles),
       FIELD(variables))
FIELDS(VariantTarget, FIELD(kind), FIELD(name), FIELD(gangCols), FIELD(gangRows), FIELD(maxGangsPerGroup),
       FIELD(flushesDenormals), FIELD(effort), FIELD(rival), FIELD(cm), FIELD(toolchain), FIELD(emulatorPrefix),
       FIELD(optimize))
FIELDS(VariantRequest, FIELD(programKey), FIELD(ir), FIELD(kernel), FIELD(specialization), FIELD(target))
FIELDS(VariantResult, FIELD(succeeded), FIELD(needsIr), FIELD(tuningTime), FIELD(rivals), FIELD(patience), FIELD(log),
       FIELD(code), FIELD(cm), FIELD(suitsJit))
FIELDS(Request, FIELD(build), FIELD(variant))
FIELDS(Reply, FIELD(build), FIELD(variant))

template <typename T>
concept Leaf = std::is_scalar_v<T> || std::is_same_v<T, std::string>;
template <typename T>
concept Optional = requires(T value) { value.has_value(); };
template <typename T>
concept Sequence = requires(T value) { value.begin(); };

template <typename T>
Json write(const T& value) {
  if constexpr (Leaf<T>) {
    return value;
  } else if constexpr (Optional<T>) {
    return value ? write(*value) : Json();
  } else if constexpr (Sequence<T>) {
    Json items = Json::array();
    for (const auto& item : value) items.push_back(write(item));
    return items;
  } else {
    Json fields = Json::object();
    visitFields(const_cast<T&>(value), [&](const char* name, const auto& field) {
      if (Json json = write(field); !json.is_null()) fields[name] = std::move(json);
    });
    return fields;
  }
}

template <typename T>
void read(const Json& json, T& value) {
  if constexpr (Leaf<T>) {
    json.get_to(value);
  } else if constexpr (Optional<T>) {
    if (!json.is_null()) read(json, value.emplace());
  } else if constexpr (Sequence<T>) {
    if constexpr (requires { value.resize(0); }) value.resize(json.size());
    if (!json.is_array() || json.size() != value.size()) throw DecodeError("expected an array of another length");
    for (size_t i = 0; i < value.size(); ++i) read(json[i], value[i]);
  } else {
    if (!json.is_object()) throw DecodeError("expected an object");
    visitFields(value, [&](const char* name, auto& field) {
      if (const auto found = json.find(name); found != json.end()) read(*found, field);
    });
  }
}

constexpr int kMaxDepth = 16;

// The library's reader recurses without a limit, so nesting is checked first. Indefinite lengths nest too, and we
// never write them.
void skipCborItem(std::string_view& bytes, int depth) {
  enum Major : uint8_t { kBytes = 2, kText, kArray, kMap, kTag };
  const auto take = [&](uint64_t count) {
    if (count > bytes.size()) throw DecodeError("truncated CBOR");
    return std::exchange(bytes, bytes.substr(count)).substr(0, count);
  };
  const auto head = static_cast<uint8_t>(take(1)[0]);
  const unsigned major = head >> 5;
  uint64_t count = head & 31;
  if (depth > kMaxDepth || major == kTag || count > 27) throw DecodeError("unexpected CBOR item");
  if (count >= 24) {
    for (const char byte : take(1u << (std::exchange(count, 0) - 24))) count = count << 8 | static_cast<uint8_t>(byte);
  }
  if (major == kBytes || major == kText) take(count);
  for (uint64_t i = 0; (major == kArray || major == kMap) && i < count; ++i) {
    skipCborItem(bytes, depth + 1);
    if (major == kMap) skipCborItem(bytes, depth + 1);
  }
}

Json parseCbor(std::string_view bytes) {
  std::string_view rest = bytes;
  skipCborItem(rest, 0);
  return Json::from_cbor(bytes);
}

Json parseText(std::string_view text) { return Json::parse(text); }

template <typename T>
T parseAs(Json (*parse)(std::string_view), std::string_view input) {
  try {
    T value;
    read(parse(input), value);
    return value;
  } catch (const Json::exception& error) {
    throw DecodeError(error.what());
  }
}

}  // namespace

template <typename T>
std::string encode(const T& value) {
  std::string bytes;
  Json::to_cbor(write(value), bytes);
  return bytes;
}

template <typename T>
T decode(std::string_view bytes) {
  return parseAs<T>(parseCbor, bytes);
}

template <typename T>
std::string toJson(const T& value) {
  return write(value).dump(-1, ' ', false, Json::error_handler_t::replace);
}

template <typename T>
T fromJson(std::string_view text) {
  return parseAs<T>(parseText, text);
}

#define INSTANTIATE(Type)                   \
  template std::string encode(const Type&); \
  template Type decode(std::string_view);   \
  template std::string toJson(const Type&); \
  template Type fromJson(std::string_view);

INSTANTIATE(KernelSignature)
INSTANTIATE(Specialization)
INSTANTIATE(SourceUnit)
INSTANTIATE(BuildRequest)
INSTANTIATE(BuildResult)
INSTANTIATE(VariantTarget)
INSTANTIATE(VariantRequest)
INSTANTIATE(VariantResult)
INSTANTIATE(Request)
INSTANTIATE(Reply)

}  // namespace cl2cm
