// Kernels whose CM is one version for edges and interior alike, or holds a work-group in one thread, against POCL.
#include <gmock/gmock.h>

#include <random>

#include "tests/support/command.h"
#include "tests/support/device.h"
#include "tests/support/files.h"

namespace cl2cm::test {
namespace {

using testing::HasSubstr;
using testing::Not;

Bytes noise(size_t size) {
  Bytes bytes(size);
  std::ranges::generate(bytes, [random = std::minstd_rand(size)]() mutable { return random() >> 8; });
  return bytes;
}

std::string translated(const std::string& source, const std::vector<std::string>& options) {
  std::vector<std::string> command{"translate", makeScratchFolder() + "/k.cl"};
  writeFile(command[1], source);
  command.insert(command.end(), options.begin(), options.end());
  return runCl2cm(command).out;
}

struct Case {
  const char* name;
  const char* body;
  const char* word;  // of the CM
};

const auto kNameOf = [](const auto& info) { return info.param.name; };

constexpr Case kStencils[] = {
    {"ClampedBytes",
     "out[y * pitch + x] = (AT(clamp(x - 2, 0, w - 1), clamp(y + 1, 0, h - 1)) * 3 + AT(min(x + 1, w - 1), max(y - 2, "
     "0))"
     " + AT(min(x, w - 1), min(y, h - 1))) / 4;",
     "readClamped<"},
    {"ClampedAcrossFromAnOffset",
     R"(global const ushort* row = (global const ushort*)in + 5 + y * pitch;
        if (x < w) out[y * pitch + x] = row[clamp(x - 1, 0, w - 1)] ^ row[clamp(x + 3, 0, w - 1)] >> 8;)",
     "readClampedRows<"},
    {"BlackFrame",
     R"(if (x >= w || y >= h) return;
        int i = y * pitch + x;
        if (x < 1 || y == 0 || x == w - 1 || y == h - 1) out[i] = 7; else out[i] = in[i - pitch - 1] - in[i + pitch + 1];)",
     "readWindow<"},
    {"UntouchedFrame",
     "if (x > 1 && y > 0 && x < w - 2 && y < h - 1) out[y * pitch + x] = AT(x - 2, y - 1) + AT(x + 2, y + 1);",
     "writeWindow<"},
    {"ExactFloats",
     R"(float sum = 0;
        for (int i = 0; i < 6; ++i) sum += AT(x + i % 3, y + i / 3) * (i % 3 == 1 ? 0.25f : 0.125f);
        out[y * pitch + x] = convert_uchar_sat(sum * 1.5f - 19.5f);)",
     "rowSums"},
};

class Stencil : public testing::TestWithParam<Case> {
 protected:
  static std::string source() {
    return std::string(R"(#define AT(x, y) in[(y) * pitch + (x)]
      kernel void k(global const uchar* in, global uchar* out, int w, int h, int pitch) {
        int x = get_global_id(0), y = get_global_id(1);)") +
           GetParam().body + "\n}";
  }

  // Pictures that fill their 2-D surface, that lie within one, and that have none; then a range past the picture.
  static std::vector<Bytes> run(Driver driver) {
    const Device device(driver);
    const Program program = device.build(source());
    const bool staysInside = std::string(GetParam().name) == "ClampedBytes";
    std::vector<Bytes> results;
    for (const auto [w, h, pitch, beyond] :
         {std::array{128, 64, 128, 0}, {101, 45, 128, 0}, {99, 37, 103, 0}, {3, 2, 64, 0}, {70, 33, 128, 9}}) {
      const size_t size = size_t{1} * pitch * (h + beyond);
      const Memory out = device.buffer(Bytes(size, 1));
      device.run(program, "k", {size_t{1} * (w + beyond), size_t{1} * (h + beyond)}, {},
                 {device.buffer(noise(staysInside ? size : 2 * size + 256)), out, w, h, pitch});
      results.push_back(device.readBytes(out));
    }
    return results;
  }
};

TEST_P(Stencil, AgreesWithPocl) { EXPECT_TRUE(run(Driver::Cl2cm) == run(Driver::Pocl)); }

TEST_P(Stencil, StandsOnce) {
  EXPECT_THAT(translated(source(), {}), testing::AllOf(HasSubstr(GetParam().word), Not(HasSubstr("k_edge"))));
}

INSTANTIATE_TEST_SUITE_P(, Stencil, testing::ValuesIn(kStencils), kNameOf);

constexpr Case kGroups[] = {
    {"ExclusiveScan",
     R"(if (i < n) s[l] = in[i]; else s[l] = 0;
        for (int d = 1; d < 64; d *= 2) { SYNC; int before = l & d ? s[(l & -d) - 1] : 0; SYNC; s[l] += before; }
        SYNC;
        out[i] = l > 0 ? s[l - 1] : 0;)",
     "prefixSums<"},
    {"Tree",
     R"(s[l] = in[i];
        for (int d = 32; d > 0; d /= 2) { SYNC; if (l < d) s[l] = s[l] * 3 ^ s[l + d]; }
        if (l == 0) out[get_group_id(0)] = s[0];)",
     "writeScalar<"},
    {"TileOfEachRound",
     R"(uint sum = 0;
        for (int round = 0; round < n % 7; ++round) {
          s[l] = in[i] + round;
          SYNC;
          sum = sum * 5 + s[l % 8 * 8 + l / 8];
          SYNC;
        }
        out[i] = sum;)",
     "slm=0"},
    {"CarriedAcrossRounds",
     R"(s[l] = in[i];
        for (int round = 0; round < n % 7; ++round) { SYNC; uint other = s[63 - l]; SYNC; s[l] = other * 3 + l; }
        out[i] = s[l];)",
     "slm=256"},
};

class Group : public testing::TestWithParam<Case> {
 protected:
  static std::string source() {
    return std::string(R"(#define SYNC barrier(CLK_LOCAL_MEM_FENCE)
      kernel void k(global const uint* in, global uint* out, int n) {
        local uint s[64];
        int i = get_global_id(0), l = get_local_id(0);)") +
           GetParam().body + "\n}";
  }

  static Bytes run(Driver driver) {
    const Device device(driver);
    const Memory out = device.buffer(Bytes(1024));
    device.run(device.build(source()), "k", {256}, {64}, {device.buffer(noise(1024)), out, 221});
    return device.readBytes(out);
  }
};

TEST_P(Group, AgreesWithPocl) { EXPECT_EQ(run(Driver::Cl2cm), run(Driver::Pocl)); }

TEST_P(Group, KeepsWhatItCanInRegisters) {
  EXPECT_THAT(translated(source(), {"--local-size=64"}), HasSubstr(GetParam().word));
}

INSTANTIATE_TEST_SUITE_P(, Group, testing::ValuesIn(kGroups), kNameOf);

}  // namespace
}  // namespace cl2cm::test
