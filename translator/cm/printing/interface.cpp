#include "translator/cm/printing/interface.h"

#include <fmt/format.h>
#include <llvm/ADT/StringRef.h>
#include <llvm/Support/Regex.h>

#include <algorithm>
#include <cctype>
#include <tuple>

#include "translator/analysis/objects.h"
#include "translator/ir/error.h"
#include "translator/passes/flat_memory.h"

namespace cl2cm::cm {
namespace {

using ir::Op;
using Kind = CmParamKind;

constexpr uint32_t kSurfaceIndexBytes = 4;
constexpr uint32_t kLockBytes = 4096;  // as the helper setLock counts on

bool belongsToArgument(Kind kind) {
  return kind == Kind::Buffer || kind == Kind::View || kind == Kind::Picture || kind == Kind::Value ||
         kind == Kind::BufferOffset || kind == Kind::BufferAddress || kind == Kind::Address || kind == Kind::ViewRows ||
         kind == Kind::ImageField;
}

bool isVectorType(const std::string& name) {
  return llvm::Regex("^(u?(char|short|int|long)|half|float|double)(2|3|4|8|16)$").match(name);
}

}  // namespace

std::string Input::declaration(bool ofKernel) const {
  if (param.kind == Kind::Sampler) return "SamplerIndex " + param.name + (ofKernel ? " [[type(\"sampler_t\")]]" : "");
  if (elements > 1) return instance("vector", spell(type), elements) + " " + param.name;
  if (!param.isSurface()) return fmt::format("{} {}", spell(type), param.name);
  if (!ofKernel) return "SurfaceIndex " + param.name;
  return fmt::format("SurfaceIndex {} [[type(\"{}\")]]", param.name,
                     param.kind == Kind::View      ? "image2d_media_block_t"
                     : param.kind == Kind::Picture ? "image2d_t"
                                                   : "buffer_t");
}

Interface::Interface(const LoweredKernel& kernel, Names& names) : kernel_(kernel), names_(names) {
  for (const ArgInfo& arg : kernel.simd.signature().args) {
    argumentNames_.push_back(names.parameter(arg.name.empty() ? "arg" : arg.name));
  }
}

// The first input of an argument gets the name that was kept for it.
std::string Interface::claim(const std::string& name, bool isArgumentName) {
  const auto hasName = [&](const Input& other) { return other.param.name == name; };
  return isArgumentName && std::ranges::none_of(inputs_, hasName) ? name : names_.parameter(name);
}

const Input& Interface::find(CmParam param, CType type, const std::string& wantedName, bool isArgumentName,
                             uint32_t elements) {
  for (const Input& input : inputs_) {
    param.name = input.param.name;
    if (param == input.param && isReal(type) == isReal(input.type) && elements == input.elements && !input.slmOffset)
      return input;
  }
  param.name = claim(wantedName, isArgumentName);
  return inputs_.emplace_back(Input{std::move(param), type, {}, elements});
}

const Input& Interface::memory(const ir::Value* object) {
  if (const ir::Placement place = kernel_.placeOf(object); place.kind == ir::Placement::Kind::Slm) {
    const auto known = std::ranges::find(inputs_, place.offset, &Input::slmOffset);
    if (known != inputs_.end()) return *known;
    const std::string& name = kernel_.simd.module.globalAt(object).sourceName;
    const bool isArgument = std::ranges::count(argumentNames_, name) != 0;
    return inputs_.emplace_back(
        Input{{.name = claim(name.empty() ? "slm" : name, isArgument)}, CType::UInt, place.offset});
  }
  if (object->isOp(Op::Variable)) {
    return find({.kind = Kind::Scratch, .size = kernel_.scratchBytesPerThread * kernel_.simd.plan.gangsPerUnit()}, {},
                "scratch");
  }
  if (object->isOp(Op::Global)) {
    const ir::GlobalVariable& global = kernel_.simd.module.globalAt(object);
    CmParam table{.kind = Kind::Table, .bytes = global.bytes};
    table.bytes.resize(global.size);
    return find(std::move(table), {}, global.sourceName.empty() ? "table" : global.sourceName);
  }
  const uint32_t own = object->def->as<ir::BufferAttrs>().argument;
  if (own >= argumentNames_.size()) return find({.kind = Kind::Printf}, {}, "printfBuffer");
  const uint32_t arg = analysis::aliasClassOf(own, kernel_.simd.specialization);
  return find({.kind = Kind::Buffer, .arg = arg}, {}, argumentNames_[arg], true);
}

const Input& Interface::view(const ir::ViewAttrs& attrs) {
  CmParam param{.kind = Kind::View, .arg = attrs.argument};
  if (attrs.unit == ir::ViewAttrs::Unit::Argument)
    param.pitch = {{.scale = attrs.scale, .scalars = {{.arg = attrs.unitIndex, .offset = attrs.unitOffset}}}};
  if (attrs.unit == ir::ViewAttrs::Unit::GlobalSize)
    param.pitch = {{.scale = attrs.scale, .globalSize = attrs.unitIndex}};
  const std::string& name = argumentNames_[param.arg];
  return find(param, {}, name + (std::isdigit(name.back()) != 0 ? "_2d" : "2d"));
}

const Input& Interface::viewRows(const ir::ViewAttrs& attrs) {
  const Input* viewed = &view(attrs);
  const auto number = static_cast<uint32_t>(std::ranges::find(views_, viewed) - views_.begin());
  if (number == views_.size()) views_.push_back(viewed);
  return find({.kind = Kind::ViewRows, .arg = attrs.argument, .index = number}, CType::Int,
              argumentNames_[attrs.argument] + "Rows");
}

const Input& Interface::locks() { return find({.kind = Kind::Locks, .size = kLockBytes}, {}, "locks"); }

const Input& Interface::picture(const ir::SampleAttrs& attrs) {
  return find({.kind = Kind::Picture, .arg = attrs.argument, .size = attrs.pixelBytes}, {},
              argumentNames_[attrs.argument] + "Picture");
}

const Input& Interface::sampler(const ir::SampleAttrs& attrs) {
  return find({.kind = Kind::Sampler, .index = attrs.addressing}, {},
              attrs.addressing == kSamplerRepeat           ? "linearRepeat"
              : attrs.addressing == kSamplerMirroredRepeat ? "linearMirror"
                                                           : "linearClamp");
}

const Input& Interface::argument(const ir::Instruction& instruction) {
  const auto [arg, offset] = instruction.as<ir::ArgAttrs>();
  const std::string& name = argumentNames_[arg];
  const ArgInfo& info = kernel_.simd.signature().args[arg];
  const ir::Scalar scalar = instruction.result()->type.scalar;
  const CmParam param{.kind = Kind::Value, .arg = arg, .index = offset, .size = ir::bytesOf(scalar)};
  const CType type = cTypeOf(scalar, !info.canonicalTypeName.starts_with('u'));
  if (info.size == param.size || info.kind == ArgKind::Sampler) return find(param, type, name, true);
  if (isVectorType(info.canonicalTypeName))
    return find({.kind = Kind::Value, .arg = arg, .size = info.size}, type, name, true, info.size / param.size);
  const std::string& own = instruction.result()->name;
  return find(param, type,
              own.starts_with(info.name + ".") ? own : fmt::format("{}_{}", name, param.index / param.size));
}

const Input& Interface::query(const ir::Instruction& instruction) {
  const ir::Scalar scalar = instruction.result()->type.scalar;
  const auto dimension = instruction.as<ir::QueryAttrs>().dimension;
  const auto along = [&](Kind kind, const char* name) -> const Input& {
    return find({.kind = kind, .index = dimension, .size = ir::bytesOf(scalar)}, cTypeOf(scalar, true),
                std::string(name) + "XYZ"[dimension]);
  };
  switch (instruction.as<ir::QueryAttrs>().what) {
    case ir::Query::GlobalSize: return along(Kind::GlobalSize, "globalSize");
    case ir::Query::GlobalOffset: return along(Kind::GlobalOffset, "globalOffset");
    case ir::Query::LocalSize: return along(Kind::LocalSize, "localSize");
    case ir::Query::UnitId: return along(Kind::UnitBase, "firstUnit");
    case ir::Query::WorkDim: return find({.kind = Kind::WorkDim}, CType::Int, "workDim");
    default: throw std::logic_error("a work-item query reached the CM printer");
  }
}

const Input& Interface::scalar(const ir::Instruction& instruction) {
  if (instruction.op == Op::Arg) return argument(instruction);
  if (instruction.op == Op::Query) return query(instruction);
  if (instruction.op == Op::ViewRows) return viewRows(instruction.as<ir::ViewAttrs>());
  if (instruction.op != Op::ImageInfo) {
    const uint32_t arg = instruction.as<ir::BufferAttrs>().argument;
    const bool isTrue = passes::usesFlatMemory(kernel_.simd.options.device, kernel_.simd.specialization);
    return instruction.op == Op::BufferStart
               ? find({.kind = Kind::BufferOffset, .arg = arg}, CType::Int, argumentNames_.at(arg) + "Start")
               : find({.kind = isTrue ? Kind::Address : Kind::BufferAddress, .arg = arg, .size = 8}, CType::Long,
                      argumentNames_.at(arg) + "Address");
  }
  const ir::Scalar scalar = instruction.result()->type.scalar;
  const ir::ImageField field = instruction.as<ir::ImageAttrs>().field;
  const auto arg = static_cast<uint32_t>(instruction.operands[0]->asSigned());
  const std::string& name = argumentNames_.at(arg);
  using enum ir::ImageField;
  const std::map<ir::ImageField, const char*> names{
      {Width, "Width"}, {Height, "Height"}, {Depth, "Depth"}, {RowPitch, "Pitch"}, {SlicePitch, "SlicePitch"}};
  return find(
      {.kind = Kind::ImageField, .arg = arg, .index = static_cast<uint32_t>(field), .size = ir::bytesOf(scalar)},
      cTypeOf(scalar, true), name + names.at(field));
}

void Interface::sort(std::vector<const Input*>& inputs) {
  std::ranges::sort(inputs, {}, [](const Input* input) {
    const CmParam& param = input->param;
    return std::tuple(input->slmOffset, param.kind == Kind::UnitBase, !belongsToArgument(param.kind), param.arg,
                      param.kind, param.index, std::string_view(param.name));
  });
}

std::vector<const Input*> Interface::parameters() const {
  std::vector<const Input*> inputs;
  for (const Input& input : inputs_) {
    if (!input.slmOffset) inputs.push_back(&input);
  }
  sort(inputs);
  return inputs;
}

CmContract Interface::contract(const std::string& kernelName) const {
  const passes::SimdKernel& simd = kernel_.simd;
  CmContract contract{.kernel = kernelName,
                      .unitSize = simd.plan.unitSize,
                      .threadsPerGroup = simd.plan.gangsPerUnit(),
                      .slmBytes = kernel_.slmBytes,
                      .assumes = simd.specialization};
  if (simd.plan.grouped && simd.specialization.localSize == kAnyLocalSize) {
    contract.unitSize = {1, 1, 1};
    contract.lanes = simd.plan.gang.cols;
  }
  contract.assumes.extentHint = Specialization().extentHint;
  uint32_t bytes = 0;
  for (const Input* input : parameters()) {
    contract.params.push_back(input->param);
    bytes += input->param.isSurface() ? kSurfaceIndexBytes : std::max(input->param.size, 4U);
  }
  for (CmParam& rows : contract.params) {
    if (rows.kind != Kind::ViewRows) continue;
    const auto view = std::ranges::find(contract.params, views_[rows.index]->param);
    rows.index = static_cast<uint32_t>(view - contract.params.begin());
    rows.arg = 0;
  }
  if (contract.params.size() > kCmMaxParameters || bytes > kCmMaxParameterBytes) {
    throw ir::CompileError(
        simd.entry().location,
        fmt::format("the kernel reads {} scalars and surfaces of {} bytes, and CmDevice passes at most "
                    "{} of {} bytes; put large structures into a buffer",
                    contract.params.size(), bytes, kCmMaxParameters, kCmMaxParameterBytes));
  }
  return contract;
}

}  // namespace cl2cm::cm
