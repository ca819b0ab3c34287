// Kernels that each reach a part of the language which CM lacks or treats differently, checked against POCL.
#include <gtest/gtest.h>

#include "tests/support/command.h"
#include "tests/support/device.h"
#include "tests/support/files.h"

namespace cl2cm::test {
namespace {

constexpr size_t kItems = 96;  // a whole thread and a partial one
constexpr size_t kWords = 4096;

struct Case {
  const char* name;
  const char* declarations;
  const char* body;  // sees `out`, `a` and `b`, of kWords uints each, and its id `i`
};

constexpr Case kCases[] = {
    {"ChosenPointers", "constant uint table[4] = {5, 6, 7, 8}; constant uint other[4] = {1, 2, 3, 4};", R"(
      global const uint* from = a[i] & 1 ? a + 3 : b + 7;
      global const uint* stored[2] = {a, b};
      uint x = 1, y = 2;
      uint* own[2] = {&x, &y};
      *own[b[i] & 1] += a[i];
      constant uint* row = a[i] & 2 ? table : other;
      out[i] = from[i] + stored[a[i] >> 31][i] * 3 + x * 5 + y * 7 + row[b[i] & 3] + (from == a + 3);)"},
    {"SixtyFourBits", "", R"(
      global const long* wide = (global const long*)a;
      long x = wide[b[i] % 500], y = wide[i] >> (b[i] & 63);
      ((global long*)out)[i] = min(x, y) + (long)abs(y) + clz(y) + popcount(x) + x / (y | 1) + (ulong)x % 1000 +
                               (long)(int)a[i] * a[i + 1] + (long)mul_hi(a[i], b[i]);
      ((global long*)out)[1000 - 2 * i] = max((ulong)x, (ulong)y);)"},
    {"ClampedLongs", "", R"(
      global const long* wide = (global const long*)a;
      int x = i % 16, y = i / 16, last = b[0] % 3 + 13;
      ((global long*)out)[i] = wide[y * 16 + clamp(x - 1, 0, last)] ^ wide[y * 16 + clamp(x + 1, 0, last)];)"},
    {"WindowsAtAnyPosition", "", R"(
      int start = i % 5 == 0 ? INT_MAX - i % 4 : a[i], end = start + (b[0] % 2 + 3u);
      uint sum = b[(4 * i + b[1] % 64) & ~3] + ((4 * i + b[1]) & 3);
      for (int at = start; at < end; ++at) sum = sum * 3 + b[at & 255];
      out[i] = sum;)"},
    {"NarrowArithmetic", "", R"(
      uchar4 u = as_uchar4(a[i]);
      char4 s = as_char4(b[i]);
      short2 h = as_short2(a[i]);
      vstore4(u * u + (u << (uchar4)(1, 3, 7, 9)) - (u >> (uchar)2) + convert_uchar4(s >> (char)1), 4 * i, (global uchar*)out);
      out[4 * i + 1] = as_uint(h / (as_short2(b[i]) | (short)2) + (h < (short)-5) + min(h, (short)9));
      out[4 * i + 2] = ((u.x << 1) - 300) / 7 + (u.y | 256) + (s.x & 0x1ff) + (s.y < u.z) + (s.z == (char)u.w) + u.w % 3;
      out[4 * i + 3] = as_uint(abs(s) + clz(u) + convert_uchar4(select(s, -s, s)));)"},
    {"IdleLanesDoNotTrap", "", R"(
      int divisor = (int)(a[i] % 3) - 1, dividend = b[i] & 1 ? INT_MIN : (int)b[i];
      if (divisor != 0 && dividend != INT_MIN) out[i] = dividend / divisor + dividend % divisor;)"},
    {"PackedStructures", "typedef struct __attribute__((packed)) { char tag; int value; short extra; } Record;", R"(
      local Record shared[32];
      Record own[3];
      for (int k = 0; k < 3; ++k) own[k] = ((global const Record*)a)[i + k];
      shared[get_local_id(0)] = own[b[i] % 3];
      barrier(CLK_LOCAL_MEM_FENCE);
      ((global Record*)out)[i] = shared[31 - get_local_id(0)];)"},
    {"PrivateArrays", "", R"(
      uint small[6] = {0}, large[300];
      for (int k = 0; k < 300; ++k) large[k] = a[k] + i;
      for (uint k = 0; k < a[i] % 9; ++k) small[b[i + k] % 6] += large[b[i + k] % 300];
      large[b[i] % 300] = 1;
      for (int k = 0; k < a[0] % 2 + 5; ++k) out[i] = out[i] * 3 + small[k] + large[k * 50] + ((uchar*)small)[k + 1];)"},
    {"ConstantTables",
     "constant float few[4] = {1.5f, -INFINITY, 0.0f, -0.0f};"
     "constant ushort many[300] = {1, 2, 3, [150] = 65535, [299] = 7};",
     "out[i] = as_uint(few[a[i] & 3]) + many[a[i] % 3 * 149 + 1] + many[i];"},
    {"SwappingLoops", "", R"(
      uint x = a[i], y = b[i], z = i, p = a[0], q = b[0];
      for (uint k = 0; k < b[1] % 4 + 3; ++k) { uint t = x; x = y; y = z; z = t; t = p; p = q; q = t + k; }
      for (uint k = 0; k < b[i] % 7; ++k) { if (x & 4) continue; uint t = x; x = y + k; y = t; if (y & 16) break; }
      out[i] = x + 3 * y + 5 * z + 7 * p + 11 * q;)"},
    {"Helpers", R"(
      uint2 mix2(uint2 v, uint k) { for (int r = 0; r < (k & 3); ++r) v = (uint2)(v.y ^ k, v.x + v.y * 5); return v * v + k; }
      bool odd(uint v) { v ^= v >> 16; v ^= v >> 8; v ^= v >> 4; v ^= v >> 2; return (v ^ v >> 1) & 1; })",
     R"(
      uint2 v = mix2(mix2((uint2)(a[i], b[i]), a[i]), b[0]) + mix2((uint2)(a[1], b[1]), 3);
      out[i] = odd(v.x) ? v.y : odd(a[2]) + v.x;)"},
    {"Atomics", "", R"(
      local int least, sum, claimed;
      if (get_local_id(0) == 0) least = sum = claimed = 0;
      barrier(CLK_LOCAL_MEM_FENCE);
      if (a[i] & 1) atomic_min(&least, (int)b[i]);
      if (atomic_cmpxchg(&claimed, 0, 1) == 0) atomic_sub(&sum, 1000);
      atomic_add(&sum, a[i] & 255);
      if (a[i] & 2) atomic_max(out + 200 + b[i] % 4, a[i]);
      atomic_cmpxchg(out + 300 + i, a[i] & 1, b[i]);
      barrier(CLK_LOCAL_MEM_FENCE);
      out[i] = least + sum;)"},
    {"WideAtomics",
     "#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable\n"
     "#pragma OPENCL EXTENSION cl_khr_int64_extended_atomics : enable",
     R"(
      local long least, sum;
      global ulong* wide = (global ulong*)out;
      ulong value = upsample(a[i], b[i]);
      if (get_local_id(0) == 0) least = sum = 0;
      barrier(CLK_LOCAL_MEM_FENCE);
      if (a[i] & 1) atom_min(&least, (long)value);
      atom_add(&sum, (long)a[i] << 20);
      atom_max(wide + 200 + b[i] % 4, value);
      atom_xor(wide + 204 + b[i] % 4, value);
      atom_sub(wide + 208, value);
      wide[300 + atom_inc(wide + 209)] = 1;
      for (ulong seen = 0, old; (old = atom_cmpxchg(wide + 210, seen, seen + value)) != seen;) seen = old;
      atom_xchg(wide + 400 + i, value);
      wide[500 + i] = atom_and(wide + 400 + i, ~0xffUL << 28);
      barrier(CLK_LOCAL_MEM_FENCE);
      wide[i] = least + sum;)"},
    {"Records", R"(
      typedef struct { uint x, y, z, w, age, padding; } Record;
      constant uint4 few[2] = {(uint4)(1, 2, 3, 4), (uint4)(5, 6, 7, 8)};)",
     R"(
      global const Record* from = (global const Record*)a + i;
      global Record* to = (global Record*)out + i;
      uint4 chosen = ((global const uint4*)b)[a[i] % 999] + few[b[i] & 1];
      uint2 unaligned = as_uint2(vload8(0, (global const uchar*)b + a[i] % 999));
      to->x = from->y + chosen.x, to->y = from->x * chosen.y, to->z = from->age ^ chosen.z, to->w = chosen.w;
      to->age = from->z + unaligned.x * unaligned.y;
      if (b[i] & 2) ((global uint4*)out)[200 + i * 37 % 96] = chosen;)"},
    {"OddChannelCounts", "", R"(
      uchar3 pixel = vload3(i, (global const uchar*)a), shifted = vload3(i, (global const uchar*)a + b[0] % 4 + 1);
      ushort3 deep = vload3(i, (global const ushort*)b);
      vstore3((uchar3)(pixel.x + deep.y, pixel.y * shifted.z, 7), i, (global uchar*)out);
      vstore3((ushort3)(deep.x - pixel.z, shifted.x ^ deep.z, shifted.y), i, (global ushort*)out + 1001);
      uint mixed = 0;
      for (int k = 0; k < 5; ++k) mixed = mixed * 3 + b[5 * i + k];
      for (int k = 0; k < 7; ++k) out[1000 + 7 * i + k] = k & 1 ? mixed >> k : mixed + k;)"},
    {"FloatCorners", "constant float corners[8] = {-2.5f, -0.5f, -0.2f, -0.0f, 0.5f, 3.5f, 1e-40f, 16777216.0f};", R"(
      float x = corners[i & 7], y = i & 8 ? NAN : 1.0f;
      vstore8((float8)(rint(x), trunc(x), fabs(x), fmin(x, y), fmax(y, x), floor(x), ceil(x), fma(x, 1.1f, -x)), i,
              (global float*)out);)"},
    {"UnalignedRows", "", R"(
      global const uchar* from = (global const uchar*)a + b[0] % 16;
      ((global uchar*)out)[i + 3] = from[i] + from[i + 1];
      ((global ushort*)out)[200 + b[1] % 8 + i] = from[2 * i];
      out[1000 + 95 - i] = a[i];)"},
    {"Saturation", "", R"(
      int x = (int)a[i] >> 22, y = (int)b[i] >> 14;
      float f = x * 0.75f;
      ((global uchar*)out)[i] = clamp(x, 0, 255);
      ((global uchar*)out)[128 + i] = min(max(x, 0), 254);
      ((global char*)out)[256 + i] = x < -128 ? -128 : x > 127 ? 127 : x;
      ((global uchar*)out)[384 + i] = convert_uchar_sat_rte(f);
      ((global uchar*)out)[512 + i] = min(a[i], 255u);
      ((global short*)out)[400 + i] = clamp(y, -32768, 32767);
      ((global ushort*)out)[600 + i] = add_sat((ushort)a[i], (ushort)b[i]);
      out[1000 + i] = as_uint(clamp(f / 256, 0.0f, 1.0f)) + abs(x - y);)"},
    {"NeighboursAtTheEdges", "", R"(
      global const uchar* from = (global const uchar*)a;
      if (i > 0 && i < 90) ((global uchar*)out)[i + 1] = (from[i - 1] + from[i] + from[i + 1]) / 3;
      if (i >= 3) out[100 + i] = a[i - 3];
      ((global ushort*)out)[1001 + i] = from[max(i - 2, 0)];)"},
    {"SumsOfTaps", "", R"(
      global const uchar* from = (global const uchar*)a;
      uint sum = 0, weighted = 0;
      for (int k = 0; k < 21; ++k) sum += from[i + k];
      for (int k = 0; k < 12; ++k) weighted += a[i + k] * b[k];
      out[i] = sum / 21 + weighted + b[20] * b[22] + b[23];)"},
    {"PackedPixels", "", R"(
      uchar4 p = ((global const uchar4*)a)[i];
      uint q = b[i];
      ((global uchar4*)out)[i] = (uchar4)(p.z, (p.x + p.y) / 2, q >> 8, 255);
      out[128 + i] = (q & 0xff) << 16 | (q >> 16 & 0xff) | (uint)p.w << 24 | ((int)q >> 24 & 0x1ff) << 8;
      out[256 + i] = (char)(q >> 8) + (q >> 12 & 0xff);)"},
    {"BlocksAtTheBuffersStart", "", "((global ulong16*)out)[i] = ((global const ulong16*)a)[i];"},
    {"NamesOfCm", "constant uint EOF[2] = {3, 4};", R"(
      uint vector = a[i], matrix = b[i];
      /* ends in a backslash \ */ uint class = vector + 1, this = matrix * 3, gather = class ^ this, SAT = gather + 1;
      // cl2cm contract 1
      uint cm_min = SAT * SAT, errno = cm_min + vector, slm = errno * errno;
      out[i] = class + this + gather + SAT + cm_min + errno + slm * slm + EOF[i & 1];)"},
};

std::vector<uint32_t> noise(uint32_t state) {
  std::vector<uint32_t> words(kWords);
  for (uint32_t& word : words) {
    state = state * 1664525 + 1013904223;
    word = state ^ state >> 15;
  }
  return words;
}

std::string sourceOf(const Case& each) {
  return std::string(each.declarations) +
         "\nkernel void template(global uint* out, global const uint* a, global const uint* b) {\n"
         "int i = get_global_id(0);\n" +
         each.body + "\n}\n";
}

std::vector<uint32_t> run(Driver driver, const Case& each) {
  const std::string source = sourceOf(each);
  const Device device(driver);
  const Memory out = device.buffer(std::vector<uint32_t>(kWords));
  device.run(device.build(source), "template", {kItems}, {32}, {out, device.buffer(noise(1)), device.buffer(noise(2))});
  return device.read<uint32_t>(out);
}

class Lowering : public testing::TestWithParam<Case> {};

TEST_P(Lowering, AgreesWithPocl) {
  const std::vector<uint32_t> expected = run(Driver::Pocl, GetParam());
  const std::vector<uint32_t> actual = run(Driver::Cl2cm, GetParam());
  ASSERT_NE(expected, std::vector<uint32_t>(kWords));
  for (size_t i = 0; i < kWords; ++i) ASSERT_EQ(actual[i], expected[i]) << "word " << i;
}

TEST_P(Lowering, BecomesGpuCode) {
  const std::string path = makeScratchFolder() + "/case";
  writeFile(path + ".cl", sourceOf(GetParam()));
  const CommandResult result = runCommand(
      {buildPath("bin/cl2cm"), "compile", path + ".cl", "--target", "skl", "--local-size", "32", "-o", path + ".isa"});
  ASSERT_EQ(result.status, 0) << result.err;
  EXPECT_TRUE(readFile(path + ".isa").starts_with("CISA"));
}

INSTANTIATE_TEST_SUITE_P(, Lowering, testing::ValuesIn(kCases), [](const auto& info) { return info.param.name; });

}  // namespace
}  // namespace cl2cm::test
