#pragma once

#include <cstdint>

namespace cl2cm::ir {

enum class Space : uint8_t { Private, Global, Constant, Local, Generic };

// Integers have no sign; operations do. A pointer has 64 bits and says which address space it points into.
enum class Scalar : uint8_t {
  Bool,
  I8,
  I16,
  I32,
  I64,
  F16,
  F32,
  F64,
  PrivatePointer,
  GlobalPointer,
  ConstantPointer,
  LocalPointer,
  GenericPointer,
};

constexpr Scalar pointerTo(Space space) {
  switch (space) {
    case Space::Private: return Scalar::PrivatePointer;
    case Space::Global: return Scalar::GlobalPointer;
    case Space::Constant: return Scalar::ConstantPointer;
    case Space::Local: return Scalar::LocalPointer;
    default: return Scalar::GenericPointer;
  }
}

constexpr Space spaceOf(Scalar pointer) {
  switch (pointer) {
    case Scalar::PrivatePointer: return Space::Private;
    case Scalar::GlobalPointer: return Space::Global;
    case Scalar::ConstantPointer: return Space::Constant;
    case Scalar::LocalPointer: return Space::Local;
    default: return Space::Generic;
  }
}

constexpr unsigned bitsOf(Scalar scalar) {
  switch (scalar) {
    case Scalar::Bool: return 1;
    case Scalar::I8: return 8;
    case Scalar::I16:
    case Scalar::F16: return 16;
    case Scalar::I32:
    case Scalar::F32: return 32;
    default: return 64;
  }
}
constexpr unsigned bytesOf(Scalar scalar) { return (bitsOf(scalar) + 7) / 8; }
constexpr bool isPointer(Scalar scalar) { return pointerTo(spaceOf(scalar)) == scalar; }
constexpr bool isFloat(Scalar scalar) {
  return scalar == Scalar::F16 || scalar == Scalar::F32 || scalar == Scalar::F64;
}
constexpr bool isInteger(Scalar scalar) {
  return scalar == Scalar::I8 || scalar == Scalar::I16 || scalar == Scalar::I32 || scalar == Scalar::I64;
}
constexpr Scalar integerOfBytes(unsigned bytes) {
  return bytes == 1 ? Scalar::I8 : bytes == 2 ? Scalar::I16 : bytes == 4 ? Scalar::I32 : Scalar::I64;
}
constexpr uint64_t maskOf(Scalar scalar) { return ~uint64_t{0} >> (64 - bitsOf(scalar)); }
constexpr int64_t signExtend(uint64_t bits, Scalar scalar) {
  const unsigned unused = 64 - bitsOf(scalar);
  return static_cast<int64_t>(bits << unused) >> unused;
}

// A row-major matrix of scalars. Everything is 1x1 until the vectoriser has run.
struct Type {
  Scalar scalar = Scalar::I32;
  uint16_t rows = 1;
  uint16_t cols = 1;

  constexpr Type() = default;
  constexpr Type(Scalar element, unsigned rowCount = 1, unsigned colCount = 1)
      : scalar(element), rows(static_cast<uint16_t>(rowCount)), cols(static_cast<uint16_t>(colCount)) {}

  constexpr unsigned count() const { return unsigned{rows} * cols; }
  constexpr bool isScalar() const { return count() == 1; }
  constexpr Type with(Scalar element) const { return {element, rows, cols}; }
  constexpr bool operator==(const Type&) const = default;
};

}  // namespace cl2cm::ir
