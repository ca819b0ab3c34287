#ifdef cl_khr_subgroups
#pragma OPENCL EXTENSION cl_khr_subgroups : enable
#endif

// Adds up an array, with one atomic per sub-group on devices that have them.
__kernel void sub_group_sum(__global const int* values, int count, __global int* total) {
  int i = get_global_id(0);
  int value = i < count ? values[i] : 0;
#ifdef cl_khr_subgroups
  int sum = sub_group_reduce_add(value);
  if (get_sub_group_local_id() == 0) atomic_add(total, sum);
#else
  atomic_add(total, value);
#endif
}
