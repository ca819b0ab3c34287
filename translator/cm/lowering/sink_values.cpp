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

bool isLight(const Instruction& in) {
  return hasTrait(in.op, kElementwise) || in.op == Op::Broadcast || in.op == Op::Shuffle || in.op == Op::Saturate;
}

// A loop that starts with its test reads as a `for`.
void sinkBelowTest(Block& body, const analysis::Users& users) {
  auto& list = body.instructions;
  auto test = std::ranges::find_if(list, [](const auto& each) { return each->op == Op::BreakIf; });
  if (test == list.end()) return;
  for (auto each = test; each != list.begin();) {
    --each;
    const auto own = isLight(**each) ? users.find((*each)->result()) : users.end();
    const auto comesFirst = [&](const Instruction* user) {
      while (user->parent != &body) user = user->parent->owner;
      return std::any_of(each, test + 1, [&](const auto& earlier) { return earlier.get() == user; });
    };
    if (own != users.end() && std::ranges::none_of(own->second, comesFirst)) std::rotate(each, each + 1, test-- + 1);
  }
}

void sinkIn(Block& block, const analysis::Users& users) {
  auto& list = block.instructions;
  if (block.owner != nullptr && block.owner->op == Op::Loop) sinkBelowTest(block, users);
  for (auto i = std::ssize(list); i-- > 0;) {
    Instruction& in = *list[i];
    Block* arm = isLight(in) ? onlyArmOf(in.result(), users) : nullptr;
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
