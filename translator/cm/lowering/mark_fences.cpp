#include <optional>
#include <set>
#include "translator/analysis/objects.h"
#include "translator/cm/lowering/lowering.h"

namespace cl2cm::cm {

using namespace ir;

namespace {

class FenceMarker {
 public:
  FenceMarker(const Specialization& specialization, const std::vector<Function*>& functions)
      : specialization_(specialization) {
    for (const Function* function : functions) {
      walk(*function->body, [&](const Instruction& instruction) {
        const auto surface = surfaceOf(instruction);
        if (surface && hasTrait(instruction.op, kWrites)) written_.insert(*surface);
      });
    }
  }

  // Whether such an access can precede the block's end.
  bool mark(const Block& block, bool preceded) const {
    for (const auto& instruction : block.instructions) {
      if (instruction->op == Op::Barrier || instruction->op == Op::Fence) {
        instruction->attrs = FenceAttrs{.localOnly = !preceded};
      } else if (instruction->op == Op::Loop && !preceded) {
        walk(*instruction->blocks[0], [&](const Instruction& inner) { preceded |= isShared(inner); });
      }
      const bool before = preceded;
      for (const auto& nested : instruction->blocks) preceded |= mark(*nested, before);
      preceded |= isShared(*instruction);
    }
    return preceded;
  }

 private:
  std::optional<uint32_t> surfaceOf(const Instruction& instruction) const {
    if (!instruction.isAccess() || !instruction.operands[kBaseOperand]->isOp(Op::Buffer)) return {};
    return analysis::aliasClassOf(instruction.operands[kBaseOperand]->def->as<BufferAttrs>().argument, specialization_);
  }

  bool isShared(const Instruction& instruction) const {
    const auto surface = surfaceOf(instruction);
    return surface && written_.contains(*surface);
  }

  const Specialization& specialization_;
  std::set<uint32_t> written_;
};

}  // namespace

void markFences(const PassContext& context, Function& entry) {
  const std::vector<Function*> functions = calledFrom(context.module, entry);
  const FenceMarker marker(context.specialization, functions);
  for (const Function* function : functions) marker.mark(*function->body, false);
}

}  // namespace cl2cm::cm
