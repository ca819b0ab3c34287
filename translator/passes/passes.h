// The shared passes, one a file. pipeline.cpp puts them in order.
#pragma once

#include "translator/passes/pass.h"

namespace cl2cm::passes {

// Removes what has no effect, stores to memory that is never read included.
void removeDeadCode(ir::Function& function);
inline constexpr Pass kRemoveDeadCode{"remove-dead-code",
                                      [](const PassContext&, ir::Function& function) { removeDeadCode(function); }};

// Folds and merges values, turns cheap branches into selects, drops loop parameters that never change, and marks the
// steps of counters that cannot wrap.
void simplify(const PassContext& context, ir::Function& function);

// Fills the function from the program's function of that name, with its calls inlined and the specialisation applied.
// Large pure functions stay calls and are copied too.
void instantiate(const PassContext& context, ir::Function& function);

// Where the last work-groups are smaller, runs them at the full size with idle work-items.
void padGroups(const PassContext& context, ir::Function& function);

// Where one thread runs all sub-groups, lets the others run between the rounds of a loop that waits for a write.
void pauseInWaits(const PassContext& context, ir::Function& function);

// Turns the private variables that are only accessed at constant offsets into SSA values.
void promoteVariables(const PassContext& context, ir::Function& function);
// One round of that, which may leave work for the next. False if there were none.
bool promoteOnce(const ir::Module& module, ir::Function& function);

// Unrolls the loops that have a small constant bound, and promotes the arrays whose indices become constant.
void unrollLoops(const PassContext& context, ir::Function& function);

// Makes each access's base the start of a memory object where possible, and its offset as narrow as the launch allows.
void splitAddresses(const PassContext& context, ir::Function& function);

// Gives a loop that is tested at its end one counter, which is tested at its start.
void restoreLoops(const PassContext& context, ir::Function& function);

// Turns private arrays that only ever receive constants into constant variables, so that no work-item fills them.
void shareConstantTables(const PassContext& context, ir::Function& function);

// Gives each field of a local or private array of structures or vectors an array of its own.
void splitArrays(const PassContext& context, ir::Function& function);

// With surfaces, every access must name its memory object. Pointers become numbers, and an access through a chosen or
// loaded one becomes a test of the number against each object that it may point to.
void resolvePointers(const PassContext& context, ir::Function& function);

// The built-in library moves a pixel of four bytes as one word, and takes it apart with shifts. With regions, each
// channel gets an access of its own, so that it becomes a strided region of a block of bytes.
void splitPixels(const PassContext& context, ir::Function& function);

// Marks loads from memory that the kernel never writes, so that equal ones merge.
void markUnchangingLoads(const PassContext& context, ir::Function& function);

// Keeps an element that a loop reads and writes in each round in a variable instead, and stores it once.
void promoteSums(const PassContext& context, ir::Function& function);

// Runs a loop once for each group of values that have nothing to do with the others, if all together would not fit the
// registers. The components of wide vectors are such values.
void separateStrands(const PassContext& context, ir::Function& function);

// Multiplies by the reciprocal of a divisor that all work-items share, where the build options allow that.
void invertDivisors(const PassContext& context, ir::Function& function);

// Prices the plans that suit the kernel, and takes the cheapest. It changes no code, but marks the branches and loops
// that are to run one work-item at a time.
void choosePlan(const PassContext& context, ir::Function& function);

// Lets each thread collect atomic updates that nothing in the kernel can observe, and apply them when it has finished.
void deferAtomics(const PassContext& context, ir::Function& function);

// Expresses the work-item functions by lanes and units, and keeps idle lanes out. An edge function with a smaller gang
// gains two parameters: its column and row in the whole gang.
void formGang(const PassContext& context, ir::Function& function);

// Takes the lane's share out of counters, merges and divisions, so that they become uniform and addresses affine.
void separateLanes(const PassContext& context, ir::Function& function);

// Rewrites a kernel for the gangs in which guards, clamps and overflow cannot matter. If it assumed anything, it adds
// the function that tells whether a gang is one of those.
void assumeInterior(const PassContext& context, ir::Function& function);

// Puts a copy without masks before a counted loop, for as long as no lane leaves. Where each lane walks along its own
// row the copy is unrolled, so that its accesses can form tiles, and runs only where clamps and guards have no effect.
void unrollWalks(const PassContext& context, ir::Function& function);

// Gives each lane its own part of each private variable, interleaved where the accesses allow it.
void layOutPrivateMemory(const PassContext& context, ir::Function& function);
void layOutPrivateMemory(const ir::Module& module, ir::Function& function, analysis::GangShape gang,
                         std::span<const analysis::Shape> paramShapes);

// Computes in 8 or 16 bits what cannot need more.
void narrowIntegers(const PassContext& context, ir::Function& function);

// Takes a remainder from the quotient, where both are used. Flat indices that were taken apart then cancel out.
void pairDivisions(const PassContext& context, ir::Function& function);

// Work-item IR to SIMD IR, for the function and those that it calls.
void vectorize(const PassContext& context, ir::Function& function);

// Computes interleaved channels side by side, where each gets the same treatment, rather than apart.
void rerollChannels(const PassContext& context, ir::Function& function);

// Makes the interior version test the gang, and run its own body or the edge version. A large one that is little faster
// than the edge version gives way to that.
void joinVersions(const PassContext& context, ir::Function& interior);

// Removes the functions and variables that the kernel does not reach.
void dropUnusedSymbols(const PassContext& context, ir::Function& entry);

}  // namespace cl2cm::passes
