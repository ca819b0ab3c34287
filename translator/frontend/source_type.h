// OpenCL C types as far as code generation tells them apart, free of Clang.
#pragma once

#include <string>
#include <vector>

#include "translator/ir/ir.h"

namespace cl2cm::frontend {

// A scalar or a vector.
struct Number {
  ir::Scalar scalar = ir::Scalar::I32;
  bool isSigned = false;
  unsigned count = 1;
  bool isWide = false;  // one integer of 128 bits, as two I64 with the low half first

  bool isFloat() const { return ir::isFloat(scalar); }
  int64_t elementBytes() const { return ir::bytesOf(scalar); }
  // A vector of three takes the room of four.
  unsigned paddedCount() const { return count == 3 ? 4 : count; }
  Number element() const { return {scalar, isSigned, 1}; }
  std::string spelling() const;
};

struct SourceType {
  enum class Kind : uint8_t { Void, Number, Pointer, Opaque, Aggregate };

  Kind kind = Kind::Void;
  Number number;   // the IR values that stand for it; an address for an aggregate
  Number pointee;  // bytes, where a pointer points to something else

  bool pointsToVolatile = false;
  std::string name;  // of an opaque type or an aggregate, or of such a pointee

  bool isPointer() const { return kind == Kind::Pointer; }
  // As in the symbols of the built-in library: float4, gfloat, image2d.
  std::string spelling() const;
};

struct SourceValue {
  SourceType type;
  ir::Values values;

  // A scalar stands for every component.
  ir::Value* operator[](size_t component) const { return values[values.size() == 1 ? 0 : component]; }
};

// Where an object lies.
struct Place {
  ir::Value* base = nullptr;
  int64_t offset = 0;
  bool isVolatile = false;

  ir::Space space() const { return ir::spaceOf(base->type.scalar); }
  Place at(int64_t bytes) const { return {base, offset + bytes, isVolatile}; }
};

// A scalar inside an aggregate.
struct Leaf {
  int64_t offset;
  ir::Scalar scalar;
};

}  // namespace cl2cm::frontend
