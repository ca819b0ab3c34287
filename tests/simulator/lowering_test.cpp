// What happens to CM on its way to machine code, and what only the choice of messages could get wrong.
#include <gmock/gmock.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstdlib>
#include <numeric>
#include <string>
#include <vector>

#include "tests/support/command.h"
#include "tests/support/device.h"
#include "tests/support/files.h"

namespace cl2cm::test {
namespace {

// One work-item to an element.
template <typename T>
std::vector<T> transformed(const std::string& type, const std::string& statements, const std::vector<T>& values) {
  setenv("CL2CM_BACKEND", "sim", 1);
  const Device device(Driver::Cl2cm);
  const Memory out = device.buffer(values);
  device.run(device.build("typedef " + type + " T; kernel void k(global const T* in, global T* out) {" +
                          "int i = get_global_id(0); T x = in[i], y = in[i ^ 1];" + statements + "}"),
             "k", {values.size()}, {}, {device.buffer(values), out});
  return device.read<T>(out);
}

TEST(Lowering, ANegationWrapsBeforeItIsUsed) {
  std::vector<uint32_t> values(64);
  std::iota(values.begin(), values.end(), 0);
  values[2] = values[5] = 0x80000000;
  const std::vector<uint32_t> out = transformed(
      "uint",
      "out[i] = (-x < y) + 2 * ((int)-x < 0) + 4 * (-x >> 28) + 64 * (min(-x, y) & 63) + 4096 * ((int)-x >> 20);",
      values);
  for (size_t i = 0; i < values.size(); ++i) {
    const uint32_t x = -values[i];
    const uint32_t y = values[i ^ 1];
    const auto asSigned = static_cast<int32_t>(x);
    EXPECT_EQ(out[i],
              (x < y) + 2 * (asSigned < 0) + 4 * (x >> 28) + 64 * (std::min(x, y) & 63) + 4096u * (asSigned >> 20))
        << i;
  }
}

TEST(Lowering, ANarrowScalarIsWidenedBeforeItIsNegated) {
  const std::vector<uint64_t> out = transformed<uint64_t>(
      "ulong", "global const uint* words = (global const uint*)in; out[i] = i == 0 ? -(T)words[0] : (T)words[2] * -1;",
      {5, 7});
  EXPECT_THAT(out, testing::ElementsAre(-uint64_t{5}, -uint64_t{7}));
}

TEST(Lowering, AChoiceByComparisonKeepsNansAndZeros) {
  std::vector<float> values{NAN, 1, 0.0f, -0.0f, 2, 3};
  values.resize(64);
  const std::vector<float> smaller = transformed("float", "out[i] = x < y ? x : y;", values);
  EXPECT_EQ(smaller[0], 1);
  EXPECT_TRUE(std::isnan(smaller[1]));
  EXPECT_TRUE(std::signbit(smaller[2]));
  EXPECT_FALSE(std::signbit(smaller[3]));
  EXPECT_EQ(smaller[5], 2);
  EXPECT_EQ(transformed("float", "out[i] = fmax(fmin(x, 1.0f), 0.0f);", values)[0], 1);
}

TEST(Lowering, LongsMayBeRepeatedAcrossLanes) {
  std::vector<uint64_t> values(128);
  std::iota(values.begin(), values.end(), uint64_t{7} << 32);
  const std::vector<uint64_t> out = transformed("ulong", "out[i] = in[i / 2] + x;", values);
  for (size_t i = 0; i < values.size(); ++i) EXPECT_EQ(out[i], values[i / 2] + values[i]) << i;
}

TEST(Lowering, LongsAreComputedInHalves) {
  std::vector<uint64_t> values{0,         1,       ~uint64_t{0}, uint64_t{1} << 63, UINT32_MAX, uint64_t{1} << 32,
                               INT32_MAX, 1u << 31};
  while (values.size() < 128) values.push_back(values.size() * 0x9e3779b97f4a7c15 >> values.size() % 3 * 20);
  const std::vector<uint64_t> out = transformed("ulong", R"(
      T sum = x * y - (x << 7) + (y >> 45) + (T)((long)x >> 9) + (T)((long)y >> 40) + (T)((long)(int)x * (int)y);
      for (int n = 0; n < (x & 3); ++n) sum = (sum << 33) - y;
      out[i] = sum ^ (x < y) ^ 2 * ((long)x <= (long)y) ^ 4 * (x >> 32 == y >> 32);)",
                                                values);
  for (size_t i = 0; i < values.size(); ++i) {
    const uint64_t x = values[i];
    const uint64_t y = values[i ^ 1];
    const auto asSigned = [](uint64_t value) { return static_cast<int64_t>(value); };
    uint64_t sum = x * y - (x << 7) + (y >> 45) + (asSigned(x) >> 9) + (asSigned(y) >> 40) +
                   int64_t{static_cast<int32_t>(x)} * static_cast<int32_t>(y);
    for (uint64_t n = 0; n < (x & 3); ++n) sum = (sum << 33) - y;
    EXPECT_EQ(out[i], sum ^ (x < y) ^ 2 * (asSigned(x) <= asSigned(y)) ^ 4 * (x >> 32 == y >> 32)) << i;
  }
}

TEST(Lowering, AConstantDividesEveryInteger) {
  std::vector<uint32_t> values{0, 6, 7, UINT32_MAX, UINT32_MAX - 6, INT32_MAX, 1u << 31};
  while (values.size() < 128) values.push_back(values.size() * 2654435761u);
  const std::vector<uint32_t> out =
      transformed("uint", "out[i] = x / 7 + x % 1000 + x / 14 + (int)x / 7 + (int)x % 3;", values);
  for (size_t i = 0; i < values.size(); ++i) {
    const uint32_t x = values[i];
    EXPECT_EQ(out[i], x / 7 + x % 1000 + x / 14 + static_cast<int32_t>(x) / 7 + static_cast<int32_t>(x) % 3) << i;
  }
}

std::vector<uint64_t> longsOfEverySize() {
  std::vector<uint64_t> values{UINT64_MAX, 1, UINT64_MAX, UINT64_MAX - 1, uint64_t{1} << 63, 3, UINT64_MAX, UINT32_MAX};
  for (uint64_t n = 1; values.size() < 4096; ++n) {
    const uint64_t divisor = (n * 0x9e3779b97f4a7c15 >> n % 64) | 1;
    // Exact multiples and their neighbours are where an estimate goes wrong.
    const uint64_t multiple = (n * 0xc2b2ae3d27d4eb4f >> n / 64 % 64) / divisor * divisor;
    values.insert(values.end(), {divisor, multiple + n % 3 + UINT64_MAX});
  }
  std::ranges::replace(values, uint64_t{0}, uint64_t{2});
  return values;
}

TEST(Lowering, LongsAreDividedExactly) {
  const std::vector<uint64_t> values = longsOfEverySize();
  const std::vector<uint64_t> out = transformed(
      "ulong", "out[i] = x / y + 3 * (x % y) + 5 * ((long)x / (long)(y | 2)) + 7 * ((long)x % (long)y);", values);
  for (size_t i = 0; i < values.size(); ++i) {
    const uint64_t x = values[i];
    const uint64_t y = values[i ^ 1];
    const auto quotient = static_cast<uint64_t>(static_cast<int64_t>(x) / static_cast<int64_t>(y | 2));
    const auto rest = static_cast<uint64_t>(static_cast<int64_t>(x) % static_cast<int64_t>(y));
    ASSERT_EQ(out[i], x / y + 3 * (x % y) + 5 * quotient + 7 * rest) << x << " and " << y;
  }
}

TEST(Lowering, ALongIsShiftedBeforeItIsNarrowed) {
  const std::vector<uint64_t> values = longsOfEverySize();
  const std::vector<uint64_t> out = transformed(
      "ulong", "out[i] = (ushort)(x << i) + (T)(uint)(1L << i) + (y >> i) + ((long)x >> i) + (y << i);", values);
  for (size_t i = 0; i < values.size(); ++i) {
    const uint64_t x = values[i];
    const uint64_t y = values[i ^ 1];
    const size_t count = i % 64;
    ASSERT_EQ(out[i], static_cast<uint16_t>(x << count) + uint64_t{static_cast<uint32_t>(uint64_t{1} << count)} +
                          (y >> count) + (static_cast<int64_t>(x) >> count) + (y << count))
        << i;
  }
}

TEST(Lowering, WhatIsSaturatedWrapsFirst) {
  std::vector<uint32_t> values;
  for (uint32_t n = 0; n < 128; ++n) values.push_back(n * 2654435761u >> n % 3 * 12);
  const std::vector<uint32_t> out = transformed("uint", R"(
      out[i] = as_uint((uchar4)(convert_uchar_sat((int)(x + y)), convert_uchar_sat((int)(x * y)),
                                convert_uchar_sat((int)(x << 9)), convert_uchar_sat((int)(x >> 25 | 64))));)",
                                                values);
  const auto saturated = [](uint32_t x) { return static_cast<uint32_t>(std::clamp(static_cast<int32_t>(x), 0, 255)); };
  for (size_t i = 0; i < values.size(); ++i) {
    const uint32_t x = values[i];
    const uint32_t y = values[i ^ 1];
    EXPECT_EQ(out[i], saturated(x + y) | saturated(x * y) << 8 | saturated(x << 9) << 16 | (x >> 25 | 64) << 24) << i;
  }
}

TEST(Lowering, AQuotientByANegativeNumberWrapsBeforeItIsCompared) {
  std::vector<uint16_t> values(64);
  for (size_t i = 0; i < values.size(); ++i) values[i] = i * 1021;
  const std::vector<uint16_t> out = transformed("ushort", "out[i] = (T)(x / -2) > y;", values);
  for (size_t i = 0; i < values.size(); ++i)
    EXPECT_EQ(out[i], static_cast<uint16_t>(values[i] / -2) > values[i ^ 1]) << i;
}

TEST(Lowering, ARegionMayRunFromOneRowIntoTheNext) {
  setenv("CL2CM_BACKEND", "sim", 1);
  const Device device(Driver::Cl2cm);
  const Memory out = device.buffer(std::vector<int32_t>(6));
  device.run(device.build(R"(kernel void k(global const char* in, global int* out) {
    local short tile[6];
    size_t x = get_local_id(0), y = get_local_id(1);
    tile[y * 3 + x] = in[get_global_id(1) * 4];
    barrier(CLK_LOCAL_MEM_FENCE);
    out[get_global_id(1) * 3 + get_global_id(0)] = tile[x + y + 2];
  })"),
             "k", {3, 2}, {3, 2}, {device.buffer(std::vector<int8_t>{5, 0, 0, 0, -7, 0, 0, 0}), out});
  EXPECT_THAT(device.read<int32_t>(out), testing::ElementsAre(5, -7, -7, -7, -7, -7));
}

TEST(Lowering, AnAddendIsReadBeforeItIsOverwritten) {
  setenv("CL2CM_BACKEND", "sim", 1);
  const Device device(Driver::Cl2cm);
  const Memory out = device.buffer(std::vector<int32_t>(16));
  device.run(device.build(R"(kernel void k(global int* data, global const short* factors, global int* out) {
    int i = get_global_id(0), old = data[i];
    data[i] = 0;
    out[i] = factors[i] * 31 + old;
  })"),
             "k", {16}, {16},
             {device.buffer(std::vector<int32_t>(16, 5)), device.buffer(std::vector<int16_t>(16, 2)), out});
  EXPECT_THAT(device.read<int32_t>(out), testing::Each(67));
}

TEST(Lowering, AProductOfTheLowestNumbersIsSubtracted) {
  const std::vector<int32_t> out =
      transformed("int", "out[i] = 7 - x - (short)(x << 15) * (short)(y << 15);", std::vector<int32_t>(64, 1));
  EXPECT_THAT(out, testing::Each(6 - (1 << 30)));
}

TEST(Lowering, ATableOfRealsKeepsItsBits) {
  std::vector<float> values(32);
  std::iota(values.begin(), values.end(), 0);
  std::string table;
  for (int n = 1; n <= 32; ++n) table += std::to_string(n) + "e-1f,";
  const std::vector<float> out =
      transformed("float", "const T t[] = {" + table + "}; out[i] = t[(int)x] * (i & 8 ? 1e-5f : 1000.3f);", values);
  for (int i = 0; i < 32; ++i) EXPECT_EQ(out[i], static_cast<float>((i + 1) / 10.0) * (i & 8 ? 1e-5F : 1000.3F)) << i;
}

TEST(Lowering, ZerosKeepTheirSignsWhereTheyMeet) {
  const std::vector<int32_t> out = transformed("int", R"(
      float s = -0.0f;
      for (int n = 0; n < in[0]; ++n) {
        if (in[n] & 1) s = 0.0f, out[i] = n;
        else s *= x;
      }
      out[i] = as_int(s);)",
                                               std::vector<int32_t>(64, 3));
  EXPECT_THAT(out, testing::Each(0));
}

TEST(Lowering, OneConditionChoosesForAllLanes) {
  std::vector<int32_t> values(64);
  std::iota(values.begin(), values.end(), 1);
  const std::vector<int32_t> out = transformed("int", R"(
      if (i < 16) vstore2(in[0] ? convert_int2((char2)(x, y)) : 5, 15 - i, out);)",
                                               values);
  for (int i = 0; i < 16; ++i) EXPECT_EQ(out[2 * (15 - i)], i + 1) << i;
}

TEST(Lowering, WordsOfAnUnalignedRowAreExtendedWhole) {
  std::vector<int16_t> values(128);
  std::iota(values.begin(), values.end(), -2000);
  values[0] = 1;
  const std::vector<int16_t> out = transformed("short", R"(
      if (i >= 64) return;
      int held[9] = {0};
      held[7] = in[i + in[0]];
      out[i] = ((uchar*)held)[28 + (x & 3)];)",
                                               values);
  for (int i = 0; i < 64; ++i) EXPECT_EQ(out[i], values[i + 1] >> 8 * (values[i] & 3) & 255) << i;
}

TEST(Lowering, BytesAndBitsAreReversed) {
  const std::vector<uint32_t> out = transformed("uint", R"(
      x = x >> 24 | (x >> 8 & 0xff00) | (x << 8 & 0xff0000) | x << 24;
      y = in[0];
      y = y >> 24 | (y >> 8 & 0xff00) | (y << 8 & 0xff0000) | y << 24;
      y = (y >> 1 & 0x55555555) | (y & 0x55555555) << 1;
      y = (y >> 2 & 0x33333333) | (y & 0x33333333) << 2;
      out[i] = i & 1 ? x : (y >> 4 & 0x0f0f0f0f) | (y & 0x0f0f0f0f) << 4;)",
                                                std::vector<uint32_t>(64, 0x01020408));
  for (size_t i = 0; i < out.size(); ++i) EXPECT_EQ(out[i], i & 1 ? 0x08040201U : 0x10204080U) << i;
}

TEST(Lowering, TheBytesOfAWordAreSwapped) {
  EXPECT_THAT(transformed("ushort", "out[i] = i & 1 ? (T)(x << 8 | x >> 8) : rotate(in[0], (T)8);",
                          std::vector<uint16_t>(64, 0x81f2)),
              testing::Each(0xf281));
}

TEST(Lowering, IdiomsNeedNoInstructionOfTheirOwn) {
  const std::vector<uint32_t> values(64, 0x81020304);
  const std::pair<const char*, uint32_t> idioms[] = {
      {"out[i] = bitselect(rotate(x, 24u), rotate(x, 8u), 0x00ff00ffu);", 0x04030281},
      {"y = 0; for (int n = 0; n < 10; ++n, x >>= 1) y = y << 1 | (x & 1); out[i] = y;", 0x83},
      {"out[i] = as_uint((int)x < 0 ? -2.0f + as_float(y & 0) : 2.0f);", 0xc0000000},
      {"out[i] = clamp((short)(x >> 16) + (short)(y >> 16), -32768, 32767);", 0xffff8000},
      {"out[i] = (mul_hi(in[0], in[1]) != 0) + (~0u / in[0] < in[1]);", 2}};
  for (const auto& [statements, expected] : idioms)
    EXPECT_THAT(transformed("uint", statements, values), testing::Each(expected)) << statements;
}

TEST(Lowering, BytesOfATableBecomeFloats) {
  std::vector<float> values(64);
  std::iota(values.begin(), values.end(), 0);
  const std::vector<float> out =
      transformed("float", "const uchar t[] = {9, 200, 7, 31, 64, 5, 255, 1}; out[i] = t[(int)x & 7];", values);
  for (size_t i = 0; i < out.size(); ++i) EXPECT_EQ(out[i], (std::array{9, 200, 7, 31, 64, 5, 255, 1}[i % 8])) << i;
}

TEST(Lowering, ANegatedExtensionIsUnsignedInAMaximum) {
  EXPECT_THAT(
      transformed("uint", "out[i] = max(-(uint)(char)in[0], 1u) + (~x + 1 < y);", std::vector<uint32_t>(64, 82)),
      testing::Each(-82U));
}

TEST(Lowering, AnExtensionThatIsSpelledOutIsUnsignedToItsUsers) {
  constexpr uint32_t kGiven = 0x12345682;
  constexpr uint32_t kExtended = 0xffffff82;
  const std::pair<std::string, uint32_t> uses[] = {
      {"max(e, z)", kExtended}, {"min(e, z)", kGiven}, {"e > z ? e : z", kExtended}, {"as_uint((float)e)", 0x4f800000}};
  for (const std::string spelling :
       {"(int)(z << 24) >> 24", "(int)((z + 0xa900) << 16) >> 16", "(uchar)(z ^ 128) - 128",
        "(int)(z << 24 | w >> 8) >> 24", "(int)(z << 24) >> 8 >> 16", "((z & 255) ^ 128) - 128"}) {
    for (const std::string inputs : {"z = x, w = y", "z = in[0], w = in[1]"}) {
      for (const auto& [use, expected] : uses) {
        const std::string statements = "T " + inputs + ", e = " + spelling + "; out[i] = " + use + ";";
        EXPECT_EQ(transformed("uint", statements, std::vector(64, kGiven))[1], expected) << statements;
      }
    }
  }
}

// A process has one gang shape, so these run in another, beside POCL.
void checkTiled(const std::string& gang, const std::string& expression) {
  const std::string folder = makeScratchFolder();
  writeFile(folder + "/in.cl",
            "kernel void k(global int* out) { int x = get_global_id(0), y = (short)get_global_id(1);"
            "out[y * 64 + x] = " +
                expression + "; }");
  const CommandResult result = runCl2cm({"check", "in.cl", "--global", "64,8", "--backend", "sim"},
                                        {.environment = {"CL2CM_GANG=" + gang}, .folder = folder});
  EXPECT_THAT(result.out + result.err, testing::HasSubstr("1 agree, 0 differ")) << expression;
}

TEST(Lowering, AProductForEachRowIsSpreadBeforeItIsScaled) { checkTiled("8x2", "((x & 1 ? 0 : y * 31) + 1) * 31"); }

TEST(Lowering, OneTruthReachesEverySecondLane) {
  for (const std::string value : {"in[0] != 0 ? -1 : 0", "in[0] != 0", "in[0] != 0 ? x : y"}) {
    const std::vector<int16_t> out =
        transformed("short", "out[i] = i & 1 ? 0 : (" + value + ");", std::vector<int16_t>(64, 7));
    for (size_t i = 0; i < out.size(); ++i) ASSERT_EQ(out[i] != 0, i % 2 == 0) << value << " at " << i;
  }
}

TEST(Lowering, MagnitudesOfWhatTheLaneAloneDecidesArePositive) {
  checkTiled("16x4", "abs((y & 3) - 2) + abs(((short)x & 3) - 2) * 8");
  checkTiled("16x4", "fabs((float)((y & 3) - 2)) + fabs((float)((x & 3) - 2)) * 8");
}

TEST(Lowering, TheMagnitudeOfTheLowestNumberIsUnsigned) {
  std::vector<uint32_t> values(64);
  for (size_t i = 0; i < values.size(); ++i) values[i] = std::array{0x80U, 0x8000U, 0x80000000U, ~0U, 5U}[i % 5];
  const std::vector<uint32_t> out = transformed(
      "uint", "out[i] = abs((char)x) + 3 * abs((short)x) + (abs((int)x) >> 8) + 7 * max(abs((char)x), (uchar)9);",
      values);
  for (size_t i = 0; i < values.size(); ++i) {
    const int byte = std::abs(static_cast<int8_t>(values[i]));
    const int word = std::abs(static_cast<int16_t>(values[i]));
    const int64_t dword = std::abs(int64_t{static_cast<int32_t>(values[i])});
    EXPECT_EQ(out[i], byte + 3 * word + (dword >> 8) + int64_t{7} * std::max(byte, 9)) << i;
  }
}

TEST(Lowering, TheMagnitudeOfTheLowestNumberIsNegativeOnceItIsSigned) {
  std::vector<uint32_t> values(64, 6);
  for (size_t i = 0; i < values.size(); i += 2) values[i] = 0x80000000;
  for (const std::string truth :
       {"(int)abs((int)x) < (int)y", "max((int)abs((int)x), (int)y) == 6", "mul_hi(abs((int)x), y) == 3",
        "sub_sat((int)abs((int)x), (int)y) == INT_MIN", "(short)abs((short)(x >> 16)) / (int)y == -5461"})
    EXPECT_EQ(transformed("uint", "out[i] = " + truth + ";", values)[0], 1) << truth;
}

TEST(Lowering, AMagnitudeIsBelowALargeUnsignedNumber) {
  std::vector<uint32_t> values(64, 0xfffffff0);
  for (size_t i = 0; i < values.size(); i += 2) values[i] = -5U;
  for (const std::string truth :
       {"abs((int)x) < y", "(x ^ (T)((int)x >> 31)) - (T)((int)x >> 31) < y", "abs((char)x) < (uchar)y",
        "abs((int)in[0]) < y", "abs((int)x) + y >= y", "((ulong)abs((int)x) + y >> 32) == 0"})
    EXPECT_EQ(transformed("uint", "out[i] = " + truth + ";", values)[0], 1) << truth;
}

TEST(Lowering, BytesAreRotated) {
  std::vector<uint8_t> values(256);
  std::iota(values.begin(), values.end(), 0);
  const std::vector<uint8_t> out = transformed("uchar", "out[i] = rotate(x, (T)2) ^ rotate(y, x);", values);
  for (size_t i = 0; i < values.size(); ++i)
    EXPECT_EQ(out[i], std::rotl(values[i], 2) ^ std::rotl(values[i ^ 1], values[i])) << i;
}

TEST(Lowering, AKernelInLockStepMaySpill) {
  setenv("CL2CM_BACKEND", "sim", 1);
  constexpr size_t kItems = 64;
  constexpr size_t kHeld = 40;
  std::vector<uint32_t> values(kItems * kHeld);
  std::iota(values.begin(), values.end(), 1);
  const Device device(Driver::Cl2cm);
  const Memory data = device.buffer(values);
  device.run(device.build(R"(kernel void k(global uint* data) {
    volatile local uint near[64];
    uint id = get_local_id(0), held[40];
    #pragma unroll
    for (int i = 0; i < 40; ++i) held[i] = data[id + 64 * i];
    near[id] = held[0];
    uint partner = near[id ^ 16];
    #pragma unroll
    for (int i = 0; i < 40; ++i) data[id + 64 * i] = held[39 - i] * partner;
  })"),
             "k", {kItems}, {kItems}, {data});
  const std::vector<uint32_t> out = device.read<uint32_t>(data);
  for (size_t i = 0; i < values.size(); ++i)
    ASSERT_EQ(out[i], values[i % kItems + kItems * (kHeld - 1 - i / kItems)] * values[i % kItems ^ 16]) << i;
}

TEST(Lowering, VectorsArriveWhole) {
  setenv("CL2CM_BACKEND", "sim", 1);
  const Device device(Driver::Cl2cm);
  const Memory out = device.buffer(std::vector<int64_t>(1));
  device.run(device.build("kernel void k(uchar2 a, global long* out, int16 b, long2 c, short4 d) {"
                          "  *out = a.y + b.s0 + b.sf + c.y + d.z; }"),
             "k", {1}, {},
             {std::array<uint8_t, 2>{9, 1}, out, std::array{20, 9, 9, 9, 9, 9, 9, 9, 9, 9, 9, 9, 9, 9, 9, 300},
              std::array<int64_t, 2>{9, 5'000'000'000}, std::array<int16_t, 4>{9, 9, 4000, 9}});
  EXPECT_EQ(device.read<int64_t>(out)[0], 5'000'004'321);
}

TEST(Lowering, RowsOfBytesStartAnywhere) {
  std::vector<uint8_t> values(512);
  for (size_t i = 0; i < values.size(); ++i) values[i] = i * 37 + 3;
  const std::vector<uint8_t> out = transformed("uchar", R"(
      if (i >= 256) return;
      for (int n = 0; n <= in[0]; ++n) x = max(x, (T)(in[i + n * n * n] + n));
      out[i] = min(x, y);)",
                                               values);
  for (size_t i = 0; i < 256; ++i) {
    uint8_t x = values[i];
    for (size_t n = 0; n <= 3; ++n) x = std::max<uint8_t>(x, values[i + n * n * n] + n);
    EXPECT_EQ(out[i], std::min(x, values[i ^ 1])) << i;
  }
}

TEST(Lowering, TheMagnitudeOfANegationIsPositive) {
  std::vector<float> values(64);
  std::iota(values.begin(), values.end(), -32.0f);
  const std::vector<float> out = transformed("float", "out[i] = fabs(x * -1.0f) + 64 * fabs(-y);", values);
  for (size_t i = 0; i < values.size(); ++i) EXPECT_EQ(out[i], std::abs(values[i]) + 64 * std::abs(values[i ^ 1])) << i;
}

TEST(Lowering, BytesCutFromWordsJoinOtherBytes) {
  std::vector<uint8_t> values(1024);
  for (size_t i = 0; i < values.size(); ++i) values[i] = i * 37 + i / 5;
  const std::vector<uint8_t> out =
      transformed("uchar", "if (i < 256) out[i] = (uchar)((ushort)(in[i] * in[i + 256]) >> 3) + in[4 * i];", values);
  for (size_t i = 0; i < 256; ++i)
    EXPECT_EQ(out[i], static_cast<uint8_t>((values[i] * values[i + 256] >> 3) + values[4 * i])) << i;
}

TEST(Lowering, LanesKeepWhatTheyHadWhenTheyLeftALoop) {
  std::vector<int32_t> values(100);
  for (size_t i = 0; i < values.size(); ++i) values[i] = static_cast<int32_t>(i * 7 % 23);
  const std::vector<int32_t> out = transformed("int", R"(
      int stack[24], sum = i;
      for (int n = 0; n < x; ++n) {
        if (sum % 11 == y) break;
        stack[x - n] = sum;
        sum += in[n] + stack[x];
      }
      out[i] = sum;)",
                                               values);
  for (int i = 0; i < 100; ++i) {
    int sum = i;
    for (int n = 0; n < values[i] && sum % 11 != values[i ^ 1]; ++n) sum += values[n] + i;
    EXPECT_EQ(out[i], sum) << i;
  }
}

TEST(Lowering, ChannelsOfDwordsPassFromAReadToAWrite) {
  std::vector<uint32_t> values(1200);
  std::iota(values.begin(), values.end(), 0);
  const std::vector<uint32_t> out = transformed("uint", R"(
      if (i >= 299) return;
      uint4 p = vload4(i, in), q = vload4(i + 1, in);
      vstore4((uint4)(p.z, p.x + q.y, 7, p.w), i, out);)",
                                                values);
  for (uint32_t i = 0; i < 4 * 299; i += 4)
    EXPECT_THAT(std::vector(&out[i], &out[i + 4]), testing::ElementsAre(i + 2, 2 * i + 5, 7, i + 3));
}

}  // namespace
}  // namespace cl2cm::test
