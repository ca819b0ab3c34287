#include "translator/driver/cm_variant.h"

#include <fmt/format.h>

#include <climits>
#include <span>
#include <utility>

#include "common/system/settings.h"
#include "translator/devices/gpus.h"
#include "translator/driver/cm_form.h"
#include "translator/driver/program.h"
#include "translator/gpu/emulator_compiler.h"
#include "translator/ir/error.h"

namespace cl2cm::driver {
namespace {

// What code for GPUs counts on when it shares volatile local memory without a barrier.
constexpr unsigned kUsualLockStep = 32;

void warnOfNarrowLockStep(const cm::KernelSummary& kernel) {
  const unsigned lanes = kernel.gang.lanes();
  if (kernel.lockStep != cm::LockStep::AcrossThreads || lanes >= kUsualLockStep) return;
  support::warn(
      fmt::format("warning: kernel {} shares volatile local memory, but only {} work-items are in lock-step; it is "
                  "wrong if it counts on more",
                  kernel.signature.name, lanes));
}

GpuTarget gpuOf(const VariantTarget& target) {
  const GpuTarget* gpu = findGpuTarget(target.name);
  if (gpu == nullptr) throw InputError("error: '" + target.name + "' is no GPU that cl2cm knows");
  GpuTarget exact = *gpu;
  if (target.name != gpu->name) exact.exactDevice = std::string_view(target.name).substr(gpu->name.size() + 1);
  return exact;
}

cm::LoweredKernel lowerForReaders(const ir::Module& program, const KernelChoice& kernel, const VariantTarget& target) {
  passes::PassOptions options =
      passOptions(target.name.empty() ? devices::intelGpu() : devices::deviceOf(gpuOf(target)), target);
  options.forReaders = true;
  // Emulators stand in for no GPU in particular, and their CM should run on each.
  options.device.hasSampler &= target.kind == TargetKind::GpuBinary || target.kind == TargetKind::CmText;
  if (kernel.tile[0] != 0) options.forcedGang = {kernel.tile[0], std::max(1U, kernel.tile[1])};
  return lowerInBestForm(program, kernel.name, kernel.specialization, options);
}

// The planner cannot foresee whole blocks and unrolled loops. The back end needs a few registers for its
// temporaries and payloads. Whether one of the narrowest tiles spills is left to it. Text gets more room, as no compile
// follows that would find a spill.
bool isLikelyToSpill(const cm::LoweredKernel& kernel, TargetKind kind) {
  constexpr unsigned kNarrowest = 16;
  const unsigned sixteenths = kind == TargetKind::CmText ? 12 : 15;
  return 16 * kernel.peakBytes > sixteenths * kernel.simd.options.device.registerFileBytes() &&
         kernel.lockStep == cm::LockStep::Unneeded && kernel.simd.plan.gang.lanes() > kNarrowest;
}

// A kernel's tile, which is halved until the kernel fits the registers. Only that kernel is lowered again.
class TileFitter {
 public:
  TileFitter(const ir::Module& program, KernelChoice kernel, const VariantTarget& target)
      : program_(program),
        kernel_(std::move(kernel)),
        target_(target),
        isFree_(kernel_.tile[0] == 0 && target.gangCols == 0) {}

  // A tile that nobody has chosen is narrowed on an estimate.
  cm::LoweredKernel lower() {
    for (;;) {
      try {
        cm::LoweredKernel lowered = lowerForReaders(program_, kernel_, target_);
        gang_ = lowered.simd.plan.gang;
        if (!isFree_ || !isLikelyToSpill(lowered, target_.kind) || !narrow()) return lowered;
      } catch (const cm::TileTooLarge& error) {
        gang_ = error.gang;
        if (!isFree_ || error.lockStep != cm::LockStep::Unneeded || !narrow()) throw;
      }
    }
  }

  // False if the last attempt at that has changed nothing.
  bool narrow() {
    if (gang_.lanes() >= tooMany_) return false;
    tooMany_ = gang_.lanes();
    kernel_.tile =
        gang_.rows > 1 ? std::array{gang_.cols, gang_.rows / 2} : std::array{std::max(1U, gang_.cols / 2), 1U};
    return true;
  }

  // The last resort. False if it has been taken already.
  bool spillToSlm() { return !std::exchange(spillsToSlm_, true); }
  bool spillsToSlm() const { return spillsToSlm_; }

  // Returns to a tile, which is then kept.
  void restore(std::array<unsigned, 2> tile) {
    kernel_.tile = tile;
    tooMany_ = 0;
  }

  const KernelChoice& choice() const { return kernel_; }

 private:
  const ir::Module& program_;
  KernelChoice kernel_;
  const VariantTarget& target_;
  bool isFree_;
  bool spillsToSlm_ = false;
  analysis::GangShape gang_;
  unsigned tooMany_ = UINT_MAX;
};

std::vector<TileFitter> fittersFor(const ir::Module& program, const std::vector<KernelChoice>& kernels,
                                   const VariantTarget& target) {
  std::vector<TileFitter> fitters;
  for (const KernelChoice& kernel : kernels) fitters.emplace_back(program, kernel, target);
  return fitters;
}

cm::Translation translateAll(const ir::Module& program, std::span<TileFitter> fitters, const VariantTarget& target,
                             cm::TranslateOptions form) try {
  form.flushesDenormals = target.flushesDenormals;
  std::vector<cm::LoweredKernel> lowered;
  for (TileFitter& fitter : fitters) lowered.push_back(fitter.lower());
  return cm::translate(std::move(lowered), form);
} catch (const ir::CompileError& error) {
  throw InputError(error.describe(program));
}

[[noreturn]] void refuseSpill(const std::string& kernel, const std::string& remedy) {
  throw support::ToolchainError(
      "kernel " + kernel +
      " spills registers that SLM cannot hold, and CmDevice has no spill space for a binary that ocloc made; " +
      remedy);
}

std::string noteOfSlmSpills(const std::string& kernel) {
  return "kernel " + kernel + " does not fit the registers, so it keeps values in SLM";
}

// Whether a kernel of this binary should be tried again, as it now has a narrower tile or spills to SLM.
bool makesRoom(TileFitter& fitter, const cm::KernelSummary& kernel, const toolchain::GpuBinary& binary) {
  const std::string& name = kernel.contract.kernel;
  if (!binary.lacksSpillSpace(name)) {
    // Below a register's worth of lanes, a narrower thread wastes more than spills cost.
    return binary.spillingIntoScratch.contains(name) && kernel.lockStep == cm::LockStep::Unneeded &&
           4 * kernel.gang.lanes() > kernel.device.registerBytes && fitter.narrow();
  }
  if (!fitter.narrow() && !fitter.spillToSlm())
    refuseSpill(kernel.signature.name,
                fmt::format("its threads cannot have fewer work-items than {}", kernel.gang.lanes()));
  return true;
}

}  // namespace

cm::Translation translateToCm(const ir::Module& program, const std::vector<KernelChoice>& kernels,
                              const VariantTarget& target, cm::TranslateOptions form) {
  std::vector<TileFitter> fitters = fittersFor(program, kernels, target);
  cm::Translation translation = translateAll(program, fitters, target, form);
  std::ranges::for_each(translation.kernels, warnOfNarrowLockStep);
  return translation;
}

GpuProgram compileCmForGpu(CmSource source, const GpuTarget& gpu) {
  toolchain::GpuBinary binary = toolchain::compileForGpu(source, gpu, {.wantsAssembly = true});
  std::vector<std::string> notes;
  for (const CmContract& contract : source.contracts) {
    if (binary.lacksSpillSpace(contract.kernel)) notes.push_back(noteOfSlmSpills(contract.kernel));
  }
  if (!notes.empty()) binary = toolchain::compileForGpu(source, gpu, {.wantsAssembly = true, .spillsToSlm = true});
  for (const CmContract& contract : source.contracts) {
    if (binary.lacksSpillSpace(contract.kernel)) refuseSpill(contract.kernel, "give a thread fewer work-items");
  }
  return {std::move(source), std::move(binary), std::move(notes)};
}

GpuProgram compileKernelsForGpu(const ir::Module& program, const std::vector<KernelChoice>& kernels,
                                const VariantTarget& target, cm::TranslateOptions form) {
  GpuProgram result;
  const auto compile = [&](std::span<TileFitter> some) {
    for (;;) {
      cm::Translation translation = translateAll(program, some, target, form);
      result.source = readCmSource(kernels[0].name + ".cpp", translation.text);
      try {
        result.binary = toolchain::compileForGpu(
            result.source, gpuOf(target),
            {.wantsAssembly = true, .spillsToSlm = std::ranges::any_of(some, &TileFitter::spillsToSlm)});
        return std::move(translation.kernels);
      } catch (const support::ToolchainError& error) {
        const cm::KernelSummary& kernel = translation.kernels[0];
        if (some.size() > 1 || !toolchain::tellsOfCrash(error) || kernel.lockStep != cm::LockStep::Unneeded ||
            !some[0].narrow())
          throw;
        result.notes.push_back(
            fmt::format("Intel's back end crashes on kernel {} with {} work-items to a thread, so it has fewer",
                        kernel.signature.name, kernel.gang.lanes()));
      }
    }
  };
  std::vector<TileFitter> fitters = fittersFor(program, kernels, target);
  std::vector<cm::KernelSummary> summaries = compile(fitters);
  const toolchain::GpuBinary first = result.binary;
  // Each kernel that spills is narrowed in a file of its own.
  for (size_t i = 0; i < fitters.size(); ++i) {
    unsigned spilledAt = 0;
    const std::array firstTile = fitters[i].choice().tile;
    while (makesRoom(fitters[i], summaries[i], spilledAt == 0 ? first : result.binary)) {
      spilledAt = summaries[i].gang.lanes();
      summaries[i] = std::move(compile({&fitters[i], 1})[0]);
      // Narrower threads would end the lock-step that its volatile local memory may count on.
      if (summaries[i].lockStep == cm::LockStep::AcrossThreads && summaries[i].gang.lanes() < kUsualLockStep &&
          fitters[i].spillToSlm()) {
        fitters[i].restore(firstTile);
        summaries[i] = std::move(compile({&fitters[i], 1})[0]);
      }
    }
    if (spilledAt == 0) continue;
    const auto [columns, rows] = fitters[i].choice().tile;
    result.notes.push_back(fitters[i].spillsToSlm()
                               ? noteOfSlmSpills(kernels[i].name)
                               : fmt::format("kernel {} spills with {} work-items to a thread, so it has --tile {}x{}",
                                             kernels[i].name, spilledAt, columns, rows));
  }
  if (fitters.size() > 1 && !result.notes.empty()) {
    for (const cm::KernelSummary& kernel : compile(fitters)) {
      if (result.binary.lacksSpillSpace(kernel.contract.kernel))
        refuseSpill(kernel.signature.name, "compile it alone, with --kernel");
    }
  }
  std::ranges::for_each(summaries, warnOfNarrowLockStep);
  return result;
}

VariantResult compileCmVariant(const ir::Module* program, const VariantRequest& request) {
  const VariantTarget& target = request.target;
  const std::vector<KernelChoice> kernels{{request.kernel, request.specialization}};
  const auto file = [&] {
    return target.cm ? *target.cm : SourceFile{request.kernel + ".cpp", translateToCm(*program, kernels, target).text};
  };
  if (target.kind == TargetKind::CmText) return {.succeeded = true, .code = file().text};
  const auto read = [](SourceFile cm) { return readCmSource(std::move(cm.name), std::move(cm.text)); };
  if (target.kind == TargetKind::GpuBinary) {
    const GpuProgram gpu =
        target.cm ? compileCmForGpu(read(file()), gpuOf(target)) : compileKernelsForGpu(*program, kernels, target);
    return {.succeeded = true, .code = gpu.binary.container, .cm = gpu.source.text, .suitsJit = gpu.binary.suitsJit};
  }
  const CmSource source = read(file());
  return {.succeeded = true,
          .code = target.kind == TargetKind::SoftwareDevice
                      ? toolchain::compileForSoftwareDevice(source, gpuOf(target), target.optimize)
                      : toolchain::compileForIntelEmulator(source, target.emulatorPrefix),
          .cm = source.text};
}

}  // namespace cl2cm::driver
