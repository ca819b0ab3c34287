#include <algorithm>

#include "translator/analysis/aliasing.h"
#include "translator/passes/passes.h"

namespace cl2cm::passes {

using namespace ir;

void markUnchangingLoads(const Context& context, Function& function) {
  std::vector<const Instruction*> writes;
  walk(*function.body, [&](const Instruction& instruction) {
    if (!instruction.isAccess() || instruction.op == Op::Load) return;
    const auto sameBase = [&](const Instruction* other) { return other->operands[0] == instruction.operands[0]; };
    if (std::ranges::none_of(writes, sameBase)) writes.push_back(&instruction);
  });
  walk(*function.body, [&](Instruction& load) {
    const bool isShared = load.attrs.space == Space::Global || load.attrs.space == Space::Constant;
    if (load.op != Op::Load || !isShared || load.has(kVolatile)) return;
    const auto overlaps = [&](const Instruction* write) {
      return analysis::mayShareObject(load, *write, context.specialization);
    };
    if (std::ranges::none_of(writes, overlaps)) load.attrs.flags |= kUnchanging;
  });
}

}  // namespace cl2cm::passes
