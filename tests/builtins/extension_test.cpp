// What tests/language cannot reach with its one kind of launch: images, arguments, groups in three dimensions, queries.
#include <CL/cl_ext.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <numeric>

#include "tests/support/device.h"

namespace cl2cm::test {
namespace {

TEST(Extensions, BlockReadsRepeatTheEdgeWordAndWritesStayInside) {
  const Device device(Driver::Cl2cm);
  const Program program = device.build(R"(
    __attribute__((reqd_work_group_size(8, 1, 1)))
    kernel void k(read_only image2d_t in, write_only image2d_t out, global uchar2* bytes) {
      const int2 corner = (int2)(32 * get_group_id(0), 1);
      intel_sub_group_block_write4(out, corner, intel_sub_group_block_read4(in, corner - (int2)(4, 2)));
      bytes[get_global_id(0)] = intel_sub_group_block_read_uc2(in, (int2)(37 + 8 * get_group_id(0), 3));
    })");
  constexpr int kWidth = 48;
  Bytes pixels(kWidth * 4);
  const Memory out = device.image({CL_R, CL_UNSIGNED_INT8}, {kWidth, 4}, pixels.data());
  std::iota(pixels.begin(), pixels.end(), 1);
  const Memory in = device.image({CL_R, CL_UNSIGNED_INT8}, {kWidth, 4}, pixels.data());
  const Memory bytes = device.buffer(Bytes(32));
  device.run(program, "k", {16}, {8}, {in, out, bytes});

  Bytes expected(kWidth);
  for (int y = 1; y < 4; ++y) {
    for (int x = 0; x < kWidth; ++x) expected.push_back(pixels[std::max(y - 2, 0) * kWidth + (x < 4 ? x : x - 4)]);
  }
  EXPECT_EQ(device.readBytes(out), expected);
  expected.clear();
  for (int x = 37; x < 53; ++x) expected.insert(expected.end(), 2, pixels[3 * kWidth + (x < kWidth ? x : 44 + x % 4)]);
  EXPECT_EQ(device.readBytes(bytes), expected);
}

TEST(Extensions, HalvesPassThroughArgumentsAndImages) {
  const Device device(Driver::Cl2cm);
  const Program program = device.build(R"(
    #pragma OPENCL EXTENSION cl_khr_fp16 : enable
    kernel void k(read_only image2d_t in, write_only image2d_t out, half gain) {
      write_imageh(out, (int2)0, read_imageh(in, (int2)0) * gain);
    })");
  const std::vector<uint16_t> pixel{0x3c00, 0xc000, 0x0001, 0x7bff};
  const Memory out = device.image({CL_RGBA, CL_HALF_FLOAT}, {1, 1}, pixel.data());
  const uint16_t three = 0x4200;
  device.run(program, "k", {1}, {}, {device.image({CL_RGBA, CL_HALF_FLOAT}, {1, 1}, pixel.data()), out, three});
  EXPECT_EQ(device.read<uint16_t>(out), (std::vector<uint16_t>{0x4200, 0xc600, 0x0003, 0x7c00}));
}

TEST(Extensions, CollectivesFollowTheLinearOrderOfEachGroup) {
  const Device device(Driver::Cl2cm);
  const Program program = device.build(R"(
    kernel void k(global int* out) {
      const int i = get_group_id(0) * 60 + get_local_linear_id();
      out[i] = work_group_scan_exclusive_add(1) + 100 * work_group_broadcast(i, 4, 1, 2);
    })",
                                       "-cl-std=CL2.0");
  const Memory out = device.buffer(std::vector<int>(180));
  device.run(program, "k", {15, 4, 3}, {5, 4, 3}, {out});
  std::vector<int> expected(180);
  for (int i = 0; i < 180; ++i) expected[i] = i % 60 + 100 * (i / 60 * 60 + 49);
  EXPECT_EQ(device.read<int>(out), expected);
}

TEST(Extensions, TheLargestGroupLaunchesAtEachSubGroupSize) {
  const Device device(Driver::Cl2cm);
  for (const size_t size : {8, 32}) {
    const Program program = device.build(R"(
      __attribute__((intel_reqd_sub_group_size(SIZE)))
      kernel void k(global int* out) { *out = work_group_reduce_add((int)sub_group_elect()); })",
                                         "-cl-std=CL3.0 -DSIZE=" + std::to_string(size));
    const std::shared_ptr<_cl_kernel> kernel(clCreateKernel(program.get(), "k", nullptr), clReleaseKernel);
    size_t items = 0;
    size_t reported = 0;
    clGetKernelWorkGroupInfo(kernel.get(), device.id(), CL_KERNEL_WORK_GROUP_SIZE, sizeof items, &items, nullptr);
    clGetKernelSubGroupInfo(kernel.get(), device.id(), CL_KERNEL_COMPILE_SUB_GROUP_SIZE_INTEL, 0, nullptr,
                            sizeof reported, &reported, nullptr);
    EXPECT_EQ(reported, size);
    const Memory out = device.buffer(std::vector<int>(1));
    device.run(program, "k", {items}, {items}, {out});
    EXPECT_EQ(device.read<int>(out)[0], items / size);
  }
}

}  // namespace
}  // namespace cl2cm::test
