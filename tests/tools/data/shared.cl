// Kernels for the step `shared` of the host. Some go wrong on cl2cm alone.
#ifdef __CL2CM__
#define OURS 1
#else
#define OURS 0
#endif

// OpenCL C 1.2 allows no pointers here. Entry 1 of the table points to ints.
typedef struct {
  ulong reals;
  ulong table;
} Links;
#define REALS ((global float*)links.reals)
#define TABLE ((global int* global*)links.table)

kernel void agrees(Links links, global int* middle) {
  int i = get_global_id(0);
  REALS[i] = as_float(as_int(i + 0.5f) + OURS);
  TABLE[1][i] = -i;
  TABLE[2 + i] = middle - i;
  middle[-i] = i;
}

kernel void wrong_behind_pointers(Links links, global int* middle) {
  int i = get_global_id(0);
  REALS[i] = i + (i == 3 ? OURS * 0.25f : 0);
  TABLE[1][i] = -i - (i == 7) * OURS;
}

kernel void wrong_before_pointer(Links links, global int* middle) {
  int i = get_global_id(0);
  middle[-i] = i + (i == 9) * OURS;
}
