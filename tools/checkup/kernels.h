// The kernels of `cl2cm doctor --full`, which the program cl2cm-checkup runs.
//
// That takes a kernel's name, the side of its range, and "ours" or "vendor" for the device. It prints three lines: the
// device's name, a hash of the results, and the nanoseconds of the fastest launch. With no such device it exits with
// kNoCheckupDevice, and after any other failure with 1.
#pragma once

#include <string_view>

namespace cl2cm::checkup {

inline constexpr int kNoCheckupDevice = 3;

// Each runs on n x n work-items in groups of 16 x 16. `in` has four random bytes for each, and `out` a zeroed uint.
// Every result is exact, so that all devices must agree bit for bit.
inline constexpr std::string_view kCheckupPrologue = R"(
kernel void k(global const uchar* in, global uint* out, int n) {
  const int x = get_global_id(0), y = get_global_id(1), i = y * n + x;
  const int lx = get_local_id(0), ly = get_local_id(1);
)";

struct CheckupKernel {
  std::string_view name;
  std::string_view body;
};

inline constexpr CheckupKernel kCheckupKernels[] = {
    {"stream", "out[i] = as_uint(in[i] * 0.5f + in[i + n * n]);"},
    {"stencil", R"(
      uint sum = 0;
      for (int dy = -2; dy <= 2; dy++)
        for (int dx = -2; dx <= 2; dx++) sum += in[clamp(y + dy, 0, n - 1) * n + clamp(x + dx, 0, n - 1)];
      ((global uchar*)out)[i] = sum / 25;)"},
    {"transpose", R"(
      local uint tile[16][17];
      tile[ly][lx] = ((global const uint*)in)[i];
      barrier(CLK_LOCAL_MEM_FENCE);
      out[(x - lx + ly) * n + y - ly + lx] = tile[lx][ly];)"},
    {"products", R"(
      float sum = 0;
      for (int j = 0; j < 64; j++) sum += (float)in[y * n + j] * (float)in[j * n + x];
      out[i] = sum;)"},
    {"histogram", "atomic_inc(out + in[i]);"},
    {"divergence", R"(
      uint at = i, steps = 0;
      for (; in[at] > 40 && steps < 30; steps++) at = (at * 31 + in[at]) % (uint)(n * n);
      out[i] = at + steps;)"},
    {"longs", R"(
      ulong hash = in[i] + ((ulong)i << 33);
      for (int round = 0; round < 4; round++) hash = (hash ^ hash >> 29) * 0x9e3779b97f4a7c15UL;
      out[i] = hash >> 32;)"},
};

}  // namespace cl2cm::checkup
