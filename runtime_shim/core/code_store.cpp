#include "runtime_shim/core/code_store.h"

#include <sys/stat.h>

#include <algorithm>
#include <bit>
#include <cstdio>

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

CodeStore::CodeStore(std::span<const std::unique_ptr<Observer>> observers)
    : observers_(observers), hostCpu_(describeHostCpu().identity) {
  struct stat status{};
  hasCompiler_ = stat(support::compilerPath().c_str(), &status) == 0;
  identity_ = support::hashHex({support::version(), std::to_string(status.st_size),
                                std::to_string(status.st_mtim.tv_sec), std::to_string(status.st_mtim.tv_nsec)});

  const std::string gang = support::setting(support::Setting::Gang);
  if (gang.empty()) return;
  gangRows_ = 1;
  if (std::sscanf(gang.c_str(), "%4ux%4u", &gangCols_, &gangRows_) < 1 || !std::has_single_bit(gangCols_ * gangRows_)) {
    support::warn("ignoring CL2CM_GANG=" + gang + ": expected powers of two, as in 16 or 16x4");
    gangCols_ = gangRows_ = 0;
  }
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

std::shared_ptr<const BuiltProgram> CodeStore::build(BuildRequest request) {
  std::shared_ptr<const BuiltProgram> program = tryBuild(std::move(request));
  if (program->result.status != BuildStatus::Success) throw Error{CL_BUILD_PROGRAM_FAILURE, program->result.log};
  return program;
}

// A library holds no IR, so a variant that it lacks is compiled from the source.
BuiltProgram CodeStore::rebuild(const BuiltProgram& program, const KernelSignature& kernel,
                                const Specialization& specialization) {
  if (!hasCompiler_) {
    throw Error{CL_INVALID_PROGRAM_EXECUTABLE,
                "no library has kernel " + kernel.name + " for this processor and launch (" +
                    describeVariant(kernel, specialization) +
                    "), and the compiler is not installed; build a library from `cl2cm run --record`"};
  }
  BuiltProgram rebuilt{selfContained(program.request, program.result)};
  rebuilt.result = findOrBuild(rebuilt.request);
  if (rebuilt.result.status != BuildStatus::Success) throw Error{CL_INVALID_PROGRAM_EXECUTABLE, rebuilt.result.log};
  rebuilt.key = programKey(rebuilt.result.ir);
  return rebuilt;
}

VariantResult CodeStore::compile(const BuiltProgram& program, const KernelSignature& kernel,
                                 const Specialization& specialization, VariantTarget target) {
  if (target.gangCols == 0) {
    target.gangCols = gangCols_;
    target.gangRows = gangRows_;
  }
  if (KernelLibraries::isFromLibrary(program.result)) {
    if (auto result = libraries_.findVariant(program, kernel.name, specialization, target)) return std::move(*result);
    return compile(rebuild(program, kernel, specialization), kernel, specialization, std::move(target));
  }
  const VariantRequest request{program.key, "", kernel.name, specialization, std::move(target)};
  const std::string key = support::hashHex({"variant", identity_, hostCpu_, encode(request)});
  if (auto result = loadEntry<VariantResult>(cache_, key)) return std::move(*result);
  VariantResult result =
      compilers_.use([&](CompilerClient& compiler) { return compiler.compile(request, program.result.ir); });
  if (!result.succeeded) throw Error{CL_OUT_OF_RESOURCES, "cannot compile kernel " + kernel.name + ":\n" + result.log};
  cache_.store(key, encode(result));
  return result;
}

std::string CodeStore::cached(std::string_view name, const std::function<std::string()>& make) {
  const std::string key = support::hashHex({"other", identity_, hostCpu_, name});
  if (std::optional<std::string> value = cache_.load(key)) return std::move(*value);
  std::string value = make();
  cache_.store(key, value);
  return value;
}

}  // namespace cl2cm::runtime
