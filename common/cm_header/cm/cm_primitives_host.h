// The primitives on the software CmDevice. cm_primitives_genx.h has the same ones for a GPU.
#pragma once

#include "cm_base.h"

namespace cm_detail {

inline const DeviceServices* services;

// The lanes that the enclosing SIMD_IF leaves active. No barrier may stand inside one, so fibers can share this.
struct SimdState {
  int width;
  unsigned mask;
};
inline thread_local SimdState simd;

CM_DETAIL_INLINE void require(bool condition, const char* message) {
  if (!condition) services->fault(message);
}

inline unsigned activeLanes(int count) {
  if (simd.width == 0 || count == 1) return ~0u;
  require(count == simd.width, "an operation inside SIMD_IF has another width than the condition");
  return simd.mask;
}

inline void requireConverged() { require(simd.width == 0, "block I/O and barriers are not allowed inside SIMD_IF"); }

template <class T, int N>
CM_DETAIL_INLINE T* elements(const Lanes<T, N>& lanes) {
  return (T*)&lanes.raw;
}

inline unsigned packBits(const ushort* mask, int count) {
  unsigned bits = 0;
  for (int i = 0; i < count; ++i) bits |= unsigned(mask[i] != 0) << i;
  return bits;
}

class SimdScope {
 public:
  template <int N>
  bool enter(const Lanes<ushort, N>& condition) {
    outer_ = simd;
    simd = {N, activeLanes(N) & packBits(elements(condition), N)};
    return simd.mask != 0;
  }
  bool flip() {
    simd.mask = ~simd.mask & (outer_.width != 0 ? outer_.mask : ~0u >> (32 - simd.width));
    return simd.mask != 0;
  }
  void leave() { simd = outer_; }

 private:
  SimdState outer_;
};

template <int Width, class T, int N>
CM_DETAIL_INLINE void readRegion(Lanes<T, N>& to, const Place& place) {
  const char* first = (const char*)place.root + place.offset;
#ifdef __OPTIMIZE__
  for (int row = 0; row < N / Width; ++row) {
    const T* from = (const T*)first + row * place.rowStride;
    if (place.stride == 1) {
      __builtin_memcpy(elements(to) + row * Width, from, Width * sizeof(T));
    } else {
      for (int i = 0; i < Width; ++i) elements(to)[row * Width + i] = from[i * place.stride];
    }
  }
#else
  services->readRegion(&to.raw, first, {sizeof(T), N / Width, Width, place.rowStride, place.stride});
#endif
}

inline void writeBytes(const Place& place, const void* from, int elementBytes, int rows, int width) {
  const Layout layout{elementBytes, rows, width, place.rowStride, place.stride};
  char* first = (char*)place.root + place.offset;
  if (simd.width != 0) return services->writeRegionMasked(first, from, layout, activeLanes(rows * width));
  services->writeRegion(first, from, layout);
}

template <int Width, class T, int N>
CM_DETAIL_INLINE void writeRegion(const Place& place, const Lanes<T, N>& from) {
  writeBytes(place, &from.raw, sizeof(T), N / Width, Width);
}

template <class T, int N>
void writeWhole(Lanes<T, N>& to, const Lanes<T, N>& from) {
  if (simd.width != 0) return writeRegion<N>(placeOf(to), from);
  __builtin_memmove(&to.raw, &from.raw, sizeof(T) * N);
}

template <class T, int N>
CM_DETAIL_INLINE void forget(Lanes<T, N>&) {}

template <class T>
CM_DETAIL_INLINE T& element(const Place& place) {
  return *(T*)((char*)place.root + place.offset);
}

template <class T, int N, int M>
CM_DETAIL_INLINE void readIndexed(Lanes<T, M>& to, const Lanes<T, N>& from, const Lanes<ushort, M>& indices) {
  services->readIndexed(&to.raw, &from.raw, sizeof(T), N, elements(indices), M);
}

template <class T, int N>
void choose(Lanes<T, N>& result, const Lanes<ushort, N>& mask, const Lanes<T, N>& a, const Lanes<T, N>& b) {
  using Bits = Raw<Signed<sizeof(T)>, N>;
  const Bits chosen = -__builtin_convertvector(mask.raw & 1, Bits);
  result.raw = (Raw<T, N>)(((Bits)a.raw & chosen) | ((Bits)b.raw & ~chosen));
}

template <int N>
bool anyLane(const Lanes<ushort, N>& mask) {
  return __builtin_reduce_max(mask.raw) != 0;
}

template <int N>
bool allLanes(const Lanes<ushort, N>& mask) {
  return __builtin_reduce_min(mask.raw) != 0;
}

template <int N>
CM_DETAIL_INLINE unsigned packMask(const Lanes<ushort, N>& mask) {
  return packBits(elements(mask), N);
}

// The hardware takes a count modulo the width.
template <class T>
inline constexpr T kShiftMask = T(8 * sizeof(T) - 1);

// A GPU gives some value for these, but Intel's emulator dies.
template <class T, int N>
void checkDivision(const Lanes<T, N>& a, const Lanes<T, N>& b) {
  for (int i = 0; i < N; ++i) {
    require(elements(b)[i] != 0, "integer division by zero");
    if constexpr (kIsSigned<T>) {
      require(elements(b)[i] != -1 || elements(a)[i] != T(1) << kShiftMask<T>, "integer division overflows");
    }
  }
}

template <MathOp Op, class T, int N>
CM_DETAIL_INLINE void math(Lanes<T, N>& result, const Lanes<T, N>& a, const Lanes<T, N>& b) {
  if constexpr (sizeof(T) == 8) {
    services->doubleMath(Op, elements(result), elements(a), elements(b), N);
  } else {
    services->floatMath(Op, elements(result), elements(a), elements(b), N);
  }
}

template <bool Larger, class T, int N>
void integerExtreme(Lanes<T, N>& result, const Lanes<T, N>& a, const Lanes<T, N>& b) {
  if constexpr (Larger) {
    result.raw = __builtin_elementwise_max(a.raw, b.raw);
  } else {
    result.raw = __builtin_elementwise_min(a.raw, b.raw);
  }
}

template <class T, int N>
CM_DETAIL_INLINE void ieeeSqrt(Lanes<T, N>& result, const Lanes<T, N>& a) {
  math<MathOp::Sqrt>(result, a, a);
}

template <class T, int N>
void ieeeDivide(Lanes<T, N>& result, const Lanes<T, N>& a, const Lanes<T, N>& b) {
  result.raw = a.raw / b.raw;
}

template <class T, int N>
CM_DETAIL_INLINE void fusedMultiplyAdd(Lanes<T, N>& result, const Lanes<T, N>& a, const Lanes<T, N>& b,
                                       const Lanes<T, N>& c) {
  services->multiplyAdd(&result.raw, &a.raw, &b.raw, &c.raw, sizeof(T), N);
}

template <class T, int N>
void absolute(Lanes<T, N>& result, const Lanes<T, N>& a) {
  result.raw = __builtin_elementwise_abs(a.raw);
}

template <int N>
void countBits(Lanes<uint, N>& result, const Lanes<uint, N>& a) {
  for (int i = 0; i < N; ++i) elements(result)[i] = __builtin_popcount(elements(a)[i]);
}

template <int N>
void countLeadingZeros(Lanes<uint, N>& result, const Lanes<uint, N>& a) {
  for (int i = 0; i < N; ++i) elements(result)[i] = elements(a)[i] != 0 ? __builtin_clz(elements(a)[i]) : 32;
}

template <class T, int N>
void multiplyHigh(Lanes<T, N>& result, const Lanes<T, N>& a, const Lanes<T, N>& b) {
  using Wide = Raw<Choose<kIsSigned<T>, long long, unsigned long long>, N>;
  const Wide product = __builtin_convertvector(a.raw, Wide) * __builtin_convertvector(b.raw, Wide);
  result.raw = __builtin_convertvector(product >> 32, Raw<T, N>);
}

// Converts to an integer type, to the nearest value in its range. NaN gives zero.
template <class T, class U, int N>
void saturate(Lanes<T, N>& result, const Lanes<U, N>& a) {
  constexpr T kLeast = kIsSigned<T> ? T(1ull << kShiftMask<T>) : T(0);
  constexpr T kMost = T(~kLeast);
  for (int i = 0; i < N; ++i) {
    const U x = elements(a)[i];
    if constexpr (kIsFloat<U>) {
      elements(result)[i] = x != x ? T(0) : x <= U(kLeast) ? kLeast : x >= U(kMost) ? kMost : T(x);
    } else {
      elements(result)[i] = __int128(x) < kLeast ? kLeast : __int128(x) > kMost ? kMost : T(x);
    }
  }
}

template <int Alignment, class T, int N>
CM_DETAIL_INLINE void readBlock(Lanes<T, N>& to, unsigned surface, unsigned offset) {
  requireConverged();
  services->readBlock(surface, offset, Alignment, &to.raw, sizeof(T) * N);
}

template <class T, int N>
CM_DETAIL_INLINE void writeBlock(unsigned surface, unsigned offset, const Lanes<T, N>& from) {
  requireConverged();
  services->writeBlock(surface, offset, &from.raw, sizeof(T) * N);
}

template <int Width, int Pitch, class T, int N>
CM_DETAIL_INLINE void readMedia(Lanes<T, N>& to, unsigned surface, int x, int y) {
  requireConverged();
  services->readMedia(surface, x, y, Width, Pitch, sizeof(T) * N / Pitch, &to.raw);
}

template <int Width, int Pitch, class T, int N>
CM_DETAIL_INLINE void writeMedia(unsigned surface, int x, int y, const Lanes<T, N>& from) {
  requireConverged();
  services->writeMedia(surface, x, y, Width, Pitch, sizeof(T) * N / Pitch, &from.raw);
}

template <int Bytes, int N>
CM_DETAIL_INLINE void gather(Lanes<uint, N>& to, unsigned surface, unsigned base, const Lanes<uint, N>& offsets) {
  services->gather(surface, base, elements(offsets), N, activeLanes(N), Bytes, 1, elements(to));
}

template <int Bytes, int N>
CM_DETAIL_INLINE void scatter(unsigned surface, unsigned base, const Lanes<uint, N>& offsets,
                              const Lanes<uint, N>& from) {
  services->scatter(surface, base, elements(offsets), N, activeLanes(N), Bytes, 1, elements(from));
}

// Moves M / N consecutive dwords per lane, as one row of N each.
template <int M, int N>
void gatherChannels(Lanes<uint, M>& to, unsigned surface, const Lanes<uint, N>& offsets) {
  for (int i = 0; i < M / N; ++i) {
    services->gather(surface, 4 * i, elements(offsets), N, activeLanes(N), 4, 4, elements(to) + i * N);
  }
}

template <int M, int N>
void scatterChannels(unsigned surface, const Lanes<uint, N>& offsets, const Lanes<uint, M>& from) {
  for (int i = 0; i < M / N; ++i) {
    services->scatter(surface, 4 * i, elements(offsets), N, activeLanes(N), 4, 4, elements(from) + i * N);
  }
}

template <AtomicOp Op, int N>
void atomic(Lanes<uint, N>& old, const Lanes<ushort, N>& mask, unsigned surface, const Lanes<uint, N>& offsets,
            const Lanes<uint, N>& value, const Lanes<uint, N>& expected) {
  services->atomic(Op, surface, elements(offsets), N, activeLanes(N) & packMask(mask), elements(value),
                   elements(expected), elements(old));
}

template <int M>
void sample(Lanes<float, M>& to, unsigned channels, unsigned surface, unsigned sampler, const Lanes<float, 16>& u,
            const Lanes<float, 16>& v) {
  requireConverged();
  services->sample(surface, sampler, channels, elements(u), elements(v), elements(to));
}

inline void refuseAddresses() { services->fault("the software CmDevice has no addresses; use the back end sim"); }

template <int Bytes, class... Operands>
void gatherAddressed(Operands&...) {
  refuseAddresses();
}

template <int Bytes, class... Operands>
void scatterAddressed(const Operands&...) {
  refuseAddresses();
}

template <class... Operands>
void atomicAddressed(int, const Operands&...) {
  refuseAddresses();
}

template <ThreadQuery Query>
CM_DETAIL_INLINE unsigned query(unsigned dimension) {
  return services->query(Query, dimension);
}

inline void barrier() {
  requireConverged();
  services->barrier();
}
inline void fence(uchar) { services->fence(); }
inline void initSlm(unsigned bytes) { services->initSlm(bytes); }
inline unsigned allocateSlm(unsigned bytes) { return services->allocateSlm(bytes); }

template <auto Kernel>
struct Entry;
template <class... P, void (*Kernel)(P...)>
struct Entry<Kernel> {
  template <class, int... I>
  struct Caller {
    static void run(const Argument* arguments) {
      simd.width = 0;
      Kernel(*(const P*)(arguments + I)...);
    }
  };
  static constexpr unsigned kParameters[] = {kParameterCode<P>..., 0};

  static constexpr KernelEntry describe(unsigned slmBytes, bool keepsDenormals) {
    return {kDeviceAbiVersion,
            slmBytes,
            keepsDenormals,
            sizeof...(P),
            kParameters,
            &services,
            __make_integer_seq<Caller, int, sizeof...(P)>::run};
  }
};

}  // namespace cm_detail

// Scalar arithmetic is compiled with checks that end here. A division could kill the host, and a GPU's compiler may
// count on a signed scalar never overflowing. Vectors wrap.
#define CM_DETAIL_TRAP(check, message)                                                             \
  extern "C" __attribute__((used)) inline void __ubsan_handle_##check##_overflow_minimal_abort() { \
    cm_detail::services->fault(message);                                                           \
  }
CM_DETAIL_TRAP(divrem, "integer division by zero, or one that overflows")
CM_DETAIL_TRAP(add, "a signed scalar addition overflows; make an operand unsigned")
CM_DETAIL_TRAP(sub, "a signed scalar subtraction overflows; make an operand unsigned")
CM_DETAIL_TRAP(mul, "a signed scalar multiplication overflows; make an operand unsigned")
CM_DETAIL_TRAP(negate, "a signed scalar negation overflows; make the operand unsigned")
#undef CM_DETAIL_TRAP
