// The way from a program to CM text.
#pragma once

#include "common/contract/compiler_protocol.h"
#include "translator/cm/translate.h"

namespace cl2cm::driver {

struct KernelChoice {
  std::string name;
  Specialization specialization;
};

// One CM file that holds these kernels. Throws InputError.
cm::Translation translateToCm(const ir::Module& program, const std::vector<KernelChoice>& kernels,
                              const VariantTarget& target = {});

}  // namespace cl2cm::driver
