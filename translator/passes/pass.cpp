#include "translator/passes/pass.h"

#include <stdexcept>

#include "translator/ir/validator.h"

namespace cl2cm::passes {

void runPasses(std::span<const Pass> passes, const PassContext& context, const std::vector<ir::Function*>& functions) {
  const PassOptions& options = context.kernel.options;
  for (const Pass& pass : passes) {
    for (ir::Function* function : functions) function->stage = pass.stage.value_or(function->stage);
    for (ir::Function* function : pass.forWholeKernel ? std::vector{&context.kernel.entry()} : functions) {
      pass.run(context, *function);
      if (options.observer) options.observer(pass.name, *function);
      try {
        if (options.validates) ir::validate(context.module);
      } catch (const std::logic_error& fault) {
        throw std::logic_error("after " + std::string(pass.name) + ": " + fault.what());
      }
    }
  }
}

}  // namespace cl2cm::passes
