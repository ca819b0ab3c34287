// The passes that fit SIMD IR to CM, one a file. What they leave departs from ops.def in these ways:
//  - every base is a memory object with a Placement, and every offset is an I32;
//  - offsets into registers and SLM count elements;
//  - loadblock and storeblock reach only registers and SLM. They are contiguous, and in SLM they are whole, aligned
//    owords whose offset counts bytes;
//  - gathers from surfaces have no mask; they and those from SLM move at most 32 bits a lane;
//  - the mask of a loadwindow is a constant that leaves out the padding of its rows;
//  - a 64-bit atomic in SLM has the index of its first dword.
#pragma once

#include "translator/analysis/scalars.h"
#include "translator/passes/pass.h"

namespace cl2cm::cm {

using passes::PassContext;

// The largest alignment that any CM message asks for.
inline constexpr unsigned kOwordBytes = 16;

// All of the following, in order.
std::span<const passes::Pass> loweringPasses();

// Where a work-group is one thread and its lanes reach local memory at constant offsets, keeps the elements in values.
// The stages of a tree then compute only their active lanes.
void holdLocalArrays(const PassContext& context, ir::Function& entry);

// Replaces any network of integer additions that gives a row's prefix sums.
void findPrefixSums(const PassContext& context, ir::Function& function);

// In a kernel of one version, spares the threads that meet no edge their masks: blocks become windows, which test for
// edges by themselves, and a scalar test skips each select that only matters there.
void clipTiles(const PassContext& context, ir::Function& function);
// Whether the code that a test for any active lane guards may as well run without one.
bool isHarmlessWithoutLanes(const ir::Block& arm);

// Converts a block once, where each of its overlapping regions would be converted in the same way.
void shareConversions(const PassContext& context, ir::Function& function);

// Gives each variable and constant of the kernel a Placement.
void placeObjects(const PassContext& context, ir::Function& entry);

// Marks the barriers and fences that no access to a written buffer can precede. They need only order SLM, which costs
// much less.
void markFences(const PassContext& context, ir::Function& entry);

// Says in one CM operation what the IR spells out: saturation, absolute differences and tests of a ramp. Also drops the
// negations and guards that a reader would not expect.
void findIdioms(const PassContext& context, ir::Function& function);

// Where the idle lanes are those at the end of a row, a test for any lane looks at the first, blocks are read whole,
// and the mask of a block that is written becomes a CountedMask.
void countLanes(const PassContext& context, ir::Function& function);

// It holds for the first `count` runs of `fields` elements.
struct CountedMask {
  const ir::Value* count;
  unsigned fields;
};
std::optional<CountedMask> asCountedMask(const ir::Value* mask);

// Rewrites the operations for which CM has no built-in at their element type, mostly those on 64 bits, and divisions by
// constants.
void expandOperations(const PassContext& context, ir::Function& function);

// Makes the fields of each loadfields and storefields the rows of one matrix, which untyped messages move. Where those
// cannot reach, each field gets a gather or scatter of its own. The channels of a sample become such rows too.
void lowerFields(const PassContext& context, ir::Function& function);

// Brings every access into a shape that its Placement supports.
void lowerAccesses(const PassContext& context, ir::Function& function);

// The hardware's regions have strides that are powers of two, and reach over two registers at most. A block of 3, 5, 6
// or 7 interleaved channels, or of 4 or 8 dwords, that is only taken apart or only put together moves as planes, whose
// messages do most of that work.
void separatePlanes(const PassContext& context, ir::Function& function);

// Reads neighbouring scalars of a surface, such as a filter's taps or the fields of a record, with one block message.
void mergeScalarLoads(const PassContext& context, ir::Function& function);

// Chooses the message of each block access to a surface. Where the better one needs alignment or a 2-D surface that
// only the launch can tell, the condition joins the interior test, or else guards the access itself.
void chooseMessages(const PassContext& context, ir::Function& function);

// The rows of a media block arrive a power of two apart. A tile that is only read in regions keeps that padding, which
// spares the moves that would close the gaps.
void padRows(const PassContext& context, ir::Function& function);

// Moves each unnamed value that only one arm of a branch needs into that arm, where it can be part of an expression,
// and any value that only edges need.
void sinkValues(const PassContext& context, ir::Function& function);

// Turns a shuffle of several sources into insertions, each right after its source is computed. The sources then need
// no variables of their own.
void spreadShuffles(const PassContext& context, ir::Function& function);

// Removes the parameters of the edge function that it does not read.
void dropIdleCorners(const PassContext& context, ir::Function& entry);

// Throws std::logic_error for what is not lowered.
void checkLowered(const PassContext& context, ir::Function& function);

// What an access to a buffer of structures starts at.
struct FieldAccess {
  const ArgInfo* argument;
  const ElementField* field;
  int64_t inRecord;  // bytes from the start of the structure
};
// `skipped` bytes after the access's offset. Nothing unless that is the same place in each record.
std::optional<FieldAccess> fieldOf(const KernelSignature& kernel, const ir::Instruction& access, int64_t skipped,
                                   analysis::Scalars& scalars);

// Names each unnamed field that is read from a buffer of structures after its declaration.
void nameFields(const KernelSignature& kernel, const ir::Function& function);

ir::Placement placementOf(const ir::Module& module, const ir::Value* object);
// Of the memory that an access reaches.
ir::Placement placementOf(const ir::Module& module, const ir::Instruction& access);
// Whether an access's elements suit untyped messages.
bool movesAlignedDwords(const ir::Instruction& access, analysis::Scalars& scalars);

// What the source calls a memory object.
std::string nameOf(const passes::SimdKernel& kernel, const ir::Value* object);
// Whether an argument's surface holds another argument too.
bool sharesSurface(const Specialization& specialization, uint32_t argument);

}  // namespace cl2cm::cm
