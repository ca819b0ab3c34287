#include "common/survey/survey_protocol.h"

#include <type_traits>

#include "common/storage/container.h"

// Both sides are one installation on one machine, so the fields go in order, as they lie in memory.
namespace cl2cm::survey {
namespace {

template <typename T, typename Visit>
void visitFields(T& x, Visit visit) {
  using Type = std::remove_const_t<T>;
  if constexpr (std::is_same_v<Type, SketchedArgument>) {
    visit(x.bytes, x.size, x.extensible, x.sampler, x.channelOrder, x.channelType, x.extent, x.rowPitch);
  } else if constexpr (std::is_same_v<Type, Sketch>) {
    visit(x.workDim, x.globalSize, x.globalOffset, x.localSize, x.args);
  } else if constexpr (std::is_same_v<Type, KernelTraits>) {
    visit(x.inexactFunctions, x.storesRoundedFloats, x.dimensions, x.slots);
  } else if constexpr (std::is_same_v<Type, Roles>) {
    visit(x.bounds, x.totals, x.subtracted, x.pitches, x.divisors, x.tripCounts, x.addresses, x.conditions,
          x.imageKinds);
  } else if constexpr (std::is_same_v<Type, Trial>) {
    visit(x.fault, x.blamed, x.progress, x.steps, x.roles, x.reach, x.memory);
  } else if constexpr (std::is_same_v<Type, Hindrance>) {
    visit(x.place, x.source, x.what, x.advice);
  } else if constexpr (std::is_same_v<Type, PlanReport>) {
    visit(x.plan, x.hindrances, x.hasTwoVersions, x.interiorShare);
  } else if constexpr (std::is_same_v<Type, Inquiry>) {
    visit(x.question, x.programId, x.program, x.kernel, x.launch, x.shake, x.specialization, x.backend, x.rival,
          x.countsSpills);
  } else {
    visit(x.failure, x.traits, x.footprint, x.trial, x.plan);
  }
}

template <typename T>
concept Optional = requires(T value) { value.has_value(); };
template <typename T>
concept List = requires(T value) { value.emplace_back(); };

template <typename T>
void write(std::string& bytes, const T& value) {
  if constexpr (std::is_same_v<T, std::string>) {
    storage::appendPart(bytes, value);
  } else if constexpr (std::is_trivially_copyable_v<T>) {
    storage::appendPart(bytes, {reinterpret_cast<const char*>(&value), sizeof value});
  } else if constexpr (Optional<T>) {
    write(bytes, value.has_value());
    if (value) write(bytes, *value);
  } else if constexpr (List<T>) {
    write(bytes, value.size());
    for (const auto& element : value) write(bytes, element);
  } else {
    visitFields(value, [&](const auto&... fields) { (write(bytes, fields), ...); });
  }
}

template <typename T>
T read(std::string_view& bytes) {
  T value{};
  if constexpr (std::is_same_v<T, std::string>) {
    value = storage::takePart(bytes);
  } else if constexpr (std::is_trivially_copyable_v<T>) {
    storage::takePart(bytes).copy(reinterpret_cast<char*>(&value), sizeof value);
  } else if constexpr (Optional<T>) {
    if (read<bool>(bytes)) value = read<typename T::value_type>(bytes);
  } else if constexpr (List<T>) {
    for (auto count = read<size_t>(bytes); count > 0; --count) value.push_back(read<typename T::value_type>(bytes));
  } else {
    visitFields(value, [&]<typename... Field>(Field&... fields) { ((fields = read<Field>(bytes)), ...); });
  }
  return value;
}

template <typename T>
std::string encodeWhole(const T& value) {
  std::string bytes;
  write(bytes, value);
  return bytes;
}

}  // namespace

std::string formatPlan(const PlanReport& report, const std::string& localSize, const std::string& interior) {
  std::string text = "  plan: " + report.plan + "\n  local size: " + localSize + "\n";
  if (!interior.empty()) text += "  interior version: " + interior + "\n";
  if (report.hindrances.empty()) text += "  no line gathers, diverges or spills much\n";
  const Hindrance* previous = nullptr;
  for (const Hindrance& hindrance : report.hindrances) {
    if (!hindrance.place.empty() && (!previous || previous->place != hindrance.place)) {
      text += "  " + hindrance.place + ": " + hindrance.source + "\n";
    }
    text += "    " + hindrance.what + "\n";
    if (!hindrance.advice.empty()) text += "      to improve: " + hindrance.advice + "\n";
    previous = &hindrance;
  }
  return text;
}

std::string encodeInquiry(const Inquiry& request) { return encodeWhole(request); }
Inquiry decodeInquiry(std::string_view bytes) { return read<Inquiry>(bytes); }
std::string encodeAnswer(const Answer& reply) { return encodeWhole(reply); }
Answer decodeAnswer(std::string_view bytes) { return read<Answer>(bytes); }

}  // namespace cl2cm::survey
