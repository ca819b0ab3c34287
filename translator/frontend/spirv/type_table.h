// The types of a SPIR-V module, laid out as OpenCL C lays them out.
#pragma once

#include <functional>

#include "translator/frontend/source_type.h"
#include "translator/frontend/spirv/binary.h"

namespace cl2cm::frontend {

// A value stands as the scalars in it, in order.
struct SpirvType {
  const SpirvInstruction* definition = nullptr;
  ir::Scalar scalar = ir::Scalar::I32;  // of all but arrays and structs; a Bool takes a byte in memory
  const SpirvType* element = nullptr;   // of a vector or an array
  uint64_t count = 1;                   // of those
  std::vector<std::pair<int64_t, const SpirvType*>> members;
  int64_t size = 0;
  unsigned alignment = 1;
  uint64_t leafCount = 1;

  bool is(spv::Op kind) const { return definition->op == kind; }
  bool isAggregate() const { return is(spv::Op::OpTypeArray) || is(spv::Op::OpTypeStruct); }
  bool isNumber() const { return is(spv::Op::OpTypeInt) || is(spv::Op::OpTypeFloat) || is(spv::Op::OpTypeVector); }
  Number number(bool isSigned = false) const {
    return {scalar, isSigned || ir::isFloat(scalar), static_cast<unsigned>(count)};
  }
  // A member or an element: its offset and its type.
  std::pair<int64_t, const SpirvType*> part(uint64_t index) const;
  std::vector<Leaf> leaves() const;
  // The scalars that cover these bytes, with integers for padding and for what is cut.
  std::vector<Leaf> cover(int64_t offset, int64_t bytes) const;
  // The scalar that most of it is made of, or else a byte.
  ir::Scalar grain() const;
};

// Integers for bytes of which nothing is known.
std::vector<Leaf> coverWithIntegers(int64_t offset, int64_t bytes);
// As in the symbols of the built-in library: image2d_array.
std::string nameOfImage(const SpirvType& image);

class TypeTable {
 public:
  TypeTable(const SpirvBinary& binary, std::function<uint64_t(SpirvId)> evaluate)
      : binary_(binary), evaluate_(std::move(evaluate)) {}

  const SpirvType& operator[](SpirvId type);
  const SpirvType& of(SpirvId value);
  const SpirvType& pointee(const SpirvType& pointer);

 private:
  SpirvType layOut(const SpirvInstruction& in);
  const SpirvType& partOf(const SpirvInstruction& whole, SpirvId part);

  const SpirvBinary& binary_;
  std::function<uint64_t(SpirvId)> evaluate_;
  std::unordered_map<SpirvId, SpirvType> types_;
};

}  // namespace cl2cm::frontend
