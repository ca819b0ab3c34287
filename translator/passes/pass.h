// What a pass is, and how a list of them is run. The shared passes and both lowerings use this.
#pragma once

#include <span>

#include "translator/passes/kernel.h"

namespace cl2cm::passes {

struct PassContext {
  explicit PassContext(SimdKernel& simd)
      : kernel(simd), module(simd.module), specialization(simd.specialization), device(simd.options.device) {}

  SimdKernel& kernel;
  ir::Module& module;
  const Specialization& specialization;
  const devices::Device& device;
  const ir::Module* program = nullptr;  // that the kernel is instantiated from

  // The launch says how large a work-group is. A grouped plan is then linear, and its unit only limits the product.
  bool takesAnyGroup() const { return specialization.localSize[0] == 0; }
  ir::Scalar idType() const { return specialization.large ? ir::Scalar::I64 : ir::Scalar::I32; }
  ir::Scalar offsetType() const { return device.hasSurfaces ? ir::Scalar::I32 : idType(); }
  analysis::GangShape gangOf(const ir::Function& function) const {
    return function.role == ir::Role::Edge ? kernel.plan.edgeGang : kernel.plan.gang;
  }
};

struct Pass {
  std::string_view name;
  void (*run)(const PassContext&, ir::Function&);
  // The stage that the function enters with this pass.
  std::optional<ir::Stage> stage;
  bool forWholeKernel = false;  // it is run once, on the entry function
};

// Runs each pass over all the functions, shows each result to the observer, and validates it if the options ask for
// that.
void runPasses(std::span<const Pass> passes, const PassContext& context, const std::vector<ir::Function*>& functions);

}  // namespace cl2cm::passes
