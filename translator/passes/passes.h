// The passes, one a file. pipeline.cpp puts them in order.
#pragma once

#include <optional>

#include "translator/analysis/lane_shapes.h"
#include "translator/passes/pipeline.h"

namespace cl2cm::passes {

// What the passes of one kernel variant share.
struct Context {
  ir::Module& module;
  const KernelSignature& signature;
  const Specialization& specialization;
  const Target& target;

  ir::Scalar offsetType() const { return specialization.large ? ir::Scalar::I64 : ir::Scalar::I32; }
};

// Removes what has no effect, stores to memory that is never read included.
void removeDeadCode(ir::Function& function);

// Folds and merges values, turns cheap branches into selects and drops loop parameters that never change.
void simplify(const ir::Module& module, ir::Function& function);

// Turns the private variables that are only accessed at constant offsets into SSA values. False if there were none.
bool promoteVariables(const ir::Module& module, ir::Function& function);

// Copies a kernel into the context's module with its calls inlined and the specialisation applied. Large pure
// functions stay calls and are copied too.
ir::Function& instantiate(const Context& context, const ir::Module& program);

enum class Unrolling : uint8_t { Freely, ForArrays };
// Unrolls the loops that have a small constant bound. False if there were none.
bool unrollLoops(const Context& context, ir::Function& function, Unrolling when);

// Makes each access's base the start of a memory object where possible, and its offset as narrow as the launch allows.
void splitAddresses(const Context& context, ir::Function& function);

// Turns private arrays that only ever receive constants into constant variables, so that no work-item fills them.
void shareConstantTables(ir::Module& module, ir::Function& function);

// Gives each field of a local or private array of structures or vectors an array of its own.
void splitArrays(const Context& context, ir::Function& function);

// Marks loads from memory that the kernel never writes, so that equal ones merge.
void markUnchangingLoads(const Context& context, ir::Function& function);

// How work-items map to lanes.
struct GangLayout {
  analysis::GangShape shape;
  bool grouped = false;      // a unit is a work-group
  bool linear = false;       // lanes follow the linear local id rather than a tile of x and y
  bool columnMajor = false;  // the gang's rows run along y, as the kernel's memory does
  unsigned stripUnits = 0;   // as in SimdKernel
  // The shape of the edge version, which covers a gang in several steps if it is smaller.
  analysis::GangShape edgeShape;
  bool worthVersioning = true;
  bool wantsSmallEdge = false;  // its loops stay loops, which is shorter to read and to compile

  std::array<uint32_t, 3> unitSize(const Specialization& specialization) const;
  std::array<uint32_t, 3> gangCounts(const Specialization& specialization) const;
};
GangLayout chooseGang(const Context& context, const ir::Function& kernel);

// Expresses the work-item functions by lanes and units, and keeps idle lanes out. If `shape` is smaller than the
// layout's, the function gains two parameters: its column and row in the gang.
void formGang(const Context& context, ir::Function& function, const GangLayout& layout, analysis::GangShape shape);

// Gives each lane its own part of each private variable, interleaved where the accesses allow it.
void layOutPrivateMemory(const Context& context, ir::Function& function, analysis::GangShape gang,
                         std::span<const analysis::Shape> paramShapes = {});

// Rewrites a kernel for the gangs in which guards and clamps cannot matter. Returns a function that tells whether a
// gang is one of those, or null if nothing was assumed.
std::unique_ptr<ir::Function> assumeInterior(const Context& context, ir::Function& function, analysis::GangShape gang);

// Takes the lane's share out of counters, merges and divisions, so that they become uniform and addresses affine.
void separateLanes(const Context& context, ir::Function& function, analysis::GangShape gang);

// Puts a copy without masks before a counted loop, for as long as no lane leaves. Where each lane walks along its own
// row the copy is unrolled, so that its accesses can form tiles, and runs only where clamps and guards have no effect.
void unrollWalks(const Context& context, ir::Function& function, analysis::GangShape gang);

// Takes a remainder from the quotient, where both are used. Flat indices that were taken apart then cancel out.
void pairDivisions(const ir::Module& module, ir::Function& function);

// Lets each thread collect atomic updates that nothing in the kernel can observe, and apply them when it has finished.
void deferAtomics(const Context& context, ir::Function& function, SimdKernel& result);

// Computes in 8 or 16 bits what cannot need more.
void narrowIntegers(const ir::Module& module, ir::Function& function);

// Work-item IR to SIMD IR, for the function and those that it calls.
void vectorize(const Context& context, ir::Function& function, analysis::GangShape gang, std::vector<Remark>& remarks);

// Computes interleaved channels side by side, where each gets the same treatment, rather than apart.
void rerollChannels(const Context& context, ir::Function& function);

// Sums interleaved channels side by side, and folds the total once.
void rerollSums(const Context& context, ir::Function& function);

// Converts a block once, where each of its overlapping regions would be converted in the same way.
void shareConversions(const ir::Module& module, ir::Function& function);

// Whether a large interior version is enough faster than the general one, of the same shape, to repay compiling both.
bool isWorthTwoVersions(const ir::Function& interior, const ir::Function& general);

// Makes `interior` the entry function: it tests the gang, and runs its own body or the edge version.
void joinVersions(const Context& context, ir::Function& interior, const ir::Function& test, ir::Function& edge,
                  const GangLayout& layout);

}  // namespace cl2cm::passes
