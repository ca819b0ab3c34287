// The primitives on a GPU. Once everything is inlined, the toolchain turns each call of genx_NAME into the intrinsic
// llvm.genx.NAME, and the calls of pseudo_NAME into the few instructions that they stand for.
#pragma once

#include "cm_base.h"

#define CM_DETAIL_DECLARE(name)  \
  template <class R, class... A> \
  __attribute__((nomerge)) R name(A...) noexcept;

namespace cm_detail {

CM_DETAIL_DECLARE(pseudo_read_region)
CM_DETAIL_DECLARE(pseudo_write_region)
CM_DETAIL_DECLARE(pseudo_element)
CM_DETAIL_DECLARE(pseudo_select)
CM_DETAIL_DECLARE(pseudo_pack)
CM_DETAIL_DECLARE(pseudo_undefined)
CM_DETAIL_DECLARE(pseudo_simd_enter)
CM_DETAIL_DECLARE(pseudo_simd_flip)
CM_DETAIL_DECLARE(pseudo_simd_leave)
CM_DETAIL_DECLARE(pseudo_slm_init)
CM_DETAIL_DECLARE(genx_rdregioni)
CM_DETAIL_DECLARE(genx_rdregionf)
CM_DETAIL_DECLARE(genx_any)
CM_DETAIL_DECLARE(genx_all)
CM_DETAIL_DECLARE(genx_sqrt)
CM_DETAIL_DECLARE(genx_rsqrt)
CM_DETAIL_DECLARE(genx_inv)
CM_DETAIL_DECLARE(genx_log)
CM_DETAIL_DECLARE(genx_exp)
CM_DETAIL_DECLARE(genx_pow)
CM_DETAIL_DECLARE(genx_sin)
CM_DETAIL_DECLARE(genx_cos)
CM_DETAIL_DECLARE(genx_rndd)
CM_DETAIL_DECLARE(genx_rndu)
CM_DETAIL_DECLARE(genx_rndz)
CM_DETAIL_DECLARE(genx_rnde)
CM_DETAIL_DECLARE(genx_frc)
CM_DETAIL_DECLARE(genx_fma)
CM_DETAIL_DECLARE(genx_fmin)
CM_DETAIL_DECLARE(genx_fmax)
CM_DETAIL_DECLARE(genx_smin)
CM_DETAIL_DECLARE(genx_smax)
CM_DETAIL_DECLARE(genx_umin)
CM_DETAIL_DECLARE(genx_umax)
CM_DETAIL_DECLARE(genx_ieee_sqrt)
CM_DETAIL_DECLARE(genx_ieee_div)
CM_DETAIL_DECLARE(genx_absf)
CM_DETAIL_DECLARE(genx_absi)
CM_DETAIL_DECLARE(genx_cbit)
CM_DETAIL_DECLARE(genx_lzd)
CM_DETAIL_DECLARE(genx_smulh)
CM_DETAIL_DECLARE(genx_umulh)
CM_DETAIL_DECLARE(genx_fptosi_sat)
CM_DETAIL_DECLARE(genx_fptoui_sat)
CM_DETAIL_DECLARE(genx_sstrunc_sat)
CM_DETAIL_DECLARE(genx_sutrunc_sat)
CM_DETAIL_DECLARE(genx_ustrunc_sat)
CM_DETAIL_DECLARE(genx_uutrunc_sat)
CM_DETAIL_DECLARE(genx_oword_ld)
CM_DETAIL_DECLARE(genx_oword_ld_unaligned)
CM_DETAIL_DECLARE(genx_oword_st)
CM_DETAIL_DECLARE(genx_media_ld)
CM_DETAIL_DECLARE(genx_media_st)
CM_DETAIL_DECLARE(genx_gather_scaled)
CM_DETAIL_DECLARE(genx_scatter_scaled)
CM_DETAIL_DECLARE(genx_gather4_scaled)
CM_DETAIL_DECLARE(genx_scatter4_scaled)
CM_DETAIL_DECLARE(genx_dword_atomic)
CM_DETAIL_DECLARE(genx_sample)
CM_DETAIL_DECLARE(genx_lsc_load_bti)
CM_DETAIL_DECLARE(genx_lsc_load_slm)
CM_DETAIL_DECLARE(genx_lsc_store_bti)
CM_DETAIL_DECLARE(genx_lsc_store_slm)
CM_DETAIL_DECLARE(genx_lsc_xatomic_bti)
CM_DETAIL_DECLARE(genx_svm_gather)
CM_DETAIL_DECLARE(genx_svm_scatter)
CM_DETAIL_DECLARE(genx_svm_atomic)
CM_DETAIL_DECLARE(genx_local_id)
CM_DETAIL_DECLARE(genx_local_size)
CM_DETAIL_DECLARE(genx_group_count)
CM_DETAIL_DECLARE(genx_group_id_x)
CM_DETAIL_DECLARE(genx_group_id_y)
CM_DETAIL_DECLARE(genx_group_id_z)
CM_DETAIL_DECLARE(genx_barrier)
CM_DETAIL_DECLARE(genx_fence)

inline void require(bool, const char*) {}

struct SimdScope {
  template <int N>
  bool enter(const Lanes<ushort, N>& condition) {
    return pseudo_simd_enter<bool>(condition.raw);
  }
  bool flip() { return pseudo_simd_flip<bool>(); }
  void leave() { pseudo_simd_leave<void>(); }
};

template <int Width, class T, int N>
void readRegion(Lanes<T, N>& to, const Place& place) {
  to.raw = pseudo_read_region<Raw<T, N>>(place.root, place.rootType, place.rootSize, place.offset, place.rowStride,
                                         Width, place.stride);
}

template <int Width, class T, int N>
void writeRegion(const Place& place, const Lanes<T, N>& from) {
  pseudo_write_region<void>(place.root, place.rootType, place.rootSize, place.offset, place.rowStride, Width,
                            place.stride, from.raw);
}

template <class T, int N>
void writeWhole(Lanes<T, N>& to, const Lanes<T, N>& from) {
  writeRegion<N>(placeOf(to), from);
}

// Otherwise a variable that is declared in a loop would carry its last value around it.
template <class T, int N>
void forget(Lanes<T, N>& lanes) {
  lanes.raw = pseudo_undefined<Raw<T, N>>();
}

template <class T>
T& element(const Place& place) {
  return *pseudo_element<T*>(place.root, place.rootType, place.rootSize, place.offset);
}

template <class T, int N, int M>
void readIndexed(Lanes<T, M>& to, const Lanes<T, N>& from, const Lanes<ushort, M>& indices) {
  const Raw<ushort, M> offsets = indices.raw * ushort(sizeof(T));
  if constexpr (kIsFloat<T>) {
    to.raw = genx_rdregionf<Raw<T, M>>(from.raw, 0, 1, 0, offsets, 0);
  } else {
    to.raw = genx_rdregioni<Raw<T, M>>(from.raw, 0, 1, 0, offsets, 0);
  }
}

template <class T, int N>
void choose(Lanes<T, N>& result, const Lanes<ushort, N>& mask, const Lanes<T, N>& a, const Lanes<T, N>& b) {
  result.raw = pseudo_select<Raw<T, N>>(mask.raw & 1, a.raw, b.raw);
}

template <int N>
bool anyLane(const Lanes<ushort, N>& mask) {
  return genx_any<bool>(mask.raw);
}

template <int N>
bool allLanes(const Lanes<ushort, N>& mask) {
  return genx_all<bool>(mask.raw);
}

template <int N>
unsigned packMask(const Lanes<ushort, N>& mask) {
  return pseudo_pack<unsigned>(mask.raw);
}

// The hardware takes a count modulo the width by itself.
template <class T>
inline constexpr T kShiftMask = T(-1);

template <class T, int N>
void checkDivision(const Lanes<T, N>&, const Lanes<T, N>&) {}

template <MathOp Op, class T, int N>
void math(Lanes<T, N>& result, const Lanes<T, N>& a, const Lanes<T, N>& b) {
  using R = Raw<T, N>;
  if constexpr (Op == MathOp::Sqrt) result.raw = genx_sqrt<R>(a.raw);
  if constexpr (Op == MathOp::Rsqrt) result.raw = genx_rsqrt<R>(a.raw);
  if constexpr (Op == MathOp::Inv) result.raw = genx_inv<R>(a.raw);
  if constexpr (Op == MathOp::Log) result.raw = genx_log<R>(a.raw);
  if constexpr (Op == MathOp::Exp) result.raw = genx_exp<R>(a.raw);
  if constexpr (Op == MathOp::Pow) result.raw = genx_pow<R>(a.raw, b.raw);
  if constexpr (Op == MathOp::Sin) result.raw = genx_sin<R>(a.raw);
  if constexpr (Op == MathOp::Cos) result.raw = genx_cos<R>(a.raw);
  if constexpr (Op == MathOp::Floor) result.raw = genx_rndd<R>(a.raw);
  if constexpr (Op == MathOp::Ceil) result.raw = genx_rndu<R>(a.raw);
  if constexpr (Op == MathOp::Trunc) result.raw = genx_rndz<R>(a.raw);
  if constexpr (Op == MathOp::RoundEven) result.raw = genx_rnde<R>(a.raw);
  if constexpr (Op == MathOp::Fraction) result.raw = genx_frc<R>(a.raw);
  if constexpr (Op == MathOp::Min) result.raw = genx_fmin<R>(a.raw, b.raw);
  if constexpr (Op == MathOp::Max) result.raw = genx_fmax<R>(a.raw, b.raw);
}

template <bool Larger, class T, int N>
void integerExtreme(Lanes<T, N>& result, const Lanes<T, N>& a, const Lanes<T, N>& b) {
  using R = Raw<T, N>;
  if constexpr (kIsSigned<T>) {
    result.raw = Larger ? genx_smax<R>(a.raw, b.raw) : genx_smin<R>(a.raw, b.raw);
  } else {
    result.raw = Larger ? genx_umax<R>(a.raw, b.raw) : genx_umin<R>(a.raw, b.raw);
  }
}

template <class T, int N>
void ieeeSqrt(Lanes<T, N>& result, const Lanes<T, N>& a) {
  result.raw = genx_ieee_sqrt<Raw<T, N>>(a.raw);
}

template <class T, int N>
void ieeeDivide(Lanes<T, N>& result, const Lanes<T, N>& a, const Lanes<T, N>& b) {
  result.raw = genx_ieee_div<Raw<T, N>>(a.raw, b.raw);
}

template <class T, int N>
void fusedMultiplyAdd(Lanes<T, N>& result, const Lanes<T, N>& a, const Lanes<T, N>& b, const Lanes<T, N>& c) {
  result.raw = genx_fma<Raw<T, N>>(a.raw, b.raw, c.raw);
}

template <class T, int N>
void absolute(Lanes<T, N>& result, const Lanes<T, N>& a) {
  result.raw = kIsFloat<T> ? genx_absf<Raw<T, N>>(a.raw) : genx_absi<Raw<T, N>>(a.raw);
}

template <int N>
void countBits(Lanes<uint, N>& result, const Lanes<uint, N>& a) {
  result.raw = genx_cbit<Raw<uint, N>>(a.raw);
}

template <int N>
void countLeadingZeros(Lanes<uint, N>& result, const Lanes<uint, N>& a) {
  result.raw = genx_lzd<Raw<uint, N>>(a.raw);
}

template <class T, int N>
void multiplyHigh(Lanes<T, N>& result, const Lanes<T, N>& a, const Lanes<T, N>& b) {
  result.raw = kIsSigned<T> ? genx_smulh<Raw<T, N>>(a.raw, b.raw) : genx_umulh<Raw<T, N>>(a.raw, b.raw);
}

template <class T, class U, int N>
void saturate(Lanes<T, N>& result, const Lanes<U, N>& a) {
  using R = Raw<T, N>;
  if constexpr (kIsFloat<U>) {
    result.raw = kIsSigned<T> ? genx_fptosi_sat<R>(a.raw) : genx_fptoui_sat<R>(a.raw);
  } else if constexpr (kIsSigned<T>) {
    result.raw = kIsSigned<U> ? genx_sstrunc_sat<R>(a.raw) : genx_sutrunc_sat<R>(a.raw);
  } else {
    result.raw = kIsSigned<U> ? genx_ustrunc_sat<R>(a.raw) : genx_uutrunc_sat<R>(a.raw);
  }
}

template <int Alignment, class T, int N>
void readBlock(Lanes<T, N>& to, unsigned surface, unsigned offset) {
  if constexpr (Alignment == 16) {
    to.raw = genx_oword_ld<Raw<T, N>>(0, surface, offset / 16);
  } else {
    to.raw = genx_oword_ld_unaligned<Raw<T, N>>(0, surface, offset);
  }
}

template <class T, int N>
void writeBlock(unsigned surface, unsigned offset, const Lanes<T, N>& from) {
  genx_oword_st<void>(surface, offset / 16, from.raw);
}

template <int Width, int Pitch, class T, int N>
void readMedia(Lanes<T, N>& to, unsigned surface, int x, int y) {
  to.raw = genx_media_ld<Raw<T, N>>(0, surface, 0, Width, x, y);
}

template <int Width, int Pitch, class T, int N>
void writeMedia(unsigned surface, int x, int y, const Lanes<T, N>& from) {
  genx_media_st<void>(0, surface, 0, Width, x, y, from.raw);
}

// The toolchain joins a message's own mask with that of the enclosing SIMD_IF.
template <int N>
Raw<ushort, N> everyLane() {
  return Raw<ushort, N>(1);
}

template <int Bytes, int N>
void gather(Lanes<uint, N>& to, unsigned surface, unsigned base, const Lanes<uint, N>& offsets) {
  to.raw = genx_gather_scaled<Raw<uint, N>>(everyLane<N>(), Bytes / 2, short(0), surface, base, offsets.raw,
                                            pseudo_undefined<Raw<uint, N>>());
}

template <int Bytes, int N>
void scatter(unsigned surface, unsigned base, const Lanes<uint, N>& offsets, const Lanes<uint, N>& from) {
  genx_scatter_scaled<void>(everyLane<N>(), Bytes / 2, short(0), surface, base, offsets.raw, from.raw);
}

// A set bit moves its channel. The intrinsics' descriptions say the opposite, but the assembly shows this.
template <int M, int N>
void gatherChannels(Lanes<uint, M>& to, unsigned surface, const Lanes<uint, N>& offsets) {
  to.raw = genx_gather4_scaled<Raw<uint, M>>(everyLane<N>(), (1 << M / N) - 1, short(0), surface, 0, offsets.raw,
                                             pseudo_undefined<Raw<uint, M>>());
}

template <int M, int N>
void scatterChannels(unsigned surface, const Lanes<uint, N>& offsets, const Lanes<uint, M>& from) {
  genx_scatter4_scaled<void>(everyLane<N>(), (1 << M / N) - 1, short(0), surface, 0, offsets.raw, from.raw);
}

// The first operand picks the intrinsic.
template <AtomicOp Op, int N>
void atomic(Lanes<uint, N>& old, const Lanes<ushort, N>& mask, unsigned surface, const Lanes<uint, N>& offsets,
            const Lanes<uint, N>& value, const Lanes<uint, N>& expected) {
  using R = Raw<uint, N>;
  if constexpr (Op == AtomicOp::Inc || Op == AtomicOp::Dec) {
    old.raw = genx_dword_atomic<R>(int(Op), mask.raw, surface, offsets.raw, old.raw);
  } else if constexpr (Op == AtomicOp::CmpXchg) {
    old.raw = genx_dword_atomic<R>(int(Op), mask.raw, surface, offsets.raw, value.raw, expected.raw, old.raw);
  } else {
    old.raw = genx_dword_atomic<R>(int(Op), mask.raw, surface, offsets.raw, value.raw, old.raw);
  }
}

// An LSC intrinsic takes a mask, an operation, two cache hints, a scale and an offset for addresses, codes for the size
// and the number of elements, whether they lie in a row, and a mask of channels.
#define CM_DETAIL_LSC(operation, T, elements, isBlock)                          \
  char(operation), char(0), char(0), short(1), 0, char(sizeof(T) == 4 ? 3 : 4), \
      char(elements <= 4 ? elements : 2 + __builtin_ctz(elements)), char(isBlock ? 2 : 1), char(0)

template <bool IsSlm, class T, int N>
void loadLscBlock(Lanes<T, N>& to, unsigned surface, unsigned offset) {
  if constexpr (IsSlm) {
    to.raw = genx_lsc_load_slm<Raw<T, N>>(everyLane<1>(), CM_DETAIL_LSC(0, T, N, true), Raw<uint, 1>(offset), surface);
  } else {
    to.raw = genx_lsc_load_bti<Raw<T, N>>(everyLane<1>(), CM_DETAIL_LSC(0, T, N, true), Raw<uint, 1>(offset), surface);
  }
}

template <bool IsSlm, class T, int N>
void storeLscBlock(unsigned surface, unsigned offset, const Lanes<T, N>& from) {
  if constexpr (IsSlm) {
    genx_lsc_store_slm<void>(everyLane<1>(), CM_DETAIL_LSC(4, T, N, true), Raw<uint, 1>(offset), from.raw, surface);
  } else {
    genx_lsc_store_bti<void>(everyLane<1>(), CM_DETAIL_LSC(4, T, N, true), Raw<uint, 1>(offset), from.raw, surface);
  }
}

template <int Operation, class T, int N>
void lscAtomic(Lanes<T, N>& old, const Lanes<ushort, N>& mask, unsigned surface, const Lanes<uint, N>& offsets,
               const Lanes<T, N>& first, const Lanes<T, N>& second) {
  static_assert(!kIsFloat<T> && sizeof(T) >= 4 && (N == 16 || N == 32),
                "an LSC atomic has 16 or 32 integers of 32 or 64 bits");
  using R = Raw<T, N>;
  old.raw = genx_lsc_xatomic_bti<R>(mask.raw, CM_DETAIL_LSC(Operation, T, 1, false), offsets.raw, first.raw, second.raw,
                                    surface, pseudo_undefined<R>());
}
#undef CM_DETAIL_LSC

template <int M>
void sample(Lanes<float, M>& to, unsigned channels, unsigned surface, unsigned sampler, const Lanes<float, 16>& u,
            const Lanes<float, 16>& v) {
  to.raw = genx_sample<Raw<float, M>>(channels, sampler, surface, u.raw, v.raw, Raw<float, 16>(0));
}

// One or two bytes need no alignment, and lie in a dword for each lane. Four move as an aligned dword.
template <int Bytes, int N>
using AddressedData = Raw<Choose<Bytes == 4, uint, uchar>, Bytes == 4 ? N : 4 * N>;

template <int Bytes, int N>
void gatherAddressed(Lanes<uint, N>& to, const Lanes<unsigned long long, N>& addresses) {
  using R = AddressedData<Bytes, N>;
  to.raw = (Raw<uint, N>)genx_svm_gather<R>(everyLane<N>(), int(Bytes == 2), addresses.raw, pseudo_undefined<R>());
}

template <int Bytes, int N>
void scatterAddressed(const Lanes<unsigned long long, N>& addresses, const Lanes<uint, N>& from) {
  genx_svm_scatter<void>(everyLane<N>(), int(Bytes == 2), addresses.raw, (AddressedData<Bytes, N>)from.raw);
}

template <class T, int N, class... Sources>
void atomicAddressed(int op, Lanes<T, N>& old, const Lanes<unsigned long long, N>& addresses,
                     const Sources&... sources) {
  old.raw =
      genx_svm_atomic<Raw<T, N>>(op, everyLane<N>(), addresses.raw, sources.raw..., pseudo_undefined<Raw<T, N>>());
}

template <ThreadQuery Query>
unsigned query(unsigned dimension) {
  using Triple = Raw<uint, 3>;
  if constexpr (Query == ThreadQuery::LocalId) return genx_local_id<Triple>()[dimension];
  if constexpr (Query == ThreadQuery::LocalSize) return genx_local_size<Triple>()[dimension];
  if constexpr (Query == ThreadQuery::GroupCount) return genx_group_count<Triple>()[dimension];
  return dimension == 0 ? genx_group_id_x<uint>() : dimension == 1 ? genx_group_id_y<uint>() : genx_group_id_z<uint>();
}

inline void barrier() { genx_barrier<void>(); }
inline void fence(uchar flags) { genx_fence<void>(flags); }
inline void initSlm(unsigned bytes) { pseudo_slm_init<void>(bytes); }
inline unsigned allocateSlm(unsigned) { return 0; }

}  // namespace cm_detail

#undef CM_DETAIL_DECLARE
