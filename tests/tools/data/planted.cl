// Kernels that go wrong on purpose on one side. <script>alert("text")</script>
#ifdef __CL2CM__
#define OURS 1
#else
#define OURS 0
#endif

kernel void count(global int* out) { out[get_global_id(0)] += get_global_id(0) + 1000; }

kernel void one_element(global int* out) {
  int i = get_global_id(0);
  out[i] = -i + (OURS && i == 17);
}

kernel void past_tolerance(global float2* out) {
  int i = get_global_id(0);
  out[i] = (float2)(as_float(0x3fc00000 + OURS * 16), as_float(0x3fc00000 + (OURS && i == 9) * 17));
}

kernel void one_pixel(write_only image2d_t dst) {
  int2 at = (int2)(get_global_id(0), get_global_id(1));
  float green = 100 + OURS + (OURS && at.x == 5 && at.y == 3);
  write_imagef(dst, at, (float4)(at.x / 16.0f, green / 255, 0, 1));
}

typedef struct {
  char tag;
  float weight;
} Padded;

// The two sides differ only in padding, the sign of zero and the bits of a NaN.
kernel void harmless(global Padded* out) {
  int i = get_global_id(0);
  ((global int2*)out)[i] = (int2)(OURS ? 0x55555501 : 1, i % 2 ? OURS << 31 : 0x7fc00000 + OURS);
}

kernel void floats_as_bytes(global uchar* out) {
  *(global float*)(out + 4 * get_global_id(0)) = as_float(0x3fc00000 + OURS);
}

kernel void through_part(global int* out, global int* part) {
  int i = get_global_id(0);
  volatile global int* written = part + i;
  *written = i + 5;
  out[i] = ((volatile global int*)out)[512 + i];
}

kernel void crashes_reference(global int* out) {
#if !OURS
  __builtin_trap();
#endif
}

kernel void hangs_reference(volatile global int* out) {
  while (!OURS && out[1000] == 0) {
  }
}

kernel void varies_on_reference(global ulong* out) {
#if !OURS
  out[get_global_id(0)] = __builtin_readcyclecounter();
#endif
}
