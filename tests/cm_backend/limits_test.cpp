// Hosts that go past what CmDevice offers, on the software device, which has the same limits.
#include <gmock/gmock.h>

#include <cstdlib>
#include <filesystem>
#include <numeric>

#include "tests/support/command.h"
#include "tests/support/device.h"
#include "tests/support/files.h"

namespace cl2cm::test {
namespace {

using testing::Each;
using testing::HasSubstr;

constexpr const char* kSource = R"(
kernel void add(global const int* in, global int* out, int amount) {
  out[get_global_id(0)] = (in ? in[get_global_id(0)] : 0) + amount;
}
kernel void marks(global int* out) {
  if (get_global_id(0) % 4099 == 0) atomic_add(out + get_global_id(1), (int)(get_global_id(0) / 4099));
}
kernel void reverse(global int* data, local int* pool, int count) {
  for (int i = get_local_id(0); i < count; i += get_local_size(0)) pool[i] = data[i];
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int i = get_local_id(0); i < count; i += get_local_size(0)) data[i] = pool[count - 1 - i];
}
kernel void rows(global const uchar* in, global uchar* out, int pitch) {
  int x = get_global_id(0), y = get_global_id(1);
  out[y * pitch + x] = in[y * pitch + x] + in[(y + 1) * pitch + x + 1];
}
)";

std::vector<int> ramp(size_t count, int first = 0) {
  std::vector<int> values(count);
  std::iota(values.begin(), values.end(), first);
  return values;
}

// The back end is chosen once in a process, so a test with other settings runs in a child.
Device open(const char* backend = "cm-emu", const char* deviceOptions = "") {
  setenv("CL2CM_BACKEND", backend, 1);
  setenv("CL2CM_CM_EMU", deviceOptions, 1);
  return Device(Driver::Cl2cm);
}

class CmBackend : public testing::Test {
 protected:
  static const Device& device() {
    static const Device device = open();
    return device;
  }
  static const Program& program() {
    static const Program program = device().build(kSource);
    return program;
  }

  static Memory part(const Memory& whole, size_t firstInt, size_t count) {
    const cl_buffer_region region{firstInt * sizeof(int), count * sizeof(int)};
    cl_int status = 0;
    const Memory result(clCreateSubBuffer(whole.get(), 0, CL_BUFFER_CREATE_TYPE_REGION, &region, &status),
                        clReleaseMemObject);
    check(status, "clCreateSubBuffer");
    return result;
  }
};

TEST_F(CmBackend, TenThousandLiveBuffers) {
  std::vector<Memory> buffers{device().buffer(ramp(20))};
  for (int i = 1; i < 10'000; ++i) {
    buffers.push_back(device().buffer(std::vector<int>(20)));
    device().run(program(), "add", {20}, {}, {buffers[i - 1], buffers[i], 1});
  }
  EXPECT_EQ(device().read<int>(buffers.back()), ramp(20, 9999));
  device().run(program(), "add", {20}, {}, {buffers[5], buffers[0], 1});
  EXPECT_EQ(device().read<int>(buffers[0]), ramp(20, 6));
}

TEST_F(CmBackend, AliasedAndNullArguments) {
  const Memory data = device().buffer(ramp(100));
  device().run(program(), "add", {100}, {}, {data, data, 5});
  EXPECT_EQ(device().read<int>(data), ramp(100, 5));
  device().run(program(), "add", {100}, {}, {Memory(), data, 5});
  EXPECT_THAT(device().read<int>(data), Each(5));
}

TEST_F(CmBackend, MoreSubBuffersThanASurfaceHasAliases) {
  constexpr size_t kPart = 256;
  const Memory whole = device().buffer(ramp(kPart * 21));
  std::vector<int> expected = ramp(kPart * 21);
  for (size_t i = 1; i <= 20; ++i) {
    device().run(program(), "add", {kPart - 3}, {},
                 {part(whole, (i - 1) * kPart, kPart), part(whole, i * kPart, kPart - 3), 7});
    for (size_t j = 0; j < kPart - 3; ++j) expected[i * kPart + j] = expected[(i - 1) * kPart + j] + 7;
  }
  device().run(program(), "add", {kPart}, {}, {whole, part(whole, 5 * kPart, kPart), 1});
  std::iota(expected.begin() + 5 * kPart, expected.begin() + 6 * kPart, 1);
  EXPECT_EQ(device().read<int>(whole), expected);
}

TEST_F(CmBackend, HostPointersAreUsedInPlaceOrKeptOnTheDevice) {
  alignas(4096) static int host[2048];
  const Memory aligned = device().buffer(host, 400, CL_MEM_USE_HOST_PTR);
  const Memory unaligned = device().buffer(host + 1027, 400, CL_MEM_USE_HOST_PTR);
  device().run(program(), "add", {100}, {}, {aligned, unaligned, 2});
  device().run(program(), "add", {100}, {}, {unaligned, aligned, 3});
  EXPECT_EQ(host[99], 5);
  EXPECT_EQ(host[1027], 0) << "the result came to the host before it was asked for";
  EXPECT_THAT(device().read<int>(unaligned), Each(2));
  const std::vector<int> fresh = ramp(100);
  check(clEnqueueWriteBuffer(device().queue(), unaligned.get(), CL_TRUE, 0, 400, fresh.data(), 0, nullptr, nullptr),
        "write");
  device().run(program(), "add", {100}, {}, {unaligned, aligned, 3});
  EXPECT_EQ(device().read<int>(aligned), ramp(100, 3));
}

TEST_F(CmBackend, RangeOfSeveralThreadSpaces) {
  const Memory sums = device().buffer(std::vector<int>(3));
  device().run(program(), "marks", {4099 * 3000, 3}, {}, {sums});
  EXPECT_THAT(device().read<int>(sums), Each(2999 * 3000 / 2));
}

TEST_F(CmBackend, LocalArgumentsOfAnySize) {
  for (const int count : {1, 1000, 16384}) {
    const Memory data = device().buffer(ramp(count));
    device().run(program(), "reverse", {64}, {64}, {data, LocalMemory{count * sizeof(int)}, count});
    const std::vector<int> forward = ramp(count);
    EXPECT_EQ(device().read<int>(data), std::vector(forward.rbegin(), forward.rend()));
  }
}

TEST_F(CmBackend, RowsThatNoViewCovers) {
  // A pitch that suits a 2-D surface, two that do not, and more rows than a surface has.
  for (const auto& [pitch, height] : {std::pair<int, size_t>(128, 40), {100, 40}, {16448, 17}, {64, 16500}}) {
    Bytes in(pitch * height + 50);
    for (size_t i = 0; i < in.size(); ++i) in[i] = i * 7 + i / 251;
    Bytes expected(in.size());
    for (size_t i = 0; i < pitch * height; ++i) expected[i] = i % pitch < 48 ? in[i] + in[i + pitch + 1] : 0;
    const Memory out = device().buffer(Bytes(in.size()));
    device().run(program(), "rows", {48, height}, {}, {device().buffer(in), out, pitch});
    EXPECT_TRUE(device().readBytes(out) == expected) << pitch << " x " << height;
  }
}

#ifdef __x86_64__
TEST_F(CmBackend, FlushesDenormalsOnlyWhenAllowed) {
  for (const auto& [options, expected] : {std::pair{"", 128}, std::pair{"-cl-denorms-are-zero", 0}}) {
    const Memory bits = device().buffer(std::vector<int>(4, 64));
    device().run(device().build("kernel void k(global float* x) { x[get_global_id(0)] *= 2; }", options), "k", {4}, {},
                 {bits});
    EXPECT_THAT(device().read<int>(bits), Each(expected)) << options;
  }
}
#endif

// Prints for each launch "ok", "wrong" or "failed", after the device's name.
[[noreturn]] void reportLaunches(const char* backend, const char* deviceOptions, int launches = 2) {
  const Device device = open(backend, deviceOptions);
  char name[100] = "";
  clGetDeviceInfo(device.id(), CL_DEVICE_NAME, sizeof name, name, nullptr);
  std::string report = name + std::string(device.hasExtension("cl_khr_fp64") ? " fp64:" : ":");
  const Program program = device.build(kSource);
  for (int attempt = 0; attempt < launches; ++attempt) {
    const Memory out = device.buffer(std::vector<int>(50));
    const Memory in = device.buffer(ramp(50));
    const int amount = 1;
    const size_t size = 50;
    cl_kernel kernel = clCreateKernel(program.get(), "add", nullptr);
    const cl_mem handles[] = {in.get(), out.get()};
    for (cl_uint i = 0; i < 2; ++i) clSetKernelArg(kernel, i, sizeof(cl_mem), handles + i);
    clSetKernelArg(kernel, 2, sizeof amount, &amount);
    cl_event event = nullptr;
    const bool ran =
        clEnqueueNDRangeKernel(device.queue(), kernel, 1, nullptr, &size, nullptr, 0, nullptr, &event) == CL_SUCCESS &&
        clWaitForEvents(1, &event) == CL_SUCCESS;
    report += !ran ? " failed" : device.read<int>(out) == ramp(50, 1) ? " ok" : " wrong";
    if (event != nullptr) clReleaseEvent(event);
    clReleaseKernel(kernel);
  }
  fprintf(stderr, "%s\n", report.c_str());
  exit(0);
}

TEST(CmBackendDeathTest, DeviceFailuresAndTheAutomaticChoice) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  usePrivateCaches();
  const char* const cases[][3] = {
      {"cm-emu", "timeouts=3", "Gen9. fp64: ok ok"},
      {"cm-emu", "gpu=tgllp", "Gen12LP.: ok ok"},
      {"cm-emu", "fail=CreateBufferUP:2", ": ok ok"},
      {"cm-emu", "fail=GetExecutionTime", ": ok ok"},
      {"cm-emu", "fail=Task", "was reset.*: failed ok"},
      {"cm-emu", "fail=LoadProgram", "LoadProgram failed.*: failed ok"},
      {"cm-emu", "fail=CreateKernel", "CreateKernel failed.*: failed ok"},
      {"cm-emu", "fail=SetKernelArg:2", "SetKernelArg failed.*: failed ok"},
      {"cm-emu", "fail=CreateThreadGroupSpaceEx", ": failed ok"},
      {"cm-emu", "fail=EnqueueWithGroup:2", "EnqueueWithGroup failed.*: ok failed"},
      {"auto", "gpu=skl", "software CmDevice.*: ok ok"},
      {"auto", "fail=Result:2", "cl2cm CPU.*: ok ok"},
  };
  for (const auto& [backend, options, expected] : cases) {
    EXPECT_EXIT(reportLaunches(backend, options), testing::ExitedWithCode(0), expected) << options;
  }
  // More launches than the driver's queue holds behind a task that was reset.
  EXPECT_EXIT(reportLaunches("cm-emu", "gpu=tgllp,fail=Task:2", 8), testing::ExitedWithCode(0),
              "was reset.*: ok failed ok ok ok ok ok ok");
}

// The software device stands in for the driver, and runs no container. So a launch that fails in LoadProgram got past
// the check for spills. The first SPILLING compilations are said to spill.
TEST(CmBackendDeathTest, HardwareGetsNoCodeThatSpills) {
  namespace fs = std::filesystem;
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  const std::string folder = makeScratchFolder();
  fs::create_symlink(buildPath("lib/cl2cm/libcl2cm-cmrt.so"), folder + "/libigfxcmrt.so.7");
  writeFile(folder + "/ocloc", R"(#!/bin/sh
    PATH=${PATH#"${0%/*}":} ocloc "$@" || exit
    echo >> "$0.calls"
    if [ $(wc -l < "$0.calls" ) -le "$SPILLING" ]; then
      for file in *.asm; do echo '//.spill size 64' >> "$file"; done
    fi)");
  fs::permissions(folder + "/ocloc", fs::perms::owner_all);
  const std::string path = getenv("PATH");
  // The child runs this test again, and already has the PATH.
  if (getenv("SPILLING") == nullptr) setenv("PATH", (folder + ":" + path).c_str(), 1);
  setenv("LD_LIBRARY_PATH", folder.c_str(), 1);
  const char* const cases[][2] = {{"2", "LoadProgram failed.*: failed failed"},
                                  {"99", "kernel add spills registers.*: failed failed"}};
  for (const auto& [spilling, expected] : cases) {
    // The cache would serve the binary of the case before.
    setenv("CL2CM_CACHE_DIR", makeScratchFolder().c_str(), 1);
    setenv("SPILLING", spilling, 1);
    EXPECT_EXIT(reportLaunches("cm", ""), testing::ExitedWithCode(0), expected);
  }
  setenv("PATH", path.c_str(), 1);
  unsetenv("LD_LIBRARY_PATH");
  unsetenv("SPILLING");
}

TEST(CmDoctor, ShowsToolchainsAndWhyTheSelfTestFailed) {
  const CommandResult result = runCl2cm({"doctor"}, {.environment = {"CL2CM_CM_EMU=fail=Result:2"}});
  EXPECT_EQ(result.status, 0) << result.err;
  EXPECT_THAT(result.out, testing::ContainsRegex("tgllp +a trial kernel compiles"));
  EXPECT_THAT(result.out, testing::ContainsRegex("cm-emu +cl2cm CM on a software CmDevice"));
  EXPECT_THAT(result.out, HasSubstr("failed the self-test: kernel divergence differs from the CPU"));
}

}  // namespace
}  // namespace cl2cm::test
