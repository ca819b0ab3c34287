#include <algorithm>

#include "translator/analysis/scalars.h"
#include "translator/cm/lowering/lowering.h"

namespace cl2cm::cm {

using namespace ir;

void nameFields(const KernelSignature& kernel, const Function& function) {
  analysis::Scalars scalars;
  const std::vector<ArgInfo>& args = kernel.args;
  walk(*function.body, [&](const Instruction& load) {
    if ((load.op != Op::Load && load.op != Op::LoadFields) || !load.operands[kBaseOperand]->isOp(Op::Buffer)) return;
    const uint32_t argument = load.operands[kBaseOperand]->def->as<BufferAttrs>().argument;
    if (argument >= args.size() || args[argument].size <= 1) return;
    const ArgInfo& arg = args[argument];
    const analysis::Polynomial offset = scalars.linear(load.operands[kOffsetOperand], [](Value*) { return true; });
    const auto skipsRecords = [&](const auto& term) { return term.second % arg.size == 0; };
    if (offset.constantTerm() < 0 || !std::ranges::all_of(offset.linearTerms(), skipsRecords)) return;
    for (const auto& result : load.results) {
      const int64_t at = (offset.constantTerm() + int64_t{result->position} * bytesOf(result->type.scalar)) % arg.size;
      const auto after =
          std::ranges::upper_bound(arg.fields, at, {}, [](const ElementField& field) { return int64_t{field.offset}; });
      if (after == arg.fields.begin() || !result->name.empty()) continue;
      const ElementField& field = after[-1];
      const int64_t element = (at - field.offset) / bytesOf(result->type.scalar);
      result->name = arg.name + "." + field.name + (field.count > 1 ? "." + std::to_string(element) : "");
    }
  });
}

}  // namespace cl2cm::cm
