#include "translator/analysis/structure.h"
#include "translator/cm/lowering/lowering.h"

namespace cl2cm::cm {

using namespace ir;

void dropIdleCorners(const PassContext& context, Function& entry) {
  const Function* edge = context.module.findFunction(Role::Edge);
  if (edge == nullptr) return;
  const auto uses = analysis::countUses(*edge);
  auto& params = edge->body->params;
  for (auto i = std::ssize(params); i-- > 0;) {
    if (uses.contains(params[i].get())) continue;
    params.erase(params.begin() + i);
    walk(*entry.body, [&](Instruction& call) {
      if (call.op == Op::Call && call.as<CallAttrs>().callee == edge->name)
        call.operands.erase(call.operands.begin() + i);
    });
  }
  for (unsigned i = 0; i < params.size(); ++i) params[i]->position = i;
}

}  // namespace cl2cm::cm
