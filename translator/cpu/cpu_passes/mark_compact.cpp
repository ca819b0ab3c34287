#include "translator/analysis/structure.h"
#include "translator/cpu/cpu_passes/cpu_passes.h"

namespace cl2cm::cpu {

using namespace ir;

void markCompact(const PassContext&, Function& function) {
  // Each of these rows needs branches of its own, and LLVM's time grows with the square of their number.
  constexpr unsigned kMaxBranchyRows = 48;
  unsigned branchyRows = 0;
  // The rows that a flat id is divided into may be so short that every gang meets an edge.
  const bool edgeIsCommon = analysis::contains(*function.body, [](const Instruction& in) {
    return hasTrait(in.op, kDivision) && in.operands[1]->isOp(Op::Broadcast);
  });
  walk(*function.body, [&](Instruction& in) {
    if (!in.isAccess()) return;
    AccessAttrs& access = in.op == Op::Atomic ? in.as<AtomicAttrs>().access : in.as<AccessAttrs>();
    const bool isEdge = isInEdge(in, function) && !(edgeIsCommon && access.maybeContiguous);
    const Type data = in.dataType();
    if (!isEdge && data.cols > 1 && (in.isMasked() || access.maybeContiguous)) branchyRows += data.rows;
    access.compact = isEdge || branchyRows > kMaxBranchyRows;
  });
}

}  // namespace cl2cm::cpu
