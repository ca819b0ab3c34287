// Seeded kernels of the irregular kinds that have passes of their own. The right values are worked out here.
#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <functional>
#include <numeric>
#include <set>

#include "tests/support/device.h"
#include "tests/support/random.h"

namespace cl2cm::test {
namespace {

using Words = std::vector<uint32_t>;
using std::to_string;

class Irregular : public testing::Test {
 protected:
  Irregular() : device_((loadDrivers({Driver::Cl2cm}), Driver::Cl2cm)) {}

  static uint64_t seeds(uint64_t onCpu) { return sampleCount(backendName() == "cpu" ? onCpu : 2); }

  static Words randomWords(Random& random, size_t count, int64_t most = UINT32_MAX) {
    Words words(count);
    for (uint32_t& word : words) word = static_cast<uint32_t>(random.between(0, most));
    return words;
  }

  Device device_;
};

struct SwitchArm {
  std::vector<int> labels;  // none for the default
  uint32_t factor;
  bool breaks;
};

std::vector<SwitchArm> randomArms(Random& random, int lowest) {
  std::vector<SwitchArm> arms;
  std::set<int> used;
  for (int64_t count = random.between(17, 70); count > 0; --count) {
    SwitchArm arm{.factor = static_cast<uint32_t>(random.between(2, 999)), .breaks = random.chance(85)};
    do {
      const auto label = static_cast<int>(random.between(lowest, 199));
      if (used.insert(label).second) arm.labels.push_back(label);
    } while (arm.labels.empty() || random.chance(4));
    arms.push_back(arm);
  }
  if (random.chance(60)) arms[random.next() % arms.size()].labels.clear();
  return arms;
}

uint32_t afterSwitch(const std::vector<SwitchArm>& arms, int selector, uint32_t value) {
  auto arm =
      std::ranges::find_if(arms, [&](const SwitchArm& each) { return std::ranges::count(each.labels, selector) != 0; });
  if (arm == arms.end()) arm = std::ranges::find_if(arms, [](const SwitchArm& each) { return each.labels.empty(); });
  for (; arm != arms.end(); ++arm) {
    value = value * arm->factor + 1;
    if (arm->breaks) break;
  }
  return value;
}

TEST_F(Irregular, LargeSwitchesTakeTheRightCase) {
  constexpr size_t kItems = 256;
  for (uint64_t seed = 0; seed < seeds(12); ++seed) {
    Random random(seed);
    const std::vector<SwitchArm> arms = randomArms(random, seed % 6 == 5 ? -20 : 0);
    // A barrier rules out scalar code for the whole kernel.
    std::string source = std::string("kernel void k(global uint* p) { int x = get_global_id(0); uint v = p[x];\n") +
                         (seed % 2 == 0 ? "" : "barrier(CLK_GLOBAL_MEM_FENCE);\n") + "switch ((int)(v & 255) - 30) {\n";
    for (const SwitchArm& arm : arms) {
      for (const int label : arm.labels) source += "case " + to_string(label) + ": ";
      source += std::string(arm.labels.empty() ? "default: " : "") + "p[x] = v = v * " + to_string(arm.factor) +
                " + 1;" + (arm.breaks ? " break;\n" : "\n");
    }
    source += "} p[x] = v ^ 5; }";
    Words values(kItems);
    std::iota(values.begin(), values.end(), 1000);
    const Memory memory = device_.buffer(values);
    device_.run(device_.build(source), "k", {kItems}, {64}, {memory});
    for (uint32_t& value : values) value = afterSwitch(arms, static_cast<int>(value & 255) - 30, value) ^ 5;
    ASSERT_EQ(device_.read<uint32_t>(memory), values) << source;
  }
}

TEST_F(Irregular, NetworksPairTheRightElements) {
  constexpr uint32_t kSlots = 512;
  const std::pair<const char*, std::function<uint32_t(uint32_t, uint32_t)>> partners[] = {
      {"i ^ d", [](uint32_t i, uint32_t d) { return i ^ d; }},
      {"i ^ (2 * d - 1)", [](uint32_t i, uint32_t d) { return i ^ (2 * d - 1); }},
      {"(i | d) + 3", [](uint32_t i, uint32_t d) { return (i | d) + 3; }},
      {"2 * i - (i & (d - 1))", [](uint32_t i, uint32_t d) { return 2 * i - (i & (d - 1)); }},
      {"i / d * 2 * d + i % d + d", [](uint32_t i, uint32_t d) { return i / d * 2 * d + i % d + d; }},
      {"(i + 5 ^ d) & ~2u", [](uint32_t i, uint32_t d) { return ((i + 5) ^ d) & ~2U; }},
      {"(i + 64 & 3 * d) + (i >> 5)", [](uint32_t i, uint32_t d) { return ((i + 64) & 3 * d) + (i >> 5); }},
  };
  for (uint64_t seed = 0; seed < seeds(21); ++seed) {
    Random random(seed);
    const auto& [text, partnerOf] = partners[seed % std::size(partners)];
    const auto size = static_cast<uint32_t>(std::array{128, 96, 40, 160}[random.next() % 4]);
    const std::string source =
        "kernel void k(global uint* p) { local uint t[512]; uint i = get_local_id(0);\n"
        "for (uint j = i; j < 512; j += get_local_size(0)) t[j] = p[j];\n"
        "for (uint d = 1; d <= 64; d *= 2) { barrier(CLK_LOCAL_MEM_FENCE); uint other = t[" +
        std::string(text) +
        "];\n barrier(CLK_LOCAL_MEM_FENCE); if ((i & d) == 0 || other % 3 == 0) t[i] = t[i] * 3 + other; }\n"
        "barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE); p[i] = t[i]; }";
    Words slots = randomWords(random, kSlots);
    const Memory memory = device_.buffer(slots);
    device_.run(device_.build(source), "k", {size}, {size}, {memory});
    for (uint32_t d = 1; d <= 64; d *= 2) {
      const Words before = slots;
      for (uint32_t i = 0; i < size; ++i) {
        const uint32_t other = before[partnerOf(i, d)];
        if ((i & d) == 0 || other % 3 == 0) slots[i] = slots[i] * 3 + other;
      }
    }
    ASSERT_EQ(device_.read<uint32_t>(memory), slots) << source << "\nin groups of " << size;
  }
}

TEST_F(Irregular, ASumInMemorySeesAnArgumentThatOverlapsIt) {
  constexpr uint32_t kItems = 70;
  constexpr uint32_t kRow = 8;
  // The work-items that make no round own no element, and must write none.
  const Program program = device_.build(
      "kernel void k(global uint* sums, global const uint* terms, int last) { int x = get_global_id(0), own = min(x, "
      "last);\n"
      "for (int j = 0; j < (x <= last ? 1 + x % 8 : 0); j++) { sums[own * 8 + 2] += terms[own * 8 + j];\n"
      "  if (sums[own * 8 + 2] % 5 == 0) break; sums[own * 8 + 3] ^= j; } }");
  for (const bool overlaps : {false, true}) {
    Random random(3);
    Words sums = randomWords(random, size_t{kItems} * kRow);
    const Words terms = randomWords(random, sums.size());
    const Memory memory = device_.buffer(sums);
    device_.run(program, "k", {kItems + 30}, {}, {memory, overlaps ? memory : device_.buffer(terms), kItems - 1});
    for (uint32_t x = 0; x < kItems; ++x) {
      for (uint32_t j = 0; j <= x % kRow; ++j) {
        if ((sums[x * kRow + 2] += (overlaps ? sums : terms)[x * kRow + j]) % 5 == 0) break;
        sums[x * kRow + 3] ^= j;
      }
    }
    EXPECT_EQ(device_.read<uint32_t>(memory), sums) << (overlaps ? "overlapping" : "apart");
  }
}

TEST_F(Irregular, LanesOfAGroupWalkTheirOwnLists) {
  constexpr uint32_t kItems = 192;
  Random random(4);
  Words starts = randomWords(random, kItems + 1, 12);
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  const Words list = randomWords(random, starts.back() + 1, starts.back());
  const Memory out = device_.buffer(Words(kItems));
  device_.run(device_.build("kernel void k(global const uint* starts, global const uint* list, global uint* out) {\n"
                            "local uint t[64]; int x = get_global_id(0); uint own[4] = {1, 2, 3, 4}; t[x % 64] = x; "
                            "barrier(CLK_LOCAL_MEM_FENCE);\n"
                            "uint sum = t[63 - x % 64]; bool odd = x & 1;\n"
                            "if (x % 7 != 3) for (uint i = starts[x]; i < starts[x + 1]; i++) {\n"
                            "  uint v = list[list[i]]; own[v & 3] += i; sum = sum * 3 + v + odd; odd = !odd; }\n"
                            "out[x] = sum + own[x & 3] + odd; }"),
              "k", {kItems}, {64}, {device_.buffer(starts), device_.buffer(list), out});
  Words expected;
  for (uint32_t x = 0; x < kItems; ++x) {
    std::array<uint32_t, 4> own{1, 2, 3, 4};
    uint32_t sum = x / 64 * 64 + 63 - x % 64;
    uint32_t odd = x & 1;
    for (uint32_t i = starts[x]; i < starts[x + 1] && x % 7 != 3; ++i, odd ^= 1) {
      own[list[list[i]] & 3] += i;
      sum = sum * 3 + list[list[i]] + odd;
    }
    expected.push_back(sum + own[x & 3] + odd);
  }
  EXPECT_EQ(device_.read<uint32_t>(out), expected);
}

TEST_F(Irregular, TheComponentsOfWideVectorsStayApart) {
  constexpr uint32_t kItems = 37;
  constexpr uint32_t kRounds = 19;
  Random random(5);
  Words values = randomWords(random, size_t{16} * kItems);
  const Memory memory = device_.buffer(values);
  device_.run(
      device_.build("kernel void k(global uint16* p, int rounds) { uint16 a = p[get_global_id(0)], b = a + 1, c = 7;\n"
                    "for (int i = 0; i < rounds; i++) { a = a * b + c; b ^= a >> 3; c += b + i; }\n"
                    "p[get_global_id(0)] = a + c; }"),
      "k", {kItems}, {}, {memory, kRounds});
  for (uint32_t& a : values) {
    uint32_t b = a + 1;
    uint32_t c = 7;
    for (uint32_t i = 0; i < kRounds; ++i) {
      a = a * b + c;
      b ^= a >> 3;
      c += b + i;
    }
    a += c;
  }
  EXPECT_EQ(device_.read<uint32_t>(memory), values);
}

}  // namespace
}  // namespace cl2cm::test
