#include "translator/ir/ir.h"

#include <algorithm>
#include <bit>
#include <stdexcept>

namespace cl2cm::ir {
namespace {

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

void collectCallees(const Module& module, Function& function, std::vector<Function*>& done) {
  if (std::ranges::count(done, &function) != 0) return;
  walk(*function.body, [&](const Instruction& call) {
    Function* callee = call.op == Op::Call ? module.findFunction(call.as<CallAttrs>().callee) : nullptr;
    if (callee != nullptr) collectCallees(module, *callee, done);
  });
  done.push_back(&function);
}

}  // namespace

Instruction::Instruction() = default;
Instruction::~Instruction() = default;

AccessAttrs Instruction::access() const {
  return std::visit(
      []<typename Attrs>(const Attrs& own) -> AccessAttrs {
        if constexpr (std::is_same_v<Attrs, AccessAttrs>) return own;
        if constexpr (requires { own.access; }) return own.access;
        return {};
      },
      attrs);
}

std::string* Instruction::symbol() {
  return op == Op::Call ? &as<CallAttrs>().callee : op == Op::Global ? &as<GlobalAttrs>().symbol : nullptr;
}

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

Function* Module::findFunction(Role role) const {
  const auto found = std::ranges::find(functions, role, &Function::role);
  return found == functions.end() ? nullptr : found->get();
}

const GlobalVariable& Module::globalAt(const Value* address) const {
  const std::string& symbol = address->def->as<GlobalAttrs>().symbol;
  const GlobalVariable* global = findGlobal(symbol);
  if (global == nullptr) throw std::logic_error("use of the undefined variable " + symbol);
  return *global;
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

std::vector<Function*> calledFrom(const Module& module, Function& root) {
  std::vector<Function*> functions;
  collectCallees(module, root, functions);
  return functions;
}

double toDouble(uint64_t bits, Scalar scalar) {
  if (scalar == Scalar::F16) return std::bit_cast<_Float16>(static_cast<uint16_t>(bits));
  return scalar == Scalar::F32 ? std::bit_cast<float>(static_cast<uint32_t>(bits)) : std::bit_cast<double>(bits);
}

uint64_t fromDouble(double number, Scalar scalar) {
  if (scalar == Scalar::F16) return std::bit_cast<uint16_t>(static_cast<_Float16>(number));
  return scalar == Scalar::F32 ? std::bit_cast<uint32_t>(static_cast<float>(number)) : std::bit_cast<uint64_t>(number);
}

}  // namespace cl2cm::ir
