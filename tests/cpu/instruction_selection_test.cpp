// Facts about the assembly of ordinary kernels, which would cost speed if they changed and fail no other test.
#include <gmock/gmock.h>

#include "tests/support/command.h"
#include "tests/support/files.h"

namespace cl2cm::test {
namespace {

struct Fact {
  std::string file;  // under bench/kernels
  std::string kernel;
  std::string level;
  std::vector<std::string> present;
  std::vector<std::string> absent;
};

CommandResult inspect(std::vector<std::string> arguments) {
  arguments.insert(arguments.begin(), {buildPath("lib/cl2cm/cl2cm-compiler"), "inspect"});
  return runCommand(arguments);
}

class Selection : public testing::TestWithParam<Fact> {};

TEST_P(Selection, HoldsInTheInterior) {
  const Fact& fact = GetParam();
  const CommandResult result = inspect(
      {sourcePath("bench/kernels/" + fact.file), "--kernel", fact.kernel, "--level", fact.level, "--show", "s"});
  ASSERT_EQ(result.status, 0) << result.err;
  const std::string interior = result.out.substr(0, result.out.find(".Lfunc_end0"));
  for (const std::string& pattern : fact.present) EXPECT_THAT(interior, testing::ContainsRegex(pattern));
  for (const std::string& pattern : fact.absent) EXPECT_THAT(interior, testing::Not(testing::ContainsRegex(pattern)));
}

INSTANTIATE_TEST_SUITE_P(, Selection,
                         testing::ValuesIn(std::vector<Fact>{
                             {"algebra.cl", "saxpy", "sse4", {"mulps"}, {"ymm", "mulss"}},
                             {"algebra.cl", "saxpy", "avx2", {"vfmadd...ps[^\n]*ymm"}, {"zmm", "maskmov", "gather"}},
                             {"algebra.cl", "saxpy", "avx512", {"vfmadd...ps[^\n]*zmm"}, {"gather"}},
                             {"algebra.cl", "saxpy", "neon", {"fmla\tv[0-9]+\\.4s"}, {"fmadd"}},
                             {"algebra.cl", "column_walk", "avx2", {"prefetch"}, {"gather"}},
                             {"stencils.cl", "box_bytes", "avx2", {"vpaddw[^\n]*ymm"}, {"gather", "pinsr"}},
                             {"stencils.cl", "median", "avx512", {"vpminub"}, {"gather", "pinsr"}},
                             {"stencils.cl", "median", "neon", {"umin\tv[0-9]+\\.16b"}, {}},
                             {"pixels.cl", "transpose_bytes", "avx2", {"punpck"}, {"gather", "pinsr", "pextr"}},
                             {"pixels.cl", "lookup_table", "avx2", {"vpshufb"}, {}},
                             {"pixels.cl", "scale_bilinear", "avx2", {"vpshufb"}, {}},
                             {"pixels.cl", "scale_bilinear", "avx512", {"vpermw[^\n]*zmm"}, {}},
                             {"compute.cl", "mandelbrot", "avx2", {"vcmp"}, {"vpack"}},
                             {"compute.cl", "mandelbrot", "avx512", {"kortest|ktest"}, {}},
                             {"compute.cl", "option_price", "avx2", {"vsqrtps"}, {"@PLT"}},
                         }),
                         [](const auto& info) { return info.param.kernel + "_" + info.param.level; });

// No test can run these, unless the host has them.
TEST(OtherLevels, CompileAndLinkEveryTestKernel) {
  for (const std::string& path : listFiles(sourcePath("testdata/opencl"), ".cl")) {
    for (const char* level : {"avx512", "neon"}) {
      const CommandResult result = inspect({path, "--level", level, "--show", "times"});
      EXPECT_EQ(result.status, 0) << path << " for " << level << ": " << result.err;
    }
  }
}

TEST(OtherLevels, AnUnknownOneIsRefused) {
  const CommandResult result = inspect({sourcePath("bench/kernels/algebra.cl"), "--level", "avx3"});
  EXPECT_EQ(result.status, 1);
  EXPECT_THAT(result.err, testing::HasSubstr("unknown CPU level 'avx3'"));
}

}  // namespace
}  // namespace cl2cm::test
