#include "translator/driver/cm_variant.h"

#include <fmt/format.h>

#include <climits>

#include "common/system/settings.h"
#include "translator/devices/gpus.h"
#include "translator/driver/program.h"
#include "translator/gpu/emulator_compiler.h"
#include "translator/ir/error.h"

namespace cl2cm::driver {
namespace {

// What code for GPUs counts on when it shares volatile local memory without a barrier.
constexpr unsigned kUsualLockStep = 32;

void warnOfNarrowLockStep(const cm::KernelSummary& kernel) {
  const unsigned lanes = kernel.gang.lanes();
  if (!kernel.countsOnLockStep || lanes >= kUsualLockStep || kernel.contract.threadsPerGroup == 1) return;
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

// The algorithm stands once, unless a second version for the interior is clearly faster.
cm::LoweredKernel lowerForReaders(const ir::Module& program, const KernelChoice& kernel, const VariantTarget& target) {
  constexpr double kLeastGain = 1.08;
  passes::PassOptions options =
      passOptions(target.name.empty() ? devices::intelGpu() : devices::deviceOf(gpuOf(target)), target);
  options.forReaders = true;
  if (kernel.tile[0] != 0) options.forcedGang = {kernel.tile[0], std::max(1U, kernel.tile[1])};
  cm::LoweredKernel planned = cm::lowerForCm(lower(program, kernel.name, kernel.specialization, options));
  if (planned.simd.module.findFunction(ir::Role::Edge) == nullptr) return planned;
  try {
    cm::LoweredKernel one =
        cm::lowerForCm(lower(program, kernel.name, kernel.specialization, options, passes::Versions::One));
    return cm::mainPathCycles(one) <= kLeastGain * cm::mainPathCycles(planned) ? std::move(one) : std::move(planned);
  } catch (const ir::CompileError&) {
    return planned;  // with masks, a value of the whole gang no longer fits the registers
  }
}

std::array<unsigned, 2> halfOf(const analysis::GangShape& gang) {
  return gang.rows > 1 ? std::array{gang.cols, gang.rows / 2} : std::array{std::max(1U, gang.cols / 2), 1U};
}

// The planner cannot foresee whole blocks and unrolled loops. The back end needs a quarter of the registers for its
// temporaries and payloads.
bool isLikelyToSpill(const cm::KernelSummary& kernel) {
  return 4 * kernel.peakBytes > 3 * kernel.device.registerFileBytes();
}

// Narrows the tiles that nobody has chosen. Whether one of the narrowest spills is left to the back end.
cm::Translation translateToFit(const ir::Module& program, std::vector<KernelChoice> kernels,
                               const VariantTarget& target, const cm::TranslateOptions& form) {
  constexpr unsigned kNarrowest = 16;
  std::vector<unsigned> triedLanes;
  for (const KernelChoice& kernel : kernels)
    triedLanes.push_back(kernel.tile[0] != 0 || target.gangCols != 0 ? 0 : UINT_MAX);
  for (;;) {
    std::vector<cm::LoweredKernel> lowered;
    for (const KernelChoice& kernel : kernels) lowered.push_back(lowerForReaders(program, kernel, target));
    cm::Translation translation = cm::translate(std::move(lowered), form);
    bool fits = true;
    for (size_t i = 0; i < kernels.size(); ++i) {
      const cm::KernelSummary& kernel = translation.kernels[i];
      const unsigned lanes = kernel.gang.lanes();
      if (!isLikelyToSpill(kernel) || kernel.countsOnLockStep || lanes <= kNarrowest || lanes >= triedLanes[i])
        continue;
      fits = false;
      triedLanes[i] = lanes;
      kernels[i].tile = halfOf(kernel.gang);
    }
    if (fits) return translation;
  }
}

[[noreturn]] void refuseSpill(const std::string& kernel, const std::string& remedy) {
  throw support::ToolchainError("kernel " + kernel +
                                " spills registers, and CmDevice has no spill space for a binary that ocloc made; " +
                                remedy);
}

}  // namespace

cm::Translation translateToCm(const ir::Module& program, const std::vector<KernelChoice>& kernels,
                              const VariantTarget& wanted, cm::TranslateOptions form) {
  form.flushesDenormals = wanted.flushesDenormals;
  try {
    cm::Translation translation = translateToFit(program, kernels, wanted, form);
    std::ranges::for_each(translation.kernels, warnOfNarrowLockStep);
    return translation;
  } catch (const ir::CompileError& error) {
    throw InputError(error.describe(program));
  }
}

GpuProgram compileCmForGpu(CmSource source, const GpuTarget& gpu) {
  toolchain::GpuBinary binary = toolchain::compileForGpu(source, gpu, true);
  for (const CmContract& contract : source.contracts) {
    if (binary.lacksSpillSpace(contract.kernel)) refuseSpill(contract.kernel, "give a thread fewer work-items");
  }
  return {std::move(source), std::move(binary)};
}

GpuProgram compileKernelsForGpu(const ir::Module& program, std::vector<KernelChoice> kernels,
                                const VariantTarget& target, cm::TranslateOptions form) {
  GpuProgram result;
  std::vector<unsigned> spilledAt(kernels.size());
  for (bool spills = true; spills;) {
    const cm::Translation translation = translateToCm(program, kernels, target, form);
    result.source = readCmSource(kernels[0].name + ".cpp", translation.text);
    result.binary = toolchain::compileForGpu(result.source, gpuOf(target), true);
    spills = false;
    for (size_t i = 0; i < kernels.size(); ++i) {
      const cm::KernelSummary& kernel = translation.kernels[i];
      const bool cannotNarrow = kernel.gang.lanes() == spilledAt[i];
      if (!result.binary.lacksSpillSpace(kernel.contract.kernel)) {
        // Below a register's worth of lanes, a narrower thread wastes more than spills cost.
        if (!result.binary.spillingIntoScratch.contains(kernel.contract.kernel) || cannotNarrow ||
            kernel.countsOnLockStep || 4 * kernel.gang.lanes() <= gpuOf(target).registerBytes())
          continue;
      } else if (cannotNarrow) {
        refuseSpill(kernels[i].name, fmt::format("its threads cannot have fewer work-items than {}", spilledAt[i]));
      } else if (kernel.countsOnLockStep) {
        refuseSpill(kernels[i].name,
                    "narrower threads would end the lock-step that its volatile local memory may count on");
      }
      spills = true;
      spilledAt[i] = kernel.gang.lanes();
      kernels[i].tile = halfOf(kernel.gang);
    }
  }
  for (size_t i = 0; i < kernels.size(); ++i) {
    if (spilledAt[i] == 0) continue;
    result.notes.push_back(fmt::format("kernel {} spills with {} work-items to a thread, so it has --tile {}x{}",
                                       kernels[i].name, spilledAt[i], kernels[i].tile[0], kernels[i].tile[1]));
  }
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
