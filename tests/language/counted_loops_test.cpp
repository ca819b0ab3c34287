// Loops in the forms that optimisers leave, near the ends of their counters' types.
#include <gtest/gtest.h>

#include <climits>

#include "tests/support/device.h"

namespace cl2cm::test {
namespace {

// Each runs `rounds` times, which is at least 1, from `low` on. `high` is their sum, which may have wrapped.
constexpr const char* kLoops[] = {
    "if (low < high) { long left = (uint)(high - low); do BODY while (--left != 0); } else SLOWLY",
    "if (low < high) { long i = low; do BODY while (++i != (long)high); } else SLOWLY",
    "if (low + 0U < high) { ulong i = 4L * (uint)low; do BODY while ((i += 4) != 4L * (uint)high); } else SLOWLY",
    "if (low <= high - 1) { int i = low; do BODY while (++i != high); } else SLOWLY",
    "if (rounds > 1) { int i = 0; do BODY while (i++ != rounds - 1); } else SLOWLY",
    "if (rounds != 0) { int i = rounds; do BODY while (--i != 0); }",
    "if (low < high) { int i = low; do BODY while (++i < high); } else SLOWLY",
    "if (high > low) { int i = high; do BODY while (--i > low); } else SLOWLY",
    "if (rounds > 0) { long i = 0; do BODY while ((i += 3) < 3L * rounds); }",
    "{ int i = low; do BODY while (++i != high); }",
    "{ long i = low; do { BODY; i = (int)(i + 1); } while ((int)i != high); }",
};

TEST(CountedLoops, RunTheSameRoundsWithTheSameCounters) {
  loadDrivers({Driver::Cl2cm});
  const Device device(Driver::Cl2cm);
  const std::vector<int> lows{0, -2, 7, INT_MAX - 3, INT_MAX, INT_MIN, -1, INT_MAX - 1, 100, -5};
  std::vector<uint64_t> expected;
  for (uint32_t id = 0; id < lows.size(); ++id) {
    uint64_t hash = 0;
    for (uint32_t round = 0; round < id % 5 + 1; ++round)
      hash = hash * 31 + (lows[id] + round * 12) + (uint64_t{round} << 40);
    expected.push_back(hash + (lows[id] + (id % 5 + 1) * 12));
  }
  for (const std::string loop : kLoops) {
    const Program program = device.build(R"(
      #define BODY { hash = hash * 31 + narrow + wide; narrow += 12; wide += 1L << 40; }
      #define SLOWLY for (int i = 0; i < rounds; ++i) BODY
      kernel void k(global const int* lows, global const int* counts, global ulong* out) {
        const int low = lows[get_global_id(0)], rounds = counts[get_global_id(0)], high = low + rounds;
        ulong hash = 0, wide = 0;
        uint narrow = low;
        )" + loop + R"(
        out[get_global_id(0)] = hash + narrow;
      })");
    const Memory out = device.buffer(std::vector<uint64_t>(lows.size()));
    device.run(program, "k", {lows.size()}, {},
               {device.buffer(lows), device.buffer(std::vector{1, 2, 3, 4, 5, 1, 2, 3, 4, 5}), out});
    EXPECT_EQ(device.read<uint64_t>(out), expected) << loop;
  }
}

}  // namespace
}  // namespace cl2cm::test
