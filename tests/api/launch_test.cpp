#include <gmock/gmock.h>

#include <cfenv>
#include <sstream>

#include "tests/api/fixture.h"

namespace cl2cm::test {
namespace {

TEST_F(Api, BadLaunchesAreRefused) {
  const Program program = device.build("kernel void k(global int* a, local int* b, int c) { *a = *b = c; }");
  const Kernel kernel = makeKernel(program, "k");
  Memory buffer = device.buffer(Ints(1));
  const cl_mem handle = buffer.get();
  const cl_long number = 0;
  EXPECT_EQ(clSetKernelArg(kernel.get(), 3, 4, &number), CL_INVALID_ARG_INDEX);
  EXPECT_EQ(clSetKernelArg(kernel.get(), 2, 8, &number), CL_INVALID_ARG_SIZE);
  EXPECT_EQ(clSetKernelArg(kernel.get(), 1, 4, &number), CL_INVALID_ARG_VALUE);
  EXPECT_EQ(clSetKernelArg(kernel.get(), 0, sizeof queue, &queue), CL_INVALID_MEM_OBJECT);
  EXPECT_EQ(launch(kernel, 1), CL_INVALID_KERNEL_ARGS);

  ASSERT_CL(clSetKernelArg(kernel.get(), 0, sizeof handle, &handle));
  ASSERT_CL(clSetKernelArg(kernel.get(), 1, size_t{1} << 40, nullptr));
  ASSERT_CL(clSetKernelArg(kernel.get(), 2, 4, &number));
  EXPECT_EQ(launch(kernel, 1), CL_OUT_OF_RESOURCES);
  ASSERT_CL(clSetKernelArg(kernel.get(), 1, 4, nullptr));
  for (const size_t local : {0, 3, 1 << 20}) EXPECT_EQ(launch(kernel, 1 << 20, &local), CL_INVALID_WORK_GROUP_SIZE);
  EXPECT_EQ(launch(kernel, 0), CL_SUCCESS);
  buffer.reset();
  EXPECT_EQ(launch(kernel, 1), CL_INVALID_MEM_OBJECT);
}

TEST_F(Api, ABoundIsNotReadBeforeItsOwnGuard) {
  const Program program = device.build(R"(
    kernel void k(global int* out, int n, global const int* first, global const int* second) {
      int x = get_global_id(0);
      if (x < n && x < *first && x < *second) out[x] = 1;
    })");
  const Memory out = device.buffer(Ints(256));
  const Memory zero = device.buffer(Ints{0});
  const Memory hundred = device.buffer(Ints{100});
  const Memory null;
  device.run(program, "k", {256}, {}, {out, 0, null, null});
  device.run(program, "k", {256}, {}, {out, 256, zero, null});
  device.run(program, "k", {256}, {}, {out, 256, hundred, hundred});
  Ints expected(100, 1);
  expected.resize(256);
  EXPECT_EQ(device.read<int>(out), expected);
}

TEST_F(Api, StripsOfTilesVisitEachWorkItemOnce) {
  constexpr int kWidth = 150, kHeight = 70, kDepth = 9, kItems = kWidth * kHeight * kDepth;
  const Program program = device.build(R"(
    kernel void k(global int* out, global const int* in, int w, int h) {
      int x = get_global_id(0), y = get_global_id(1), z = get_global_id(2);
      out[(z * w + x) * h + y] += in[(z * h + y) * w + x];
    })");
  const Memory out = device.buffer(Ints(kItems));
  device.run(program, "k", {kWidth, kHeight, kDepth}, {}, {out, device.buffer(Ints(kItems, 1)), kWidth, kHeight});
  EXPECT_EQ(device.read<int>(out), Ints(kItems, 1));
}

TEST_F(Api, MergedLoadsSeeMergedStores) {
  const Program program = device.build(R"(
    kernel void k(global int* records) {
      global int* own = records + 4 * get_global_id(0);
      own[0] = 1;
      own[1] += 2;
      own[2] = own[0] + own[3];
    })");
  const Memory records = device.buffer(Ints(4 * 128, 10));
  device.run(program, "k", {128}, {}, {records});
  Ints expected;
  for (int i = 0; i < 128; ++i) expected.insert(expected.end(), {1, 12, 11, 10});
  EXPECT_EQ(device.read<int>(records), expected);
}

TEST_F(Api, ArgumentsAreCapturedAtEnqueue) {
  const Memory buffer = device.buffer(Ints(5));
  const Kernel kernel = makeKernel(device.build(kAddSource), "add", {buffer, 1});
  const Kernel clone(clCloneKernel(kernel.get(), nullptr), clReleaseKernel);
  for (const int n : {10, 100}) {
    ASSERT_CL(clSetKernelArg(kernel.get(), 1, sizeof n, &n));
    ASSERT_CL(launch(kernel, 5));
  }
  ASSERT_CL(launch(clone, 5));
  EXPECT_EQ(device.read<int>(buffer), Ints(5, 111));
}

TEST_F(Api, ChosenLocalSizeDividesTheRange) {
  const Program program = device.build(
      "kernel void k(global int* out) { out[get_group_id(0) * get_local_size(0) + get_local_id(0)] = get_global_id(0); "
      "}");
  for (const size_t items : {1, 97, 1080, 10'007}) {
    const Memory out = device.buffer(Ints(items, -1));
    device.run(program, "k", {items}, {}, {out});
    EXPECT_EQ(device.read<int>(out), iota(items));
  }
}

TEST_F(Api, EveryLoopBoundOffsetAndLocalSizeGetsAFittingVariant) {
  const Program program = device.build(R"(
    kernel void k(global int* out, local int* scratch, int count, int last) {
      int sum = 0;
      for (int i = 0; i < count; ++i) sum += i + 1;
      if (get_local_id(0) == 0) scratch[last] = sum;
      barrier(CLK_LOCAL_MEM_FENCE);
      out[get_global_id(0) - get_global_offset(0)] = scratch[last] + get_global_id(0);
    })");
  for (int count = 0; count < 18; ++count) {
    const size_t items = count % 3 == 2 ? 32 : 16'384;
    const int offset = count % 4 == 1 ? 5 : 0;
    const int last = count % 2 ? 1000 : 3;
    const Memory out = device.buffer(Ints(items));
    device.run(program, "k", {items}, {32}, {out, LocalMemory{(last + 1) * sizeof(int)}, count, last},
               {size_t(offset)});
    EXPECT_TRUE(device.read<int>(out) == iota(items, count * (count + 1) / 2 + offset)) << count;
  }
}

TEST_F(Api, OverlappingArgumentsSeeEachOthersStores) {
  const Program program = device.build(
      "kernel void k(global int* a, global int* b) { int i = get_global_id(0); b[i] = 1; a[i + 32] = 2; b[i] += 10; }");
  const Memory whole = device.buffer(Ints(64));
  const Memory apart = device.buffer(Ints(32));
  const Memory inside = subBuffer(whole, 128, 128);
  device.run(program, "k", {32}, {}, {whole, apart});
  device.run(program, "k", {32}, {}, {whole, inside});
  EXPECT_EQ(device.read<int>(apart), Ints(32, 11));
  EXPECT_EQ(device.read<int>(inside), Ints(32, 12));
}

TEST_F(Api, HostRoundingModeDoesNotReachKernels) {
  const Program program = device.build("kernel void k(global float* a) { a[0] += a[1]; }");
  const Memory values = device.buffer(std::vector{1.0f, 1e-10f});
  std::fesetround(FE_UPWARD);
  device.run(program, "k", {1}, {}, {values});
  EXPECT_EQ(std::fegetround(), FE_UPWARD);
  std::fesetround(FE_TONEAREST);
  EXPECT_EQ(device.read<float>(values)[0], 1.0f);
}

TEST_F(Api, PrintfReachesStdout) {
  const Program program = device.build(R"(
    kernel void k(int n) { printf("%d|%5.2f|%-4s|%c|%#x|%v2hhd|%v2hlf|%lu|100%%\n", -n, 1.5f, "ab", 'z', 255,
                                  (char2)(-1, 2), (float2)(1, 2), 1UL << 40); })");
  testing::internal::CaptureStdout();
  device.run(program, "k", {1}, {}, {3});
  EXPECT_EQ(testing::internal::GetCapturedStdout(), "-3| 1.50|ab  |z|0xff|-1,2|1.000000,2.000000|1099511627776|100%\n");
}

TEST_F(Api, PrintfLosesNothing) {
  constexpr int kLines = 600'000;
  const Program program = device.build(R"(
    kernel void k(int each) { for (int i = 0; i < each; ++i) printf("%d\n", (int)get_global_id(0) * each + i); })");
  for (const int each : {1, 1000, kLines}) {
    testing::internal::CaptureStdout();
    device.run(program, "k", {size_t(kLines / each)}, {}, {each});
    std::istringstream text(testing::internal::GetCapturedStdout());
    Ints times(kLines);
    for (int line = 0; text >> line;) ++times.at(line);
    EXPECT_TRUE(times == Ints(kLines, 1)) << each;
  }
}

TEST_F(Api, FailedLaunchesReachTheErrorCallback) {
  std::vector<std::string> heard;
  const auto listen = [](const char* text, const void*, size_t, void* list) {
    static_cast<std::vector<std::string>*>(list)->emplace_back(text);
  };
  const cl_device_id id = device.id();
  const std::shared_ptr<_cl_context> own(clCreateContext(nullptr, 1, &id, listen, &heard, nullptr), clReleaseContext);
  context = own.get();
  const Queue ownQueue = makeQueue(0);
  queue = ownQueue.get();
  const Program program = makeProgram(R"(
    kernel void fine(int n) {}
    kernel void hungry(global int* a) { int b[2000000000]; b[a[0]] = 1; a[get_global_id(0)] = b[a[1]]; })");
  ASSERT_CL(clBuildProgram(program.get(), 0, nullptr, nullptr, nullptr, nullptr));
  ASSERT_CL(launch(makeKernel(program, "fine", {1}), 10));
  EXPECT_EQ(clFinish(nullptr), CL_INVALID_COMMAND_QUEUE);
  const size_t three = 3;
  launch(makeKernel(program, "fine"), 10);
  launch(makeKernel(program, "fine", {1}), 10, &three);
  const Memory buffer(clCreateBuffer(context, 0, 400, nullptr, nullptr), clReleaseMemObject);
  launch(makeKernel(program, "hungry", {buffer}), 100);
  clFinish(queue);
  EXPECT_THAT(heard,
              testing::ElementsAre(
                  "the launch of kernel fine failed with CL_INVALID_KERNEL_ARGS: argument 0 (n) is not set",
                  testing::EndsWith(
                      "CL_INVALID_WORK_GROUP_SIZE: the local size 3 does not divide the global size 10 in dimension 0"),
                  testing::StartsWith("the launch of kernel hungry failed with CL_OUT_OF_RESOURCES: ")));
}

}  // namespace
}  // namespace cl2cm::test
