// The entry points of a SPIR-V module: their signatures, and the functions that fetch their arguments.
#include <CL/cl.h>

#include <algorithm>

#include "common/contract/language_features.h"
#include "translator/frontend/kernel_arguments.h"
#include "translator/frontend/spirv/module_reader.h"

namespace cl2cm::frontend {
namespace {

using spv::FunctionParameterAttribute;
using spv::Op;

constexpr int64_t kMaxValueBytes = 1 << 16;

bool isIdentifier(std::string_view name) {
  return !name.empty() && std::isdigit(static_cast<unsigned char>(name[0])) == 0 &&
         std::ranges::all_of(name, [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; });
}

// SPIR-V's integers have no sign. Bytes are seldom signed, and wider integers mostly are.
std::string spell(const SpirvType& type) {
  if (type.isNumber()) return type.number(type.scalar != ir::Scalar::I8).spelling();
  return type.isAggregate() ? "struct" : "void";
}

std::vector<ElementField> fieldsOf(const SpirvType& record) {
  if (record.size > static_cast<int64_t>(kMaxDescribedFields))
    return {{"", "uchar", 0, static_cast<uint32_t>(record.size)}};
  std::vector<ElementField> fields;
  for (const Leaf& leaf : record.leaves()) {
    const ir::Scalar scalar = ir::isFloat(leaf.scalar) ? leaf.scalar : ir::integerOfBytes(ir::bytesOf(leaf.scalar));
    fields.push_back({"at" + std::to_string(leaf.offset), Number{scalar, scalar != ir::Scalar::I8}.spelling(),
                      static_cast<uint32_t>(leaf.offset), 1});
  }
  return fields;
}

void applyMode(const SpirvInstruction& mode, const std::function<uint32_t(size_t)>& operand, KernelSignature& kernel) {
  switch (static_cast<spv::ExecutionMode>(mode[1])) {
    case spv::ExecutionMode::LocalSize:
    case spv::ExecutionMode::LocalSizeId:
      kernel.requiredLocalSize = {operand(2), operand(3), operand(4)};
      mode.require(std::ranges::count(kernel.requiredLocalSize, 0U) == 0, "a local size is zero");
      return;
    case spv::ExecutionMode::SubgroupSize:
      if (std::ranges::count(kSubGroupSizes, mode[2]) == 0)
        mode.refuse("a sub-group of other than 8, 16 or 32 work-items");
      kernel.attributes = "intel_reqd_sub_group_size(" + std::to_string(mode[2]) + ")";
      return;
    case spv::ExecutionMode::Initializer:
    case spv::ExecutionMode::Finalizer: mode.refuse("an initialiser or finaliser of the program");
    default: return;
  }
}

}  // namespace

ArgInfo ModuleReader::describeArgument(const SpirvInstruction& parameter, size_t index) {
  const SpirvType& type = types[parameter.type];
  const auto has = [&](FunctionParameterAttribute attribute) {
    return binary.hasAttribute(parameter.result, attribute);
  };
  ArgInfo arg{.name = binary.name(parameter.result), .typeName = spell(type), .size = static_cast<uint32_t>(type.size)};
  if (arg.name.empty()) arg.name = "arg" + std::to_string(index);
  if (type.is(Op::OpTypePointer)) {
    const SpirvType& pointee = types.pointee(type);
    const ir::Space space = ir::spaceOf(type.scalar);
    arg.size = static_cast<uint32_t>(std::max<int64_t>(pointee.size, 1));
    arg.typeName = spell(pointee);
    if (space == ir::Space::Generic || (space == ir::Space::Private) != has(FunctionParameterAttribute::ByVal))
      parameter.refuse("a kernel argument that points into this storage class");
    if (space != ir::Space::Private) {
      arg.kind = kindOfPointer(space);
      arg.typeName += "*";
      if (has(FunctionParameterAttribute::NoWrite) || space == ir::Space::Constant)
        arg.typeQualifiers |= CL_KERNEL_ARG_TYPE_CONST;
      if (has(FunctionParameterAttribute::NoAlias)) arg.typeQualifiers |= CL_KERNEL_ARG_TYPE_RESTRICT;
      if (pointee.isAggregate()) arg.fields = fieldsOf(pointee);
    }
  } else if (type.is(Op::OpTypeImage)) {
    constexpr ImageAccess kAccesses[] = {ImageAccess::ReadOnly, ImageAccess::WriteOnly, ImageAccess::ReadWrite};
    arg.kind = ArgKind::Image;
    arg.typeName = nameOfImage(type) + "_t";
    arg.imageType = imageTypeOf(nameOfImage(type));
    arg.access = kAccesses[type.definition->operands.size() > 7 ? (*type.definition)[7] : 0];
  } else if (type.is(Op::OpTypeSampler)) {
    arg.kind = ArgKind::Sampler;
    arg.typeName = "sampler_t";
  } else if (type.scalar == ir::Scalar::Bool || (!type.isNumber() && !type.isAggregate())) {
    parameter.refuse("a kernel argument of this type");
  }
  arg.canonicalTypeName = arg.typeName;
  return arg;
}

void ModuleReader::defineKernel(const SpirvInstruction& entryPoint) {
  KernelSignature kernel{.name = textOf(entryPoint.from(2)), .takesPartialGroups = !options.wantsUniformGroups};
  if (!isIdentifier(kernel.name)) entryPoint.refuse("a kernel whose name is no identifier");
  for (const SpirvInstruction& mode : binary.instructions()) {
    if (mode.op == Op::OpFunction) break;
    if ((mode.op != Op::OpExecutionMode && mode.op != Op::OpExecutionModeId) || mode[0] != entryPoint[1]) continue;
    const auto operand = [&](size_t i) -> uint32_t {
      return mode.op == Op::OpExecutionMode ? mode[i] : evaluate(mode[i]).at(0).bits;
    };
    applyMode(mode, operand, kernel);
  }

  const std::span<const SpirvInstruction> body = binary.function(entryPoint[1]);
  ir::Function& entry = result_.module.addFunction(kernel.name);
  entry.sourceName = kernel.name;
  Emitter b(entry, {});
  b.location = entry.location = body[0].location;
  ir::Values arguments;
  for (const SpirvInstruction& parameter : body) {
    if (parameter.op != Op::OpFunctionParameter) continue;
    const auto index = static_cast<uint32_t>(kernel.args.size());
    const ArgInfo& arg = kernel.args.emplace_back(describeArgument(parameter, index));
    const SpirvType& type = types[parameter.type];
    const bool isCopied = type.scalar == ir::Scalar::PrivatePointer;
    const SpirvType& passed = isCopied ? types.pointee(type) : type;
    if (passed.size > kMaxValueBytes) parameter.refuse("an argument this large");
    const ir::Values inputs = emitArgument(b, arg, index, isCopied ? passed.cover(0, passed.size) : type.leaves(),
                                           isCopied ? b.allocate(passed.size, passed.alignment, arg.name) : Place());
    arguments.insert(arguments.end(), inputs.begin(), inputs.end());
  }
  b.call(symbolOf(entryPoint[1]), std::move(arguments), {});
  b.yield({});
  result_.module.kernels.push_back(std::move(kernel));
}

}  // namespace cl2cm::frontend
