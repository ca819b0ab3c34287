#include "translator/ir/ir.h"

#include <algorithm>
#include <bit>

namespace cl2cm::ir {
namespace {

constexpr OpInfo kOps[] = {
#define CL2CM_OP(name, spelling, operands, traits) {spelling, operands, traits},
#include "translator/ir/ops.def"
#undef CL2CM_OP
};

Values pointersTo(const std::vector<std::unique_ptr<Value>>& owned) {
  Values values;
  values.reserve(owned.size());
  for (const auto& value : owned) values.push_back(value.get());
  return values;
}

Value* addValue(std::vector<std::unique_ptr<Value>>& owned, Type type) {
  Value* value = owned.emplace_back(std::make_unique<Value>()).get();
  value->type = type;
  value->position = static_cast<unsigned>(owned.size() - 1);
  return value;
}

}  // namespace

std::span<const OpInfo> allOps() { return kOps; }

Values Instruction::resultValues() const { return pointersTo(results); }

Value* Instruction::addResult(Type type) {
  Value* value = addValue(results, type);
  value->def = this;
  return value;
}

Block& Instruction::addBlock() {
  Block& block = *blocks.emplace_back(std::make_unique<Block>());
  block.owner = this;
  return block;
}

Values Block::paramValues() const { return pointersTo(params); }

Value* Block::addParam(Type type) {
  Value* value = addValue(params, type);
  value->block = this;
  return value;
}

Value* Function::constant(Type type, uint64_t bits) { return constant(type, std::vector<uint64_t>{bits}); }

Value* Function::constant(Type type, std::vector<uint64_t> elements) {
  for (uint64_t& element : elements) element &= maskOf(type.scalar);
  if (std::adjacent_find(elements.begin(), elements.end(), std::not_equal_to<>()) == elements.end()) elements.resize(1);
  const uint64_t typeKey = static_cast<uint64_t>(type.scalar) << 32 | uint64_t{type.rows} << 16 | type.cols;
  const auto [entry, isNew] = constants_.try_emplace({typeKey, std::move(elements)});
  if (isNew) {
    entry->second = std::make_unique<Value>();
    entry->second->type = type;
    entry->second->bits = entry->first.second;
  }
  return entry->second.get();
}

Function* Module::findFunction(std::string_view name) const {
  for (const auto& function : functions) {
    if (function->name == name) return function.get();
  }
  return nullptr;
}

const GlobalVariable* Module::findGlobal(std::string_view name) const {
  for (const GlobalVariable& global : globals) {
    if (global.name == name) return &global;
  }
  return nullptr;
}

const KernelSignature* Module::findKernel(std::string_view name) const {
  for (const KernelSignature& kernel : kernels) {
    if (kernel.name == name) return &kernel;
  }
  return nullptr;
}

Function& Module::addFunction(std::string name) {
  Function& function = *functions.emplace_back(std::make_unique<Function>());
  function.name = std::move(name);
  return function;
}

Op combinerOf(AtomicOp op) {
  switch (op) {
    case AtomicOp::SMin: return Op::SMin;
    case AtomicOp::SMax: return Op::SMax;
    case AtomicOp::UMin: return Op::UMin;
    case AtomicOp::UMax: return Op::UMax;
    case AtomicOp::And: return Op::And;
    case AtomicOp::Or: return Op::Or;
    case AtomicOp::Xor: return Op::Xor;
    default: return Op::Add;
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

double toDouble(uint64_t bits, Scalar scalar) {
  return scalar == Scalar::F32 ? std::bit_cast<float>(static_cast<uint32_t>(bits)) : std::bit_cast<double>(bits);
}

uint64_t fromDouble(double number, Scalar scalar) {
  return scalar == Scalar::F32 ? std::bit_cast<uint32_t>(static_cast<float>(number)) : std::bit_cast<uint64_t>(number);
}

}  // namespace cl2cm::ir
