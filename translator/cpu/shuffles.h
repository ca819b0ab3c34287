#pragma once

#include "translator/cpu/row_builder.h"

namespace cl2cm::cpu {

// One element of a row. Without a row it stands for any value.
struct Pick {
  llvm::Value* row = nullptr;
  unsigned lane = 0;
  bool operator==(const Pick&) const = default;
};

// A row of the picked elements. The steps of similar rows come out equal, so that CSE shares them: that is what turns
// the rows of a transposition into one network of unpack instructions.
llvm::Value* emitShuffle(RowBuilder& builder, llvm::Type* element, llvm::ArrayRef<Pick> picks);

}  // namespace cl2cm::cpu
