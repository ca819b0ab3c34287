#include <algorithm>

#include "translator/analysis/objects.h"
#include "translator/passes/passes.h"

namespace cl2cm::passes {

using namespace ir;

void markUnchangingLoads(const PassContext& context, Function& function) {
  std::vector<const Instruction*> writes;
  walk(*function.body, [&](const Instruction& instruction) {
    if (!instruction.isAccess() || instruction.op == Op::Load) return;
    const auto sameBase = [&](const Instruction* other) { return other->operands[0] == instruction.operands[0]; };
    if (std::ranges::none_of(writes, sameBase)) writes.push_back(&instruction);
  });
  walk(*function.body, [&](Instruction& load) {
    if (load.op != Op::Load || load.access().isVolatile) return;
    if (load.space() != Space::Global && load.space() != Space::Constant) return;
    const auto overlaps = [&](const Instruction* write) {
      return analysis::mayShareObject(load, *write, context.specialization);
    };
    if (std::ranges::none_of(writes, overlaps)) load.as<AccessAttrs>().unchanging = true;
  });
}

}  // namespace cl2cm::passes
