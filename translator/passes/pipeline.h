// From a program's work-item IR to the SIMD IR of one kernel variant.
#pragma once

#include <array>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "common/contract/specialization.h"
#include "translator/ir/ir.h"
#include "translator/passes/target.h"

namespace cl2cm::passes {

// What the vectoriser made of a source line, for the user.
struct Remark {
  enum class Kind : uint8_t { Uniform, Block, Select, Gather, Guard, Divergence };
  Kind kind = Kind::Block;
  ir::Location location;
  std::string text;    // what it became, and why
  std::string advice;  // what change would help; may be empty
};

// The entry function runs one gang. It has no parameters and calls only
//  - pure functions, which take and return matrices and touch no memory but constants and their own variables;
//  - Target::intrinsics, which the module does not define;
//  - the edge function, from the second block of the `if` that carries kInteriorTest. It reads arguments and queries
//    as the entry function does. A kernel with barriers has its edge version in line instead.
// Local arguments have become local variables of the module. Private variables belong to the gang.
struct SimdKernel {
  ir::Module module;  // kernels[0] is the signature, and names the entry function
  Specialization specialization;
  unsigned gangCols = 1;
  unsigned gangRows = 1;
  bool columnMajor = false;  // the gang's rows run along y, so units are best visited with y fastest
  // Units use the caches best if they run in upright strips of this width. Zero stands for whole rows.
  unsigned stripUnits = 0;
  // Whether a unit is a work-group, whose gangs share local memory and barriers. Otherwise it is one gang.
  bool grouped = false;
  std::array<uint32_t, 3> unitSize{1, 1, 1};
  unsigned gangsPerUnit = 1;
  // With Target::defersAtomics: functions of the module, if any, that a thread runs before and after its units.
  const ir::Function* threadStart = nullptr;
  const ir::Function* threadEnd = nullptr;
  std::vector<Remark> remarks;

  const KernelSignature& signature() const { return module.kernels[0]; }
  ir::Function& entry() const { return *module.findFunction(signature().name); }
};

// Called after each pass, with the function that it left.
using PassObserver = std::function<void(std::string_view pass, const ir::Function&)>;

// Fills in what the front end leaves open in each signature: written, boundsLoop, the memory sizes, observesGroup,
// usesDoubles and usesPrintf. Throws ir::CompileError for recursion and for calls to undefined functions.
void completeSignatures(ir::Module& program);

// Throws ir::CompileError, whose location refers to `program`.
SimdKernel lowerKernel(const ir::Module& program, std::string_view kernelName, const Specialization& specialization,
                       const Target& target, const PassObserver& observer = {});

}  // namespace cl2cm::passes
