#include "translator/frontend/spirv/module_reader.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include "common/contract/language_features.h"
#include "translator/frontend/halves.h"
#include "translator/frontend/limits.h"
#include "translator/frontend/spirv/function_reader.h"
#include "translator/frontend/symbols.h"
#include "translator/ir/constant_folding.h"
#include "translator/ir/error.h"

namespace cl2cm::frontend {

using spv::Op;

std::optional<FixedValue> fixedValueOf(const ir::Value* value) {
  if (value->isConstant()) return FixedValue{value->bits[0]};
  if (value->isOp(ir::Op::Global)) return FixedValue{0, value->def->as<ir::GlobalAttrs>().symbol};
  if (!value->hasTrait(ir::kElementwise)) return std::nullopt;
  const bool keepsAddress = value->isOp(ir::Op::PtrAdd) || value->isOp(ir::Op::Bitcast) || value->isOp(ir::Op::Add);
  FixedValue result;
  std::vector<uint64_t> inputs;
  for (const ir::Value* operand : value->def->operands) {
    const std::optional<FixedValue> input = fixedValueOf(operand);
    if (!input || (!input->symbol.empty() && (!keepsAddress || !inputs.empty()))) return std::nullopt;
    if (inputs.empty()) result.symbol = input->symbol;
    inputs.push_back(input->bits);
  }
  if (std::cmp_not_equal(inputs.size(), infoOf(value->def->op).operandCount)) return std::nullopt;
  result.bits = ir::foldElement(value->def->op, value->type.scalar, value->def->operands.back()->type.scalar, inputs);
  return result;
}

ModuleReader::ModuleReader(const SpirvBinary& spirv, const BuildOptions& buildOptions, bool hasDoubles, Result& result)
    : binary(spirv),
      options(buildOptions),
      types(spirv,
            [this](SpirvId length) {
              binary.definition(length).require(types.of(length).is(Op::OpTypeInt), "a length must be an integer");
              return evaluate(length)[0].bits;
            }),
      hasDoubles_(hasDoubles),
      result_(result) {}

void ModuleReader::run() {
  const std::vector<SpirvInstruction>& all = binary.instructions();
  if (std::ranges::count(all, Op::OpMemoryModel, &SpirvInstruction::op) != 1)
    throw ir::CompileError({}, "the SPIR-V module is damaged: it needs one OpMemoryModel");
  for (const SpirvInstruction& in : all) {
    checkEnvironment(in);
    if (in.op == Op::OpEntryPoint)
      in.require(kernels_.emplace(textOf(in.from(2)), in[1]).second, "two kernels have one name");
  }
  for (const SpirvInstruction& in : all) {
    if (in.op == Op::OpEntryPoint) defineKernel(in);
    if (in.op != Op::OpFunction && (in.op != Op::OpVariable || in.isInFunction)) continue;
    if (const auto linkage = linkageOf(in.result); linkage && linkage->type != spv::LinkageType::Import)
      symbolOf(in.result);
  }
  for (; !undefined_.empty(); undefined_.pop_front()) defineFunction(undefined_.front());
  printfTable.storeIn(result_.module);
  retypeHalves(result_.module);
}

void ModuleReader::checkEnvironment(const SpirvInstruction& in) const {
  const auto has = [&](size_t operand, auto value) { return in[operand] == static_cast<uint32_t>(value); };
  if (in.op == Op::OpCapability && has(0, spv::Capability::Shader)) in.refuse("SPIR-V for shaders");
  if (in.op == Op::OpEntryPoint && !has(0, spv::ExecutionModel::Kernel)) in.refuse("an entry point that is no kernel");
  if (in.op == Op::OpMemoryModel && !has(0, spv::AddressingModel::Physical64))
    in.refuse("a module without 64-bit addresses");
  if (in.op == Op::OpTypeFloat && has(0, 64) && !hasDoubles_) in.refuse("on this device, double precision");
}

std::optional<ModuleReader::Linkage> ModuleReader::linkageOf(SpirvId id) const {
  const std::optional<SpirvWords> words = binary.decoration(id, spv::Decoration::LinkageAttributes);
  if (!words) return std::nullopt;
  return Linkage{textOf(*words), static_cast<spv::LinkageType>(words->back())};
}

const std::string& ModuleReader::symbolOf(SpirvId id) {
  const auto [entry, isNew] = symbols_.try_emplace(id);
  std::string& symbol = entry->second;
  if (!isNew) return symbol;
  const std::optional<Linkage> linkage = linkageOf(id);
  symbol = !linkage                           ? binary.name(id) + ".id" + std::to_string(id)
           : kernels_.contains(linkage->name) ? kernelBodySymbol(linkage->name)
                                              : linkage->name;
  if (linkage && linkage->type == spv::LinkageType::Import) return symbol;
  if (linkage && linkage->type == spv::LinkageType::LinkOnceODR) result_.repeatableSymbols.insert(symbol);
  if (const SpirvInstruction& in = binary.definition(id); in.op == Op::OpVariable) {
    defineVariable(in, symbol);
  } else {
    undefined_.push_back(id);
  }
  return symbol;
}

bool ModuleReader::synchronizes(SpirvId function) {
  const auto [entry, isNew] = synchronizing_.try_emplace(function);
  bool& answer = entry->second;
  if (!isNew) return answer;
  const std::optional<Linkage> linkage = linkageOf(function);
  return answer = (linkage && linkage->type == spv::LinkageType::Import) ||
                  std::ranges::any_of(binary.function(function), [&](const SpirvInstruction& in) {
                    return in.op == Op::OpFunctionCall ? synchronizes(in[0]) : isCollective(in);
                  });
}

std::optional<std::string> ModuleReader::textAt(const FixedValue& address) const {
  const ir::GlobalVariable* variable = result_.module.findGlobal(address.symbol);
  if (variable == nullptr || variable->space != ir::Space::Constant || address.bits >= variable->size)
    return std::nullopt;
  const auto bytes = std::span(variable->bytes).subspan(address.bits);
  return std::string(bytes.begin(), std::ranges::find(bytes, 0));
}

void ModuleReader::spend(size_t instructions, const SpirvInstruction& at) {
  if ((instructionCount_ += instructions) > kMaxInstructions)
    at.refuse("a program of more than " + std::to_string(kMaxInstructions) + " scalar operations");
}

void ModuleReader::defineFunction(SpirvId id) {
  ir::Function& function = result_.module.addFunction(symbolOf(id));
  function.sourceName = binary.name(id).empty() ? "function" + std::to_string(id) : binary.name(id);
  function.location = binary.definition(id).location;
  function.internal = !linkageOf(id);
  FunctionReader(*this, function).read(id);
}

void ModuleReader::defineVariable(const SpirvInstruction& in, const std::string& symbol) {
  const SpirvType& type = types.pointee(types[in.type]);
  const std::optional<SpirvWords> alignment = binary.decoration(in.result, spv::Decoration::Alignment);
  ir::GlobalVariable variable{.name = symbol,
                              .sourceName = binary.name(in.result).empty() ? "table" : binary.name(in.result),
                              .space = ir::spaceOf(types[in.type].scalar),
                              .size = static_cast<uint64_t>(std::max<int64_t>(type.size, 1)),
                              .alignment = alignmentOf(type, alignment),
                              .element = type.grain(),
                              .internal = !linkageOf(in.result)};
  if (variable.space == ir::Space::Private || variable.space == ir::Space::Generic)
    in.refuse("a variable of this storage class");
  if (variable.space != ir::Space::Local) {
    if ((variableBytes_ += variable.size) > kMaxVariableBytes)
      in.refuse("a program with more than " + std::to_string(kMaxVariableBytes >> 20) + " MiB of variables");
    if (binary.decoration(in.result, spv::Decoration::Constant)) variable.space = ir::Space::Constant;
    if (variable.space == ir::Space::Constant || in.operands.size() > 1) variable.bytes.resize(variable.size);
    if (in.operands.size() > 1) initialize(variable, 0, binary.definition(in[1]), type);
  }
  result_.module.globals.push_back(std::move(variable));
}

void ModuleReader::initialize(ir::GlobalVariable& variable, int64_t offset, const SpirvInstruction& constant,
                              const SpirvType& type) {
  constant.require(types.of(constant.result).size == type.size, "the initial value has another type");
  if (constant.op == Op::OpConstantNull || constant.op == Op::OpUndef) return;
  if (constant.op == Op::OpConstantComposite || constant.op == Op::OpSpecConstantComposite) {
    for (size_t i = 0; i < constant.operands.size(); ++i) {
      const auto [at, part] = type.part(i);
      initialize(variable, offset + at, binary.definition(constant[i]), *part);
    }
    return;
  }
  if (constant.op == Op::OpConstant) {
    std::memcpy(&variable.bytes[offset], constant.operands.data(),
                std::min<size_t>(type.size, constant.operands.size_bytes()));
    return;
  }
  const std::vector<Leaf> leaves = types.of(constant.result).leaves();
  const std::vector<FixedValue> values = evaluate(constant.result);
  for (size_t i = 0; i < leaves.size(); ++i) {
    const auto at = static_cast<uint64_t>(offset + leaves[i].offset);
    std::memcpy(&variable.bytes[at], &values[i].bits, ir::bytesOf(leaves[i].scalar));
    if (!values[i].symbol.empty()) variable.addresses.push_back({at, values[i].symbol});
  }
}

std::vector<FixedValue> ModuleReader::evaluate(SpirvId constant) {
  ir::Function scratch;
  std::vector<FixedValue> values;
  for (const ir::Value* value : FunctionReader(*this, scratch).values(constant)) {
    const std::optional<FixedValue> fixed = fixedValueOf(value);
    if (!fixed) binary.definition(constant).refuse("this constant expression");
    values.push_back(*fixed);
  }
  return values;
}

}  // namespace cl2cm::frontend
