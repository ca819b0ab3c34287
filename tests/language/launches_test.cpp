// What spans a whole launch or several: program-scope variables, partial work-groups, and sub-groups that wait.
#include <gtest/gtest.h>

#include <algorithm>

#include "tests/support/device.h"

namespace cl2cm::test {
namespace {

constexpr const char* kVariables = R"(
  constant int kSteps[] = {10, 20, 30};
  int counts[4] = {1, 2};
  global int* cursor = &counts[1];
  constant int* global pace = kSteps + 1;
  global struct Ring { global struct Ring* next; long visits; } ring = {&ring};
  atomic_int arrivals;
  int ticket(void) { static int last = 40; return ++last; }

  kernel void arrive(void) { atomic_fetch_add(&arrivals, 1); }
  kernel void advance(void) { *cursor++ += *pace++; ++ring.next->next->visits; }
  kernel void look(global int* out) {
    for (int i = 0; i < 4; ++i) out[i] = counts[i];
    out[4] = ring.visits, out[5] = atomic_load(&arrivals), out[6] = ticket(), out[7] = cursor - counts;
  })";

TEST(ProgramScope, HasVariablesThatKeepTheirValuesInEachProgram) {
  loadDrivers({Driver::Cl2cm});
  const Device device(Driver::Cl2cm);
  const Memory out = device.buffer(std::vector<int>(8));
  const auto look = [&](const Program& program) {
    device.run(program, "look", {1}, {}, {out});
    return device.read<int>(out);
  };
  const Program program = device.build(kVariables, "-cl-std=CL2.0");
  EXPECT_EQ(look(program), (std::vector{1, 2, 0, 0, 0, 0, 41, 1}));
  for (int i = 0; i < 2; ++i) {
    device.run(program, "advance", {1}, {}, {});
    device.run(program, "arrive", {50}, {}, {});
  }
  EXPECT_EQ(look(program), (std::vector{1, 22, 30, 0, 2, 100, 42, 3}));
  EXPECT_EQ(look(device.build(kVariables, "-cl-std=CL2.0")), (std::vector{1, 2, 0, 0, 0, 0, 41, 1}));
}

constexpr const char* kGroups = R"(
  kernel void describe(global int* out) {
    local int ids[256];
    const int count = get_local_size(0) * get_local_size(1);
    ids[get_local_linear_id()] = get_global_linear_id();
    barrier(CLK_LOCAL_MEM_FENCE);
    out += get_global_linear_id() * 4;
    out[0] = ids[count - 1];
    out[1] = count;
    out[2] = get_num_groups(0) * 100 + get_num_groups(1) + get_enqueued_local_size(0) * 10000;
    out[3] = EXTRA;
  })";

TEST(PartialGroups, HaveTheirOwnSizesBarriersAndSubGroups) {
  loadDrivers({Driver::Cl2cm});
  const Device device(Driver::Cl2cm);
  constexpr int kWidth = 53;
  constexpr int kHeight = 7;
  constexpr int kGroupWidth = 48;
  constexpr int kGroupHeight = 4;
  for (const bool usesSubGroups : {false, true}) {
    const std::string extra = usesSubGroups
                                  ? "sub_group_reduce_add(1)+100*get_num_sub_groups()+10000*work_group_reduce_add(1)"
                                  : "get_global_id(0)";
    const Memory out = device.buffer(std::vector<int>(size_t{kWidth} * kHeight * 4));
    device.run(device.build(kGroups, "-cl-std=CL2.0 -DEXTRA=" + extra), "describe", {kWidth, kHeight},
               {kGroupWidth, kGroupHeight}, {out}, {5, 9});
    std::vector<int> expected;
    for (int item = 0; item < kWidth * kHeight; ++item) {
      const int x = item % kWidth;
      const int y = item / kWidth;
      const int left = x - x % kGroupWidth;
      const int top = y - y % kGroupHeight;
      const int width = std::min(kGroupWidth, kWidth - left);
      const int count = width * std::min(kGroupHeight, kHeight - top);
      const int lanes = std::min(16, count - ((y - top) * width + x - left) / 16 * 16);
      expected.insert(expected.end(), {(top + count / width - 1) * kWidth + left + width - 1, count, 480202,
                                       usesSubGroups ? lanes + (count + 15) / 16 * 100 + count * 10000 : x + 5});
    }
    EXPECT_EQ(device.read<int>(out), expected) << extra;
  }
}

TEST(SubGroups, MayWaitForLaterOnesWhereTheDeviceSaysSo) {
  loadDrivers({Driver::Cl2cm});
  const Device device(Driver::Cl2cm);
  cl_bool progresses = CL_FALSE;
  check(clGetDeviceInfo(device.id(), CL_DEVICE_SUB_GROUP_INDEPENDENT_FORWARD_PROGRESS, sizeof progresses, &progresses,
                        nullptr),
        "clGetDeviceInfo");
  ASSERT_EQ(progresses != CL_FALSE, backendName() == "cpu");
  if (progresses == CL_FALSE) return;
  const Program program = device.build(R"(
    kernel void relay(global int* out) {
      local atomic_int turn;
      if (get_local_id(0) == 0) atomic_init(&turn, get_num_sub_groups() - 1);
      barrier(CLK_LOCAL_MEM_FENCE);
      if (get_sub_group_local_id() == 0) {
        while (atomic_load(&turn) != get_sub_group_id()) continue;
        *out = *out * 10 + get_sub_group_id();
        atomic_fetch_sub(&turn, 1);
      }
      barrier(CLK_GLOBAL_MEM_FENCE);
      if (get_local_id(0) == 63) out[1] = *out;
    })",
                                       "-cl-std=CL2.0");
  const Memory out = device.buffer(std::vector<int>(2));
  device.run(program, "relay", {64}, {64}, {out});
  EXPECT_EQ(device.read<int>(out), (std::vector{3210, 3210}));
}

TEST(PartialGroups, AllRunWhenASubGroupResultIsUnused) {
  loadDrivers({Driver::Cl2cm});
  const Device device(Driver::Cl2cm);
  const char* source = R"(
    kernel void mark(global int* out) {
      int kept[2] = {1, 1};
      kept[0] = sub_group_reduce_max((int)get_local_id(0));
      out[get_global_id(1) * 16 + get_global_id(0)] += ((char*)kept)[4];
    })";
  const Memory out = device.buffer(std::vector<int>(size_t{16} * 9));
  device.run(device.build(source, "-cl-std=CL2.0"), "mark", {16, 9}, {3, 2}, {out});
  EXPECT_EQ(device.read<int>(out), std::vector<int>(size_t{16} * 9, 1));
}

TEST(PartialGroups, NeedVersion2AndNoOptionAgainstThem) {
  loadDrivers({Driver::Cl2cm});
  const Device device(Driver::Cl2cm);
  for (const char* options : {"", "-cl-std=CL2.0 -cl-uniform-work-group-size"})
    EXPECT_THROW(device.run(device.build("kernel void k(void) {}", options), "k", {5}, {4}, {}), std::runtime_error);
}

}  // namespace
}  // namespace cl2cm::test
