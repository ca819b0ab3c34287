// Which launches a dumped file of CM serves under CL2CM_OVERRIDE.
#include <gmock/gmock.h>

#include <cstdlib>
#include <regex>

#include "tests/support/device.h"
#include "tests/support/files.h"

namespace cl2cm::test {
namespace {

constexpr const char* kPaint = "kernel void paint(write_only image2d_t out) { write_imageui(out, (int2)(0), 200); }\n";

// Each step is a process, as the settings are read once. They meet in a folder that the first names.
class OverrideDeathTest : public testing::Test {
 protected:
  OverrideDeathTest() {
    GTEST_FLAG_SET(death_test_style, "threadsafe");
    usePrivateCaches();
    if (!isChild) setenv("SHARED_FOLDER", makeScratchFolder().c_str(), 1);
    folder = getenv("SHARED_FOLDER");
  }
  ~OverrideDeathTest() override { unsetenv("SHARED_FOLDER"); }

  [[noreturn]] void paint(const char* setting, const std::string& source, const std::string& options = "",
                          cl_channel_order order = CL_RGBA) const {
    setenv("CL2CM_BACKEND", "cm-emu", 1);
    setenv(setting, folder.c_str(), 1);
    const Device device(Driver::Cl2cm);
    const Memory image = device.image({order, CL_UNSIGNED_INT8}, {1, 1}, Bytes(4).data());
    try {
      device.run(device.build(source, options), "paint", {1}, {}, {image});
      fprintf(stderr, "painted %d\n", device.readBytes(image)[0]);
    } catch (const std::runtime_error&) {
      fputs("refused\n", stderr);
    }
    exit(0);
  }

  void edit(const char* pattern, const char* replacement) const {
    const std::string path = folder + "/paint.cpp";
    if (!isChild) writeFile(path, std::regex_replace(readFile(path), std::regex(pattern), replacement));
  }

  const bool isChild = getenv("SHARED_FOLDER") != nullptr;
  const testing::ExitedWithCode endsWell{0};
  std::string folder;
};

TEST_F(OverrideDeathTest, ADumpServesItsOwnProgramAndFormat) {
  const std::string other = std::regex_replace(kPaint, std::regex("200"), "100");
  constexpr const char* kOverride = "CL2CM_OVERRIDE";
  EXPECT_EXIT(paint("CL2CM_DUMP", kPaint), endsWell, "painted 200");
  EXPECT_EXIT(paint(kOverride, kPaint, "-I /elsewhere"), endsWell, "runs from.*painted 200");
  EXPECT_EXIT(paint(kOverride, other), endsWell, "dumped from other OpenCL source.*refused");
  EXPECT_EXIT(paint(kOverride, kPaint, "-DMORE"), endsWell, "dumped from other OpenCL source.*refused");
  EXPECT_EXIT(paint(kOverride, kPaint, "", CL_RG), endsWell, "CL_RGBA is assumed, but the launch has CL_RG\n.*refused");

  // As release 0.1.0 wrote it.
  edit("cl2cm source [0-9a-f]+", "cl2cm program 6faf431da96d00bd994985c255f8c0e4");
  EXPECT_EXIT(paint(kOverride, kPaint), endsWell, "^[^\n]*runs from.*painted 200");
  EXPECT_EXIT(paint(kOverride, other), endsWell, "dumped from other OpenCL source.*refused");
  if (!isChild) std::remove((folder + "/paint.cl").c_str());
  EXPECT_EXIT(paint(kOverride, other), endsWell, "only its contract is checked.*painted 200");
}

}  // namespace
}  // namespace cl2cm::test
