// Memory accesses, one row at a time.
#pragma once

#include "translator/cpu/row_builder.h"
#include "translator/ir/ir.h"

namespace cl2cm::cpu {

struct RowAccess {
  llvm::Type* element = nullptr;
  unsigned length = 1;             // at most kMaxLanes
  llvm::Value* pointer = nullptr;  // of a block's first element, or what `offsets` count from
  llvm::Value* offsets = nullptr;  // signed bytes; null for a block
  llvm::Value* mask = nullptr;     // null when all lanes are active
  llvm::Value* value = nullptr;    // null for a load
  llvm::Value* expected = nullptr;
  llvm::MDNode* aliasTag = nullptr;
  // The memory lies in the thread's scratch area, which no other thread sees and which has a row of slack at each end.
  bool inScratch = false;
  bool isVolatile = false;
  bool maybeContiguous = false;
  bool compact = false;  // small code counts for more than speed
  const ir::GatherAttrs* gather = nullptr;
  llvm::Value* arrayStart = nullptr;  // of the object, for a gather of shorts

  unsigned elementBytes() const { return element->getScalarSizeInBits() / 8; }
  llvm::Type* type() const { return RowBuilder::rowType(element, length); }
};

// Plain accesses that carry the alias tag and volatility of `access`.
llvm::Value* loadAs(RowBuilder& builder, const RowAccess& access, llvm::Type* type, llvm::Value* pointer);
void storeAs(RowBuilder& builder, const RowAccess& access, llvm::Value* value, llvm::Value* pointer);

// These two load or store, and give null for a store. Inactive lanes never fault.
llvm::Value* emitBlockAccess(RowBuilder& builder, const RowAccess& access);
llvm::Value* emitScatteredAccess(RowBuilder& builder, const RowAccess& access);

void emitPackedStore(RowBuilder& builder, const RowAccess& access);

// Gathers by permuting registers, with `otherwise` for where that is impossible. The second asks it for a row of
// the given type, whose elements may be wider than those of the access.

llvm::Value* emitTableLookup(RowBuilder& builder, const RowAccess& access, RowBuilder::Arm otherwise);
llvm::Value* emitWindowGather(RowBuilder& builder, const RowAccess& access,
                              llvm::function_ref<llvm::Value*(llvm::Type*)> otherwise);

// Gives null unless the old values are wanted.
llvm::Value* emitAtomic(RowBuilder& builder, const RowAccess& access, const ir::AtomicAttrs& attrs);

}  // namespace cl2cm::cpu
