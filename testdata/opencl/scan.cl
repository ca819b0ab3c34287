#define GROUP_SIZE 128

// An inclusive prefix sum within each group, and each group's total for a second pass.
__kernel __attribute__((reqd_work_group_size(GROUP_SIZE, 1, 1))) void scan(__global const int* values,
                                                                           __global int* sums, __global int* totals,
                                                                           int count) {
  __local int partial[GROUP_SIZE];
  int i = get_global_id(0);
  int lid = get_local_id(0);

  partial[lid] = i < count ? values[i] : 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int distance = 1; distance < GROUP_SIZE; distance *= 2) {
    int earlier = lid >= distance ? partial[lid - distance] : 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    partial[lid] += earlier;
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  if (i < count) sums[i] = partial[lid];
  if (lid == GROUP_SIZE - 1) totals[get_group_id(0)] = partial[lid];
}
