// Runs code from Intel's OpenCL compiler that cl2cm's own front end would refuse. The other calibration runs are the
// usual tests with CL2CM_SIM_CALIBRATE=1.
#include <gmock/gmock.h>

#include <algorithm>
#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "common/contract/gpu_target.h"
#include "common/contract/image_formats.h"
#include "emulators/simulator/zebin_kernel.h"
#include "tests/support/command.h"
#include "tests/support/files.h"

namespace cl2cm::sim {
namespace {

using Words = std::vector<uint32_t>;

class Calibration : public testing::TestWithParam<std::string> {
 protected:
  void SetUp() override {
    static std::map<std::string, Zebin> zebins;
    const Family family = findMachine(GetParam()).family;
    const std::string current = test::buildPath("lib/cl2cm/current-gpu/ocloc");
    const bool hasCurrent = std::filesystem::exists(current);
    if (family >= Family::XeHpg && GetParam() != "dg2" && !hasCurrent)
      GTEST_SKIP() << "this GPU needs the optional `scripts/install-packages current-gpu`";
    if (!zebins.contains(GetParam())) {
      const std::string folder = test::makeScratchFolder();
      const test::CommandResult result =
          test::runCommand({family >= Family::XeHpg && hasCurrent ? current : "ocloc", "compile", "-device", GetParam(),
                            "--format", "zebin", "-file", test::sourcePath("tests/simulator/intel_extensions.cl"),
                            "-output", "k", "-output_no_suffix"},
                           {.folder = folder});
      ASSERT_EQ(result.status, 0) << result.out << result.err;
      zebins[GetParam()] = readZebin(readOclocProduct(folder + "/k"));
    }
    zebin_ = &zebins[GetParam()];
    for (uint32_t i = 0; i < in.size(); ++i) in[i] = i * 2654435761u >> 12;
  }

  void run(const std::string& kernel, SurfaceState surface, uint32_t columns, uint32_t rows = 1) {
    ZebinLaunch launch{.groups = {columns, rows, 1}, .localSize = {16, 1, 1}};
    for (Words* words : {&in, &out}) {
      surface.data = reinterpret_cast<std::byte*>(words->data());
      surface.size = 4 * words->size();
      launch.arguments.push_back({.memory = surface});
    }
    LoadedZebinKernel(findMachine(GetParam()), *zebin_, kernel).run(launch);
  }

  static constexpr SurfaceState kBuffer{SurfaceState::Shape::Buffer};
  Words in = Words(516);
  Words out = Words(512);

 private:
  const Zebin* zebin_ = nullptr;
};

TEST_P(Calibration, Blocks) {
  run("blocks", kBuffer, 4);
  for (uint32_t i = 0; i < 512; ++i) ASSERT_EQ(out[i], in[i + 1] + (i % 128 < 112 ? i % 16 : 0)) << i;
}

TEST_P(Calibration, MediaBlocks) {
  for (const auto& [kernel, width] : {std::pair{"media_bytes", 16}, {"media_words", 64}}) {
    std::ranges::fill(out, 0);
    run(kernel, {SurfaceState::Shape::Image2D, nullptr, 0, {128, 14, 1}, 128, 0, kOrderR, kUnsignedInt8}, 128 / width,
        4);
    const auto* from = reinterpret_cast<const uint8_t*>(in.data());
    const auto* to = reinterpret_cast<const uint8_t*>(out.data());
    for (int y = 0; y < 16; ++y) {
      for (int x = 0; x < 128; ++x)
        ASSERT_EQ(to[128 * y + x], y < 14 ? from[128 * std::max(y - 1, 0) + std::max(x - 3, 0)] : 0)
            << kernel << x << "," << y;
    }
  }
}

TEST_P(Calibration, Shuffles) {
  run("shuffles", kBuffer, 32);
  for (uint32_t first = 0; first < 512; first += 16) {
    const bool any = std::any_of(&in[first], &in[first + 16], [](uint32_t value) { return value % 23 == 0; });
    uint32_t sum = any ? 1000 : 0;
    for (uint32_t i = first; i < first + 16; ++i) {
      sum += in[i];
      ASSERT_EQ(out[i], in[first + in[i] % 16] + sum) << i;
    }
  }
}

TEST_P(Calibration, CallsAndScratchSpace) {
  run("calls", kBuffer, 4);
  for (uint32_t i = 0; i < 64; ++i) {
    uint32_t count = 0;
    for (uint32_t value = in[i]; value > 1 && in[i] % 3 != 0; ++count)
      value = value % 2 != 0 ? 3 * value + 1 : value / 2;
    ASSERT_EQ(out[i], in[in[i] % 600 % 64] + in[i] + (count > 40 ? 99 : count)) << i;
  }
}

TEST_P(Calibration, AKernelThatReadsNoIdFindsItsArguments) {
  run("no_ids", kBuffer, 1);
  EXPECT_EQ(out[0], in[3]);
}

INSTANTIATE_TEST_SUITE_P(, Calibration, testing::Values("skl", "icllp", "tgllp", "dg2", "mtl", "bmg", "ptl"),
                         [](const auto& info) { return info.param; });

}  // namespace
}  // namespace cl2cm::sim
