#include "runtime_shim/core/kernel_libraries.h"

#include <fmt/format.h>

#include <algorithm>
#include <cerrno>
#include <cstring>

#include "common/contract/cl_names.h"
#include "common/contract/reuse.h"
#include "common/contract/serialization.h"
#include "common/manifest/source_match.h"
#include "common/system/files.h"
#include "common/system/settings.h"
#include "common/variants/variant_policy.h"
#include "runtime_shim/core/fork_safety.h"

namespace cl2cm::runtime {
namespace {

constexpr std::string_view kStandInPrefix = "library ";

// The levels that may run here, slowest first. One that was asked for is the limit.
std::vector<std::string_view> usableLevels(std::string_view asked) {
#if defined(__x86_64__)
  std::vector<std::string_view> levels{"sse2"};
  if (__builtin_cpu_supports("x86-64-v2")) levels.emplace_back("sse4");
  if (__builtin_cpu_supports("x86-64-v3")) levels.emplace_back("avx2");
  if (__builtin_cpu_supports("x86-64-v4")) levels.emplace_back("avx512");
#else
  std::vector<std::string_view> levels{"neon"};
#endif
  levels.resize(std::min<size_t>(levels.size(), std::ranges::find(levels, asked) - levels.begin() + 1));
  return levels;
}

}  // namespace

KernelLibraries::KernelLibraries() {
  const std::string list = support::setting(support::Setting::Libraries);
  for (size_t begin = 0, end = 0; begin < list.size(); begin = end + 1) {
    end = std::min(list.find(':', begin), list.size());
    const std::string path = list.substr(begin, end - begin);
    if (path.empty()) continue;
    try {
      const std::optional<std::string> bytes = support::readFile(path);
      if (!bytes) throw DecodeError(std::strerror(errno));
      manifests_.push_back(std::make_shared<library::Manifest>(library::decodeLibrary(*bytes)));
    } catch (const DecodeError& error) {
      support::warn("ignoring the kernel library " + path + ": " + error.what());
    }
  }
}

KernelLibraries::Manifests KernelLibraries::manifests() const {
  const std::lock_guard lock(globalMutex(GlobalLock::ObjectState));
  return manifests_;
}

std::optional<std::vector<SourceUnit>> KernelLibraries::open(std::string_view bytes) {
  std::shared_ptr<const library::Manifest> manifest;
  try {
    manifest = std::make_shared<library::Manifest>(library::decodeLibrary(bytes));
  } catch (const DecodeError&) {
    return std::nullopt;
  }
  const auto isLinked = [](const auto& entry) { return entry.second.request.link; };
  if (std::ranges::count_if(manifest->programs, isLinked) != 1) return std::nullopt;
  const library::StoredProgram& program = std::ranges::find_if(manifest->programs, isLinked)->second;

  const auto isSame = [&](const auto& other) {
    const auto sameKey = [](const auto& a, const auto& b) { return a.first == b.first; };
    return std::ranges::equal(other->programs, manifest->programs, sameKey) &&
           std::ranges::equal(other->variants, manifest->variants, sameKey);
  };
  const std::lock_guard lock(globalMutex(GlobalLock::ObjectState));
  if (std::ranges::none_of(manifests_, isSame)) manifests_.push_back(manifest);
  return selfContained(program.request, program.result).units;
}

std::optional<BuildResult> KernelLibraries::findBuild(const BuildRequest& request) const {
  for (const auto& manifest : manifests()) {
    for (const auto& [key, program] : manifest->programs) {
      if (!library::isSameProgram(program, request)) continue;
      BuildResult result = program.result;
      result.ir = std::string(kStandInPrefix) + key;
      return result;
    }
  }
  return std::nullopt;
}

bool KernelLibraries::isFromLibrary(const BuildResult& result) { return result.ir.starts_with(kStandInPrefix); }

std::optional<VariantResult> KernelLibraries::findVariant(const BuiltProgram& program, const std::string& kernel,
                                                          const Specialization& specialization,
                                                          const VariantTarget& target) const {
  if (target.kind != TargetKind::Cpu) return std::nullopt;
  const std::vector<std::string_view> levels = usableLevels(target.name);
  const BuildRequest request = selfContained(program.request, program.result);
  const library::StoredVariant* best = nullptr;
  std::pair<unsigned, ptrdiff_t> bestRank;
  // Several libraries may hold the program, each with other variants.
  for (const auto& manifest : manifests()) {
    std::map<std::string, bool> isSame;
    for (const auto& [key, variant] : manifest->variants) {
      const VariantRequest& have = variant.request;
      const auto level = std::ranges::find(levels, have.target.name);
      if (have.kernel != kernel || level == levels.end()) continue;
      const auto [entry, isNew] = isSame.try_emplace(have.programKey);
      if (isNew) entry->second = library::isSameProgram(manifest->programs.at(have.programKey), request);
      if (!entry->second || !serves(have.specialization, specialization)) continue;
      const std::pair rank(generality(have.specialization, specialization), levels.end() - level);
      if (best && bestRank <= rank) continue;
      best = &variant;
      bestRank = rank;
    }
  }
  if (!best) return std::nullopt;
  return VariantResult{.succeeded = true, .code = best->code};
}

std::string describeVariant(const KernelSignature& kernel, const Specialization& specialization) {
  const auto [x, y, z] = specialization.localSize;
  std::string text = kernel.observesGroup ? fmt::format("local size {},{},{}", x, y, z) : "any local size";
  for (size_t i = 0; i < kernel.args.size(); ++i) {
    const ArgSpecialization& arg = specialization.args[i];
    const std::string name = ", " + kernel.args[i].name;
    if (arg.channelOrder)
      text += name + " as " + channelOrderName(arg.channelOrder) + "/" + channelTypeName(arg.channelType);
    if (arg.sampler) text += name + " as " + samplerName(arg.sampler);
    if (arg.localBytes) text += name + " of " + std::to_string(arg.localBytes) + " bytes";
  }
  return text;
}

}  // namespace cl2cm::runtime
