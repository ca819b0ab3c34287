#include "translator/cpu/cpu_passes/cpu_passes.h"

namespace cl2cm::cpu {

using namespace ir;

void markCompact(const PassContext&, Function& function) {
  // Each of these rows needs branches of its own, and LLVM's time grows with the square of their number.
  constexpr unsigned kMaxBranchyRows = 48;
  unsigned branchyRows = 0;
  walk(*function.body, [&](Instruction& in) {
    if (!in.isAccess()) return;
    AccessAttrs& access = in.op == Op::Atomic ? in.as<AtomicAttrs>().access : in.as<AccessAttrs>();
    const bool isEdge = isInEdge(in, function);
    const Type data = in.dataType();
    if (!isEdge && data.cols > 1 && (in.isMasked() || access.maybeContiguous)) branchyRows += data.rows;
    access.compact = isEdge || branchyRows > kMaxBranchyRows;
  });
}

}  // namespace cl2cm::cpu
