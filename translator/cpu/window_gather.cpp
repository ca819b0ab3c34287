// Gathers whose elements lie close together. Whole registers of memory are read, and permuted by the offsets.
#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/IntrinsicsX86.h>

#include <bit>

#include "translator/cpu/row_access.h"

namespace cl2cm::cpu {
namespace {

using llvm::Value;

constexpr unsigned kSegmentBytes = 16;
constexpr unsigned kWordLanes = 8;  // of an AVX2 register

constexpr unsigned kWideBytes = 64;  // of an AVX-512 register

constexpr unsigned kMaxByteTable = 256;

// Picks one of the candidates by the bits of each index from `firstBit` up.
Value* chooseByBits(RowBuilder& b, Rows candidates, Value* indices, unsigned firstBit) {
  for (unsigned bit = firstBit; candidates.size() > 1; ++bit) {
    Value* isSet = b.CreateIsNeg(b.CreateShl(indices, elementBits(indices) - 1 - bit));
    for (size_t i = 0; i < candidates.size(); i += 2) {
      candidates[i / 2] =
          i + 1 < candidates.size() ? b.CreateSelect(isSet, candidates[i + 1], candidates[i]) : candidates[i];
    }
    candidates.resize((candidates.size() + 1) / 2);
  }
  return candidates[0];
}

// The bytes of the 16 at `pointer` that `indices` name. An index with its top bit set gives zero.
Value* pickBytes(RowBuilder& b, const RowAccess& access, Value* pointer, Value* indices) {
  Value* segment = loadAs(b, access, b.rowType(b.getInt8Ty(), kSegmentBytes), pointer);
  if (lengthOf(indices) == kSegmentBytes)
    return b.CreateIntrinsic(llvm::Intrinsic::x86_ssse3_pshuf_b_128, {segment, indices});
  return b.CreateIntrinsic(llvm::Intrinsic::x86_avx2_pshuf_b, {b.concat({segment, segment}), indices});
}

Value* lookUpBytes(RowBuilder& b, const RowAccess& access, Value* table, unsigned bytes, Value* indices) {
  // The top bit chooses a half of the table by zeroing the other's byte, which is cheaper than a blend.
  constexpr unsigned kHalf = kMaxByteTable / 2;
  Value* low = b.CreateAnd(indices, kHalf + kSegmentBytes - 1);
  const auto pick = [&](unsigned start, Value* which) {
    return pickBytes(b, access, b.CreatePtrAdd(table, b.getInt64(start)), which);
  };
  Rows candidates;
  for (unsigned start = 0; start < std::min(bytes, kHalf); start += kSegmentBytes) {
    candidates.push_back(pick(start, low));
    if (start + kHalf < bytes)
      candidates.back() = b.CreateOr(candidates.back(), pick(start + kHalf, b.CreateXor(low, kHalf)));
  }
  return chooseByBits(b, candidates, indices, 4);
}

Value* lookUpWords(RowBuilder& b, const RowAccess& access, Value* table, unsigned bytes, Value* offsets) {
  Value* indices = b.CreateLShr(offsets, 2);
  Rows candidates;
  for (unsigned start = 0; start < bytes; start += 4 * kWordLanes) {
    Value* words = loadAs(b, access, offsets->getType(), b.CreatePtrAdd(table, b.getInt64(start)));
    candidates.push_back(b.CreateIntrinsic(llvm::Intrinsic::x86_avx2_permd, {words, indices}));
  }
  return chooseByBits(b, candidates, offsets, 5);
}

// Bytes or shorts, each in the low part of a word.
Value* lookUpNarrow(RowBuilder& b, const RowAccess& access, Value* table, unsigned bytes, Value* offsets) {
  const bool isByte = access.elementBytes() == 1;
  Value* low = b.CreateAnd(offsets, kSegmentBytes - 1);
  if (!isByte) low = b.CreateOr(low, b.CreateShl(low, 8));
  Value* indices =
      b.CreateBitCast(b.CreateOr(low, isByte ? 0x80808000 : 0x80800100), b.rowType(b.getInt8Ty(), 4 * kWordLanes));
  Rows candidates;
  for (unsigned start = 0; start < bytes; start += kSegmentBytes) {
    candidates.push_back(
        b.CreateBitCast(pickBytes(b, access, b.CreatePtrAdd(table, b.getInt64(start)), indices), offsets->getType()));
  }
  return chooseByBits(b, candidates, offsets, 4);
}

// Picks from one or two AVX-512 registers by the low bits of each index.
Value* permuteWide(RowBuilder& b, llvm::ArrayRef<Value*> sources, Value* indices) {
  namespace id = llvm::Intrinsic;
  constexpr std::array kFromOne{id::x86_avx512_permvar_qi_512, id::x86_avx512_permvar_hi_512,
                                id::x86_avx512_permvar_si_512};
  constexpr std::array kFromTwo{id::x86_avx512_vpermi2var_qi_512, id::x86_avx512_vpermi2var_hi_512,
                                id::x86_avx512_vpermi2var_d_512};
  const int size = std::countr_zero(elementBits(indices) / 8);
  if (sources.size() == 1) return b.CreateIntrinsic(kFromOne.at(size), {sources[0], indices});
  return b.CreateIntrinsic(kFromTwo.at(size), {sources[0], indices, sources[1]});
}

// The indices fill a register, and are as wide as the table's entries.
Value* lookUpWide(RowBuilder& b, const RowAccess& access, Value* table, unsigned bytes, Value* indices) {
  Rows candidates;
  for (unsigned start = 0; start < bytes;) {
    Rows pair;
    for (; start < bytes && pair.size() < 2; start += kWideBytes)
      pair.push_back(loadAs(b, access, indices->getType(), b.CreatePtrAdd(table, b.getInt64(start))));
    candidates.push_back(permuteWide(b, pair, indices));
  }
  return chooseByBits(b, candidates, indices, std::countr_zero(2 * lengthOf(indices)));
}

// Sixteen lanes pick from 32 elements. Each comes back in a word.
Value* lookUpWideWindow(RowBuilder& b, const RowAccess& access, Value* window, Value* offsets) {
  const unsigned size = access.elementBytes();
  Value* indices = b.CreateLShr(offsets, std::countr_zero(size));
  if (size == 4) return lookUpWide(b, access, window, 2 * kWideBytes, indices);
  llvm::Type* shorts = b.rowType(b.getInt16Ty(), kWideBytes / 2);
  Value* source = b.CreateZExt(loadAs(b, access, b.rowType(b.getIntNTy(8 * size), kWideBytes / 2), window), shorts);
  Value* picked = permuteWide(b, source, b.CreateBitCast(indices, shorts));
  return b.CreateAnd(b.CreateBitCast(picked, offsets->getType()), 0xffff);
}

Value* byRegisters(RowBuilder& b, Value* row, unsigned lanes, llvm::function_ref<Value*(Value*, unsigned)> each) {
  Rows parts;
  for (unsigned start = 0; start < lengthOf(row); start += lanes)
    parts.push_back(each(b.slice(row, start, lanes), start / lanes));
  return b.slice(b.concat(parts), 0, lengthOf(row));
}

}  // namespace

Value* emitTableLookup(RowBuilder& b, const RowAccess& access, RowBuilder::Arm otherwise) {
  const unsigned size = access.elementBytes();
  const bool isWide = access.gather->way == ir::GatherAttrs::Way::WideTable;
  const unsigned bytes = llvm::alignTo(access.gather->tableBytes, isWide      ? kWideBytes
                                                                  : size == 1 ? kSegmentBytes
                                                                              : 4 * kWordLanes);
  Value* table = b.CreatePtrAdd(access.pointer, b.getInt64(access.gather->tableStart));
  Value* offsets = b.CreateSub(access.offsets, b.constantLike(access.offsets, access.gather->tableStart));
  offsets = b.CreateTrunc(offsets, b.like(offsets, b.getIntNTy(8 * size)));
  // The real table may be shorter than the offsets' range, but some element of it is read.
  Value* usable = b.staysInPage(table, bytes);
  if (access.mask != nullptr) usable = b.CreateAnd(usable, b.any(access.mask, access.length));
  if (size > 1) usable = b.CreateAnd(usable, b.all(b.CreateIsNull(b.CreateAnd(offsets, size - 1)), access.length));
  const unsigned byteLanes =
      b.machine.hasGathers() && access.length > kSegmentBytes ? 2 * kSegmentBytes : kSegmentBytes;
  const unsigned lanes = isWide ? kWideBytes / size : size == 1 ? byteLanes : kWordLanes;
  const auto lookUp = [&] {
    Value* row = byRegisters(b, offsets, lanes, [&](Value* part, unsigned) {
      if (isWide) return lookUpWide(b, access, table, bytes, b.CreateLShr(part, std::countr_zero(size)));
      return size == 1 ? lookUpBytes(b, access, table, bytes, part) : lookUpWords(b, access, table, bytes, part);
    });
    return b.CreateBitCast(row, access.type());
  };
  return b.choose(usable, lookUp, otherwise);
}

// Each register's window starts at its first lane's element, and allows steps of about two elements.
Value* emitWindowGather(RowBuilder& b, const RowAccess& access, llvm::function_ref<Value*(llvm::Type*)> otherwise) {
  const unsigned size = access.elementBytes();
  const bool isWide = b.machine.permutesWide(2) && access.length > kWordLanes;
  const unsigned lanes = isWide ? 2 * kWordLanes : kWordLanes;
  const unsigned bytes = 2 * lanes * size;
  Rows windows;
  Value* usable = access.mask != nullptr ? b.all(access.mask, access.length) : b.getTrue();
  // Reads from several rows of a picture differ in a uniform addend alone, and can share all the rest.
  Value* varying = access.offsets;
  Value* uniform = b.getInt32(0);
  if (auto* sum = llvm::dyn_cast<llvm::AddOperator>(varying);
      sum != nullptr && llvm::getSplatValue(sum->getOperand(1)) != nullptr) {
    varying = sum->getOperand(0);
    uniform = llvm::getSplatValue(sum->getOperand(1));
  }
  Value* offsets = byRegisters(b, varying, lanes, [&](Value* part, unsigned) {
    windows.push_back(b.CreatePtrAdd(access.pointer, b.CreateAdd(b.CreateExtractElement(part, uint64_t{0}), uniform)));
    usable = b.CreateAnd(b.staysInPage(windows.back(), bytes), usable);
    return b.CreateSub(part, b.CreateShuffleVector(part, llvm::SmallVector<int, kMaxLanes>(lanes, 0)));
  });
  Value* allBits = b.slice(offsets, 0, lanes);
  for (unsigned i = lanes; i < access.length; i += lanes) allBits = b.CreateOr(allBits, b.slice(offsets, i, lanes));
  Value* strayBits = b.CreateAnd(allBits, b.constantLike(allBits, ~int64_t{bytes - size}));
  usable = b.CreateAnd(usable, b.all(b.CreateIsNull(strayBits), lanes));

  // Narrow elements meet as words, since they are mostly widened next.
  llvm::Type* type = size == 4 ? access.type() : offsets->getType();
  const auto lookUp = [&] {
    Value* row = byRegisters(b, offsets, lanes, [&](Value* part, unsigned index) {
      if (isWide) return lookUpWideWindow(b, access, windows[index], part);
      return size == 4 ? lookUpWords(b, access, windows[index], bytes, part)
                       : lookUpNarrow(b, access, windows[index], bytes, part);
    });
    return b.CreateBitCast(row, type);
  };
  return b.CreateTrunc(b.choose(usable, lookUp, [&] { return otherwise(type); }), access.type());
}

}  // namespace cl2cm::cpu
