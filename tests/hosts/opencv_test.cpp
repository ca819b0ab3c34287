#include <gtest/gtest.h>

#include "tests/hosts/host.h"
#include "tests/support/files.h"

namespace cl2cm::test {
namespace {

struct Operation {
  const char* name;  // in opencv_operation.py
  double tolerance = 0;
  bool floats = false;
  bool dependsOnGroupOrder = false;
};

class OpenCv : public testing::TestWithParam<Operation> {};

TEST_P(OpenCv, AgreesWithPocl) {
  const Operation& operation = GetParam();
  const Words command{"/usr/bin/python3", sourcePath("tests/hosts/opencv_operation.py"), operation.name,
                      operation.floats ? "float32" : "int32"};
  CommandOptions options{{"OPENCV_OPENCL_CACHE_ENABLE=0"}};
  if (operation.dependsOnGroupOrder)
    options.environment.insert(options.environment.end(), {"CL2CM_THREADS=1", "POCL_MAX_PTHREAD_COUNT=1"});
  const HostRun run = runOnCl2cm(command, options);
  EXPECT_GT(run.launches, 0);
  options.environment.push_back("OPENCV_OPENCL_DEVICE=:CPU:0");
  const CommandResult reference = runOnPocl(command, options);
  EXPECT_EQ(describeOutputDifference(run.out, reference.out, operation.floats ? "float" : "int", operation.tolerance),
            "");
}

// Operations that round floats to bytes may differ by one level.
INSTANTIATE_TEST_SUITE_P(Quick, OpenCv, testing::Values(Operation{"gaussian", 1}, Operation{"equalize"}), kCaseName);
INSTANTIATE_TEST_SUITE_P(DISABLED_Full, OpenCv,
                         testing::ValuesIn(std::vector<Operation>{{"bilateral", 1},
                                                                  {"blur", 1},
                                                                  {.name = "canny", .dependsOnGroupOrder = true},
                                                                  {"clahe", 1},
                                                                  {"dft", 1e-3, true},
                                                                  {"erode"},
                                                                  {"filter2d", 1},
                                                                  {"harris", 1e-6, true},
                                                                  {"hsv"},
                                                                  {"integral"},
                                                                  {"median"},
                                                                  {"min_max"},
                                                                  {"nl_means", 1},
                                                                  {"orb", 0, true},
                                                                  {"pyr_down", 1},
                                                                  {"resize", 1},
                                                                  {"sobel"},
                                                                  {"sum"},
                                                                  {"transpose"},
                                                                  {"warp_affine", 1}}),
                         kCaseName);

}  // namespace
}  // namespace cl2cm::test
