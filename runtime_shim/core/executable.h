#pragma once

#include <memory>
#include <vector>

#include "common/variants/variant_policy.h"
#include "runtime_shim/core/managed_variant.h"
#include "runtime_shim/core/memory.h"

namespace cl2cm::runtime {

// A built program and the variants of its kernels, which kernel objects and launches share.
class Executable {
 public:
  Executable(Context& context, std::shared_ptr<const BuiltProgram> built);

  // Everything in `launch` but the specialisation is filled in. The variant's code may still be in the making.
  // Sub-devices share the variants of their root, which `device` must be.
  std::shared_ptr<ManagedVariant> variantFor(ComputeDevice& device, size_t kernel, const Launch& launch, bool isTimed);

  const std::shared_ptr<const BuiltProgram> program;
  const Ref<Memory> variables;  // of the program, if it has any

 private:
  struct KernelVariants {
    template <typename Test>
    bool moveToBack(const ComputeDevice& device, const Test& test);

    std::vector<std::shared_ptr<ManagedVariant>> loaded;  // the most recently used last
    VariantBudget budget;
  };

  std::vector<KernelVariants> kernels_;
  std::atomic<bool> isCompileBound_ = false;
};

}  // namespace cl2cm::runtime
