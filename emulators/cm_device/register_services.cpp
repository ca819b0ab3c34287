// Regions and maths, which a GPU does in its registers.
#include <cmath>
#include <cstring>

#include "emulators/cm_device/thread.h"

namespace cl2cm::cmrt {
namespace {

using cm_detail::Layout;
using cm_detail::MathOp;

// Calls action(bytes) with the element size as a constant, so that copying one is a plain move.
template <typename Action>
void withElementSize(int bytes, Action action) {
  switch (bytes) {
    case 1: return action(std::integral_constant<ptrdiff_t, 1>());
    case 2: return action(std::integral_constant<ptrdiff_t, 2>());
    case 4: return action(std::integral_constant<ptrdiff_t, 4>());
    default: return action(std::integral_constant<ptrdiff_t, 8>());
  }
}

// Calls copy(offset in the region, offset in the packed value, bytes) for each run of elements.
template <typename Copy>
void forEachRun(const Layout& layout, Copy copy) {
  withElementSize(layout.elementBytes, [&](auto bytes) {
    const Layout shape = layout;
    for (ptrdiff_t row = 0; row < shape.rows; ++row) {
      const ptrdiff_t inRegion = row * shape.rowStride * bytes;
      const ptrdiff_t inValue = row * shape.width * bytes;
      if (shape.stride == 1) {
        copy(inRegion, inValue, shape.width * bytes);
        continue;
      }
      for (ptrdiff_t i = 0; i < shape.width; ++i) copy(inRegion + i * shape.stride * bytes, inValue + i * bytes, bytes);
    }
  });
}

void readRegion(void* to, const char* first, const Layout& layout) {
  forEachRun(layout, [=](ptrdiff_t inRegion, ptrdiff_t inValue, auto bytes) {
    std::memcpy(static_cast<char*>(to) + inValue, first + inRegion, bytes);
  });
}

// A value that is a whole variable can overlap a region of it only by being that region, hence memmove suffices.
void writeRegion(char* first, const void* from, const Layout& layout) {
  forEachRun(layout, [=](ptrdiff_t inRegion, ptrdiff_t inValue, auto bytes) {
    std::memmove(first + inRegion, static_cast<const char*>(from) + inValue, bytes);
  });
}

void writeRegionMasked(char* first, const void* from, const Layout& layout, unsigned mask) {
  const ptrdiff_t bytes = layout.elementBytes;
  for (int lane = 0; lane < layout.rows * layout.width; ++lane) {
    if ((mask >> lane & 1) == 0) continue;
    const ptrdiff_t index = lane / layout.width * layout.rowStride + lane % layout.width * layout.stride;
    std::memmove(first + index * bytes, static_cast<const char*>(from) + lane * bytes, bytes);
  }
}

void readIndexed(void* to, const void* from, int elementBytes, int size, const unsigned short* indices, int count) {
  withElementSize(elementBytes, [&](auto bytes) {
    for (ptrdiff_t i = 0; i < count; ++i) {
      if (indices[i] >= size) fault("iselect index {} lies outside its {} elements", indices[i], size);
      std::memcpy(static_cast<char*>(to) + i * bytes, static_cast<const char*>(from) + indices[i] * bytes, bytes);
    }
  });
}

template <typename T>
void math(MathOp op, T* result, const T* a, const T* b, int count) {
  auto each = [&](auto function) {
    for (int i = 0; i < count; ++i) result[i] = function(a[i], b[i]);
  };
  switch (op) {
    case MathOp::Sqrt: return each([](T x, T) { return std::sqrt(x); });
    case MathOp::Rsqrt: return each([](T x, T) { return 1 / std::sqrt(x); });
    case MathOp::Inv: return each([](T x, T) { return 1 / x; });
    case MathOp::Log: return each([](T x, T) { return std::log2(x); });
    case MathOp::Exp: return each([](T x, T) { return std::exp2(x); });
    case MathOp::Pow: return each([](T x, T y) { return std::pow(std::abs(x), y); });
    case MathOp::Sin: return each([](T x, T) { return std::sin(x); });
    case MathOp::Cos: return each([](T x, T) { return std::cos(x); });
    case MathOp::Floor: return each([](T x, T) { return std::floor(x); });
    case MathOp::Ceil: return each([](T x, T) { return std::ceil(x); });
    case MathOp::Trunc: return each([](T x, T) { return std::trunc(x); });
    case MathOp::RoundEven: return each([](T x, T) { return std::nearbyint(x); });
    case MathOp::Fraction: return each([](T x, T) { return x - std::floor(x); });
    case MathOp::Min: return each([](T x, T y) { return x < y || std::isnan(y) ? x : y; });
    case MathOp::Max: return each([](T x, T y) { return x >= y || std::isnan(y) ? x : y; });
  }
}

template <typename T>
void multiplyAddAs(void* result, const void* a, const void* b, const void* c, int count) {
  auto at = [](const void* values, int i) { return static_cast<const T*>(values)[i]; };
  for (int i = 0; i < count; ++i) static_cast<T*>(result)[i] = std::fma(at(a, i), at(b, i), at(c, i));
}

void multiplyAdd(void* result, const void* a, const void* b, const void* c, int elementBytes, int count) {
  (elementBytes == 4 ? multiplyAddAs<float> : multiplyAddAs<double>)(result, a, b, c, count);
}

}  // namespace

void addRegisterServices(cm_detail::DeviceServices& services) {
  services.readRegion = readRegion;
  services.writeRegion = writeRegion;
  services.writeRegionMasked = writeRegionMasked;
  services.readIndexed = readIndexed;
  services.floatMath = math<float>;
  services.doubleMath = math<double>;
  services.multiplyAdd = multiplyAdd;
}

}  // namespace cl2cm::cmrt
