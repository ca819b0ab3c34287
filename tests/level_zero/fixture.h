#pragma once

#include <gmock/gmock.h>

#include <cstdlib>
#include <numeric>

#include "tests/support/device.h"
#include "tests/support/files.h"

namespace cl2cm::test {

using Ints = std::vector<int>;

inline constexpr const char* kSource = R"(
kernel void add(global const int* in, global int* out, int amount) {
  out[get_global_id(0)] = (in ? in[get_global_id(0)] : 0) + amount;
}
kernel void rows(global const uchar* in, global uchar* out, int pitch) {
  int x = get_global_id(0), y = get_global_id(1);
  out[y * pitch + x] = in[y * pitch + x] + in[(y + 1) * pitch + x + 1];
}
constant int kSquares[300] = {0, 1, 4, 9, [299] = 77};
kernel void groups(global int* out, global const int* in) {
  local int shared[256];
  shared[get_local_id(0)] = kSquares[in[get_local_id(0)]];
  barrier(CLK_LOCAL_MEM_FENCE);
  atomic_add(out, shared[255 - get_local_id(0)]);
  if (get_global_id(0) == 0) printf("printed %d\n", shared[255]);
}
)";

inline Ints ramp(size_t count, int first = 0) {
  Ints values(count);
  std::iota(values.begin(), values.end(), first);
  return values;
}

// A process has one back end, so each case runs in a child. Whatever the driver objects to reaches stderr.
class LevelZeroDeathTest : public testing::Test {
 protected:
  LevelZeroDeathTest() {
    GTEST_FLAG_SET(death_test_style, "threadsafe");
    usePrivateCaches();
  }

  template <typename Body>
  [[noreturn]] static void run(const char* backend, const char* options, const Body& body) {
    setenv("CL2CM_BACKEND", backend, 1);
    setenv("CL2CM_ZE_SIM", options, 1);
    setenv("ZE_ENABLE_ALT_DRIVERS", buildPath("lib/cl2cm/libcl2cm-ze-sim.so").c_str(), 1);
    setenv("ZE_ENABLE_VALIDATION_LAYER", "1", 1);
    setenv("ZE_ENABLE_PARAMETER_VALIDATION", "1", 1);
    const Device device(Driver::Cl2cm);
    fprintf(stderr, "%s\n", body(device, device.build(kSource)).c_str());
    exit(0);
  }

  const testing::ExitedWithCode endsWell{0};
};

inline std::string verdict(bool isRight) { return isRight ? " ok" : " wrong"; }

inline std::string nameOf(const Device& device) {
  char name[64] = "";
  check(clGetDeviceInfo(device.id(), CL_DEVICE_NAME, sizeof name, name, nullptr), "clGetDeviceInfo");
  return name;
}

}  // namespace cl2cm::test
