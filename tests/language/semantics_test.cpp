// Each kernel of the files that include harness.cl compares what it computes with values worked out from the
// specification.
#include <gtest/gtest.h>

#include "tests/support/device.h"
#include "tests/support/files.h"

namespace cl2cm::test {
namespace {

constexpr size_t kWorkItems = 21;

std::vector<std::string> checkNames(const std::string& source) {
  const std::string marker = "\nCHECKS(";
  std::vector<std::string> names;
  for (size_t at = source.find(marker); at != std::string::npos; at = source.find(marker, at)) {
    at += marker.size();
    names.push_back(source.substr(at, source.find(')', at) - at));
  }
  return names;
}

void runChecks(const std::string& file, const std::string& options, size_t items = kWorkItems) {
  const std::string source = readFile(sourcePath("tests/language/" + file));
  loadDrivers({Driver::Cl2cm});
  const Device device(Driver::Cl2cm);
  const Program program = device.build(source, options + " -w -I \"" + sourcePath("tests/language") + "\"");
  std::vector<int> ids(items);
  for (size_t i = 0; i < items; ++i) ids[i] = static_cast<int>(i);
  ASSERT_FALSE(checkNames(source).empty());
  for (const std::string& name : checkNames(source)) {
    SCOPED_TRACE(name + " with " + options);
    const Memory failedLines = device.buffer(std::vector<int>(items, -1));
    const Memory scratch = device.buffer(std::vector<int>(items * 64));
    EXPECT_NO_THROW(device.run(program, name, {items}, {items}, {failedLines, device.buffer(ids), scratch}));
    EXPECT_EQ(device.read<int>(failedLines), std::vector<int>(items, 0));
  }
}

TEST(Language, ComputesWhatTheSpecificationSays) { runChecks("checks.cl", "-cl-std=CL3.0"); }

TEST(Language, HasTheFeaturesOfVersion2) { runChecks("version2.cl", "-cl-std=CL2.0"); }

TEST(Language, HasHalvesAndIntegerExtensions) { runChecks("extensions.cl", "-cl-std=CL1.2"); }

TEST(Language, HasCollectivesAtEachSubGroupSize) {
  for (const char* size : {"8", "16", "32"})
    runChecks("collectives.cl", std::string("-cl-std=CL3.0 -DSIZE=") + size, 45);
}

TEST(Language, FlushesDenormalsOnlyWhenAllowed) {
  loadDrivers({Driver::Cl2cm});
  const Device device(Driver::Cl2cm);
  const auto halved = [&](const std::string& options) {
    const Memory value = device.buffer(std::vector{0x1p-126F});
    device.run(device.build("kernel void k(global float* x) { *x *= 0.5f; }", options), "k", {1}, {}, {value});
    return device.read<float>(value)[0];
  };
#if defined(__x86_64__)
  if (backendName() == "cpu") EXPECT_EQ(halved("-cl-denorms-are-zero"), 0);
#endif
  cl_device_fp_config config = 0;
  check(clGetDeviceInfo(device.id(), CL_DEVICE_SINGLE_FP_CONFIG, sizeof config, &config, nullptr), "clGetDeviceInfo");
  if ((config & CL_FP_DENORM) != 0) EXPECT_EQ(halved(""), 0x1p-127F);
}

}  // namespace
}  // namespace cl2cm::test
