// Mixes each 64-bit key with a seed, and folds the result into a bucket number.
__kernel void hash_keys(__global const ulong* keys, __global uint* buckets, ulong seed, uint bucketCount) {
  size_t i = get_global_id(0);
  union {
    ulong whole;
    uint halves[2];
  } state;

  state.whole = keys[i] ^ seed;
  for (int round = 0; round < 3; round++) {
    state.whole *= 0x9e3779b97f4a7c15UL;
    state.halves[0] ^= rotate(state.halves[1], 13u);
  }
  buckets[i] = mul_hi(state.halves[0], bucketCount);
}
