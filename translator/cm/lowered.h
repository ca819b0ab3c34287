// A kernel that is ready to print. lowering/lowering.h says what its IR holds.
#pragma once

#include "translator/analysis/scalars.h"
#include "translator/cm/lock_step.h"
#include "translator/cm/lowering/lowering.h"
#include "translator/ir/error.h"

namespace cl2cm::cm {

// Whether a block access to a surface is exactly one message.
bool isOneMessage(const ir::Instruction& access);

// Of a select that replaces the end of a long row by a constant.
std::optional<CountedMask> asCountedSelect(const ir::Instruction& select);

// Whether a shuffle turns a matrix in a way that compilers would do element by element.
bool isHardTransposition(const ir::Instruction& shuffle);

// Whether an operation reads its operands as signed. A right shift of what is never negative may, which spares casts.
bool readsSigned(const ir::Instruction& instruction, analysis::Scalars& scalars);

struct LoweredKernel {
  passes::SimdKernel simd;
  std::vector<ir::Function*> functions;  // each after those that it calls
  uint32_t slmBytes = 0;
  uint32_t scratchBytesPerThread = 0;
  unsigned peakBytes = 0;  // an estimate of the registers that the busiest function keeps live
  LockStep lockStep = LockStep::Unneeded;

  ir::Placement placeOf(const ir::Value* object) const { return placementOf(simd.module, object); }
};

// Roughly the cycles that a thread issues if it meets no edge.
double mainPathCycles(const LoweredKernel& kernel);

struct TileTooLarge : ir::CompileError {
  TileTooLarge(ir::Location where, const LoweredKernel& kernel)
      : CompileError(where, "a value would fill a thread's registers; choose a smaller tile"),
        gang(kernel.simd.plan.gang),
        lockStep(kernel.lockStep) {}

  analysis::GangShape gang;
  LockStep lockStep;
};

// Throws ir::CompileError for what CM cannot hold.
LoweredKernel lowerForCm(passes::SimdKernel simd);

}  // namespace cl2cm::cm
