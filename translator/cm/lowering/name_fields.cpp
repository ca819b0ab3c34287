#include <algorithm>

#include "translator/analysis/scalars.h"
#include "translator/cm/lowering/lowering.h"

namespace cl2cm::cm {

using namespace ir;

std::optional<FieldAccess> fieldOf(const KernelSignature& kernel, const Instruction& access, int64_t skipped,
                                   analysis::Scalars& scalars) {
  if (!access.operands[kBaseOperand]->isOp(Op::Buffer)) return {};
  const uint32_t argument = access.operands[kBaseOperand]->def->as<BufferAttrs>().argument;
  if (argument >= kernel.args.size() || kernel.args[argument].size <= 1 || kernel.args[argument].fields.empty())
    return {};
  const ArgInfo& arg = kernel.args[argument];
  const analysis::Polynomial offset = scalars.linear(access.operands[kOffsetOperand], [](Value*) { return true; });
  const auto skipsRecords = [&](const auto& term) { return term.second % arg.size == 0; };
  if (offset.constantTerm() < 0 || !std::ranges::all_of(offset.linearTerms(), skipsRecords)) return {};
  const int64_t at = (offset.constantTerm() + skipped) % arg.size;
  const auto after =
      std::ranges::upper_bound(arg.fields, at, {}, [](const ElementField& field) { return int64_t{field.offset}; });
  return after == arg.fields.begin() ? std::nullopt : std::optional(FieldAccess{&arg, &after[-1], at});
}

void nameFields(const KernelSignature& kernel, const Function& function) {
  analysis::Scalars scalars;
  walk(*function.body, [&](const Instruction& load) {
    if (load.op != Op::Load && load.op != Op::LoadFields) return;
    for (const auto& result : load.results) {
      const int64_t size = bytesOf(result->type.scalar);
      const std::optional<FieldAccess> read = fieldOf(kernel, load, result->position * size, scalars);
      if (!read || !result->name.empty()) continue;
      const int64_t element = (read->inRecord - read->field->offset) / size;
      result->name = read->argument->name + "." + read->field->name +
                     (read->field->count > 1 ? "." + std::to_string(element) : "");
    }
  });
}

}  // namespace cl2cm::cm
