#include "translator/cm/mark_fences.h"

#include <optional>
#include <set>

namespace cl2cm::cm {
namespace {

using ir::Op;

class FenceMarker {
 public:
  explicit FenceMarker(const LoweredKernel& kernel) : kernel_(kernel) {
    for (const ir::Function* function : kernel.functions) {
      ir::walk(*function->body, [&](const ir::Instruction& instruction) {
        const auto surface = surfaceOf(instruction);
        if (surface && ir::hasTrait(instruction.op, ir::kWrites)) written_.insert(*surface);
      });
    }
  }

  // Whether such an access can precede the block's end.
  bool mark(const ir::Block& block, bool preceded) const {
    for (const auto& instruction : block.instructions) {
      if (instruction->op == Op::Barrier || instruction->op == Op::Fence) {
        instruction->attrs.space = preceded ? ir::Space::Global : ir::Space::Local;
      } else if (instruction->op == Op::Loop && !preceded) {
        ir::walk(*instruction->blocks[0], [&](const ir::Instruction& inner) { preceded |= isShared(inner); });
      }
      const bool before = preceded;
      for (const auto& nested : instruction->blocks) preceded |= mark(*nested, before);
      preceded |= isShared(*instruction);
    }
    return preceded;
  }

 private:
  std::optional<uint32_t> surfaceOf(const ir::Instruction& instruction) const {
    if (!instruction.isAccess() || !instruction.operands[ir::kBaseOperand]->isOp(Op::Buffer)) return {};
    return kernel_.surfaceOf(static_cast<uint32_t>(instruction.operands[ir::kBaseOperand]->def->attrs.index));
  }

  bool isShared(const ir::Instruction& instruction) const {
    const auto surface = surfaceOf(instruction);
    return surface && written_.contains(*surface);
  }

  const LoweredKernel& kernel_;
  std::set<uint32_t> written_;
};

}  // namespace

void markFences(const LoweredKernel& kernel) {
  const FenceMarker marker(kernel);
  for (const ir::Function* function : kernel.functions) marker.mark(*function->body, false);
}

}  // namespace cl2cm::cm
