// The back end level-zero, through the real loader and its validation layer, on the software driver.
#include <sys/wait.h>
#include <unistd.h>

#include "tests/level_zero/fixture.h"
#include "tests/support/command.h"

namespace cl2cm::test {
namespace {

std::string useMemoryInEveryWay(const Device& device, const Program& program) {
  std::string report = nameOf(device);
  const auto add = [&](size_t count, const Memory& in, const Memory& out, int amount) {
    device.run(program, "add", {count}, {}, {in, out, amount});
  };
  const Memory fresh(clCreateBuffer(device.context(), 0, 4000, nullptr, nullptr), clReleaseMemObject);
  const Memory whole = device.buffer(ramp(1000));
  add(1000, fresh, fresh, 3);
  report += verdict(device.read<int>(fresh) == Ints(1000, 3));

  const cl_buffer_region region{384, 400};
  const Memory part(clCreateSubBuffer(whole.get(), 0, CL_BUFFER_CREATE_TYPE_REGION, &region, nullptr),
                    clReleaseMemObject);
  add(100, Memory(), part, -1);
  Ints expected = ramp(1000);
  std::fill_n(expected.begin() + 96, 100, -1);
  report += verdict(device.read<int>(whole) == expected);

  Ints host = ramp(101);
  const Memory lent = device.buffer(host.data() + 1, 400, CL_MEM_USE_HOST_PTR);
  add(100, lent, lent, 10);
  const int first = 50;
  check(clEnqueueWriteBuffer(device.queue(), lent.get(), CL_TRUE, 0, sizeof first, &first, 0, nullptr, nullptr),
        "write");
  add(100, lent, lent, 10);
  expected = ramp(100, 21);
  expected[0] = 60;
  report += verdict(device.read<int>(lent) == expected);

  // A pitch that suits an image over the buffer, and one that does not.
  for (const int pitch : {128, 100}) {
    Bytes in(pitch * 41 + 50);
    for (size_t i = 0; i < in.size(); ++i) in[i] = i * 7 + i / 251;
    Bytes sums(in.size());
    for (int i = 0; i < pitch * 40; ++i) sums[i] = i % pitch < 96 ? in[i] + in[i + pitch + 1] : 0;
    const Memory out = device.buffer(Bytes(in.size()));
    device.run(program, "rows", {96, 40}, {}, {device.buffer(in), out, pitch});
    report += verdict(device.readBytes(out) == sums);
  }

  const Memory total = device.buffer(Ints(1));
  testing::internal::CaptureStdout();
  device.run(program, "groups", {512}, {256}, {total, device.buffer(ramp(256, 44))});
  report += verdict(testing::internal::GetCapturedStdout() == "printed 77\n");
  return report + verdict(device.read<int>(total) == Ints{2 * 77});
}

TEST_F(LevelZeroDeathTest, KernelsRunOnDiscreteAndIntegratedGpus) {
  EXPECT_EXIT(run("level-zero", "gpu=dg2", useMemoryInEveryWay), endsWell,
              "^cl2cm CM on an Intel GPU .Xe-HPG.( ok){7}\n$");
  EXPECT_EXIT(run("level-zero", "gpu=tgllp", useMemoryInEveryWay), endsWell,
              "^cl2cm CM on an Intel GPU .Gen12LP.( ok){7}\n$");
}

TEST_F(LevelZeroDeathTest, OldDriverHasNoVersionAndNoImagesOverBuffers) {
  EXPECT_EXIT(run("level-zero", "gpu=dg2,fail=IpVersion,fail=zeDriverGetExtensionFunctionAddress", useMemoryInEveryWay),
              endsWell, "^cl2cm CM on an Intel GPU .Xe-HPG.( ok){7}\n$");
}

// The outcome of two launches, each as ok, wrong or its error code.
std::string launchTwice(const Device& device, const Program& program) {
  std::string report = nameOf(device) + ":";
  for (int launch = 0; launch < 2; ++launch) {
    try {
      const Memory data = device.buffer(ramp(100));
      device.run(program, "add", {100}, {}, {data, data, 1});
      report += verdict(device.read<int>(data) == ramp(100, 1));
    } catch (const std::runtime_error& error) {
      const std::string text = error.what();
      report += " " + std::to_string(std::stoi(text.substr(text.rfind('-'))));
    }
  }
  return report;
}

TEST_F(LevelZeroDeathTest, FailuresGiveTheirErrorOrTheCpu) {
  const char* const cases[][3] = {
      {"level-zero", "gpu=dg2,fail=zeMemAllocDevice", "zeMemAllocDevice failed with .*OUT_OF_DEVICE_MEMORY.*: -14 ok"},
      {"level-zero", "gpu=dg2,fail=zeModuleCreate", "zeModuleCreate failed.*: -4 ok"},
      {"level-zero", "gpu=dg2,fail=zeCommandListAppendLaunchKernel", "LaunchKernel failed.*: -14 ok"},
      {"level-zero", "gpu=dg2,fail=Task", "DEVICE_LOST.*was lost.*: -14 -14"},
      {"level-zero", "gpu=tgllp,fail=zeMemAllocHost", "^cl2cm CM[^:]*: ok ok"},
      {"auto", "gpu=dg2", "^cl2cm CM on an Intel GPU[^:]*: ok ok"},
      {"auto", "gpu=dg2,fail=Result:2", "^cl2cm CPU.*: ok ok"},
      {"auto", "gpu=dg2,fail=zeContextCreate", "^cl2cm CPU.*: ok ok"},
  };
  for (const auto& [backend, options, expected] : cases)
    EXPECT_EXIT(run(backend, options, launchTwice), endsWell, expected) << options;
}

// The self-test has a process of its own, and only three launches.
TEST_F(LevelZeroDeathTest, AutoGoesOnOnTheCpuAfterTheGpuIsLost) {
  const auto sixLaunches = [](const Device& device, const Program& program) {
    std::string report;
    for (int i = 0; i < 3; ++i) report += launchTwice(device, program);
    return report;
  };
  EXPECT_EXIT(run("auto", "gpu=dg2,fail=Task:4", sixLaunches), endsWell, "runs on the CPU.*: ok ok.*: ok -14.*: ok ok");
}

TEST_F(LevelZeroDeathTest, ForkedChildLeavesTheGpuToItsParent) {
  const auto forking = [](const Device& device, const Program& program) {
    launchTwice(device, program);
    const pid_t child = fork();
    if (child != 0) waitpid(child, nullptr, 0);
    return launchTwice(device, program);
  };
  EXPECT_EXIT(run("auto", "gpu=dg2", forking), endsWell,
              "runs on the CPU: a forked process[^:]*: ok ok\n[^:]*: ok ok\n$");
}

TEST(LevelZero, SaysWhenNoDriverHasAGpu) {
  const CommandResult result =
      runCl2cm({"doctor", "--probe"}, {{"CL2CM_BACKEND=level-zero", "ZE_ENABLE_ALT_DRIVERS=none.so"}});
  EXPECT_EQ(result.status, 1);
  EXPECT_THAT(result.err, testing::HasSubstr("no Level Zero driver has a GPU"));
}

// Oclgrind stands in for the vendor's driver, since it calls itself a GPU.
TEST(Doctor, FullChecksKernelsAndWritesAReport) {
  CommandOptions options{{"CL2CM_BACKEND=sim", "CL2CM_GPU=dg2", "OCL_ICD_VENDORS=" + icdFile(Driver::Oclgrind)},
                         makeScratchFolder()};
  const CommandResult result = runCl2cm({"doctor", "--full"}, options);
  EXPECT_EQ(result.status, 0) << result.out << result.err;
  EXPECT_THAT(result.out, testing::ContainsRegex("ours: cl2cm CM on a simulated GPU .Xe-HPG.*vendor's: Oclgrind"));
  EXPECT_THAT(result.out, testing::ContainsRegex("(\n *[a-z]+ +right [^\n]* right [^\n]*){7}"));
  const std::vector<std::string> reports = listFiles(options.folder, ".txt");
  ASSERT_EQ(reports.size(), 1u);
  EXPECT_TRUE(result.out.starts_with(readFile(reports[0])));

  options.environment.emplace_back("CL2CM_ZE_SIM=fail=Result");
  const CommandResult skipped = runCl2cm({"doctor", "--full"}, options);
  EXPECT_EQ(skipped.status, 1);
  EXPECT_THAT(skipped.out, testing::ContainsRegex("histogram +WRONG"));
}

}  // namespace
}  // namespace cl2cm::test
