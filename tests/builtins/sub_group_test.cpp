#include <gtest/gtest.h>

#include <algorithm>
#include <numeric>
#include <span>

#include "common/contract/kernel_signature.h"
#include "tests/support/device.h"

namespace cl2cm::test {
namespace {

constexpr const char* kSource = R"(
  #pragma OPENCL EXTENSION cl_khr_subgroups : enable
  kernel void test(global int* in, global int* out) {
    int i = get_global_id(0), x = in[i];
    int results[] = {sub_group_reduce_add(x),
                     sub_group_reduce_min((float)x),
                     sub_group_scan_inclusive_max(x),
                     sub_group_scan_exclusive_add(x),
                     sub_group_broadcast(x, 0),
                     sub_group_shuffle(x, get_sub_group_size() - 1 - get_sub_group_local_id()),
                     sub_group_all(x > -45) != 0,
                     sub_group_any(x > 45) != 0};
    for (int k = 0; k < 8; ++k) out[i * 8 + k] = results[k];
  })";

void appendExpected(std::vector<int>& expected, std::span<const int> lanes) {
  const auto [least, most] = std::ranges::minmax(lanes);
  for (size_t lane = 0; lane < lanes.size(); ++lane) {
    expected.insert(expected.end(), {std::reduce(lanes.begin(), lanes.end()), least,
                                     std::ranges::max(lanes.first(lane + 1)), std::reduce(&lanes[0], &lanes[lane]),
                                     lanes[0], lanes[lanes.size() - 1 - lane], least > -45, most > 45});
  }
}

TEST(SubGroups, CollectivesSeeOnlyTheLanesThatExist) {
  const Device device(Driver::Cl2cm);
  const Program program = device.build(kSource, "-cl-std=CL3.0");
  for (const size_t localSize : {1, 16, 37}) {
    std::vector<int> inputs(3 * localSize);
    for (size_t i = 0; i < inputs.size(); ++i) inputs[i] = static_cast<int>(i * i * 37 % 101) - 50;
    std::vector<int> expected;
    for (size_t first = 0; first < inputs.size();) {
      const size_t size = std::min<size_t>(kSubGroupSize, localSize - first % localSize);
      appendExpected(expected, std::span(inputs).subspan(first, size));
      first += size;
    }
    const Memory out = device.buffer(std::vector<int>(expected.size()));
    device.run(program, "test", {inputs.size()}, {localSize}, {device.buffer(inputs), out});
    EXPECT_EQ(device.read<int>(out), expected) << localSize;
  }
}

}  // namespace
}  // namespace cl2cm::test
