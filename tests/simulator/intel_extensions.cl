// Kernels for Intel's OpenCL compiler alone. Its extensions make it send the messages that CM uses.
#define SUB_GROUPS __attribute__((intel_reqd_sub_group_size(16)))

// Each sub-group moves 128 words, in blocks of several sizes, and adds to each the number of its lane.
SUB_GROUPS kernel void blocks(global const uint* in, global uint* out) {
  const uint start = get_global_id(0) / 16 * 128;
  const uint lane = get_sub_group_local_id();
  in += start + 1;
  out += start;
  intel_sub_group_block_write4(out, intel_sub_group_block_read4(in) + lane);
  intel_sub_group_block_write2(out + 64, intel_sub_group_block_read2(in + 64) + lane);
  intel_sub_group_block_write(out + 96, intel_sub_group_block_read(in + 96) + lane);
  for (uint i = 112; i < 128; i += 8) {
    const uchar2 bytes = intel_sub_group_block_read_uc2((global const uchar*)(in + i));
    intel_sub_group_block_write_uc2((global uchar*)(out + i), bytes);
  }
}

// Blocks of 16 by 4 bytes move one row down and 3 bytes right, so the first repeat the edge.
SUB_GROUPS kernel void media_bytes(read_only image2d_t in, write_only image2d_t out) {
  const int2 corner = (int2)(get_group_id(0) * 16, get_group_id(1) * 4);
  intel_sub_group_block_write_uc4(out, corner, intel_sub_group_block_read_uc4(in, corner - (int2)(3, 1)));
}

// The same for blocks of 64 by 4 bytes.
SUB_GROUPS kernel void media_words(read_only image2d_t in, write_only image2d_t out) {
  const int2 corner = (int2)(get_group_id(0) * 64, get_group_id(1) * 4);
  intel_sub_group_block_write4(out, corner, intel_sub_group_block_read4(in, corner - (int2)(3, 1)));
}

SUB_GROUPS kernel void shuffles(global const uint* in, global uint* out) {
  const uint value = in[get_global_id(0)];
  out[get_global_id(0)] = intel_sub_group_shuffle(value, value % 16) + sub_group_scan_inclusive_add(value) +
                          (sub_group_any(value % 23 == 0) ? 1000 : 0);
}

__attribute__((noinline)) uint steps(uint value) {
  uint count = 0;
  for (; value > 1; ++count) {
    if (count == 40) return 99;
    value = value % 2 != 0 ? 3 * value + 1 : value / 2;
  }
  return count;
}

// The array is too large for the registers, so it lies in scratch space.
kernel void calls(global const uint* in, global uint* out) {
  const uint value = in[get_global_id(0)];
  uint table[600];
  for (uint i = 0; i < 600; ++i) table[i] = in[i % 64] + value;
  out[get_global_id(0)] = table[value % 600] + (value % 3 != 0 ? steps(value) : 0);
}

kernel void no_ids(global const uint* in, global uint* out) { out[0] = in[3]; }
