// From a program's work-item IR to the SIMD IR of one kernel variant.
#pragma once

#include <string_view>
#include <vector>

#include "translator/passes/pass.h"

namespace cl2cm::passes {

// Fills in what the front end leaves open in each signature: written, boundsLoop, the memory sizes, observesGroup,
// usesDoubles and usesPrintf. Throws ir::CompileError for recursion and for calls to undefined functions.
void completeSignatures(ir::Module& program);

// With One, all gangs run the version that assumes nothing.
enum class Versions : uint8_t { AsPlanned, One };

// Throws ir::CompileError, whose location refers to `program`.
SimdKernel lowerKernel(const ir::Module& program, std::string_view kernelName, const Specialization& specialization,
                       const PassOptions& options, Versions versions = Versions::AsPlanned);

// All that lowerKernel may run, in order, with repeats.
std::vector<Pass> sharedPasses();

}  // namespace cl2cm::passes
