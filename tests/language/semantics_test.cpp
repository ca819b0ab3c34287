// Each kernel of checks.cl compares what it computes with values worked out from the specification.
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

TEST(Language, ComputesWhatTheSpecificationSays) {
  const std::string source = readFile(sourcePath("tests/language/checks.cl"));
  loadDrivers({Driver::Cl2cm});
  const Device device(Driver::Cl2cm);
  const Program program = device.build(source, "-cl-std=CL3.0 -w");
  std::vector<int> ids(kWorkItems);
  for (size_t i = 0; i < kWorkItems; ++i) ids[i] = static_cast<int>(i);
  ASSERT_FALSE(checkNames(source).empty());
  for (const std::string& name : checkNames(source)) {
    SCOPED_TRACE(name);
    const Memory failedLines = device.buffer(std::vector<int>(kWorkItems, -1));
    const Memory scratch = device.buffer(std::vector<int>(kWorkItems * 64));
    EXPECT_NO_THROW(device.run(program, name, {kWorkItems}, {kWorkItems}, {failedLines, device.buffer(ids), scratch}));
    EXPECT_EQ(device.read<int>(failedLines), std::vector<int>(kWorkItems, 0));
  }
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
