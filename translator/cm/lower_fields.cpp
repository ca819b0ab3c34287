#include "translator/cm/lower_fields.h"

#include <numeric>

#include "translator/cm/editor.h"
#include "translator/cm/residues.h"
#include "translator/cm/target.h"

namespace cl2cm::cm {
namespace {

using ir::Instruction;
using ir::Op;
using ir::Value;

constexpr unsigned kFieldBytes = 4;

std::vector<int32_t> run(unsigned first, unsigned count) {
  std::vector<int32_t> pattern(count);
  std::iota(pattern.begin(), pattern.end(), first);
  return pattern;
}

void moveTogether(Editor& editor, const Instruction& access, const ir::Values& fields) {
  const ir::Type lanes = access.dataType();
  const ir::Type rows(lanes.scalar, fields.size(), lanes.count());
  ir::Values operands(access.operands.begin(), access.operands.begin() + ir::kValueOperand);
  if (access.op == Op::StoreFields) operands.push_back(editor.shuffle(fields, rows, run(0, rows.count())));
  Value* loaded = editor.access(access.op, rows, std::move(operands), access.attrs);
  for (const auto& field : access.results)
    editor.replace(field.get(), editor.shuffle({loaded}, lanes, run(field->position * lanes.count(), lanes.count())));
}

void moveApart(Editor& editor, const Instruction& access, const ir::Values& fields) {
  const bool isStore = access.op == Op::StoreFields;
  for (int64_t i = 0; i < std::ssize(fields); ++i) {
    ir::Values operands(access.operands.begin(), access.operands.begin() + ir::kValueOperand);
    operands[ir::kOffsetOperand] = editor.binary(Op::Add, operands[ir::kOffsetOperand], i * kFieldBytes);
    if (isStore) operands.push_back(fields[i]);
    Value* loaded = editor.access(isStore ? Op::Store : Op::Load, access.dataType(), std::move(operands), access.attrs);
    if (!isStore) editor.replace(fields[i], loaded);
  }
}

}  // namespace

void lowerFields(const LoweredKernel& kernel, ir::Function& function) {
  Residues residues(function);
  Editor editor(function);
  editor.run([&](const Instruction& access) {
    if (access.op != Op::LoadFields && access.op != Op::StoreFields) return false;
    const ir::Values fields = access.op == Op::LoadFields
                                  ? access.resultValues()
                                  : ir::Values(access.operands.begin() + ir::kValueOperand, access.operands.end());
    const bool fitsMessage = std::ssize(fields) * access.dataType().count() * kFieldBytes <= target().maxValueBytes() &&
                             kernel.placeOf(access.operands[ir::kBaseOperand]).isSurface() &&
                             residues.alignment(access.operands[ir::kOffsetOperand]) >= kFieldBytes;
    (fitsMessage ? moveTogether : moveApart)(editor, access, fields);
    return true;
  });
}

}  // namespace cl2cm::cm
