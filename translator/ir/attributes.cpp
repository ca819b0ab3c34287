#include "translator/ir/attributes.h"

#include <functional>

namespace cl2cm::ir {

Attributes defaultAttributes(Op op) {
  switch (op) {
#define CL2CM_OP(name, spelling, operands, attributes, traits) \
  case Op::name: return attributes{};
#include "translator/ir/ops.def"
#undef CL2CM_OP
  }
  return {};
}

bool equal(const Attributes& a, const Attributes& b) { return a == b; }

// Only what tells many operations with the same operands apart.
size_t hashOf(const Attributes& attrs) {
  if (const auto* arg = std::get_if<ArgAttrs>(&attrs)) return size_t{arg->argument} << 16 ^ arg->offset;
  if (const auto* buffer = std::get_if<BufferAttrs>(&attrs)) return buffer->argument;
  if (const auto* shuffle = std::get_if<ShuffleAttrs>(&attrs)) return shuffle->pattern.front();
  if (const auto* global = std::get_if<GlobalAttrs>(&attrs)) return std::hash<std::string>()(global->symbol);
  if (const auto* call = std::get_if<CallAttrs>(&attrs)) return std::hash<std::string>()(call->callee);
  return 0;
}

std::optional<Op> combinerOf(AtomicOp op) {
  switch (op) {
    case AtomicOp::Add:
    case AtomicOp::Sub: return Op::Add;
    case AtomicOp::SMin: return Op::SMin;
    case AtomicOp::SMax: return Op::SMax;
    case AtomicOp::UMin: return Op::UMin;
    case AtomicOp::UMax: return Op::UMax;
    case AtomicOp::And: return Op::And;
    case AtomicOp::Or: return Op::Or;
    case AtomicOp::Xor: return Op::Xor;
    default: return std::nullopt;
  }
}

uint64_t identityOf(AtomicOp op, Scalar scalar) {
  switch (op) {
    case AtomicOp::SMin: return maskOf(scalar) >> 1;
    case AtomicOp::SMax: return (maskOf(scalar) >> 1) + 1;
    case AtomicOp::UMin:
    case AtomicOp::And: return maskOf(scalar);
    default: return 0;
  }
}

}  // namespace cl2cm::ir
