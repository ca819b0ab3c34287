#include "translator/frontend/spirv/type_table.h"

#include <algorithm>
#include <bit>

namespace cl2cm::frontend {
namespace {

using ir::Scalar;
using spv::Op;

constexpr uint64_t kMaxLeaves = 1 << 16;
constexpr int64_t kMaxBytes = int64_t{1} << 40;
constexpr int64_t kHandleBytes = 8;

int64_t roundUp(int64_t bytes, unsigned alignment) { return (bytes + alignment - 1) / alignment * alignment; }

ir::Space spaceOf(const SpirvInstruction& pointer) {
  switch (static_cast<spv::StorageClass>(pointer[0])) {
    case spv::StorageClass::Input:
    case spv::StorageClass::Function: return ir::Space::Private;
    case spv::StorageClass::UniformConstant: return ir::Space::Constant;
    case spv::StorageClass::Workgroup: return ir::Space::Local;
    case spv::StorageClass::Generic: return ir::Space::Generic;
    case spv::StorageClass::DeviceOnlyINTEL:
    case spv::StorageClass::HostOnlyINTEL:
    case spv::StorageClass::CrossWorkgroup: return ir::Space::Global;
    default: pointer.refuse("storage class " + std::to_string(pointer[0]));
  }
}

Scalar scalarOf(const SpirvInstruction& number) {
  const uint32_t bits = number[0];
  const bool isFloat = number.op == Op::OpTypeFloat;
  if (!std::has_single_bit(bits) || bits < (isFloat ? 16 : 8) || bits > 64)
    number.refuse("a number of " + std::to_string(bits) + " bits");
  return !isFloat ? ir::integerOfBytes(bits / 8) : bits == 16 ? Scalar::F16 : bits == 32 ? Scalar::F32 : Scalar::F64;
}

// Those that lie wholly from `begin` to `end`.
void collectLeaves(const SpirvType& type, int64_t offset, int64_t begin, int64_t end, std::vector<Leaf>& leaves) {
  if (type.size == 0 || offset >= end || offset + type.size <= begin) return;
  if (type.element != nullptr) {
    const int64_t stride = type.element->size;
    for (int64_t i = std::max<int64_t>(begin - offset, 0) / stride;
         i < int64_t(type.count) && offset + i * stride < end; ++i)
      collectLeaves(*type.element, offset + i * stride, begin, end, leaves);
  } else if (type.isAggregate()) {
    for (const auto& [at, member] : type.members) collectLeaves(*member, offset + at, begin, end, leaves);
  } else if (offset >= begin && offset + type.size <= end) {
    leaves.push_back({offset, type.scalar});
    if (type.is(Op::OpTypeSampledImage)) leaves.push_back({offset + kHandleBytes, type.scalar});
  }
}

}  // namespace

std::pair<int64_t, const SpirvType*> SpirvType::part(uint64_t index) const {
  definition->require(index < (element != nullptr ? count : members.size()), "an index into this type is too large");
  return element != nullptr ? std::pair(static_cast<int64_t>(index) * element->size, element) : members[index];
}

std::vector<Leaf> SpirvType::leaves() const {
  if (leafCount > kMaxLeaves) definition->refuse("a value of more than " + std::to_string(kMaxLeaves) + " scalars");
  std::vector<Leaf> all;
  collectLeaves(*this, 0, 0, size, all);
  return all;
}

std::vector<Leaf> SpirvType::cover(int64_t offset, int64_t bytes) const {
  std::vector<Leaf> inside;
  collectLeaves(*this, -offset, 0, bytes, inside);
  std::vector<Leaf> all;
  int64_t end = 0;
  const auto fillUpTo = [&](int64_t next) {
    std::ranges::copy(coverWithIntegers(end, next - end), std::back_inserter(all));
  };
  for (const Leaf& leaf : inside) {
    fillUpTo(leaf.offset);
    all.push_back({leaf.offset, leaf.scalar == Scalar::Bool ? Scalar::I8 : leaf.scalar});
    end = leaf.offset + ir::bytesOf(leaf.scalar);
  }
  fillUpTo(bytes);
  return all;
}

Scalar SpirvType::grain() const {
  if (element != nullptr) return element->grain();
  if (!isAggregate()) return isNumber() ? scalar : Scalar::I8;
  const auto isLikeFirst = [&](const auto& member) { return member.second->grain() == members[0].second->grain(); };
  if (!members.empty() && std::ranges::all_of(members, isLikeFirst)) return members[0].second->grain();
  return ir::integerOfBytes(std::min(alignment, 4U));
}

std::vector<Leaf> coverWithIntegers(int64_t offset, int64_t bytes) {
  std::vector<Leaf> leaves;
  for (const int64_t end = offset + bytes; offset < end; offset += ir::bytesOf(leaves.back().scalar)) {
    const auto aligned = 1U << std::countr_zero(static_cast<uint64_t>(offset | 4));
    leaves.push_back({offset, ir::integerOfBytes(std::min<uint64_t>(aligned, std::bit_floor(uint64_t(end - offset))))});
  }
  return leaves;
}

std::string nameOfImage(const SpirvType& image) {
  const SpirvInstruction& in = *image.definition;
  in.require(in.op == Op::OpTypeImage, "an image was expected");
  if (in[2] == 1 || in[4] != 0) in.refuse("a depth image or a multi-sample image");
  const std::string layers = in[3] != 0 ? "_array" : "";
  switch (static_cast<spv::Dim>(in[1])) {
    case spv::Dim::Dim1D: return "image1d" + layers;
    case spv::Dim::Dim2D: return "image2d" + layers;
    case spv::Dim::Dim3D: return "image3d";
    case spv::Dim::Buffer: return "image1d_buffer";
    default: in.refuse("this kind of image");
  }
}

const SpirvType& TypeTable::operator[](SpirvId type) {
  if (const auto found = types_.find(type); found != types_.end()) return found->second;
  SpirvType made = layOut(binary_.definition(type));
  if (made.size > kMaxBytes) made.definition->refuse("a type this large");
  return types_[type] = std::move(made);
}

const SpirvType& TypeTable::of(SpirvId value) {
  const SpirvInstruction& in = binary_.definition(value);
  in.require(in.type != 0, "a value was expected");
  return (*this)[in.type];
}

const SpirvType& TypeTable::pointee(const SpirvType& pointer) {
  pointer.definition->require(pointer.is(Op::OpTypePointer), "a pointer was expected");
  return (*this)[(*pointer.definition)[1]];
}

const SpirvType& TypeTable::partOf(const SpirvInstruction& whole, SpirvId part) {
  const SpirvInstruction& in = binary_.definition(part);
  whole.require(&in < &whole || in.op == Op::OpTypePointer, "a type is used before its definition");
  return (*this)[part];
}

SpirvType TypeTable::layOut(const SpirvInstruction& in) {
  SpirvType type{.definition = &in};
  const auto plain = [&](Scalar scalar, int64_t bytes) {
    return SpirvType{.definition = &in, .scalar = scalar, .size = bytes, .alignment = static_cast<unsigned>(bytes)};
  };
  switch (in.op) {
    case Op::OpTypeVoid:
    case Op::OpTypeOpaque: return {.definition = &in, .leafCount = 0};
    case Op::OpTypeBool: return plain(Scalar::Bool, 1);
    case Op::OpTypeInt:
    case Op::OpTypeFloat: return plain(scalarOf(in), ir::bytesOf(scalarOf(in)));
    case Op::OpTypePointer: return plain(ir::pointerTo(spaceOf(in)), kHandleBytes);
    case Op::OpTypeImage:
    case Op::OpTypeSampler:
    case Op::OpTypeEvent: return plain(Scalar::I32, kHandleBytes);
    case Op::OpTypeSampledImage: return {.definition = &in, .size = 2 * kHandleBytes, .leafCount = 2};
    case Op::OpTypeVector: {
      const SpirvType& element = partOf(in, in[0]);
      in.require(in[1] >= 2 && in[1] <= 16 && element.element == nullptr && !element.isAggregate() && element.size != 0,
                 "no such vector exists");
      type = plain(element.scalar, element.size * std::bit_ceil(in[1]));
      type.element = &element;
      type.leafCount = type.count = in[1];
      return type;
    }
    case Op::OpTypeArray:
      in.require(&binary_.definition(in[1]) < &in, "the length is used before its definition");
      type.element = &partOf(in, in[0]);
      type.count = evaluate_(in[1]);
      if (type.count > uint64_t(kMaxBytes / std::max<int64_t>(type.element->size, 1))) in.refuse("an array this large");
      type.size = type.element->size * static_cast<int64_t>(type.count);
      type.alignment = type.element->alignment;
      type.leafCount = type.element->leafCount * type.count;
      return type;
    case Op::OpTypeStruct:
      type.leafCount = 0;
      for (const SpirvId id : in.operands) {
        const SpirvType& member = partOf(in, id);
        const unsigned alignment = binary_.decoration(in.result, spv::Decoration::CPacked) ? 1 : member.alignment;
        type.members.emplace_back(roundUp(type.size, alignment), &member);
        type.size = type.members.back().first + member.size;
        type.alignment = std::max(type.alignment, alignment);
        type.leafCount += member.leafCount;
      }
      type.size = roundUp(type.size, type.alignment);
      return type;
    default: in.require(in.type == 0, "a type was expected"); in.refuse();
  }
}

}  // namespace cl2cm::frontend
