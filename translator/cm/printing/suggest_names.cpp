#include "translator/cm/printing/suggest_names.h"

#include "translator/analysis/structure.h"
#include "translator/cm/printing/names.h"
#include "translator/cm/printing/syntax.h"

namespace cl2cm::cm {
namespace {

using ir::Instruction;
using ir::Op;
using ir::Scalar;
using ir::Value;

constexpr unsigned kMaxStepsToPurpose = 12;

// What a value is computed for: the first named value or the first access that it goes into.
struct Purpose {
  std::string name;
  const Instruction* access = nullptr;
  size_t position = 0;   // among the access's operands
  bool isDirect = true;  // at most insertions lie in between
};

std::string objectOf(const LoweredKernel& kernel, const Instruction& access) {
  return nameOf(kernel.simd, access.operands[ir::kBaseOperand]);
}

Purpose purposeOf(const LoweredKernel& kernel, const Variables& variables, const Value* value) {
  Purpose purpose;
  for (unsigned steps = 0; steps < kMaxStepsToPurpose && purpose.name.empty();) {
    const Instruction* user = variables.firstUserOf(value);
    if (user == nullptr) break;
    const size_t position = std::ranges::find(user->operands, value) - user->operands.begin();
    if (user->isAccess()) return {objectOf(kernel, *user), user, position, purpose.isDirect};
    if (user->results.size() != 1 || !user->blocks.empty() || user->op == Op::Precondition) break;
    if (user->op != Op::Insert || position != 0) {
      ++steps;
      purpose.isDirect = false;
    }
    value = user->result();
    purpose.name = value->name;
  }
  return purpose;
}

std::string kindOfData(const Instruction& access) {
  if (access.op == Op::ReadChannels || access.op == Op::WriteChannels) return "Fields";
  if (access.op == Op::ReadPlanes || access.op == Op::WritePlanes) return "Planes";
  return ir::hasTrait(access.op, ir::kBlock) ? "Block" : "Value";
}

std::string typeNameOf(const Value* value) {
  return value->type.scalar == Scalar::I64 ? "Long" : capitalized(spell(cTypeOf(value->type.scalar, true)));
}

// The name of an operand, in the way of a conversion or a broadcast.
std::string nameThrough(const Value* value) {
  const bool isAlias = value->hasTrait(ir::kConvert) || value->isOp(Op::Broadcast) || value->isOp(Op::Shuffle);
  return value->name.empty() && isAlias ? nameThrough(value->operand(0)) : value->name;
}

// The named values that an expression is made from, nearest first.
std::vector<std::string> ingredientsOf(const Value* value) {
  constexpr size_t kMostVisited = 24;
  std::vector<std::string> names;
  std::vector<const Value*> visited{value};
  for (size_t next = 0; next < std::min(visited.size(), kMostVisited); ++next) {
    const Value* each = visited[next];
    if (next != 0 && !each->name.empty()) {
      // An argument, such as a width, goes into too many to tell them apart.
      if (!each->isOp(Op::Arg)) names.push_back(each->name);
    } else if (each->def != nullptr && each->def->blocks.empty()) {
      visited.insert(visited.end(), each->def->operands.begin(), each->def->operands.end());
    }
  }
  return names;
}

void addIngredients(std::vector<std::string>& names, const Value* value, const std::string& role) {
  for (const std::string& ingredient : ingredientsOf(value)) names.push_back(ingredient + capitalized(role));
}

std::vector<std::string> namesOfCondition(const Value* value, const Purpose& purpose) {
  if (value->block != nullptr && value->block->owner != nullptr)
    return {"running", "stillRunning", "looping", "innermost"};
  std::vector<std::string> names;
  if (value->hasTrait(ir::kCompare)) {
    const std::string a = nameThrough(value->operand(0));
    const std::string b = nameThrough(value->operand(1));
    const Op op = value->def->op;
    const bool isEquality = value->hasTrait(ir::kCommutative);
    const std::string relation = !isEquality ? "Below" : op == Op::Eq || op == Op::FEq ? "Is" : "IsNot";
    const Value* bound = value->operand(1)->isOp(Op::Broadcast) ? value->operand(1)->operand(0) : value->operand(1);
    if (analysis::isQuery(bound, ir::Query::GlobalSize))
      names.push_back(std::string("inRange") + "XYZ"[bound->def->as<ir::QueryAttrs>().dimension]);
    if (!a.empty() && !b.empty()) names.push_back(a + relation + capitalized(b));
    if (a.empty() != b.empty())
      names.push_back(isEquality ? a + b + "Test" : a.empty() ? "below" + capitalized(b) : a + "IsBelow");
  } else if (!value->type.isScalar()) {
    const bool isElse = value->isOp(Op::And) && value->operand(1)->isOp(Op::Xor);
    names = isElse ? std::vector<std::string>{"others", "rest"} : std::vector<std::string>{"active", "taken"};
  }
  if (!purpose.name.empty())
    names.push_back((purpose.access != nullptr ? "reaches" : "picks") + capitalized(purpose.name));
  names.emplace_back(value->type.isScalar() ? "condition" : "mask");
  addIngredients(names, value, value->type.isScalar() ? "test" : "mask");
  return names;
}

// What the operation says of a value, as the last word of a name.
std::string roleOf(const Value* value) {
  if (value->def == nullptr && value->block->owner == nullptr) return "input";
  if (value->def == nullptr) return value->type == ir::Type(Scalar::I32) ? "i" : "carried";
  if (value->hasTrait(ir::kExtreme)) return "clamped";
  switch (value->def->op) {
    case Op::Add:
    case Op::FAdd:
    case Op::Mad:
    case Op::Fma: return "sum";
    case Op::Sub:
    case Op::FSub: return "difference";
    case Op::Mul:
    case Op::FMul: return "product";
    case Op::FDiv:
    case Op::SDiv:
    case Op::UDiv: return "ratio";
    case Op::SRem:
    case Op::URem: return "remainder";
    case Op::Sqrt: return "root";
    case Op::Abs:
    case Op::FAbs: return "magnitude";
    case Op::Floor:
    case Op::Ceil:
    case Op::RoundToZero:
    case Op::RoundToEven: return "whole";
    case Op::Saturate: return "saturated";
    case Op::Call: return "result";
    case Op::FMin:
    case Op::FMax: return "clamped";
    case Op::Select:
    case Op::If: return "choice";
    case Op::Shuffle:
    case Op::Insert: return "arranged";
    default:
      return value->hasTrait(ir::kBitwise | ir::kShift) || value->isOp(Op::Bitcast) ? "bits"
             : value->hasTrait(ir::kConvert)                                        ? "converted"
                                                                                    : "part";
  }
}

std::vector<std::string> namesFor(const LoweredKernel& kernel, const Variables& variables, const Value* value) {
  const Purpose purpose = purposeOf(kernel, variables, value);
  const auto withPurpose = [&](const std::string& name, const std::string& stem) {
    return purpose.name.empty() || purpose.name == stem ? std::vector{name}
                                                        : std::vector{name, stem + "For" + capitalized(purpose.name)};
  };
  std::string own = variables.variableOf(value)->sourceName;
  if (own.empty() && value->block != nullptr && value->block->owner != nullptr)
    own = value->block->yield().operands[value->position]->name;
  // A position is often held twice: for the thread's first work-item, and for each.
  if (!own.empty()) {
    std::vector names =
        withPurpose(!value->type.isScalar() && variables.hasScalarNamed(own) ? own + "Lanes" : own, own);
    // Such as `sum_final`, beside the `sum` that is still running.
    for (const Value* member : variables.variableOf(value)->members) {
      if (!member->name.empty() && member->name != own) names.insert(names.begin() + 1, member->name);
    }
    if (value->def != nullptr) names.push_back(own + capitalized(roleOf(value)));
    return names;
  }

  const auto along = [](std::string name, const Value* query) {
    return name + "XYZ"[query->def->as<ir::QueryAttrs>().dimension];
  };
  if (value->type.scalar == Scalar::Bool) return namesOfCondition(value, purpose);
  if (analysis::isQuery(value, ir::Query::UnitId)) return {along("unit", value)};
  if (analysis::isQuery(value, ir::Query::GangId)) return {"thread"};
  if (value->isOp(Op::Mul) && analysis::isQuery(value->operand(0), ir::Query::UnitId))
    return {along("origin", value->operand(0))};
  if (value->isOp(Op::Add) && value->operand(0)->isOp(Op::Broadcast) && value->operand(1)->isConstant() &&
      value->operand(1)->element(0) == 0 && value->operand(1)->element(1) == 1 &&
      purpose.position != ir::kOffsetOperand)
    return analysis::isOrigin(value->operand(0)->operand(0))
               ? std::vector{along("id", value->operand(0)->operand(0)->operand(0))}
               : std::vector<std::string>{"position", "positionOfLane"};
  if (value->isOp(Op::ScratchStart)) return {"scratchBase"};
  if (value->hasTrait(ir::kAccess))
    return withPurpose(objectOf(kernel, *value->def) + kindOfData(*value->def), objectOf(kernel, *value->def));
  if (purpose.access != nullptr && purpose.position == ir::kOffsetOperand && ir::isInteger(value->type.scalar)) {
    const std::string role = value->type.isScalar() ? "Offset" : "Offsets";
    std::vector names{purpose.name + role};
    addIngredients(names, value, role);
    const std::string next =
        purpose.access->isStore() ? "" : purposeOf(kernel, variables, purpose.access->result()).name;
    // Those for the elements of an array make an array too.
    const bool isElement = !next.empty() && std::isdigit(static_cast<unsigned char>(next.back())) != 0;
    if (!next.empty()) names.insert(isElement ? names.begin() + 1 : names.end(), names[0] + "For" + capitalized(next));
    return names;
  }
  if (purpose.access != nullptr && purpose.position == ir::kValueOperand && purpose.isDirect)
    return {purpose.name + kindOfData(*purpose.access)};
  const std::string role = roleOf(value);
  if (const std::string source = nameThrough(value); !source.empty() && value->hasTrait(ir::kConvert))
    return {source +
            (value->isOp(Op::Bitcast) && !ir::isFloat(value->type.scalar) ? "Bits" : "As" + typeNameOf(value))};
  if (role == "i") return {"i", "j", "k"};
  std::vector<std::string> names{role};
  if (!purpose.name.empty() && purpose.access == nullptr) names.push_back(purpose.name + capitalized(role));
  addIngredients(names, value, role);
  return names;
}

}  // namespace

std::vector<std::string> suggestNames(const LoweredKernel& kernel, const Variables& variables, const Value* value) {
  std::vector<std::string> names = namesFor(kernel, variables, value);
  // What the source names later must still find its name free.
  for (std::string& name : names) {
    if (variables.variableOf(value)->sourceName.empty() && value->def != nullptr && variables.hasNamed(name))
      name = "partial" + capitalized(name);
  }
  return names;
}

}  // namespace cl2cm::cm
