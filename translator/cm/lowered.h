// The SIMD IR once its memory fits CM. It departs from ops.def in these ways:
//  - every base is a memory object, and every offset is an I32;
//  - offsets into registers and SLM count elements, and those into SLM start from the first byte of all SLM;
//  - a block access to registers whose `index` is 1 takes one row of a matrix, and its offset counts rows;
//  - block accesses to surfaces have a BlockForm, and only a partial write has a mask; the others are contiguous, and
//    in SLM they are whole, aligned owords whose offset counts bytes;
//  - loadfields and storefields move one matrix, with a row of dwords for each field, and reach surfaces only;
//  - a barrier or fence has the space Global only if it must order accesses to buffers;
//  - gathers from surfaces have no mask; they and those from SLM move at most 32 bits a lane;
//  - a 64-bit atomic in SLM has the index of its first dword;
//  - an `arg` with a symbol reads one of the launch inputs below;
//  - a right shift that ends a division by a constant has the divisor as its `index`;
//  - a call may be one of the idioms below, and a shuffle may be an insertion.
#pragma once

#include <map>
#include <string_view>

#include "common/contract/cm_contract.h"
#include "translator/passes/pipeline.h"

namespace cl2cm::cm {

inline constexpr std::string_view kBufferOffsetInput = "buffer offset";  // of argument `index`
inline constexpr std::string_view kViewRowsInput = "view rows";          // of view `index`
inline constexpr std::string_view kScratchBaseInput = "scratch base";    // where this thread's scratch memory starts
inline bool isLaunchInput(const ir::Instruction& instruction) {
  return instruction.op == ir::Op::Arg && !instruction.attrs.symbol.empty();
}

// CM operations that the IR lacks, as the symbols of pure calls. `index` is 1 where the result is signed.
inline constexpr std::string_view kSaturate = "cm saturate";  // to a narrow integer, from a signed one or a float
inline constexpr std::string_view kRoundSaturate = "cm round and saturate";
inline bool isIdiom(const ir::Instruction& call) { return call.attrs.symbol.starts_with("cm "); }

// A shuffle that puts its second operand into its first. Where the pattern holds -1, the first keeps its elements.
inline bool isInsertion(const ir::Instruction& instruction) {
  return instruction.op == ir::Op::Shuffle && instruction.attrs.index == 1;
}

// The two halves of the test before the interior version. The dots keep them apart from the source's names.
inline constexpr std::string_view kInteriorName = "interior.";
inline constexpr std::string_view kBlocksFitName = "blocksFit.";

// Held in the `index` of a block access.
enum class BlockForm : uint8_t {
  Unaligned,     // reads from the dword below and selects; writes are scattered
  DwordAligned,  // reads only
  OwordAligned,
  Partial,  // some lanes are idle, so the block may start before its buffer
  Tile,     // media block I/O on view `offset`. The offset operand is x in bytes, and the pitch operand is y.
  Planes,   // `offset` rows of interleaved channels. The data has a row for each channel.
};
inline BlockForm formOf(const ir::Instruction& access) { return static_cast<BlockForm>(access.attrs.index); }

// Whether a block access to a surface is exactly one message.
bool isOneMessage(const ir::Instruction& access);

// Where a memory object lives.
struct Place {
  enum class Kind : uint8_t { Buffer, Table, Scratch, Slm, Registers };
  Kind kind = Kind::Buffer;
  uint32_t offset = 0;  // bytes into the scratch memory or SLM
  uint32_t size = 0;
  ir::Scalar element = ir::Scalar::I8;  // of registers
  uint32_t rowElements = 0;  // if the registers are a matrix, with a row for each element of the source's array

  bool isSurface() const { return kind <= Kind::Scratch; }
};

struct LoweredKernel {
  passes::SimdKernel simd;
  std::vector<ir::Function*> functions;  // each after those that it calls
  std::map<std::string, Place> globals;
  std::map<const ir::Instruction*, Place> variables;
  std::vector<CmParam> views;
  uint32_t slmBytes = 0;
  uint32_t scratchBytesPerThread = 0;

  bool isEdge(const ir::Function& function) const { return &function != &simd.entry() && function.resultTypes.empty(); }
  Place placeOf(const ir::Value* object) const;
  // What the source calls a memory object.
  std::string nameOf(const ir::Value* object) const;
  // The argument whose surface holds this one.
  uint32_t surfaceOf(uint32_t arg) const;
  bool sharesSurface(uint32_t arg) const;
};

// Throws ir::CompileError for what CM cannot hold.
LoweredKernel lowerForCm(passes::SimdKernel simd);

}  // namespace cl2cm::cm
