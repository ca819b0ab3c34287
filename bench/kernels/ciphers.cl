// Long integer computations, with tables, wide vectors and large functions. None is a real cipher.

kernel void table_rounds(global const uint4 *blocks, global const uint *tables, constant uint4 *keys,
                         global uint4 *results) {
  uint4 s = blocks[get_global_id(0)];
#define COLUMN(a, b, c, d) \
  (tables[a >> 24] ^ tables[256 + (b >> 16 & 255)] ^ tables[512 + (c >> 8 & 255)] ^ tables[768 + (d & 255)])
  for (int round = 0; round < 10; round++) {
    s = keys[round] ^ (uint4)(COLUMN(s.x, s.y, s.z, s.w), COLUMN(s.y, s.z, s.w, s.x), COLUMN(s.z, s.w, s.x, s.y),
                              COLUMN(s.w, s.x, s.y, s.z));
  }
  results[get_global_id(0)] = s;
}

void compress(uint *state, uint *words) {
  uint a = state[0], b = state[1], c = state[2], d = state[3], e = state[4], f = state[5], g = state[6], h = state[7];
#pragma unroll
  for (int i = 0; i < 64; i++) {
    uint near = words[(i + 14) & 15], far = words[(i + 1) & 15];
    if (i >= 16) words[i & 15] += (rotate(near, 15u) ^ near >> 10) + words[(i + 9) & 15] + (rotate(far, 25u) ^ far >> 3);
    uint first = h + (rotate(e, 26u) ^ rotate(e, 21u)) + bitselect(g, f, e) + words[i & 15] + 0x9e3779b9u * i;
    uint second = (rotate(a, 30u) ^ rotate(a, 19u)) + bitselect(a, b, a ^ c);
    h = g, g = f, f = e, e = d + first, d = c, c = b, b = a, a = first + second;
  }
  state[0] += a, state[1] += b, state[2] += c, state[3] += d, state[4] += e, state[5] += f, state[6] += g, state[7] += h;
}

kernel void keyed_hash(constant uint *key, global uint *digests) {
  uint state[8], words[16];
  for (int i = 0; i < 8; i++) state[i] = key[i];
  for (int i = 0; i < 16; i++) words[i] = key[i] ^ get_global_id(0);
  compress(state, words);
  for (int i = 0; i < 16; i++) words[i] = state[i & 7] ^ 0x36363636;
  compress(state, words);
  for (int i = 0; i < 16; i++) words[i] = state[i & 7] ^ 0x5c5c5c5c;
  compress(state, words);
  digests[get_global_id(0)] = state[0] ^ state[7];
}

kernel void wide_hash(global uint *digests, int rounds) {
  uint8 words[16], a = (uint)get_global_id(0) * 8 + (uint8)(0, 1, 2, 3, 4, 5, 6, 7), b = 11, c = 22, d = 33;
  for (int i = 0; i < 16; i++) words[i] = a + i;
  for (int round = 0; round < rounds; round++) {
#pragma unroll
    for (int i = 0; i < 16; i++) {
      uint8 mixed = b + rotate(a + (b ^ c ^ d) + words[i], (uint8)(5 + i));
      words[(i + 5) & 15] ^= mixed;
      a = d, d = c, c = b, b = mixed;
    }
  }
  vstore8(a ^ b, get_global_id(0), digests);
}

kernel void wide_products(global int *results, int seed) {
  int16 x = seed + (int16)(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15), y = (int)get_global_id(0);
  for (int i = 0; i < 16; i++) {
#pragma unroll
    for (int j = 0; j < 8; j++) {
      x = y * x + y;
      y = x * y + x + 1;
    }
  }
  int8 eight = y.lo + y.hi;
  int4 four = eight.lo + eight.hi;
  results[get_global_id(0)] = four.x + four.y + four.z + four.w;
}

kernel void modular_power(global const uint *bases, global const uint *exponents, global uint *powers, uint modulus) {
  ulong base = bases[get_global_id(0)], power = 1;
  for (uint exponent = exponents[get_global_id(0)]; exponent != 0; exponent >>= 1) {
    if (exponent & 1) power = power * base % modulus;
    base = base * base % modulus;
  }
  powers[get_global_id(0)] = power;
}

kernel void long_mixer(global ulong *results) {
  ulong state[8];
  for (int i = 0; i < 8; i++) state[i] = get_global_id(0) * 8 + i;
  for (int round = 0; round < 24; round++) {
    for (int i = 0; i < 8; i++) state[i] = rotate(state[i] + state[(i + 1) & 7], 7ul * i + 1) ^ (~state[(i + 2) & 7] & state[(i + 5) & 7]);
  }
  results[get_global_id(0)] = state[0] ^ state[4];
}
