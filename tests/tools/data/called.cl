kernel void mix_in(global float* out, global const float* in, float new, char bias, int2 shift) {
  size_t i = get_global_id(0);
  out[i] = 1;
  out[i] = in[i] * new + bias + shift.y;
}

kernel void group_sum(global int* sums, local int* tile) {
  tile[get_local_id(0)] = get_global_id(0);
  barrier(CLK_LOCAL_MEM_FENCE);
  int sum = 0;
  for (int i = 0; i < get_local_size(0); ++i) sum += tile[i];
  if (get_local_id(0) == 0) sums[get_group_id(0)] = sum;
}

kernel void paint(write_only image2d_t dst) {
  write_imagef(dst, (int2)(get_global_id(0), get_global_id(1)), get_global_id(1) / 255.0f);
}
