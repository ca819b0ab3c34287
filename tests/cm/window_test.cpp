// Filters whose rows neighbouring work-items share, checked against POCL.
#include <gmock/gmock.h>

#include <random>

#include "tests/support/command.h"
#include "tests/support/device.h"
#include "tests/support/files.h"

namespace cl2cm::test {
namespace {

constexpr int kPitch = 128;
constexpr size_t kRows = 24;

struct Case {
  const char* name;
  const char* body;    // sets `r` from the signed bytes AT(row, column)
  const char* shared;  // a variable of the CM
};

constexpr Case kCases[] = {
    {"WeightedSum", R"(
      const int down[3] = {-2, 6, 4}, across[4] = {3, -9, 6, -3};
      r = x;
      for (int i = 0; i < 3; ++i) for (int j = 0; j < 4; ++j) r += down[i] * across[j] * AT(i, j);)",
     "rowDifferences"},
    {"SpacedMinimum", "r = AT(0, 0); for (int i = 1; i < 9; ++i) r = min(r, (int)AT(i / 3, i % 3 * 2));",
     "rowExtremes"},
    {"MedianByInsertion", R"(
      char v[9];
      for (int i = 0; i < 9; ++i) v[i] = AT(i % 3, i / 3);
      for (int i = 0; i < 8; ++i) {
        for (int j = i; j >= 0; --j) { char low = min(v[j], v[j + 1]); v[j + 1] = max(v[j], v[j + 1]); v[j] = low; }
      }
      r = v[4];)",
     "middles"},
};

class Window : public testing::TestWithParam<Case> {
 protected:
  static std::string source() {
    return std::string(R"(#define AT(row, column) in[(y + (row)) * pitch + x + (column)]
      kernel void k(global const char* in, global short* out, int pitch) {
        int x = get_global_id(0), y = get_global_id(1), r;)") +
           GetParam().body + "\nout[y * pitch + x] = r;\n}";
  }

  static std::vector<int16_t> run(Driver driver) {
    Bytes in(kPitch * (kRows + 2));
    std::ranges::generate(in, std::minstd_rand());  // NOLINT(bugprone-random-generator-seed)
    const Device device(driver);
    const Memory out = device.buffer(std::vector<int16_t>(in.size()));
    device.run(device.build(source()), "k", {100, kRows}, {4, 1}, {device.buffer(in), out, kPitch});
    return device.read<int16_t>(out);
  }
};

TEST_P(Window, AgreesWithPocl) { EXPECT_EQ(run(Driver::Cl2cm), run(Driver::Pocl)); }

TEST_P(Window, SharesRows) {
  const std::string path = makeScratchFolder() + "/k.cl";
  writeFile(path, source());
  EXPECT_THAT(runCl2cm({"translate", path}).out, testing::HasSubstr(GetParam().shared));
}

INSTANTIATE_TEST_SUITE_P(, Window, testing::ValuesIn(kCases), [](const auto& info) { return info.param.name; });

}  // namespace
}  // namespace cl2cm::test
