// Every plan gives the same bits. Each kernel runs under the plan that CL2CM_PLAN asks for, beside a plain loop over
// its work-items here. The sums of floats depend on their order.
#include <gmock/gmock.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <functional>
#include <map>
#include <span>

#include "tests/support/command.h"
#include "tests/support/device.h"
#include "tests/support/files.h"
#include "tests/support/random.h"

namespace cl2cm::test {
namespace {

using Words = std::vector<uint32_t>;

// Not a multiple of any unit but the group, so that the last unit is partly idle.
constexpr uint32_t kGroup = 128;
constexpr uint32_t kItems = 9 * kGroup;
constexpr uint32_t kInputs = 1 << 17;
constexpr uint32_t kOutputsPerItem = 64;
constexpr uint32_t kLength = 53;

struct Case {
  std::string plan;  // that it is written for
  std::string name;
  std::string body;
  std::function<void(const Words& in, Words& out, uint32_t x)> reference;
};

float real(uint32_t word) { return static_cast<float>(word >> (word & 15)); }
uint32_t bitsOf(float number) { return std::bit_cast<uint32_t>(number); }

uint32_t chase(const Words& in, uint32_t node, uint32_t& steps) {
  for (; in[node] % 8 != 0 && steps < 200; ++steps) node = in[node] >> 15;
  return node;
}

std::string sourceOf(const Case& each) {
  return "#pragma OPENCL FP_CONTRACT OFF\n"
         "#define REAL(word) ((float)((word) >> ((word) & 15)))\n"
         "#define CHASE(node, steps) for (; in[node] % 8 != 0 && steps < 200; ++steps) node = in[node] >> 15\n"
         "kernel void k(global const uint* in, global uint* out, uint n) { uint x = get_global_id(0);\n" +
         each.body + "}\n";
}

std::vector<Case> compactedCases() {
  return {
      {"compacted", "UnderAGuard",
       "if (in[x] % 3 == 0) return; uint node = x, steps = 0; CHASE(node, steps); out[x] = node + (steps << 20);",
       [](const Words& in, Words& out, uint32_t x) {
         if (in[x] % 3 == 0) return;
         uint32_t steps = 0;
         const uint32_t node = chase(in, x, steps);
         out[x] = node + (steps << 20);
       }},
      {"compacted", "InALoopThatGangsLeaveEarly",
       "uint node = x, steps = 0; for (uint i = 0; i < x / 100; i++) { node += i; node &= 65535; CHASE(node, steps); }"
       "out[x] = node + (steps << 20);",
       [](const Words& in, Words& out, uint32_t x) {
         uint32_t node = x;
         uint32_t steps = 0;
         for (uint32_t i = 0; i < x / 100; ++i) node = chase(in, (node + i) & 65535, steps);
         out[x] = node + (steps << 20);
       }},
      {"compacted", "ValuesOfEachSize",
       "uchar c = x; short s = -x; ulong l = x; double d = x; bool odd = false; uint i = x;"
       "for (; in[i] % 11 != 0; i++) { c += in[i]; s ^= in[i]; l = l * 77 + in[i]; d += in[i]; odd = !odd; }"
       "vstore4((uint4)(c + odd, s, l >> 20, (ulong)d >> 8), x, out);",
       [](const Words& in, Words& out, uint32_t x) {
         auto c = static_cast<uint8_t>(x);
         auto s = static_cast<int16_t>(-x);
         uint64_t l = x;
         uint64_t d = x;
         uint32_t i = x;
         for (; in[i] % 11 != 0; ++i) {
           c += in[i];
           s = static_cast<int16_t>(s ^ in[i]);
           l = l * 77 + in[i];
           d += in[i];
         }
         const std::array<uint64_t, 4> results{c + (i - x) % 2, static_cast<uint64_t>(s), l >> 20, d >> 8};
         for (size_t k = 0; k < 4; ++k) out[size_t{4} * x + k] = static_cast<uint32_t>(results[k]);
       }},
      {"compacted", "PrivateStack",
       "uint stack[20], top = 1, sum = 0; stack[0] = x; for (int fuel = 99; top > 0 && fuel > 0; fuel--) {"
       "  uint word = in[stack[--top]]; sum = sum * 3 + word;"
       "  if (word % 5 < 2 && top < 18) stack[top++] = word >> 15, stack[top++] = word & 65535; } out[x] = sum;",
       [](const Words& in, Words& out, uint32_t x) {
         Words stack{x};
         out[x] = 0;
         for (int fuel = 99; !stack.empty() && fuel > 0; --fuel) {
           const uint32_t word = in[stack.back()];
           stack.pop_back();
           out[x] = out[x] * 3 + word;
           if (word % 5 < 2 && stack.size() < 18) stack.insert(stack.end(), {word >> 15, word & 65535});
         }
       }},
      {"compacted", "RareArm",
       "float sum = x; if (in[x] % 8 != 0) sum = -sum; else for (uint i = 0; i < n; i++) sum += REAL(in[in[x + i] >> "
       "15]);"
       "out[x] = as_uint(sum);",
       [](const Words& in, Words& out, uint32_t x) {
         auto sum = static_cast<float>(x);
         for (uint32_t i = 0; i < kLength && in[x] % 8 == 0; ++i) sum += real(in[in[x + i] >> 15]);
         out[x] = bitsOf(in[x] % 8 != 0 ? -sum : sum);
       }},
      // Only some gangs pause, while the others reach the barrier.
      {"compacted", "BeforeABarrier",
       "local uint t[128]; uint node = x, steps = 0; if (x & 64) CHASE(node, steps); t[x % 128] = node;"
       "barrier(CLK_LOCAL_MEM_FENCE); out[x] = t[x % 128 ^ 127];",
       [](const Words& in, Words& out, uint32_t x) {
         uint32_t steps = 0;
         out[x ^ 127] = (x & 64) != 0 ? chase(in, x, steps) : x;
       }},
  };
}

Case retryCase() {
  return {"masks", "RetriesTakeTurns",
          "volatile global uint* sum = out + x / 300; uint old;"
          "do old = *sum; while (atomic_cmpxchg(sum, old, old + in[x]) != old);",
          [](const Words& in, Words& out, uint32_t x) { out[x / 300] += in[x]; }};
}

std::vector<Case> inStepCases() {
  const auto column = [](const Words& in, uint32_t x, uint32_t end) {
    float sum = 0;
    for (uint32_t i = x; i < end; i += kItems) sum += real(in[i]);
    return bitsOf(sum);
  };
  return {
      {"in-step", "Columns",
       "if (x > 1100) return; float sum = 0; for (uint i = 0; i < n; i++) sum += REAL(in[i * 1152 + x]); out[x] = "
       "as_uint(sum);",
       [=](const Words& in, Words& out, uint32_t x) {
         if (x <= 1100) out[x] = column(in, x, kLength * kItems);
       }},
      // The gangs of one group pause a different number of times.
      {"in-step", "GridStrideBeforeABarrier",
       "local uint t[128]; float sum = 0; for (uint i = x; i < n + 47 * 1152 + 20; i += get_global_size(0)) sum += "
       "REAL(in[i]);"
       "t[x % 128] = as_uint(sum); barrier(CLK_LOCAL_MEM_FENCE); out[x] = t[x % 128 ^ 127];",
       [=](const Words& in, Words& out, uint32_t x) { out[x ^ 127] = column(in, x, kLength + 47 * kItems + 20); }},
  };
}

std::vector<Case> ownLaneCases() {
  return {
      {"loops", "RaggedRows", "for (uint i = 0; i < in[x] % 65; i++) out[x * 64 + i] += in[x * 3 + i] * 7 + i;",
       [](const Words& in, Words& out, uint32_t x) {
         for (uint32_t i = 0; i < in[x] % 65; ++i) out[x * 64 + i] += in[x * 3 + i] * 7 + i;
       }},
      {"loops", "SumsOfIntegersButNotOfFloats",
       "uint most = 0, count = 0; float sum = 0;"
       "for (uint i = 0; i < n; i++) { most = max(most, in[x * n + i]); if (in[x * n + i] & 1) count++; }"
       "for (uint i = 0; i < n; i++) sum += REAL(in[x * n + i]); out[x] = most + count + as_uint(sum);",
       [](const Words& in, Words& out, uint32_t x) {
         const auto row = std::span(in).subspan(size_t{x} * kLength, kLength);
         float sum = 0;
         for (const uint32_t word : row) sum += real(word);
         out[x] = std::ranges::max(row) + bitsOf(sum);
         for (const uint32_t word : row) out[x] += word & 1;
       }},
      {"loops", "RoundsThatMeetInMemory",
       "uint back = in[x] % 9; for (uint i = 9; i < n; i++) out[x * 64 + i] = out[x * 64 + i - back] * 3 + in[i];",
       [](const Words& in, Words& out, uint32_t x) {
         for (uint32_t i = 9; i < kLength; ++i) out[x * 64 + i] = out[x * 64 + i - in[x] % 9] * 3 + in[i];
       }},
      {"loops", "RowsWithGapsAndARelay",
       "for (uint i = 0; i < n / 2; i++) out[x * 64 + 2 * i] = in[x + i];"
       "for (uint i = 1; i < in[x] % 64; i++) { out[x * 64 + i] += out[x * 64 + i - 1] * 3; if (in[x + i] % 32 == 0) "
       "break; }",
       [](const Words& in, Words& out, uint32_t x) {
         for (uint32_t i = 0; i < kLength / 2; ++i) out[x * 64 + 2 * i] = in[x + i];
         for (uint32_t i = 1; i < in[x] % 64; ++i) {
           out[x * 64 + i] += out[x * 64 + i - 1] * 3;
           if (in[x + i] % 32 == 0) break;
         }
       }},
      {"vectors", "StoresWithGaps",
       "out[3 * x + 1] = in[x]; if (in[x] & 1) out[4096 + 2 * x] = x; vstore4(vload4(x, in) + 1, 2048 + 2 * x, out);",
       [](const Words& in, Words& out, uint32_t x) {
         out[3 * x + 1] = in[x];
         if ((in[x] & 1) != 0) out[4096 + 2 * x] = x;
         for (uint32_t k = 0; k < 4; ++k) out[8192 + 8 * x + k] = in[4 * x + k] + 1;
       }},
      {"vectors", "SwizzlesInARaggedLoop",
       "uint4 a = x, b = (uint4)(1, 2, 3, 4); for (uint i = 0; i < in[x] % 9; i++) {"
       "  a = rotate(a + vload4(x + i, in), (uint4)7) ^ b; if (a.y & 1) b = b.yzwx * a; } vstore4(a.wzyx + b, x, out);",
       [](const Words& in, Words& out, uint32_t x) {
         std::array a{x, x, x, x};
         std::array b{1U, 2U, 3U, 4U};
         for (uint32_t i = 0; i < in[x] % 9; ++i) {
           for (uint32_t k = 0; k < 4; ++k) a[k] = std::rotl(a[k] + in[4 * (x + i) + k], 7) ^ b[k];
           if ((a[1] & 1) != 0) b = {b[1] * a[0], b[2] * a[1], b[3] * a[2], b[0] * a[3]};
         }
         for (uint32_t k = 0; k < 4; ++k) out[4 * x + k] = a[3 - k] + b[k];
       }},
      {"vectors", "FloatsWithSelects",
       "float8 sum = 0; for (uint i = 0; i < n; i++) { float8 v = convert_float8(vload8(in[x + i] >> 19, in) >> i % "
       "16);"
       "  sum += v > 1e6f ? v : -v / 3; } vstore8(as_uint8(sum), x, out);",
       [](const Words& in, Words& out, uint32_t x) {
         for (uint32_t k = 0; k < 8; ++k) {
           float sum = 0;
           for (uint32_t i = 0; i < kLength; ++i) {
             const auto v = static_cast<float>(in[(in[x + i] >> 19) * 8 + k] >> i % 16);
             sum += v > 1e6F ? v : -v / 3;
           }
           out[8 * x + k] = bitsOf(sum);
         }
       }},
      {"vectors", "NeighboursThatDependOnEachOther",
       "uint4 v = vload4(x, in) * 3; for (int i = 0; i < 8; i++) out[x * 16 + i + 1] = out[x * 16 + i] + v.x;"
       "v.y += v.x; v.z += v.y; v.w += v.z; vstore4(v, x * 4 + 3, out); vstore4(vload4(x, in) ^ 9, 0, out + 32768 + 4 "
       "* x);",
       [](const Words& in, Words& out, uint32_t x) {
         for (uint32_t i = 0; i < 8; ++i) out[x * 16 + i + 1] = out[x * 16 + i] + 3 * in[size_t{4} * x];
         uint32_t sum = 0;
         for (uint32_t k = 0; k < 4; ++k) {
           out[x * 16 + 12 + k] = sum += 3 * in[4 * x + k];
           out[32768 + 4 * x + k] = in[4 * x + k] ^ 9;
         }
       }},
  };
}

std::vector<Case> allCases() {
  std::vector<Case> all{retryCase()};
  for (const auto& some : {compactedCases(), inStepCases(), ownLaneCases()})
    all.insert(all.end(), some.begin(), some.end());
  return all;
}

class Plans : public testing::TestWithParam<Case> {};

TEST_P(Plans, GiveTheSameBits) {
  loadDrivers({Driver::Cl2cm});
  const Device device(Driver::Cl2cm);
  Random random(1);
  Words in(kInputs);
  Words expected(size_t{kItems} * kOutputsPerItem);
  for (Words* words : {&in, &expected})
    std::ranges::generate(*words, [&] { return static_cast<uint32_t>(random.next()); });
  const Memory out = device.buffer(expected);
  device.run(device.build(sourceOf(GetParam())), "k", {kItems}, {kGroup}, {device.buffer(in), out, kLength});
  for (uint32_t x = 0; x < kItems; ++x) GetParam().reference(in, expected, x);
  EXPECT_EQ(device.read<uint32_t>(out), expected);
}

TEST_P(Plans, AreCarriedOut) {
  const std::map<std::string, std::string> signs{{"masks", "oneatatime"},
                                                 {"compacted", "storepacked"},
                                                 {"in-step", "barrier pause"},
                                                 {"loops", "alongrounds"},
                                                 {"vectors", "storeblock"}};
  const std::string path = makeScratchFolder() + "/k.cl";
  writeFile(path, sourceOf(GetParam()));
  const CommandResult result = runCommand({buildPath("lib/cl2cm/cl2cm-compiler"), "inspect", path, "--level", "avx2",
                                           "--local-size", "128", "--plan", GetParam().plan});
  EXPECT_THAT(result.out, testing::HasSubstr(signs.at(GetParam().plan))) << result.err;
  EXPECT_EQ(result.out.starts_with("; gangs of 1x1,"), GetParam().plan == "loops" || GetParam().plan == "vectors");
}

INSTANTIATE_TEST_SUITE_P(Each, Plans, testing::ValuesIn(allCases()), [](const auto& each) {
  std::string name = each.param.plan + "_" + each.param.name;
  std::ranges::replace(name, '-', '_');
  return name;
});

}  // namespace
}  // namespace cl2cm::test
