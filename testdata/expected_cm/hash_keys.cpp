// hash_keys: each thread runs a row of 64 work-items. Thread space: one group of 1 per unit, rounded up.
// cl2cm contract 2
//   kernel hash_keys unit=64,1,1 threads=1 slm=0 args=4
//   assume global-offset=none sizes=small
//   param keys        buffer arg=0
//   param buckets     buffer arg=1
//   param seed        value arg=2 bytes=8
//   param bucketCount value arg=3
//   param globalSizeX global-size dim=0
// end of contract

#include <cm/cm.h>
#include "cl2cm_helpers.h"

// Mixes each 64-bit key with a seed, and folds the result into a bucket number.
extern "C" _GENX_MAIN_ void hash_keys(SurfaceIndex keys [[type("buffer_t")]], SurfaceIndex buckets [[type("buffer_t")]],
                                      unsigned long long seed, uint bucketCount, int globalSizeX) {
  int originX = cm_group_id(0) * 64;
  vector<long long, 64> keysBlock = readRow<long long, 64>(keys, originX * 8u);
  vector<uint, 64> state_0 = vector<int, 64>(keysBlock) ^ (int)seed;
  vector<uint, 64> state_0Product = state_0 * 0x7f4a7c15;
  vector<unsigned long long, 64> bits =
      ((vector<long long, 64>(state_0) | (((keysBlock ^ seed) >> 32) << 32)) * 0x9e3779b97f4a7c15ULL) >> 32;
  vector<uint, 64> state_1 = vector<int, 64>(bits);
  state_0Product ^= (state_1 << 13) | (state_1 >> 19);
  vector<uint, 64> state_0_2 = state_0Product * 0x7f4a7c15;
  bits = ((vector<long long, 64>(state_0Product) | (bits << 32)) * 0x9e3779b97f4a7c15ULL) >> 32;
  state_1 = vector<int, 64>(bits);
  state_0_2 ^= (state_1 << 13) | (state_1 >> 19);
  vector<uint, 64> state_0_3 = state_0_2 * 0x7f4a7c15;
  state_1 = vector<int, 64>(((vector<long long, 64>(state_0_2) | (bits << 32)) * 0x9e3779b97f4a7c15ULL) >> 32);
  state_0_3 ^= (state_1 << 13) | (state_1 >> 19);
  writeFirst<int, 64>(globalSizeX - originX, buckets, originX * 4u,
                      vector<unsigned long long, 64>(vector<long long, 64>(state_0_3) * (long long)bucketCount) >> 32);
}
