// Kernels of thousands of statements, which the CPU back end cuts into pieces.
#include <gtest/gtest.h>

#include <array>
#include <functional>

#include "tests/support/device.h"
#include "tests/support/drivers.h"
#include "tests/support/random.h"

namespace cl2cm::test {
namespace {

constexpr size_t kGroup = 24;
constexpr size_t kWorkItems = 3 * kGroup;
constexpr size_t kVariables = 4;

struct WorkItem {
  std::array<uint32_t, kVariables> v{};
  std::array<uint32_t, 8> own{};
  uint32_t stored = 0;
};

// Source text, and what it does to one work-item.
struct Code {
  std::string text;
  std::function<void(WorkItem&)> run;
};

Code statement(Random& random) {
  const auto a = static_cast<size_t>(random.between(0, kVariables - 1));
  const size_t b = (a + random.between(1, kVariables - 1)) % kVariables;
  const auto n = static_cast<uint32_t>(random.between(3, 999));
  const std::string x = "v" + std::to_string(a);
  const std::string y = "v" + std::to_string(b);
  const std::string number = std::to_string(n);
  switch (random.between(0, 4)) {
    case 0:
      return {"if (" + y + " & 16) " + x + " += " + number + "; else " + x + " ^= " + y + " >> 3;\n",
              [=](WorkItem& w) { w.v[a] = (w.v[b] & 16) != 0 ? w.v[a] + n : w.v[a] ^ (w.v[b] >> 3); }};
    case 1:
      return {"for (uint i = " + y + " & 3; i > 0; --i) { if (" + x + " % 8 == 0) break; " + x + " += i; }\n",
              [=](WorkItem& w) {
                for (uint32_t i = w.v[b] & 3; i > 0 && w.v[a] % 8 != 0; --i) w.v[a] += i;
              }};
    case 2:
      return {"own[" + x + " & 7] += " + y + "; " + x + " += own[" + y + " & 7];\n", [=](WorkItem& w) {
                w.own[w.v[a] & 7] += w.v[b];
                w.v[a] += w.own[w.v[b] & 7];
              }};
    case 3:
      return {"if (" + x + " & 2) stored[id] += " + y + ";\n",
              [=](WorkItem& w) { w.stored += (w.v[a] & 2) != 0 ? w.v[b] : 0; }};
    default:
      return {x + " = " + x + " * 5 + (" + y + " >> 7) + " + number + ";\n",
              [=](WorkItem& w) { w.v[a] = w.v[a] * 5 + (w.v[b] >> 7) + n; }};
  }
}

Code statements(Random& random, int64_t count) {
  std::string text;
  std::vector<Code> parts;
  while (count-- > 0) text += parts.emplace_back(statement(random)).text;
  return {text, [parts](WorkItem& w) {
            for (const Code& part : parts) part.run(w);
          }};
}

// Long blocks stand at the top, under a divergent condition and in a divergent loop.
Code phase(Random& random) {
  const Code top = statements(random, random.between(60, 120));
  const Code arm = statements(random, random.between(60, 120));
  const Code first = statements(random, random.between(30, 90));
  const Code second = statements(random, random.between(30, 90));
  return {top.text + "if (v0 & 8) {\n" + arm.text + "}\nfor (uint round = v1 & 3; round > 0; --round) {\n" +
              first.text + "if (v2 % 4 == 0) break;\n" + second.text + "}\n",
          [=](WorkItem& w) {
            top.run(w);
            if ((w.v[0] & 8) != 0) arm.run(w);
            for (uint32_t round = w.v[1] & 3; round > 0; --round) {
              first.run(w);
              if (w.v[2] % 4 == 0) break;
              second.run(w);
            }
          }};
}

void check(const Device& device, uint64_t seed, bool cooperates) {
  Random random(seed);
  std::string source =
      "kernel void k(global uint* out, global uint* stored) {\n"
      "local uint shared[24]; uint own[8] = {0}; uint id = get_global_id(0);\n"
      "uint v0 = id, v1 = id * 77, v2 = id * id, v3 = 1;\n";
  std::vector<WorkItem> items(kWorkItems);
  for (uint32_t id = 0; id < kWorkItems; ++id) items[id].v = {id, id * 77, id * id, 1};

  for (int phases = 0; phases < 4; ++phases) {
    const Code code = phase(random);
    source += code.text;
    for (WorkItem& item : items) code.run(item);
    if (!cooperates) continue;
    source +=
        "shared[get_local_id(0)] = v0; barrier(CLK_LOCAL_MEM_FENCE);\n"
        "v3 += shared[23 - get_local_id(0)]; barrier(CLK_LOCAL_MEM_FENCE);\n";
    for (size_t id = 0; id < kWorkItems; ++id) items[id].v[3] += items[id + kGroup - 1 - 2 * (id % kGroup)].v[0];
  }
  source += "out[id] = v0 ^ v1 ^ v2 ^ v3;\n}\n";

  const Memory out = device.buffer(std::vector<uint32_t>(kWorkItems));
  const Memory stored = device.buffer(std::vector<uint32_t>(kWorkItems));
  device.run(device.build(source), "k", {kWorkItems}, {kGroup}, {out, stored});
  std::vector<uint32_t> expectedOut;
  std::vector<uint32_t> expectedStored;
  for (const WorkItem& item : items) {
    expectedOut.push_back(item.v[0] ^ item.v[1] ^ item.v[2] ^ item.v[3]);
    expectedStored.push_back(item.stored);
  }
  EXPECT_EQ(device.read<uint32_t>(out), expectedOut) << "seed " << seed;
  EXPECT_EQ(device.read<uint32_t>(stored), expectedStored) << "seed " << seed;
}

TEST(Language, LongKernelsKeepTheirMeaning) {
  if (backendName() != "cpu") GTEST_SKIP() << "only the CPU back end treats long kernels differently";
  loadDrivers({Driver::Cl2cm});
  const Device device(Driver::Cl2cm);
  for (uint64_t seed = 0; seed < sampleCount(2); ++seed) check(device, seed, seed % 2 == 1);
}

}  // namespace
}  // namespace cl2cm::test
