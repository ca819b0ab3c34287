// Work-groups of every size: CM that was translated for none in particular, and the largest that the device reports.
#include <gtest/gtest.h>

#include <cstdlib>

#include "tests/support/command.h"
#include "tests/support/device.h"
#include "tests/support/files.h"

namespace cl2cm::test {
namespace {

constexpr const char* kSource = R"(
int position() { return (get_global_id(2) * get_global_size(1) + get_global_id(1)) * get_global_size(0) + get_global_id(0); }
int linear() { return (get_local_id(2) * get_local_size(1) + get_local_id(1)) * get_local_size(0) + get_local_id(0); }
int ids() {
  int hash = 0;
  for (int d = 0; d < 3; ++d)
    hash = hash * 31 + get_local_id(d) + 3 * get_group_id(d) + 5 * get_local_size(d) + 7 * get_num_groups(d);
  return hash & 0xffff;
}
kernel void alone(global int* out) { out[position()] = ids(); }
kernel void mirror(global int* out) {
  local int shared[1024];
  shared[linear()] = ids();
  barrier(CLK_LOCAL_MEM_FENCE);
  out[position()] = shared[get_local_size(0) * get_local_size(1) * get_local_size(2) - 1 - linear()];
}
kernel void teams(global int* out) {
  local int sums[64];
  int sum = sub_group_reduce_add(ids()) + get_sub_group_size();
  if (get_sub_group_id() % 3 == 1) sum += sub_group_broadcast(linear(), 0);
  if (get_sub_group_local_id() == 0) sums[get_sub_group_id()] = sum;
  barrier(CLK_LOCAL_MEM_FENCE);
  out[position()] = sums[get_num_sub_groups() - 1 - get_sub_group_id()] + sub_group_scan_inclusive_add(linear());
})";

// What the kernel's source says, for each work-item of a range of 2 x 2 x 1 groups.
std::vector<int> expected(const std::string& kernel, const Range& local) {
  const size_t items = local[0] * local[1] * local[2];
  const size_t teams = (items + 15) / 16;
  std::vector<int> out(4 * items);
  for (size_t group = 0; group < 4; ++group) {
    const Range groupId{group % 2, group / 2, 0};
    const auto idOf = [&](size_t item) {
      return Range{item % local[0], item / local[0] % local[1], item / local[0] / local[1]};
    };
    const auto ids = [&](size_t item) {
      size_t hash = 0;
      for (int d = 0; d < 3; ++d) hash = hash * 31 + idOf(item)[d] + 3 * groupId[d] + 5 * local[d] + (d < 2 ? 14 : 7);
      return hash & 0xffff;
    };
    for (size_t item = 0; item < items; ++item) {
      size_t value = ids(kernel == "mirror" ? items - 1 - item : item);
      if (kernel == "teams") {
        const size_t other = teams - 1 - item / 16;
        value = other % 3 == 1 ? other * 16 : 0;
        for (size_t each = other * 16; each < std::min(items, other * 16 + 16); ++each) value += ids(each) + 1;
        for (size_t each = item / 16 * 16; each <= item; ++each) value += each;
      }
      const Range id = idOf(item);
      out[((id[2] * 2 + groupId[1]) * local[1] + id[1]) * 2 * local[0] + groupId[0] * local[0] + id[0]] =
          static_cast<int>(value);
    }
  }
  return out;
}

// The back end is chosen once in a process, so this runs in a child.
[[noreturn]] void launchAll(const std::vector<Range>& sizes) {
  setenv("CL2CM_BACKEND", "cm-emu", 1);
  const Device device(Driver::Cl2cm);
  const Program program = device.build(kSource);
  bool allRight = true;
  for (const std::string kernel : {"alone", "mirror", "teams"}) {
    for (const Range& local : sizes) {
      const std::vector<int> wanted = expected(kernel, local);
      const Memory out = device.buffer(std::vector<int>(wanted.size()));
      device.run(program, kernel, {2 * local[0], 2 * local[1], local[2]}, local, {out});
      if (device.read<int>(out) == wanted) continue;
      fprintf(stderr, "%s is wrong for %zu,%zu,%zu\n", kernel.c_str(), local[0], local[1], local[2]);
      allRight = false;
    }
  }
  exit(allRight ? 0 : 1);
}

[[noreturn]] void launchOneTranslation(const std::vector<Range>& sizes) {
  const std::string folder = makeScratchFolder();
  writeFile(folder + "/all.cl", kSource);
  runCl2cm({"translate", "all.cl", "-o", "all.cpp"}, {.folder = folder});
  setenv("CL2CM_OVERRIDE", folder.c_str(), 1);
  launchAll(sizes);
}

TEST(GroupSizeDeathTest, OneTranslationIsRightForAll) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  EXPECT_EXIT(launchOneTranslation({{1, 1, 1}, {16, 16, 1}, {5, 3, 7}, {1, 1024, 1}}), testing::ExitedWithCode(0),
              "alone runs from.*mirror runs from.*teams runs from");
}

TEST(GroupSizeDeathTest, TheLargestLaunches) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  EXPECT_EXIT(launchAll({{1024, 1, 1}, {101, 9, 1}}), testing::ExitedWithCode(0), "");
}

}  // namespace
}  // namespace cl2cm::test
