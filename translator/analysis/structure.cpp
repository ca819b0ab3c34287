#include "translator/analysis/structure.h"

#include <algorithm>

#include "translator/analysis/loops.h"

namespace cl2cm::analysis {

using namespace ir;

bool isWithin(const Block* inner, const Block& outer) {
  while (inner != nullptr && inner != &outer) inner = inner->owner != nullptr ? inner->owner->parent : nullptr;
  return inner != nullptr;
}

bool isDefinedIn(const Value* value, const Block& block) {
  return isWithin(value->def != nullptr ? value->def->parent : value->block, block);
}

bool precedes(const Instruction& first, const Instruction& second) {
  if (first.parent != second.parent) return false;
  return std::ranges::find_if(first.parent->instructions, [&](const auto& each) {
           return each.get() == &first || each.get() == &second;
         })->get() != &second;
}

Values incomingValues(const Value* merge) {
  Values values;
  if (merge->block != nullptr && merge->block->owner != nullptr) {
    values = {merge->block->owner->operands[merge->position], merge->block->yield().operands[merge->position]};
  } else if (merge->isOp(Op::If)) {
    for (const auto& arm : merge->def->blocks) values.push_back(arm->yield().operands[merge->position]);
  } else if (merge->isOp(Op::Loop)) {
    for (const Instruction* exit : exitsOf(*merge->def->blocks[0]))
      values.push_back(exit->operands[merge->position + 1]);
  }
  return values;
}

bool isSameInAllLanes(const Value* value) {
  return value->isSplat() || (value->isOp(Op::Broadcast) && value->operand(0)->type.isScalar());
}

bool isQuery(const Value* value, Query what) {
  return value->isOp(Op::Query) && value->def->as<QueryAttrs>().what == what;
}

bool observesSubGroup(const Instruction& instruction) {
  if (instruction.op != Op::Query)
    return instruction.op == Op::Permute ||
           (instruction.op == Op::Vote && isInteger(instruction.result()->type.scalar));
  const Query what = instruction.as<QueryAttrs>().what;
  return what == Query::SubGroupId || what == Query::SubGroupLocalId || what == Query::SubGroupSize ||
         what == Query::MaxSubGroupSize || what == Query::NumSubGroups;
}

Users usersIn(const Function& function) {
  Users users;
  walk(*function.body, [&](const Instruction& user) {
    for (const Value* operand : user.operands) users[operand].push_back(&user);
  });
  return users;
}

std::unordered_map<const Value*, unsigned> countUses(const Function& function) {
  std::unordered_map<const Value*, unsigned> uses;
  walk(*function.body, [&](const Instruction& instruction) {
    for (const Value* operand : instruction.operands) ++uses[operand];
  });
  return uses;
}

}  // namespace cl2cm::analysis
