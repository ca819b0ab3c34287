// --dump, --override and --emit-host for a GPU that has only Level Zero.
#include <gmock/gmock.h>

#include "tests/support/command.h"
#include "tests/support/files.h"

namespace cl2cm::test {
namespace {

using testing::HasSubstr;

class Porting : public testing::Test {
 protected:
  Porting() {
    writeFile(folder + "/flip.cl", R"(kernel void flip(global const uchar* src, global uchar* dst, int width) {
      dst[get_global_id(0) * width + get_global_id(1)] = src[get_global_id(1) * width + get_global_id(0)] ^ 77;
    })");
  }
  CommandResult cl2cm(const std::vector<std::string>& words) const { return runCl2cm(words, {.folder = folder}); }

  std::string folder = makeScratchFolder();
};

TEST_F(Porting, DumpedCmRunsOnceItIsEdited) {
  const auto checkWith = [&](const char* option) {
    return cl2cm({"check", "flip.cl", "--backend", "sim", "--gpu", "dg2", "--reference", "cpu", "--global", "64,64",
                  "--arg", "width=64", option, "cm"});
  };
  const CommandResult dumped = checkWith("--dump");
  ASSERT_EQ(dumped.status, 0) << dumped.out << dumped.err;
  EXPECT_EQ(checkWith("--override").status, 0);
  std::string text = readFile(folder + "/cm/flip.cpp");
  for (size_t at = 0; (at = text.find("^ 77", at)) != std::string::npos;) text.replace(at, 4, "^ 78");
  writeFile(folder + "/cm/flip.cpp", text);
  EXPECT_EQ(checkWith("--override").status, 1);
}

TEST_F(Porting, HostBuildsAndRunsWithSurfacesAndWithAddresses) {
  // The host fills 1 MB with i % 61, launches 64 x 64 work-items and prints the FNV-1a hash of the output.
  uint32_t hash = 2166136261;
  for (uint32_t i = 0; i < 1 << 20; ++i)
    hash = (hash ^ (i < 64 * 64 ? (i % 64 * 64 + i / 64) % 61 ^ 77 : i % 61)) * 16777619;
  for (const bool isLarge : {false, true}) {
    std::vector<std::string> translate{"translate", "flip.cl",  "--target",    "dg2",
                                       "-o",        "flip.cpp", "--emit-host", "host.cpp"};
    if (isLarge) translate.emplace_back("--large");
    ASSERT_EQ(cl2cm(translate).status, 0);
    EXPECT_THAT(readFile(folder + "/host.cpp"), HasSubstr(isLarge ? "launch.address(src)" : "launch.buffer(src)"));
    const CommandResult compiled = cl2cm({"compile", "flip.cpp", "--target", "dg2", "-o", "flip.bin"});
    ASSERT_EQ(compiled.status, 0) << compiled.err;
    const CommandResult built = runCommand({"c++", "host.cpp", "-lze_loader", "-o", "host"}, {.folder = folder});
    ASSERT_EQ(built.status, 0) << built.err;
    const CommandResult run = runCommand(
        {"./host", "flip.bin"}, {{"ZE_ENABLE_ALT_DRIVERS=" + buildPath("lib/cl2cm/libcl2cm-ze-sim.so"), "CL2CM_GPU=dg2",
                                  "ZE_ENABLE_VALIDATION_LAYER=1", "ZE_ENABLE_PARAMETER_VALIDATION=1"},
                                 folder});
    ASSERT_THAT(run.out, testing::StartsWith("flip.dst ")) << run.err;
    EXPECT_EQ(std::stoul(run.out.substr(run.out.find(' ')), nullptr, 16), hash);
  }
}

}  // namespace
}  // namespace cl2cm::test
