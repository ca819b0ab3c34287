// Splits an offset into parts that cost less as parts of an address: neighbouring accesses then share all but a
// constant, and a table lookup shows how small its index is.
#pragma once

#include "translator/analysis/scalars.h"
#include "translator/cpu/row_builder.h"

namespace cl2cm::cpu {

// Each part may be sign-extended alone. Absent parts are zero.
struct OffsetParts {
  int64_t constant = 0;
  llvm::Value* uniform = nullptr;
  Rows varying;
  // Bounds of `varying` in the active lanes.
  int64_t lowest = 0;
  int64_t highest = 0;
};

using RowSource = llvm::function_ref<Rows(const ir::Value*)>;

OffsetParts splitOffset(RowBuilder& builder, const ir::Value* offset, RowSource rowsOf, analysis::Scalars& ranges);

bool isEven(const ir::Value* offset);

// A guess at whether neighbouring lanes have offsets close to each other, as they do when a picture is scaled.
bool looksCoherent(const ir::Value* offset);

}  // namespace cl2cm::cpu
