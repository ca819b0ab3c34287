// Scattered and atomic accesses at 64-bit addresses.
#pragma once

#include "cm_memory.h"

using svmptr_t = unsigned long long;

namespace cm_detail {

template <class Addresses, class V>
constexpr int addressedLanes() {
  constexpr int N = Traits<V>::kSize;
  static_assert(kIsVectorOf<Addresses, svmptr_t, N> && kIsVector<V>, "each element needs an address of type svmptr_t");
  static_assert(N == 8 || N == 16, "an access by address has 8 or 16 lanes");
  return N;
}

}  // namespace cm_detail

template <class Addresses, class V>
void cm_svm_scatter_read(const Addresses& addresses, V&& v) {
  using namespace cm_detail;
  using T = Element<V>;
  checkDestination<V>();
  constexpr int N = addressedLanes<Addresses, V>();
  static_assert(sizeof(T) <= 4, "a scattered access moves elements of 1, 2 or 4 bytes");
  Lanes<uint, N> dwords;
  gatherAddressed<sizeof(T)>(dwords, lanesOf(addresses));
  Lanes<T, N> result;
  result.raw = (Raw<T, N>)__builtin_convertvector(dwords.raw, Raw<Unsigned<sizeof(T)>, N>);
  v.assign(result);
}

template <class Addresses, class V>
void cm_svm_scatter_write(const Addresses& addresses, const V& v) {
  using namespace cm_detail;
  using T = Element<V>;
  constexpr int N = addressedLanes<Addresses, V>();
  static_assert(sizeof(T) <= 4, "a scattered access moves elements of 1, 2 or 4 bytes");
  Lanes<uint, N> dwords;
  dwords.raw = __builtin_convertvector((Raw<Unsigned<sizeof(T)>, N>)lanesOf(v).raw, Raw<uint, N>);
  scatterAddressed<sizeof(T)>(lanesOf(addresses), dwords);
}

// The operation must be a constant once this is inlined.
template <class Addresses, class Old, class... Sources>
void cm_svm_atomic(CmAtomicOpType op, const Addresses& addresses, Old&& old, const Sources&... sources) {
  using namespace cm_detail;
  using T = Element<Old>;
  checkDestination<Old>();
  static_assert(addressedLanes<Addresses, Old>() == 8, "an atomic by address has 8 lanes");
  static_assert(sizeof(T) >= 4 && !kIsFloat<T> && (kIsVectorOf<Sources, T, 8> && ...),
                "the old values and the sources of cm_svm_atomic are vectors of one 32-bit or 64-bit integer type");
  Lanes<T, 8> result;
  atomicAddressed(int(op), result, lanesOf(addresses), lanesOf(sources)...);
  old.assign(result);
}
