#include "translator/cm/suggest_name.h"

#include "translator/analysis/structure.h"

namespace cl2cm::cm {
namespace {

using ir::Instruction;
using ir::Op;
using ir::Scalar;
using ir::Value;

constexpr unsigned kMaxStepsToAccess = 3;

std::string dataName(const LoweredKernel& kernel, const Instruction& access) {
  const char* kind = access.op == Op::ReadChannels || access.op == Op::WriteChannels ? "Fields"
                     : access.op == Op::ReadPlanes || access.op == Op::WritePlanes   ? "Planes"
                     : ir::hasTrait(access.op, ir::kBlock)                           ? "Block"
                                                                                     : "Value";
  return nameOf(kernel.simd, access.operands[ir::kBaseOperand]) + kind;
}

std::string fromOrigin(const LoweredKernel& kernel, const Value* value) {
  if (value->type.scalar == Scalar::Bool) return value->type.isScalar() ? "holds" : "mask";
  if (analysis::isQuery(value, ir::Query::UnitId))
    return std::string("unit") + "XYZ"[value->def->as<ir::QueryAttrs>().dimension];
  if (value->isOp(Op::Query)) return "thread";
  if (value->isOp(Op::Mul) && analysis::isQuery(value->operand(0), ir::Query::UnitId)) {
    return std::string("origin") + "XYZ"[value->operand(0)->def->as<ir::QueryAttrs>().dimension];
  }
  if (value->isOp(Op::ScratchStart)) return "scratchBase";
  if (value->def == nullptr || !value->def->isAccess()) return "";
  return dataName(kernel, *value->def);
}

std::string fromUse(const LoweredKernel& kernel, const Variables& variables, const Value* value, unsigned steps) {
  const Instruction* user = variables.firstUserOf(value);
  while (user != nullptr && user->op == Op::Insert && user->operands[0] == value) {
    value = user->result();
    user = variables.firstUserOf(value);
  }
  if (user == nullptr) return "";
  if (user->isAccess()) {
    if (user->operands[ir::kOffsetOperand] == value) return "offset";
    if (steps > 0 || !user->results.empty() || user->operands[ir::kValueOperand] != value) return "";
    return dataName(kernel, *user);
  }
  const bool isLinear = ir::hasTrait(user->op, ir::kModular) || user->op == Op::Shl || user->op == Op::Broadcast;
  return isLinear && steps < kMaxStepsToAccess ? fromUse(kernel, variables, user->result(), steps + 1) : "";
}

}  // namespace

std::string suggestName(const LoweredKernel& kernel, const Variables& variables, const Value* value) {
  std::string name = variables.variableOf(value)->sourceName;
  if (name.empty() && value->block != nullptr && value->block->owner != nullptr) {
    name = value->block->yield().operands[value->position]->name;
  }
  // A position is often held twice: for the thread's first work-item, and for each.
  if (!name.empty()) return !value->type.isScalar() && variables.hasScalarNamed(name) ? name + "Lanes" : name;
  name = fromOrigin(kernel, value);
  if (name.empty()) name = fromUse(kernel, variables, value, 0);
  if (name == "offset" && !value->type.isScalar()) return "offsets";
  if (!name.empty()) return name;
  if (value->isOp(Op::Add) && ir::bytesOf(value->type.scalar) < 4) return "sum";
  return value->block != nullptr && value->type == ir::Type(Scalar::I32) ? "i" : "t";
}

}  // namespace cl2cm::cm
