kernel void scattered(global int* out) {
  int i = get_global_id(0);
  if (i >= 250) return;
  int x = out[512 + (out[256 + i] & 255)];
  while (x < i) x = x * 2 + 1;
  out[i] = x;
}

kernel void clamped(global int* out) {
  int i = get_global_id(0);
  out[512 + i] = out[max(i - 1, 0)];
}

kernel void crowded(global float* out) {
  float sums[96];
#pragma unroll
  for (int k = 0; k < 96; ++k) sums[k] = out[get_global_id(0)] + k;
  for (int round = 0; round < out[1000]; ++round) {
#pragma unroll
    for (int k = 0; k < 96; ++k) sums[k] = sums[k] * 0.5f + sums[(k + 1) % 96];
  }
  out[get_global_id(0)] = sums[0];
}
