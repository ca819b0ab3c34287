// Spill space of our own, for drivers that set none aside.
#pragma once

#include "common/contract/cm_contract.h"

namespace llvm {
class Function;
}

namespace cl2cm::toolchain {

// Keeps each vector that waits long for a use in SLM meanwhile, behind the kernel's own, and adds that to the contract.
// It changes nothing if the group's SLM would not hold them.
void spillToSlm(llvm::Function& kernel, CmContract& contract);

}  // namespace cl2cm::toolchain
