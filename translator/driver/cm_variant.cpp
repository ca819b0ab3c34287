#include "translator/driver/cm_variant.h"

#include "common/system/settings.h"
#include "translator/cm/target.h"
#include "translator/driver/program.h"
#include "translator/ir/error.h"

namespace cl2cm::driver {
namespace {

// What code for GPUs counts on when it shares volatile local memory without a barrier.
constexpr unsigned kUsualLockStep = 32;

void warnOfNarrowLockStep(const passes::SimdKernel& kernel) {
  const unsigned lanes = kernel.gangCols * kernel.gangRows;
  if (lanes >= kUsualLockStep || kernel.gangsPerUnit == 1) return;
  bool shares = false;
  for (const auto& function : kernel.module.functions) {
    ir::walk(*function->body, [&](const ir::Instruction& in) {
      shares |= in.isAccess() && in.attrs.space == ir::Space::Local && in.has(ir::kVolatile) && in.op != ir::Op::Atomic;
    });
  }
  if (!shares) return;
  support::warn("warning: kernel " + kernel.signature().name + " shares volatile local memory, but only " +
                std::to_string(lanes) + " work-items are in lock-step; it is wrong if it counts on more");
}

}  // namespace

cm::Translation translateToCm(const ir::Module& program, const std::vector<KernelChoice>& kernels,
                              const VariantTarget& wanted) {
  passes::Target target = cm::target();
  target.forcedGangCols = wanted.gangCols;
  target.forcedGangRows = wanted.gangRows;
  if (wanted.maxGangsPerGroup != 0) target.maxGangsPerGroup = wanted.maxGangsPerGroup;
  std::vector<passes::SimdKernel> lowered;
  for (const KernelChoice& kernel : kernels)
    lowered.push_back(lower(program, kernel.name, kernel.specialization, target));
  for (const passes::SimdKernel& kernel : lowered) warnOfNarrowLockStep(kernel);
  try {
    return cm::translate(std::move(lowered), wanted.flushesDenormals);
  } catch (const ir::CompileError& error) {
    throw InputError(error.describe(program));
  }
}

}  // namespace cl2cm::driver
