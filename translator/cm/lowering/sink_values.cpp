#include <algorithm>

#include "translator/analysis/structure.h"
#include "translator/cm/lowering/lowering.h"

namespace cl2cm::cm {

using namespace ir;

namespace {

// The arm of an `if` in the value's block that holds all of its uses.
Block* onlyArmOf(const Value* value, const analysis::Users& users) {
  const auto own = users.find(value);
  if (own == users.end()) return nullptr;
  Block* arm = own->second[0]->parent;
  if (arm == value->def->parent) return nullptr;
  while (arm->owner->parent != value->def->parent) arm = arm->owner->parent;
  const auto isInside = [&](const Instruction* user) { return analysis::isWithin(user->parent, *arm); };
  return arm->owner->op == Op::If && std::ranges::all_of(own->second, isInside) ? arm : nullptr;
}

bool isForEdges(const Block& arm) {
  return arm.owner->operands[0]->isOp(Op::Precondition) && &arm == arm.owner->blocks[1].get();
}

void sinkIn(Block& block, const analysis::Users& users) {
  auto& list = block.instructions;
  for (auto i = std::ssize(list); i-- > 0;) {
    Instruction& in = *list[i];
    const bool isLight =
        hasTrait(in.op, kElementwise) || in.op == Op::Broadcast || in.op == Op::Shuffle || in.op == Op::Saturate;
    Block* arm = isLight ? onlyArmOf(in.result(), users) : nullptr;
    if (arm == nullptr || (!in.result()->name.empty() && !isForEdges(*arm))) continue;
    in.parent = arm;
    arm->instructions.insert(arm->instructions.begin(), std::move(list[i]));
  }
  std::erase(list, nullptr);
  for (const auto& instruction : list) {
    for (const auto& nested : instruction->blocks) sinkIn(*nested, users);
  }
}

}  // namespace

void sinkValues(const PassContext& /*context*/, Function& function) {
  sinkIn(*function.body, analysis::usersIn(function));
}

}  // namespace cl2cm::cm
