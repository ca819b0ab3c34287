#include "runtime_shim/core/code_store.h"

#include <sys/stat.h>

#include <algorithm>
#include <tuple>

#include "common/contract/reuse.h"
#include "common/contract/serialization.h"
#include "common/system/files.h"
#include "common/system/hash.h"
#include "common/system/installation.h"
#include "common/system/settings.h"
#include "runtime_shim/core/host_cpu.h"

namespace cl2cm::runtime {
namespace {

template <typename Result>
std::optional<Result> loadEntry(DiskCache& cache, const std::string& key) {
  try {
    const std::optional<std::string> bytes = cache.load(key);
    return bytes ? std::optional(decode<Result>(*bytes)) : std::nullopt;
  } catch (const DecodeError&) {
    return std::nullopt;
  }
}

bool includesAreUnchanged(const BuildResult& result) {
  const auto isSame = [](const SourceFile& file) { return support::readFile(file.name) == file.text; };
  return std::ranges::all_of(result.includedFiles, isSame) &&
         std::ranges::none_of(result.absentFiles, support::fileExists);
}

}  // namespace

CodeStore::CodeStore(std::span<const std::unique_ptr<Observer>> observers, Background& background)
    : observers_(observers), background_(background), hostCpu_(describeHostCpu().identity) {
  struct stat status{};
  hasCompiler_ = stat(support::compilerPath().c_str(), &status) == 0;
  identity_ = support::hashHex({support::version(), std::to_string(status.st_size),
                                std::to_string(status.st_mtim.tv_sec), std::to_string(status.st_mtim.tv_nsec)});
}

bool CodeStore::canBuild() const { return hasCompiler_ || !support::setting(support::Setting::Libraries).empty(); }

std::string CodeStore::buildKey(const BuildRequest& request) const {
  return support::hashHex({"build", identity_, encode(request)});
}

BuildResult CodeStore::findOrBuild(const BuildRequest& request) {
  const std::string key = buildKey(request);
  if (auto result = loadEntry<BuildResult>(cache_, key); result && includesAreUnchanged(*result))
    return std::move(*result);
  BuildResult result = compilers_.use([&](CompilerClient& compiler) { return compiler.build(request); });
  if (result.status == BuildStatus::Success) cache_.store(key, encode(result));
  return result;
}

std::shared_ptr<const BuiltProgram> CodeStore::tryBuild(BuildRequest request) {
  const uint64_t start = now();
  auto program = std::make_shared<BuiltProgram>();
  std::optional<BuildResult> fromLibrary = libraries_.findBuild(request);
  program->result = fromLibrary ? std::move(*fromLibrary) : findOrBuild(request);
  program->request = std::move(request);
  program->key = programKey(program->result.ir);
  for (const auto& observer : observers_) observer->programBuilt(*program, {start, now()});
  return program;
}

void CodeStore::addEquivalent(const BuildRequest& request, const BuiltProgram& program) {
  const std::string key = buildKey(request);
  if (KernelLibraries::isFromLibrary(program.result) || cache_.load(key)) return;
  BuildResult result = program.result;
  result.includedFiles.clear();
  result.absentFiles.clear();
  cache_.store(key, encode(result));
}

// A library holds no IR, so a variant that it lacks is compiled from the source.
BuiltProgram CodeStore::rebuild(const BuiltProgram& program) {
  BuiltProgram rebuilt{selfContained(program.request, program.result)};
  rebuilt.result = findOrBuild(rebuilt.request);
  if (rebuilt.result.status != BuildStatus::Success) throw Error{CL_INVALID_PROGRAM_EXECUTABLE, rebuilt.result.log};
  rebuilt.key = programKey(rebuilt.result.ir);
  return rebuilt;
}

std::string CodeStore::variantKey(const VariantRequest& request) const {
  return support::hashHex({"variant", identity_, hostCpu_, encode(request)});
}

std::optional<VariantResult> CodeStore::findCompiled(const BuiltProgram& program, const KernelSignature& kernel,
                                                     const Specialization& specialization, VariantTarget target) {
  if (KernelLibraries::isFromLibrary(program.result)) {
    if (auto result = libraries_.findVariant(program, kernel.name, specialization, target)) return result;
    if (hasCompiler_) return std::nullopt;
    throw Error{CL_INVALID_PROGRAM_EXECUTABLE,
                "no library has kernel " + kernel.name + " for this processor and launch (" +
                    describeVariant(kernel, specialization) +
                    "), and the compiler is not installed; build a library from `cl2cm run --record`"};
  }
  VariantRequest request = requestFor(program, kernel, specialization, std::move(target));
  if (request.target.effort == Effort::QuickIfLarge) {
    request.target.effort = Effort::Tuned;
    if (auto result = loadEntry<VariantResult>(cache_, variantKey(request))) return result;
    request.target.effort = Effort::QuickIfLarge;
  }
  return loadEntry<VariantResult>(cache_, variantKey(request));
}

VariantResult CodeStore::compile(const BuiltProgram& program, const KernelSignature& kernel,
                                 const Specialization& specialization, VariantTarget target) {
  if (auto result = findCompiled(program, kernel, specialization, target)) return std::move(*result);
  if (KernelLibraries::isFromLibrary(program.result))
    return compile(rebuild(program), kernel, specialization, std::move(target));
  VariantRequest request = requestFor(program, kernel, specialization, std::move(target));
  VariantResult result =
      compilers_.use([&](CompilerClient& compiler) { return compiler.compile(request, program.result.ir); });
  if (!result.succeeded) {
    throw Error{CL_OUT_OF_RESOURCES, "cannot compile kernel " + kernel.name + ":\n" + result.log, Cause::Uncompilable};
  }
  if (result.tuningTime == 0) request.target.effort = Effort::Tuned;
  cache_.store(variantKey(request), encode(result));
  return result;
}

VariantRequest CodeStore::requestFor(const BuiltProgram& program, const KernelSignature& kernel,
                                     const Specialization& specialization, VariantTarget target) const {
  if (target.gangCols == 0) std::tie(target.gangCols, target.gangRows) = forcedGang_;
  return {program.key, "", kernel.name, specialization, std::move(target)};
}

std::optional<std::string> CodeStore::recall(std::string_view topic) { return cache_.load(noteKey(topic)); }

void CodeStore::remember(std::string_view topic, std::string_view note) { cache_.store(noteKey(topic), note); }

std::string CodeStore::noteKey(std::string_view topic) const {
  return support::hashHex({"note", identity_, hostCpu_, topic});
}

}  // namespace cl2cm::runtime
