// What Intel's back end gets wrong where it joins, splits or folds regions.
#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/PatternMatch.h>

#include <cmath>

#include "translator/gpu/fault_kinds.h"
#include "translator/gpu/genx_intrinsics.h"

namespace cl2cm::toolchain {
namespace {

using llvm::Instruction;
using llvm::Value;
using namespace llvm::PatternMatch;

// The payload of one lane may share a register with a loop's counter, and then does not start where the message reads.
void copySingleLanePayloads(Instruction& in) {
  if (!intrinsicOf(in).starts_with("gather") && !intrinsicOf(in).starts_with("scatter")) return;
  for (llvm::Use& operand : in.operands()) {
    if (lanesOf(operand->getType()) == 1 && operand->getType()->isIntOrIntVectorTy(32) &&
        !llvm::isa<llvm::Constant>(operand))
      hide(operand);
  }
}

bool fitsOneInstruction(const Value& value) { return lanesOf(value.getType()) > 1 && lanesOf(value.getType()) <= 32; }

// Such a select, once folded into its user, takes a scalar condition for that of the first lane alone.
void spreadCondition(Instruction& in) {
  if (!llvm::isa<llvm::SelectInst>(in) || !fitsOneInstruction(in) || in.getType()->isIntOrIntVectorTy(1) ||
      lanesOf(in.getOperand(0)->getType()) != 0)
    return;
  in.setOperand(0, llvm::IRBuilder<>(&in).CreateVectorSplat(lanesOf(in.getType()), in.getOperand(0)));
}

// Whether the combiner may turn a splat into one of a predicate.
bool mayRepeatPredicate(const Instruction& splat, const Value& scalar) {
  const auto isPredicate = [](const Value& source) { return source.getType()->isIntegerTy(1); };
  const auto mayFold = [](const Instruction& in, unsigned /*operand*/) {
    return in.isCast() || in.isBinaryOp() || llvm::isa<llvm::SelectInst>(in);
  };
  const auto comparesSplats = [](const llvm::User* user) {
    return llvm::isa<llvm::CmpInst>(user) && llvm::all_of(user->operand_values(), llvm::getSplatValue);
  };
  constexpr size_t kMostTerms = 8;
  return anySource(scalar, isPredicate, mayFold, kMostTerms) || llvm::any_of(splat.users(), comparesSplats);
}

// Once it has found that some lanes of such a splat are unused, the back end fills only the first.
Value* splatAsRegion(Instruction& in, llvm::IRBuilder<>& builder) {
  Value* scalar = llvm::isa<llvm::ShuffleVectorInst>(in) ? llvm::getSplatValue(&in) : nullptr;
  if (scalar == nullptr || !mayRepeatPredicate(in, *scalar)) return nullptr;
  const bool isPredicate = scalar->getType()->isIntegerTy(1);
  if (isPredicate) scalar = builder.CreateZExt(scalar, builder.getInt16Ty());
  const unsigned lanes = lanesOf(in.getType());
  Value* all = readRegion(builder, builder.CreateBitCast(scalar, llvm::FixedVectorType::get(scalar->getType(), 1)),
                          llvm::FixedVectorType::get(scalar->getType(), lanes), {0, lanes, 0}, builder.getInt16(0));
  return isPredicate ? builder.CreateIsNotNull(all) : all;
}

// The back end may make such a select of a phi.
void separateMerge(Instruction& in) {
  const bool saturates = intrinsicOf(in).contains(".sat");
  if (!saturates && !intrinsicOf(in).starts_with("wrregion")) return;
  llvm::Use& operand = in.getOperandUse(saturates ? 0 : 1);
  const auto* source = llvm::dyn_cast<Instruction>(operand.get());
  while (source != nullptr &&
         (source->isCast() || (source->isBinaryOp() && llvm::isa<llvm::Constant>(source->getOperand(1)))))
    source = llvm::dyn_cast<Instruction>(source->getOperand(0));
  if (llvm::isa_and_nonnull<llvm::PHINode>(source) && fitsOneInstruction(*source) && source->hasOneUse()) hide(operand);
}

struct Layout {
  RegionShape shape;
  unsigned lanes = 0;
  unsigned offset = 0;  // in elements, and 0 if it is not constant
};

Layout layoutOf(const Instruction& access) {
  const bool writes = intrinsicOf(access).starts_with("wr");
  const auto number = [&](unsigned index) -> unsigned {
    const auto* constant = llvm::dyn_cast<llvm::ConstantInt>(access.getOperand(index + (writes ? 1 : 0)));
    return constant != nullptr ? constant->getZExtValue() : 0;
  };
  return {{number(1), number(2), number(3)},
          lanesOf((writes ? access.getOperand(1) : &access)->getType()),
          number(4) * 8 / access.getType()->getScalarSizeInBits()};
}

// The back end joins a region to the rows that it is taken from as if it began at the start of one.
void separateRegions(Instruction& in) {
  if (!isRegionAccess(in)) return;
  const auto [shape, lanes, offset] = layoutOf(in);
  if (lanes < 2 || shape.stride == 0) return;
  // Positions count elements of the source, which a bitcast may make larger or smaller.
  double start = offset;
  double length = (shape.width - 1) * shape.stride + 1;
  for (const auto* source = llvm::dyn_cast<Instruction>(in.getOperand(0)); source != nullptr;
       source = llvm::dyn_cast<Instruction>(source->getOperand(0))) {
    double scale = 1;
    if (source->isCast()) {
      scale = 1.0 * std::max(lanesOf(source->getOperand(0)->getType()), 1U) / std::max(lanesOf(source->getType()), 1U);
    } else if (intrinsicOf(*source).starts_with("rdregion")) {
      const auto [rows, count, first] = layoutOf(*source);
      if (rows.width < count && rows.rowStride != rows.width * rows.stride) {
        const double column = std::fmod(start, rows.width);
        if (column != 0 && column + length > rows.width) hide(in.getOperandUse(0));
        return;
      }
      if (rows.stride == 0) return;
      scale = rows.stride;
      start += first / scale;
    } else {
      return;
    }
    start *= scale;
    length = (length - 1) * scale + std::min(scale, 1.0);
  }
}

// Whether a region that is read can be described in elements of another size.
bool isRecastFreely(const Instruction& read, unsigned bits) {
  const auto [shape, lanes, offset] = layoutOf(read);
  const unsigned own = read.getType()->getScalarSizeInBits();
  return own == bits || (llvm::isa<llvm::ConstantInt>(read.getOperand(4)) && shape.stride == 1 &&
                         (offset | shape.width | shape.rowStride) * own % bits == 0);
}

// It also joins regions across an extension, and then extends the elements that they had before a bitcast.
void separateExtendedRegions(Instruction& in) {
  if (!llvm::isa<llvm::ZExtInst, llvm::SExtInst>(in) || lanesOf(in.getType()) == 0) return;
  const unsigned bits = in.getOperand(0)->getType()->getScalarSizeInBits();
  for (const auto* source = llvm::dyn_cast<Instruction>(in.getOperand(0));
       source != nullptr && (llvm::isa<llvm::BitCastInst>(source) || intrinsicOf(*source).starts_with("rdregion"));
       source = llvm::dyn_cast<Instruction>(source->getOperand(0))) {
    if (!source->isCast() && bits > 1 && !isRecastFreely(*source, bits)) return hide(in.getOperandUse(0));
  }
}

// From Xe-HPG on, the finalizer reads bytes as words where each has an address of its own and becomes a float. The
// back end may move the conversion into the arms of a phi or select.
void separateIndexedBytes(Instruction& in) {
  if (!llvm::isa<llvm::SIToFPInst, llvm::UIToFPInst>(in)) return;
  const auto moves = [](const Instruction& source, unsigned operand) {
    return intrinsicOf(source).starts_with("rdregion")
               ? operand == 0
               : llvm::isa<llvm::CastInst, llvm::PHINode, llvm::SelectInst>(source);
  };
  const auto isIndexed = [](const Value& source) {
    return intrinsicOf(source).starts_with("rdregion") &&
           !llvm::isa<llvm::ConstantInt>(llvm::cast<Instruction>(source).getOperand(4));
  };
  const auto hasBytes = [](const Value& source) { return source.getType()->isIntOrIntVectorTy(8); };
  const Value& operand = *in.getOperand(0);
  if (anySource(operand, isIndexed, moves) && anySource(operand, hasBytes, moves)) hide(in.getOperandUse(0));
}

// The back end reads a region anew for each user. Where one block goes on to overwrite the source, it keeps that
// block's read for all the others, even for those that are reached without it.
void copySharedRegion(Instruction& in) {
  if (lanesOf(in.getType()) < 2 || in.getType()->getScalarSizeInBits() < 8 ||
      (!llvm::isa<llvm::TruncInst>(in) && !intrinsicOf(in).starts_with("rdregion")) ||
      llvm::isa<llvm::Constant>(in.getOperand(0)))
    return;
  llvm::SmallPtrSet<const llvm::BasicBlock*, 4> readers;
  for (const llvm::User* user : in.users()) readers.insert(llvm::cast<Instruction>(user)->getParent());
  readers.erase(in.getParent());
  const auto mayOverwrite = [&](const llvm::User* user) {
    return readers.contains(llvm::cast<Instruction>(user)->getParent());
  };
  if (readers.size() < 2 || llvm::none_of(in.getOperand(0)->users(), mayOverwrite)) return;
  llvm::IRBuilder<> builder(in.getNextNode());
  in.replaceUsesOutsideBlock(hiddenCopy(builder, &in), in.getParent());
}

// On Xe2 the finalizer splits a strided move of 64-bit elements, and takes some of them from the wrong place.
Value* stridedWriteInDwords(Instruction& in, llvm::IRBuilder<>& builder) {
  uint64_t rowStride = 0;
  uint64_t width = 0;
  uint64_t stride = 0;
  uint64_t offset = 0;
  if (!intrinsicOf(in).starts_with("wrregion") || in.getType()->getScalarSizeInBits() != 64 ||
      lanesOf(in.getOperand(1)->getType()) < 2 || !match(in.getOperand(2), m_ConstantInt(rowStride)) ||
      !match(in.getOperand(3), m_ConstantInt(width)) || !match(in.getOperand(4), m_ConstantInt(stride)) ||
      !match(in.getOperand(5), m_ConstantInt(offset)) || stride < 2)
    return nullptr;
  const auto dwords = [&](unsigned count) { return llvm::FixedVectorType::get(builder.getInt32Ty(), count); };
  const unsigned lanes = lanesOf(in.getOperand(1)->getType());
  Value* whole = builder.CreateBitCast(in.getOperand(0), dwords(2 * lanesOf(in.getType())));
  Value* part = builder.CreateBitCast(in.getOperand(1), dwords(2 * lanes));
  const RegionShape shape{static_cast<unsigned>(2 * rowStride), static_cast<unsigned>(width),
                          static_cast<unsigned>(2 * stride)};
  for (const unsigned byte : {0U, 4U}) {
    Value* half = readRegion(builder, part, dwords(lanes), {0, lanes, 2}, builder.getInt16(byte));
    whole = writeRegion(builder, whole, half, shape, builder.getInt16(offset + byte), in.getOperand(7));
  }
  return builder.CreateBitCast(whole, in.getType());
}

}  // namespace

void avoidRegionFaults(llvm::Function& function) {
  for (Instruction& in : llvm::make_early_inc_range(llvm::instructions(function))) {
    for (const auto hideFault : {copySingleLanePayloads, spreadCondition, separateMerge, separateRegions,
                                 separateExtendedRegions, separateIndexedBytes, copySharedRegion})
      hideFault(in);
    replaceByFirst(in, {stridedWriteInDwords});
  }
  replaceEach(function, splatAsRegion);
}

}  // namespace cl2cm::toolchain
