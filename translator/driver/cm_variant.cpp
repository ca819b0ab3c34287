#include "translator/driver/cm_variant.h"

#include "translator/cm/target.h"
#include "translator/driver/program.h"
#include "translator/ir/error.h"

namespace cl2cm::driver {

cm::Translation translateToCm(const ir::Module& program, const std::vector<KernelChoice>& kernels,
                              const VariantTarget& wanted) {
  passes::Target target = cm::target();
  target.forcedGangCols = wanted.gangCols;
  target.forcedGangRows = wanted.gangRows;
  if (wanted.maxGangsPerGroup != 0) target.maxGangsPerGroup = wanted.maxGangsPerGroup;
  std::vector<passes::SimdKernel> lowered;
  for (const KernelChoice& kernel : kernels)
    lowered.push_back(lower(program, kernel.name, kernel.specialization, target));
  try {
    return cm::translate(std::move(lowered));
  } catch (const ir::CompileError& error) {
    throw InputError(error.describe(program));
  }
}

}  // namespace cl2cm::driver
