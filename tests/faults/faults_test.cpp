#include <gtest/gtest.h>
#include <sys/stat.h>

#include <algorithm>
#include <filesystem>
#include <thread>

#include "tests/support/command.h"
#include "tests/support/drivers.h"
#include "tests/support/files.h"

namespace cl2cm::test {
namespace {

// For a host that ends with objects alive, or whose child has lost the threads that held them.
constexpr const char* kMayLeak = "LSAN_OPTIONS=detect_leaks=0";

// Returns what the host printed on stderr.
std::string runHost(const std::string& scenario, const std::string& cache, std::vector<std::string> environment = {}) {
  environment.push_back("CL2CM_CACHE_DIR=" + cache);
  const CommandResult result = runCommand({buildPath("tests/bin/fault_host"), scenario}, {environment, "", 300});
  EXPECT_EQ(result.status, 0) << scenario << ": " << result.err;
  return result.err;
}

class Scenario : public testing::TestWithParam<const char*> {};

TEST_P(Scenario, EndsWell) {
  std::vector<std::string> environment;
  if (std::string_view(GetParam()).starts_with("forkWhile")) environment.emplace_back(kMayLeak);
  runHost(GetParam(), makeScratchFolder(), environment);
}

const auto kName = [](const auto& info) { return info.param; };

INSTANTIATE_TEST_SUITE_P(Faults, Scenario,
                         testing::Values("otherDrivers", "intelDrivers", "exitInFlight", "callsFromExitHandler",
                                         "closedDescriptors", "reapedChildren", "killedCompiler", "largePrivateArrays",
                                         "smallStack", "idle", "stalledCompiler", "quickThenTuned", "rivalPlans",
                                         "deviceTypes", "exitWhileCompiling", "slowBuildCallback",
                                         "callsFromConstructor", "affinity"),
                         kName);

// TSan cannot follow a child that starts threads.
#ifndef __SANITIZE_THREAD__
INSTANTIATE_TEST_SUITE_P(Fork, Scenario,
                         testing::Values("forkAfterUse", "killedWhileCompiling", "forkWhileCompiling",
                                         "forkWhileBuilding"),
                         kName);
#endif

// The sanitizers' allocators ignore the address-space limit and hold on to freed memory.
#if !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__)
INSTANTIATE_TEST_SUITE_P(Memory, Scenario,
                         testing::Values("failedAllocations", "sparselyUsedBuffers", "bufferPastFourGigabytes",
                                         "manyKernels", "manyLaunches", "manyBuilds"),
                         kName);
#endif

TEST(Faults, IntelsCpuRuntimeSharesTheProcess) {
  // That runtime needs a newer C++ library than the system's, so our driver runs on that one too.
  const std::string library = intelCpuPrefix() + "/lib/libstdc++.so.6";
  if (!std::filesystem::exists(library)) GTEST_SKIP() << "optional; `bench/run.py --install-peers` installs it";
  runHost("intelCpuRuntime", makeScratchFolder(), {"LD_PRELOAD=" + library});
}

TEST(Faults, DriverIsUnloadedWithWorkInFlight) {
  const CommandResult result = runCommand({buildPath("tests/bin/unloading_host"), buildPath("lib/cl2cm/libcl2cm.so")},
                                          {{"CL2CM_BACKEND=cpu", kMayLeak}, "", 120});
  EXPECT_EQ(result.status, 0) << result.err;
}

TEST(Faults, EightProcessesFillOneCache) {
  const std::string cache = makeScratchFolder() + "/not/yet there";
  std::vector<std::jthread> hosts;
  for (int i = 0; i < 8; ++i) hosts.emplace_back([&] { EXPECT_EQ(runHost("compute", cache), ""); });
  hosts.clear();
  runHost("warm", cache);
}

TEST(Faults, DamagedCacheHeals) {
  const std::string cache = makeScratchFolder();
  runHost("compute", cache);
  const std::vector<std::string> entries = listFiles(cache, ".cl2cm");
  ASSERT_GE(entries.size(), 2u);
  for (const std::string& entry : entries) {
    std::string bytes = readFile(entry);
    bytes[bytes.size() / 2] ^= 1;
    writeFile(entry, bytes);
  }
  runHost("compute", cache);
  runHost("warm", cache);
}

TEST(Faults, UnwritableCacheCostsOnlyAWarning) {
  const std::string file = makeScratchFolder() + "/file";
  writeFile(file, "");
  EXPECT_NE(runHost("compute", file + "/cache").find(file), std::string::npos);
}

TEST(Faults, ReadOnlyCacheServesWhatItHas) {
  const std::string cache = makeScratchFolder();
  runHost("compute", cache);
  chmod(cache.c_str(), 0500);
  runHost("warm", cache);
  const std::string errors = runHost("unprivileged", cache);
  chmod(cache.c_str(), 0700);
  EXPECT_EQ(std::ranges::count(errors, '\n'), 1) << errors;
  EXPECT_NE(errors.find("Permission denied"), std::string::npos) << errors;
}

TEST(Faults, DISABLED_MemoryIsFlatOverTenThousandDifferentPrograms) {
  runHost("manyDifferentBuilds", makeScratchFolder());
}

TEST(Faults, CacheNeedNotBeExecutable) {
  const std::string cache = makeScratchFolder();
  runHost("mappedFiles", cache);
  runHost("mappedFiles", cache);
}

TEST(Faults, CacheThatOthersCanWriteIsLeftAlone) {
  const std::string cache = makeScratchFolder();
  chmod(cache.c_str(), 0777);
  EXPECT_NE(runHost("compute", cache).find("other users can write"), std::string::npos);
  EXPECT_TRUE(listFiles(cache, ".cl2cm").empty());
}

TEST(Faults, UnknownBackEndOffersNoDevice) {
  const CommandResult result = runCommand({buildPath("tests/bin/fault_host"), "compute"}, {{"CL2CM_BACKEND=abacus"}});
  EXPECT_EQ(result.status, 1);
  EXPECT_NE(result.err.find("cannot use back end 'abacus'"), std::string::npos) << result.err;
}

}  // namespace
}  // namespace cl2cm::test
