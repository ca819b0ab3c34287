// Small questions about the layout and size of code.
#pragma once

#include <unordered_map>

#include "translator/ir/ir.h"

namespace cl2cm::analysis {

// Roughly the machine instructions that one lane needs, counting loops once.
unsigned costOf(const ir::Instruction& instruction);
unsigned costOf(const ir::Block& block);

// Whether a value is defined in a block, or in one nested in it.
bool isDefinedIn(const ir::Value* value, const ir::Block& block);

// Whether a block may run for work-items that would skip it, at a cost of at most `budget`.
bool isCheapAndHarmless(const ir::Block& block, unsigned budget);

// Of SIMD IR: a constant or a scalar, repeated.
bool isSameInAllLanes(const ir::Value* value);

bool isQuery(const ir::Value* value, ir::Query what);

std::unordered_map<const ir::Value*, unsigned> countUses(const ir::Function& function);

template <typename Predicate>
bool contains(const ir::Block& block, const Predicate& matches) {
  for (const auto& instruction : block.instructions) {
    if (matches(*instruction)) return true;
    for (const auto& nested : instruction->blocks) {
      if (contains(*nested, matches)) return true;
    }
  }
  return false;
}

inline bool containsOp(const ir::Block& block, ir::Op op) {
  return contains(block, [op](const ir::Instruction& instruction) { return instruction.op == op; });
}

}  // namespace cl2cm::analysis
