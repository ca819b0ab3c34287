#include <algorithm>
#include <stdexcept>

#include "translator/analysis/objects.h"
#include "translator/cm/lowering/lowering.h"
#include "translator/passes/flat_memory.h"

namespace cl2cm::cm {

using namespace ir;

namespace {

bool isLowered(const Module& module, const Instruction& in) {
  if (!in.isAccess()) return in.op != Op::PtrAdd && (in.op != Op::Shuffle || in.operands.size() == 1);
  if (passes::isFlat(in)) return !hasTrait(in.op, kBlock | kMessage);
  if (!analysis::isObject(in.operands[kBaseOperand]) || in.operands[kOffsetOperand]->type.scalar != Scalar::I32)
    return false;
  const bool onSurface = placementOf(module, in).isSurface();
  if (hasTrait(in.op, kBlock | kMessage)) return hasTrait(in.op, kMessage) == onSurface;
  return in.op == Op::Store || in.op == Op::Atomic || (in.op == Op::Load && !(onSurface && in.isMasked()));
}

}  // namespace

void checkLowered(const PassContext& context, Function& function) {
  walk(*function.body, [&](const Instruction& in) {
    if (!isLowered(context.module, in))
      throw std::logic_error(std::string(infoOf(in.op).spelling) + " is not lowered for CM");
  });
}

}  // namespace cl2cm::cm
