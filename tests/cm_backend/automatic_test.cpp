// The back end `auto`: a host gets its results, whatever state the GPU is in.
#include <gmock/gmock.h>

#include <cstdlib>
#include <filesystem>

#include "tests/support/device.h"
#include "tests/support/files.h"

namespace cl2cm::test {
namespace {

using Variables = std::vector<std::pair<const char*, std::string>>;

constexpr const char* kAdd = "kernel void add(global int* a, global const int* b) { a[get_global_id(0)] += b[0]; }\n";

// Runs in a child, since a process has one back end. The buffers are copies on the device, as they start no page.
// The kernel `other` adds 10, between two launches that add 1.
[[noreturn]] void addTwelve(const Variables& variables, const std::string& other, bool overlaps = false) {
  setenv("CL2CM_BACKEND", "auto", 1);
  for (const auto& [name, value] : variables) setenv(name, value.c_str(), 1);
  alignas(4096) static int host[1024] = {0, 0, 1};
  const Device device(Driver::Cl2cm);
  const Program program = device.build(kAdd + other);
  const Memory sums = device.buffer(host + 3, 400, CL_MEM_USE_HOST_PTR);
  const Memory one = device.buffer(host + 2, 4, CL_MEM_USE_HOST_PTR);
  const Memory skewed = device.buffer(host + 2, 8, CL_MEM_USE_HOST_PTR);
  device.run(program, "add", {100}, {}, {sums, one});
  device.run(program, "other", {100}, {}, {sums, overlaps ? skewed : one});
  device.run(program, "add", {100}, {}, {sums, one});
  fprintf(stderr, "%s\n", device.read<int>(sums) == std::vector(100, 12) ? "right" : "wrong");
  exit(0);
}

std::string addsTen(const std::string& amount = "10 * b[0]") {
  return "kernel void other(global int* a, global const int* b) { a[get_global_id(0)] += " + amount + "; }";
}

class AutomaticDeathTest : public testing::Test {
 protected:
  AutomaticDeathTest() {
    GTEST_FLAG_SET(death_test_style, "threadsafe");
    usePrivateCaches();
  }

  const testing::ExitedWithCode endsWell{0};
};

TEST_F(AutomaticDeathTest, BrokenDriverCostsAMessage) {
  const std::string folder = buildPath("tests/broken_driver");
  EXPECT_EXIT(addTwelve({{"LD_LIBRARY_PATH", folder}}, addsTen()), endsWell, "driver crashed.*libva-dev.*right");
  EXPECT_EXIT(addTwelve({{"LD_LIBRARY_PATH", folder}, {"DRIVER_HANGS", "1"}}, addsTen()), endsWell,
              "driver hung.*libva-dev.*right");
}

TEST_F(AutomaticDeathTest, DoublesRunOnTheCpu) {
  const std::string other = addsTen("(int)((double)b[0] + 1e12 - 999999999991.0)");
  EXPECT_EXIT(addTwelve({{"CL2CM_CM_EMU", "gpu=tgllp"}}, other), endsWell,
              "^cl2cm: kernel other runs on the CPU: [^:]*double precision\nright");
}

TEST_F(AutomaticDeathTest, ArgumentsThatNoSurfaceFitsRunOnTheCpu) {
  EXPECT_EXIT(addTwelve({{"CL2CM_CM_EMU", "gpu=skl"}}, addsTen(), true), endsWell,
              "^cl2cm: kernel other runs on the CPU: arguments that overlap[^:]*right");
}

TEST_F(AutomaticDeathTest, WhatDoesNotCompileRunsOnTheCpu) {
  const std::string folder = makeScratchFolder();
  writeFile(folder + "/clang++-22", R"(#!/bin/sh
    grep -q 'void other' *.cpp && exit 1
    PATH=${PATH#"${0%/*}":} exec clang++-22 "$@")");
  std::filesystem::permissions(folder + "/clang++-22", std::filesystem::perms::owner_all);
  EXPECT_EXIT(addTwelve({{"CL2CM_CM_EMU", "gpu=skl"}, {"PATH", folder + ":" + getenv("PATH")}}, addsTen()), endsWell,
              "^cl2cm: kernel other runs on the CPU: cannot compile.*right");
}

}  // namespace
}  // namespace cl2cm::test
