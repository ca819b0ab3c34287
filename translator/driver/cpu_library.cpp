#include "translator/driver/cpu_library.h"

#include <algorithm>
#include <bit>
#include <cctype>

#include "common/contract/reuse.h"
#include "translator/cpu/linker.h"
#include "translator/cpu_library/entry_points.h"
#include "translator/driver/build_units.h"
#include "translator/driver/cpu_variant.h"
#include "translator/driver/program.h"

namespace cl2cm::driver {
namespace {

// Indexed by cpu::Isa.
constexpr const char* kLevelNames[] = {"sse2", "sse4", "avx2", "avx512", "neon"};
// The runtime asks for local arguments in powers of two from here up.
constexpr uint32_t kLeastLocalBytes = 256;

bool isArm() { return cpu::findMachine("host")->isa == cpu::Isa::Neon; }

// Fastest first. "host" becomes a named level, as only those can be tested for on another machine.
std::vector<std::string> resolveLevels(std::vector<std::string> names) {
  if (names.empty())
    names = isArm() ? std::vector<std::string>{"neon"} : std::vector<std::string>{"sse4", "avx2", "avx512"};
  std::vector<std::string> levels;
  for (int isa = std::size(kLevelNames) - 1; isa >= 0; --isa) {
    const auto isThis = [&](const std::string& name) { return cpu::findMachine(name).value().isa == cpu::Isa(isa); };
    if (std::ranges::any_of(names, isThis)) levels.emplace_back(kLevelNames[isa]);
  }
  if (std::ranges::any_of(levels, [](const std::string& level) { return (level == "neon") != isArm(); })) {
    throw InputError("error: a library can only be built for this machine's architecture");
  }
  return levels;
}

// What serves every launch with the same local size, image formats, samplers and local arguments.
Specialization generalize(const KernelSignature& kernel, Specialization specialization) {
  specialization.hasGlobalOffset = specialization.large = true;
  specialization.extentHint[0] = kMaxExtentHint;
  std::optional<uint32_t> firstMemory;
  for (uint32_t i = 0; i < kernel.args.size(); ++i) {
    specialization.args[i].value.reset();
    const ArgKind kind = kernel.args[i].kind;
    if (kind != ArgKind::GlobalBuffer && kind != ArgKind::ConstantBuffer && kind != ArgKind::Image) continue;
    if (!firstMemory) firstMemory = i;
    specialization.args[i].aliasClass = *firstMemory;
  }
  return specialization;
}

std::string prefixOf(std::string name) {
  name = name.substr(0, name.find('.'));
  if (name.starts_with("lib") && name.size() > 3) name.erase(0, 3);
  std::ranges::replace_if(name, [](unsigned char character) { return !std::isalnum(character); }, '_');
  return name.empty() || std::isdigit(static_cast<unsigned char>(name[0])) ? "cl" + name : name;
}

class Builder {
 public:
  explicit Builder(const LibraryOptions& options) : options_(options), levels_(resolveLevels(options.levels)) {}

  std::string addProgram(library::StoredProgram program) { return manifest_.add(std::move(program)); }

  // Compiles the variant and its general form for each level.
  void addKernel(const std::string& programKey, const ir::Module& module, const KernelChoice& choice,
                 library::EntryPoint* entry = nullptr) {
    const KernelSignature* kernel = module.findKernel(choice.name);
    if (!kernel || kernel->args.size() != choice.specialization.args.size()) {
      throw InputError("error: the recording does not fit kernel '" + choice.name + "'");
    }
    for (const Specialization& specialization : {choice.specialization, generalize(*kernel, choice.specialization)}) {
      for (const std::string& level : levels_) {
        VariantRequest request{programKey, "", choice.name, specialization, options_.target};
        request.target.kind = TargetKind::Cpu;
        request.target.name = level;
        if (!manifest_.has(request)) addVariant(module, request, entry);
      }
    }
  }

  std::string link(std::span<const library::EntryPoint> entries) {
    const std::string definitions = library::printDefinitions(entries, library::encodeLibrary(manifest_));
    objects_.push_back(compiler_.generatorFor(isArm() ? "neon" : "sse2").assemble(definitions));
    if (!entries.empty()) objects_.emplace_back(library::callSupportObject());
    return cpu::linkSharedObject(objects_, std::array<std::string, 2>{"-Bsymbolic", "--soname=" + options_.fileName});
  }

 private:
  // The runtime loads a variant as a shared object of its own, and the C functions need it linked with them.
  void addVariant(const ir::Module& module, const VariantRequest& request, library::EntryPoint* entry) {
    manifest_.add(library::StoredVariant{request, compiler_.sharedObject(module, request).code});
    if (!entry) return;
    const std::string symbol = "cl2cm_code" + std::to_string(objects_.size());
    objects_.push_back(compiler_.object(module, request, symbol));
    entry->variants.push_back({symbol, cpu::findMachine(request.target.name)->isa, request.specialization});
  }

  const LibraryOptions& options_;
  std::vector<std::string> levels_;
  CpuCompiler compiler_;
  library::Manifest manifest_;
  std::vector<std::string> objects_;
};

}  // namespace

CpuLibrary libraryOfProgram(library::StoredProgram program, const ir::Module& module, std::vector<KernelChoice> kernels,
                            const LibraryOptions& options) {
  Builder builder(options);
  const ProgramVariables variables = program.result.variables;
  const std::string key = builder.addProgram(std::move(program));
  const std::string prefix = prefixOf(options.fileName);
  std::vector<library::EntryPoint> entries;
  for (KernelChoice& choice : kernels) {
    for (ArgSpecialization& arg : choice.specialization.args) {
      if (arg.localBytes) arg.localBytes = std::bit_ceil(std::max(arg.localBytes, kLeastLocalBytes));
    }
    entries.push_back({prefix + "_" + choice.name, *module.findKernel(choice.name)});
    builder.addKernel(key, module, choice, &entries.back());
  }
  return {builder.link(entries), library::printHeader(prefix, entries, variables)};
}

CpuLibrary libraryOfRecording(const library::Manifest& recording, const LibraryOptions& options) {
  if (recording.programs.empty()) throw InputError("error: the recording holds no program");
  Builder builder(options);
  for (const auto& [recordedKey, program] : recording.programs) {
    ir::Module module;
    BuildResult result = buildUnits(selfContained(program.request, program.result), module);
    if (result.status != BuildStatus::Success) throw InputError(result.log);
    result.includedFiles = program.result.includedFiles;
    const std::string key = builder.addProgram({program.request, std::move(result)});
    for (const auto& [unused, variant] : recording.variants) {
      const VariantRequest& request = variant.request;
      if (request.programKey == recordedKey) builder.addKernel(key, module, {request.kernel, request.specialization});
    }
  }
  return {builder.link({})};
}

}  // namespace cl2cm::driver
