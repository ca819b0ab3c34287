// Block, media, scattered and atomic accesses to surfaces and to shared local memory.
#pragma once

#include "cm_operators.h"

enum class CmBufferAttrib { GENX_NONE = 0, GENX_DWALIGNED = 3 };
using enum CmBufferAttrib;
#define DWALIGNED(surface) surface, GENX_DWALIGNED

enum ChannelMaskType { CM_R_ENABLE = 1, CM_GR_ENABLE = 3, CM_BGR_ENABLE = 7, CM_A_ENABLE = 8, CM_ABGR_ENABLE = 15 };

enum class CmAtomicOpType {
  ATOMIC_ADD,
  ATOMIC_SUB,
  ATOMIC_INC,
  ATOMIC_DEC,
  ATOMIC_MIN,
  ATOMIC_MAX,
  ATOMIC_XCHG,
  ATOMIC_CMPXCHG,
  ATOMIC_AND,
  ATOMIC_OR,
  ATOMIC_XOR,
  ATOMIC_MINSINT,
  ATOMIC_MAXSINT
};
using enum CmAtomicOpType;

namespace cm_detail {

template <class V>
using LanesOf = Lanes<Element<V>, Traits<V>::kSize>;

template <class V>
CM_DETAIL_INLINE decltype(auto) lanesOf(const V& v) {
  return as<Element<V>, Traits<V>::kSize>(v);
}

// Assigns the first columns of `padded`, whose rows have Pitch elements.
template <int Pitch, class V, class T, int M>
CM_DETAIL_INLINE void assignUnpadded(V& v, const Lanes<T, M>& padded) {
  constexpr int N = Traits<V>::kSize;
  if constexpr (M == N) {
    v.assign(padded);
  } else {
    Lanes<T, N> result;
    readRegion<N / (M / Pitch)>(result, placeOf(padded, Pitch));
    v.assign(result);
  }
}

template <int Alignment, class V>
void readOwords(unsigned surface, unsigned offset, V& v) {
  using T = Element<V>;
  constexpr int kBytes = sizeof(T) * Traits<V>::kSize;
  CM_DETAIL_AS_INTEL(kIsVector<V>, "a block read of a buffer or of SLM fills a vector; use format for a matrix");
  static_assert(kBytes <= 128, "a block read moves at most 128 bytes");
  constexpr int kPadded = roundUpToPowerOfTwo(kBytes, 16) / sizeof(T);
  Lanes<T, kPadded> block;
  readBlock<Alignment>(block, surface, offset);
  assignUnpadded<kPadded>(v, block);
}

template <class V>
void writeOwords(unsigned surface, unsigned offset, const V& v) {
  constexpr int kBytes = sizeof(Element<V>) * Traits<V>::kSize;
  CM_DETAIL_AS_INTEL(kIsVector<V>, "a block write to a buffer takes a vector; use format for a matrix");
  static_assert(isPowerOfTwo(kBytes) && kBytes >= 16 && kBytes <= 128, "a block write moves 16, 32, 64 or 128 bytes");
  writeBlock(surface, offset, lanesOf(v));
}

template <class V>
struct MediaBlock {
  static constexpr int kRows = Traits<V>::kRows;
  static constexpr int kColumns = Traits<V>::kSize / kRows;
  static constexpr int kWidth = kColumns * sizeof(Element<V>);
  static constexpr int kPitch = roundUpToPowerOfTwo(kWidth, 4);
  static constexpr int kPaddedColumns = kPitch / sizeof(Element<V>);
  using Padded = Lanes<Element<V>, kRows * kPaddedColumns>;
  static_assert(Traits<V>::kIsMatrix, "a media block is a matrix");
  static_assert(kPitch <= 64, "a media block is at most 64 bytes wide");
  static_assert(kPitch * kRows <= 256,
                "a media block, with its width rounded up to a power of two, has 256 bytes at most");
};

template <class Offsets, class V>
constexpr int scatteredLanes() {
  constexpr int N = Traits<V>::kSize;
  static_assert(__is_same(Element<Offsets>, uint), "the offsets of a scattered access are uint");
  CM_DETAIL_AS_INTEL(kIsVector<Offsets> && kIsVector<V>, "the offsets and the data of a scattered access are vectors");
  static_assert(isPowerOfTwo(N) && N <= 32, "a scattered access has 1, 2, 4, 8, 16 or 32 lanes");
  static_assert(sizeof(Element<V>) <= 4, "a scattered access moves elements of 1, 2 or 4 bytes");
  return N;
}

template <unsigned Scale, int N, class Offsets>
Lanes<uint, N> byteOffsets(const Offsets& offsets) {
  Lanes<uint, N> result;
  result.raw = as<uint, N>(offsets).raw * Scale;
  return result;
}

template <int Bytes>
using Unsigned = Choose<Bytes == 1, uchar, Choose<Bytes == 2, ushort, uint>>;

// A message has a dword per lane, whatever the size of the elements.
template <unsigned Scale, class Offsets, class V>
void readScattered(unsigned surface, unsigned base, const Offsets& offsets, V& v) {
  using T = Element<V>;
  constexpr int N = scatteredLanes<Offsets, V>();
  Lanes<uint, N> dwords;
  gather<sizeof(T)>(dwords, surface, base, byteOffsets<Scale, N>(offsets));
  Lanes<T, N> result;
  result.raw = (Raw<T, N>)__builtin_convertvector(dwords.raw, Raw<Unsigned<sizeof(T)>, N>);
  v.assign(result);
}

template <unsigned Scale, class Offsets, class V>
void writeScattered(unsigned surface, unsigned base, const Offsets& offsets, const V& v) {
  using T = Element<V>;
  constexpr int N = scatteredLanes<Offsets, V>();
  Lanes<uint, N> dwords;
  dwords.raw = __builtin_convertvector((Raw<Unsigned<sizeof(T)>, N>)lanesOf(v).raw, Raw<uint, N>);
  scatter<sizeof(T)>(surface, base, byteOffsets<Scale, N>(offsets), dwords);
}

template <class Offsets, class V>
int channelCount(ChannelMaskType channels) {
  constexpr int N = Traits<Offsets>::kSize;
  constexpr int kCount = Traits<V>::kSize / N;
  static_assert(N == 8 || N == 16, "an untyped access has 8 or 16 lanes");
  CM_DETAIL_AS_INTEL((kIsVectorOf<Offsets, uint, N> && Traits<V>::kIsMatrix && Traits<V>::kRows == kCount),
                     "an untyped access takes a vector of uint offsets, and a matrix with a column for each");
  static_assert(sizeof(Element<V>) == 4 && kCount * N == Traits<V>::kSize && kCount <= 4,
                "an untyped access moves one to four dwords per lane");
  require(int(channels) == (1 << kCount) - 1, "the channel mask does not match the rows of the data");
  return kCount;
}

template <class Offsets, class V>
void readChannels(unsigned surface, ChannelMaskType channels, const Offsets& offsets, V& v) {
  constexpr int N = Traits<Offsets>::kSize;
  const int count = channelCount<Offsets, V>(channels);
  Value<uint, Traits<V>::kSize / N, N, true, false> rows;
  gatherChannels(rows, surface, byteOffsets<4, N>(offsets));
  // Row by row, as that is the width that an enclosing SIMD_IF has.
  const auto from = rows.template format<Element<V>, Traits<V>::kSize / N, N>();
  auto to = v.template format<Element<V>, Traits<V>::kSize / N, N>();
  to.row(0) = from.row(0);
  if (count > 1) to.row(1) = from.row(1);
  if (count > 2) to.row(2) = from.row(2);
  if (count > 3) to.row(3) = from.row(3);
}

template <class T, int N>
Lanes<uint, N> dwordsOf(const Lanes<T, N>& x) {
  Lanes<uint, N> result;
  result.raw = (Raw<uint, N>)x.raw;
  return result;
}

template <class Offsets, class V>
void writeChannels(unsigned surface, ChannelMaskType channels, const Offsets& offsets, const V& v) {
  channelCount<Offsets, V>(channels);
  scatterChannels(surface, byteOffsets<4, Traits<Offsets>::kSize>(offsets), dwordsOf(lanesOf(v)));
}

template <AtomicOp Op>
inline constexpr int kAtomicOperands = Op == AtomicOp::Inc || Op == AtomicOp::Dec ? 0
                                       : Op == AtomicOp::CmpXchg                  ? 2
                                                                                  : 1;

template <int I, class First, class... Rest>
CM_DETAIL_INLINE First& nth(First& first, Rest&...)
  requires(I == 0)
{
  return first;
}
template <int I, class First, class... Rest>
CM_DETAIL_INLINE auto& nth(First&, Rest&... rest)
  requires(I > 0)
{
  return nth<I - 1>(rest...);
}

// `operands` are the operation's sources, then optionally a place for the old values.
template <AtomicOp Op, int N, class... Operands>
void atomicAccess(const Lanes<ushort, N>& mask, unsigned surface, const Lanes<uint, N>& offsets,
                  Operands&... operands) {
  constexpr int kSources = kAtomicOperands<Op>;
  static_assert(isPowerOfTwo(N) && N <= 32, "an atomic has 1, 2, 4, 8, 16 or 32 lanes");
  static_assert(sizeof...(Operands) == kSources || sizeof...(Operands) == kSources + 1, "wrong number of operands");
  Lanes<uint, N> value;
  Lanes<uint, N> expected;
  Value<uint, 1, N, false, false> old;
  if constexpr (kSources > 0) value.raw = as<uint, N>(nth<0>(operands...)).raw;
  if constexpr (kSources > 1) expected.raw = as<uint, N>(nth<1>(operands...)).raw;
  if constexpr (sizeof...(Operands) > kSources) old.raw = as<uint, N>(nth<kSources>(operands...)).raw;
  atomic<Op>(old, mask, surface, offsets, value, expected);
  if constexpr (sizeof...(Operands) > kSources) nth<kSources>(operands...) = old;
}

// Before Gen11 shared local memory has no block messages, so a block moves as up to four dwords per lane.
template <class V>
struct SlmBlock {
  CM_DETAIL_AS_INTEL(kIsVector<V>, "an SLM block is a vector");
  static constexpr int kDwords = sizeof(Element<V>) * Traits<V>::kSize / 4;
  static_assert(isPowerOfTwo(kDwords) && kDwords >= 4 && kDwords <= 32, "an SLM block has 16, 32, 64 or 128 bytes");

  static Value<uint, 1, kDwords, false, false> offsets(unsigned offset) {
    static constexpr uint kRamp[] = {0,  4,  8,  12, 16, 20, 24, 28, 32, 36,  40,  44,  48,  52,  56,  60,
                                     64, 68, 72, 76, 80, 84, 88, 92, 96, 100, 104, 108, 112, 116, 120, 124};
    require(offset % 16 == 0, "the offset of an SLM block is not a multiple of 16");
    return Value<uint, 1, kDwords, false, false>(kRamp) + offset;
  }
};

template <class V>
constexpr void checkDestination() {
  CM_DETAIL_AS_INTEL(kIsWritable<V>, "a read needs a variable, or a part of one, to fill");
}

template <class Offsets, class V>
void checkSlmLanes() {
  constexpr int N = scatteredLanes<Offsets, V>();
  static_assert(N >= 8, "an SLM access has 8, 16 or 32 lanes");
}

}  // namespace cm_detail

template <class V>
void read(SurfaceIndex surface, int offset, V&& v) {
  cm_detail::checkDestination<V>();
  cm_detail::readOwords<16>(unsigned(surface), offset, v);
}

template <class V>
void read(SurfaceIndex surface, CmBufferAttrib attribute, int offset, V&& v) {
  cm_detail::checkDestination<V>();
  if (attribute == GENX_DWALIGNED) return cm_detail::readOwords<4>(unsigned(surface), offset, v);
  cm_detail::readOwords<16>(unsigned(surface), offset, v);
}

template <class V>
void write(SurfaceIndex surface, int offset, const V& v) {
  cm_detail::writeOwords(unsigned(surface), offset, v);
}

template <class V>
void read(SurfaceIndex surface, int x, int y, V&& v) {
  cm_detail::checkDestination<V>();
  using Block = cm_detail::MediaBlock<V>;
  typename Block::Padded block;
  cm_detail::readMedia<Block::kWidth, Block::kPitch>(block, unsigned(surface), x, y);
  cm_detail::assignUnpadded<Block::kPaddedColumns>(v, block);
}

template <class V>
void write(SurfaceIndex surface, int x, int y, const V& v) {
  using namespace cm_detail;
  using Block = MediaBlock<V>;
  static_assert(Block::kWidth % 4 == 0, "the width of a media block write is a multiple of 4 bytes");
  if constexpr (Block::kWidth == Block::kPitch) {
    writeMedia<Block::kWidth, Block::kPitch>(unsigned(surface), x, y, lanesOf(v));
  } else {
    typename Block::Padded block;
    writeRegion<Block::kColumns>(placeOf(block, Block::kPaddedColumns), lanesOf(v));
    writeMedia<Block::kWidth, Block::kPitch>(unsigned(surface), x, y, block);
  }
}

template <class U, int N, bool IsRef, class V>
void read(SurfaceIndex surface, uint base, const cm_detail::Value<U, 1, N, false, IsRef>& offsets, V&& v) {
  cm_detail::checkDestination<V>();
  constexpr unsigned kScale = sizeof(cm_detail::Element<V>);
  cm_detail::readScattered<kScale>(unsigned(surface), base * kScale, offsets, v);
}

template <class U, int N, bool IsRef, class V>
void write(SurfaceIndex surface, uint base, const cm_detail::Value<U, 1, N, false, IsRef>& offsets, const V& v) {
  constexpr unsigned kScale = sizeof(cm_detail::Element<V>);
  cm_detail::writeScattered<kScale>(unsigned(surface), base * kScale, offsets, v);
}

template <class Offsets, class V>
void read_scaled(SurfaceIndex surface, uint base, const Offsets& offsets, V&& v) {
  cm_detail::checkDestination<V>();
  cm_detail::readScattered<1>(unsigned(surface), base, offsets, v);
}

template <class Offsets, class V>
void write_scaled(SurfaceIndex surface, uint base, const Offsets& offsets, const V& v) {
  cm_detail::writeScattered<1>(unsigned(surface), base, offsets, v);
}

template <class V, class Offsets>
void read_untyped(SurfaceIndex surface, ChannelMaskType channels, V&& v, const Offsets& offsets) {
  cm_detail::checkDestination<V>();
  cm_detail::readChannels(unsigned(surface), channels, offsets, v);
}

template <class V, class Offsets>
void write_untyped(SurfaceIndex surface, ChannelMaskType channels, const V& v, const Offsets& offsets) {
  cm_detail::writeChannels(unsigned(surface), channels, offsets, v);
}

template <CmAtomicOpType Op, class T, int N, class Mask, class Offsets, class... Operands>
void write_atomic(const Mask& mask, SurfaceIndex surface, const Offsets& offsets, Operands&&... operands) {
  using namespace cm_detail;
  static_assert(sizeof(T) == 4 && !kIsFloat<T>, "atomics take 32-bit integers");
  if constexpr (sizeof...(Operands) > kAtomicOperands<AtomicOp(Op)>) {
    using Old [[maybe_unused]] = __type_pack_element<sizeof...(Operands) - 1, Operands...>;
    CM_DETAIL_AS_INTEL((kIsVectorOf<Old, T, N> && kIsWritable<Old>),
                       "the old values go to a variable of type vector<T, N>");
  }
  atomicAccess<AtomicOp(Op)>(truth<N>(mask), unsigned(surface), byteOffsets<4, N>(offsets), operands...);
}

template <CmAtomicOpType Op, class T, int N, class Offsets, class... Operands>
void write_atomic(SurfaceIndex surface, const Offsets& offsets, Operands&&... operands) {
  write_atomic<Op, T, N>(vector<ushort, N>(1), surface, offsets, static_cast<Operands&&>(operands)...);
}

inline void cm_slm_init(uint bytes) { cm_detail::initSlm(bytes); }
inline uint cm_slm_alloc(uint bytes) { return cm_detail::allocateSlm(bytes); }

template <class Offsets, class V>
void cm_slm_read(uint slm, const Offsets& offsets, V&& v) {
  cm_detail::checkDestination<V>();
  cm_detail::checkSlmLanes<Offsets, V>();
  cm_detail::readScattered<sizeof(cm_detail::Element<V>)>(cm_detail::kSlmSurface, slm, offsets, v);
}

template <class Offsets, class V>
void cm_slm_write(uint slm, const Offsets& offsets, const V& v) {
  cm_detail::checkSlmLanes<Offsets, V>();
  cm_detail::writeScattered<sizeof(cm_detail::Element<V>)>(cm_detail::kSlmSurface, slm, offsets, v);
}

template <class V>
void cm_slm_block_read(uint slm, int offset, V&& v) {
  using namespace cm_detail;
  checkDestination<V>();
  vector<uint, SlmBlock<V>::kDwords> dwords;
  if constexpr (CM_GENX >= 1100) {
    readOwords<16>(kSlmSurface, slm + offset, dwords);
  } else {
    readScattered<1>(kSlmSurface, 0, SlmBlock<V>::offsets(slm + offset), dwords);
  }
  v = dwords.template format<Element<V>>();
}

template <class V>
void cm_slm_block_write(uint slm, int offset, const V& v) {
  using namespace cm_detail;
  const vector<Element<V>, V::n_elems()> block = v;
  if constexpr (SlmBlock<V>::kDwords != 0 && CM_GENX >= 1100) {
    writeOwords(kSlmSurface, slm + offset, block);
  } else {
    writeScattered<1>(kSlmSurface, 0, SlmBlock<V>::offsets(slm + offset), block.template format<uint>());
  }
}

// `old` comes before the sources here. Offsets count dwords.
template <class Offsets, class Old, class... Sources>
void cm_slm_atomic(uint slm, CmAtomicOpType op, const Offsets& offsets, Old&& old, const Sources&... sources) {
  using namespace cm_detail;
  constexpr int N = Traits<Offsets>::kSize;
  CM_DETAIL_AS_INTEL((kIsVectorOf<Offsets, ushort, N>), "the offsets of cm_slm_atomic are a vector of ushort");
  CM_DETAIL_AS_INTEL(N == 8 || N == 16 || N == 32, "cm_slm_atomic has 8, 16 or 32 lanes");
  CM_DETAIL_AS_INTEL((sizeof(Element<Old>) == 4 && kIsWritable<Old> && kIsVectorOf<Old, Element<Old>, N> &&
                      (kIsVectorOf<Sources, Element<Old>, N> && ...)),
                     "the old values and the sources of cm_slm_atomic are vectors of one 32-bit type");
  const vector<uint, N> bytes = vector<uint, N>(offsets) * 4u + slm;
  bool known = false;
  auto attempt = [&]<AtomicOp... Ops>() {
    auto one = [&]<AtomicOp Op>() {
      if constexpr (kAtomicOperands<Op> == sizeof...(Sources)) {
        if (AtomicOp(op) != Op) return;
        known = true;
        atomicAccess<Op>(convert<ushort, N>(1), kSlmSurface, bytes, sources..., old);
      }
    };
    (one.template operator()<Ops>(), ...);
  };
  using enum AtomicOp;
  attempt.template operator()<Add, Sub, Inc, Dec, Min, Max, Xchg, CmpXchg, And, Or, Xor, MinSigned, MaxSigned>();
  require(known, "cm_slm_atomic has the wrong number of operands");
}
