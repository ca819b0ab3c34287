#pragma once

#include <memory>
#include <vector>

#include "runtime_shim/core/backend.h"

namespace cl2cm::runtime {

class Device;

struct LoadedVariant {
  Specialization specialization;
  std::unique_ptr<Variant> code;
};

// The variants of one kernel. Each costs a compilation, so their number is bounded and small launches share them.
class VariantSet {
 public:
  // Everything in `launch` but the specialisation is filled in.
  std::shared_ptr<LoadedVariant> select(Device& device, const Launch& launch);

 private:
  std::shared_ptr<LoadedVariant> find(const Launch& launch, Specialization& wanted);

  std::vector<std::shared_ptr<LoadedVariant>> variants_;  // the most recently used last
  unsigned loaded_ = 0;
  unsigned loadedWithValues_ = 0;
};

}  // namespace cl2cm::runtime
