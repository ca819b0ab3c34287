// Small questions about the layout of code.
#pragma once

#include <unordered_map>

#include "translator/ir/ir.h"

namespace cl2cm::analysis {

// Whether a block is another one, or is nested in it.
bool isWithin(const ir::Block* inner, const ir::Block& outer);
bool isDefinedIn(const ir::Value* value, const ir::Block& block);
// Whether two instructions stand in one block, in this order.
bool precedes(const ir::Instruction& first, const ir::Instruction& second);

// The values that a result of an `if` or a loop, or a loop's parameter, may take. Empty for any other value.
ir::Values incomingValues(const ir::Value* merge);

// Of SIMD IR: a constant or a scalar, repeated.
bool isSameInAllLanes(const ir::Value* value);

bool isQuery(const ir::Value* value, ir::Query what);
bool observesSubGroup(const ir::Instruction& instruction);

// An instruction is listed once for each operand that names the value.
using Users = std::unordered_map<const ir::Value*, std::vector<const ir::Instruction*>>;
Users usersIn(const ir::Function& function);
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
