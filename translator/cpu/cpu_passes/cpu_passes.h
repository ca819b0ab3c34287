// The passes that fit SIMD IR to a CPU, one a file. They make every choice, and leave the emitter to translate.
#pragma once

#include "translator/passes/pass.h"

namespace cl2cm::cpu {

using passes::PassContext;

// All of the following, in order.
std::span<const passes::Pass> loweringPasses();
void lowerForCpu(passes::SimdKernel& kernel);

// Sums interleaved channels side by side, and folds the total once.
void rerollSums(const PassContext& context, ir::Function& function);

// Puts pure functions in line where their copies add little code.
void inlineCalls(const PassContext& context, ir::Function& entry);

// Marks the accesses for which small code counts for more than speed: those of the edge version, and those past a
// function's budget of branches.
void markCompact(const PassContext& context, ir::Function& function);

// Makes one update for all lanes that add to one counter, and marks the atomics whose old values nothing reads.
void combineAtomics(const PassContext& context, ir::Function& function);

// No vector unit divides integers, so they are divided as floats or doubles.
void expandDivisions(const PassContext& context, ir::Function& function);

// Prefetches for an innermost loop that strides through memory, on the assumption that it repeats its last step.
void prefetchStrides(const PassContext& context, ir::Function& function);

// Moves the constant and uniform parts of each offset into the base. Neighbouring accesses then share all but a
// constant, and a table lookup shows how small its index is.
void splitOffsets(const PassContext& context, ir::Function& function);

// Chooses the gathers that permute registers.
void chooseGathers(const PassContext& context, ir::Function& function);

// Where gathers are slow, one whose indices have just been read from memory reads each of them again as a scalar. That
// is quicker than taking them out of their register.
void rereadIndices(const PassContext& context, ir::Function& function);

// Whether an instruction belongs to the edge version of its kernel.
bool isInEdge(const ir::Instruction& instruction, const ir::Function& function);

}  // namespace cl2cm::cpu
