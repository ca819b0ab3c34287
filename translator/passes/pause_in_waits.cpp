#include <algorithm>
#include <unordered_set>

#include "translator/analysis/loops.h"
#include "translator/analysis/structure.h"
#include "translator/ir/builder.h"
#include "translator/passes/passes.h"

namespace cl2cm::passes {

using namespace ir;

namespace {

// Taking a ticket, or retrying an update with the value that it found, ends without the help of others.
bool watches(const Instruction& in, const Block& body) {
  if (!in.isAccess() || in.space() == Space::Private) return false;
  if (!analysis::isInvariant(in.operands[kBaseOperand], body) ||
      !analysis::isInvariant(in.operands[kOffsetOperand], body))
    return false;
  if (in.op != Op::Atomic) return in.access().isVolatile || in.space() == Space::Local;
  const AtomicOp update = in.as<AtomicAttrs>().operation;
  if (update == AtomicOp::Add || update == AtomicOp::Sub) return in.operands[kValueOperand]->is(0);
  return analysis::isInvariant(in.operands.back(), body);
}

bool waits(const Block& body) {
  Values pending;
  for (const Instruction* exit : analysis::exitsOf(body)) {
    if (analysis::limitOf(*exit)) return false;
    pending.push_back(exit->operands[0]);
  }
  for (std::unordered_set<const Value*> seen; !pending.empty();) {
    const Value* value = pending.back();
    pending.pop_back();
    if (!analysis::isDefinedIn(value, body) || !seen.insert(value).second) continue;
    if (value->def != nullptr && watches(*value->def, body)) return true;
    std::ranges::copy(analysis::incomingValues(value), std::back_inserter(pending));
    if (value->def != nullptr) std::ranges::copy(value->def->operands, std::back_inserter(pending));
  }
  return false;
}

}  // namespace

void pauseInWaits(const PassContext& context, Function& function) {
  if (!context.device.runsGroupOnOneThread || !analysis::contains(*function.body, analysis::observesSubGroup)) return;
  walk(*function.body, [&](const Instruction& in) {
    if (in.op != Op::Loop) return;
    Block& body = *in.blocks[0];
    const auto isBarrier = [](const auto& each) { return each->op == Op::Barrier; };
    if (std::ranges::any_of(body.instructions, isBarrier) || !waits(body)) return;
    Builder b(function);
    b.enter(body);
    b.location = in.location;
    b.append(Op::Barrier, {}, {}, FenceAttrs{.isPause = true});
    std::iter_swap(body.instructions.end() - 2, body.instructions.end() - 1);
  });
}

}  // namespace cl2cm::passes
