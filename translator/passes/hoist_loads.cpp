#include "translator/passes/hoist_loads.h"

#include <algorithm>
#include <unordered_set>
#include <utility>

#include "translator/analysis/structure.h"

namespace cl2cm::passes {

using namespace ir;

namespace {

using Instructions = std::vector<std::unique_ptr<Instruction>>;

// What stands before the first exit runs whenever the loop is reached.
void hoistFrom(Block& body, Instructions& before) {
  std::unordered_set<const Instruction*> moving;
  bool movesLoad = false;
  const auto isReady = [&](const Value* used) {
    return moving.contains(used->def) || !analysis::isDefinedIn(used, body);
  };
  for (const auto& in : body.instructions) {
    if (hasTrait(in->op, kControl)) break;
    const bool isLoad = in->op == Op::Load && in->access().unchanging;
    if ((!isLoad && !in->isPure()) || !std::ranges::all_of(in->operands, isReady)) continue;
    moving.insert(in.get());
    movesLoad |= isLoad;
  }
  if (!movesLoad) return;
  for (auto& in : body.instructions) {
    if (moving.contains(in.get())) before.emplace_back(std::move(in))->parent = body.owner->parent;
  }
  std::erase(body.instructions, nullptr);
}

void hoistIn(Block& block) {
  for (auto& in : std::exchange(block.instructions, {})) {
    for (const auto& nested : in->blocks) hoistIn(*nested);
    if (in->op == Op::Loop) hoistFrom(*in->blocks[0], block.instructions);
    block.instructions.push_back(std::move(in));
  }
}

}  // namespace

void hoistLoads(const PassContext& /*context*/, Function& function) { hoistIn(*function.body); }

}  // namespace cl2cm::passes
