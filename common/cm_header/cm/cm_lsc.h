// Messages of the load-store cache, for the GPUs on which all others become such messages too. A thread could not count
// on their order among the older ones. The software CmDevice stands in for no such GPU.
#pragma once

#include "cm_memory.h"

#if defined(__SPIR__) && CM_GENX >= 1290
#define CM_HAS_LSC 1

enum class AtomicOp : uchar { STORE = 0x0b, IADD, ISUB, SMIN, SMAX, UMIN, UMAX, ICAS, AND = 0x18, OR, XOR };

namespace cm_detail {

template <class T, int N>
constexpr void checkLscBlock() {
  static_assert(sizeof(T) == 4 && isPowerOfTwo(N) && N <= 64, "an LSC block is a power of two of dwords, up to 64");
}

template <class T, ChannelMaskType Channels, int N>
constexpr int lscChannelElements() {
  static_assert(sizeof(T) == 4 && (N == 16 || N == 32), "an LSC access moves dwords for 16 or 32 lanes");
  static_assert(isPowerOfTwo(int(Channels) + 1), "the channels of an LSC access start with the first");
  return N * __builtin_popcount(Channels);
}

}  // namespace cm_detail

// All offsets count bytes, and are multiples of the element's size.
template <class T, int N>
vector<T, N> cm_load(SurfaceIndex surface, unsigned offset) {
  cm_detail::checkLscBlock<T, N>();
  vector<T, N> block;
  cm_detail::loadLscBlock<false>(block, unsigned(surface), offset);
  return block;
}

template <class T, int N>
void cm_store(SurfaceIndex surface, unsigned offset, vector<T, N> block) {
  cm_detail::checkLscBlock<T, N>();
  cm_detail::storeLscBlock<false>(unsigned(surface), offset, block);
}

template <class T, int N>
vector<T, N> cm_load_slm(unsigned offset) {
  cm_detail::checkLscBlock<T, N>();
  vector<T, N> block;
  cm_detail::loadLscBlock<true>(block, 0, offset);
  return block;
}

template <class T, int N>
void cm_store_slm(unsigned offset, vector<T, N> block) {
  cm_detail::checkLscBlock<T, N>();
  cm_detail::storeLscBlock<true>(0, offset, block);
}

template <class T, ChannelMaskType Channels, int N>
auto cm_load4(SurfaceIndex surface, vector<uint, N> offsets) {
  vector<uint, cm_detail::lscChannelElements<T, Channels, N>()> rows;
  cm_detail::gatherChannels(rows, unsigned(surface), offsets);
  return vector<T, decltype(rows)::n_elems()>(rows.template format<T>());
}

template <class T, ChannelMaskType Channels, int N>
void cm_store4(SurfaceIndex surface, vector<uint, N> offsets,
               vector<T, cm_detail::lscChannelElements<T, Channels, N>()> rows, vector<ushort, N> active = 1) {
  SIMD_IF_BEGIN(active != 0) { cm_detail::scatterChannels(unsigned(surface), offsets, cm_detail::dwordsOf(rows)); }
  SIMD_IF_END;
}

template <AtomicOp Op, class T, int N>
vector<T, N> cm_atomic(SurfaceIndex surface, vector<uint, N> offsets, vector<T, N> values,
                       vector<ushort, N> active = 1) {
  static_assert(Op != AtomicOp::ICAS, "a comparing exchange takes two operands");
  vector<T, N> old, unused;
  cm_detail::lscAtomic<int(Op)>(old, active, unsigned(surface), offsets, values, unused);
  return old;
}

template <AtomicOp Op, class T, int N>
vector<T, N> cm_atomic(SurfaceIndex surface, vector<uint, N> offsets, vector<T, N> expected, vector<T, N> values,
                       vector<ushort, N> active) {
  static_assert(Op == AtomicOp::ICAS, "only a comparing exchange takes two operands");
  vector<T, N> old;
  cm_detail::lscAtomic<int(Op)>(old, active, unsigned(surface), offsets, expected, values);
  return old;
}

#endif
