#include "translator/analysis/objects.h"

#include <algorithm>
#include <unordered_set>

#include "translator/analysis/structure.h"

namespace cl2cm::analysis {

using namespace ir;

namespace {

bool mayOverlap(Space a, Space b) {
  // A constant argument is an ordinary buffer, which the host may also bind for writing.
  const auto memoryOf = [](Space space) { return space == Space::Constant ? Space::Global : space; };
  return a == Space::Generic || b == Space::Generic || memoryOf(a) == memoryOf(b);
}

bool overlap(const Instruction& a, const Instruction& b, const Specialization& specialization) {
  if (a.op != b.op || a.op == Op::Variable) return &a == &b;
  if (a.op == Op::Global) return a.as<GlobalAttrs>() == b.as<GlobalAttrs>();
  return aliasClassOf(a.as<BufferAttrs>().argument, specialization) ==
         aliasClassOf(b.as<BufferAttrs>().argument, specialization);
}

}  // namespace

bool isObject(const Value* pointer) {
  return pointer->isOp(Op::Buffer) || pointer->isOp(Op::Global) || pointer->isOp(Op::Variable);
}

Origins originsOf(Values pointers) {
  if (pointers.size() == 1 && isObject(pointers[0])) return {.objects = std::move(pointers)};
  Origins origins;
  std::unordered_set<const Value*> seen;
  while (!pointers.empty()) {
    Value* value = pointers.back();
    pointers.pop_back();
    if (value->is(0) || !seen.insert(value).second) continue;
    (isObject(value) ? origins.objects : origins.steps).push_back(value);
    const bool keepsObject = value->isOp(Op::PtrAdd) || value->isOp(Op::Broadcast) ||
                             (value->isOp(Op::Bitcast) && isPointer(value->operand(0)->type.scalar));
    const Values sources = keepsObject               ? Values{value->operand(0)}
                           : value->isOp(Op::Select) ? Values{value->operand(1), value->operand(2)}
                                                     : incomingValues(value);
    origins.complete &= isObject(value) || !sources.empty();
    pointers.insert(pointers.end(), sources.rbegin(), sources.rend());
  }
  return origins;
}

Value* objectOf(Value* pointer) {
  const Origins origins = originsOf({pointer});
  return origins.complete && origins.objects.size() == 1 ? origins.objects[0] : nullptr;
}

uint32_t aliasClassOf(uint32_t argument, const Specialization& specialization) {
  return argument < specialization.args.size() ? specialization.args[argument].aliasClass : argument;
}

bool mayShareObject(const Instruction& a, const Instruction& b, const Specialization& specialization) {
  if (!a.isAccess() || !b.isAccess()) return true;
  if (!mayOverlap(a.space(), b.space())) return false;
  const Origins first = originsOf({a.operands[kBaseOperand]});
  const Origins second = originsOf({b.operands[kBaseOperand]});
  return !first.complete || !second.complete || std::ranges::any_of(first.objects, [&](const Value* one) {
    return std::ranges::any_of(second.objects,
                               [&](const Value* other) { return overlap(*one->def, *other->def, specialization); });
  });
}

}  // namespace cl2cm::analysis
