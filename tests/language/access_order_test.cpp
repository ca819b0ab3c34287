// Random loads and stores on each work-item's own record. They merge into blocks, and must keep their order's effect.
#include <gtest/gtest.h>

#include "tests/support/device.h"
#include "tests/support/drivers.h"
#include "tests/support/random.h"

namespace cl2cm::test {
namespace {

constexpr size_t kWorkItems = 150;

// own[target] = own[source] + addend, or just the addend; only where own[guard] is odd, if there is a guard.
struct Step {
  int64_t target = 0;
  int64_t source = -1;
  int64_t guard = -1;
  int64_t addend = 0;
};

std::string textOf(const Step& step, Random& random, bool aliases) {
  const auto field = [&](int64_t index) {
    return std::string(aliases && random.chance(30) ? "alias[" : "own[") + std::to_string(index) + "]";
  };
  std::string text = step.guard < 0 ? "" : "if (" + field(step.guard) + " & 1) ";
  text += field(step.target) + " = ";
  return text + (step.source < 0 ? "" : field(step.source) + " + ") + std::to_string(step.addend) + ";\n";
}

template <typename T>
void check(const Device& device, const std::string& type, uint64_t seed) {
  Random random(seed);
  const int64_t fields = random.between(2, 8);
  const bool aliases = random.chance(25);
  const bool isLocal = !aliases && random.chance(25);
  const std::string start = " + get_global_id(0) * " + (random.chance(30) ? "pitch" : std::to_string(fields)) + ";\n";
  const std::string each = "for (int i = 0; i < " + std::to_string(fields) + "; ++i) ";
  std::string source = "#define T " + type + "\nkernel void k(global T* first, global T* second, int pitch) {\n" +
                       "global T* alias = second" + start + "global T* record = first" + start;
  source += isLocal ? "local T all[50 * 8]; local T* own = all + get_local_id(0) * " + std::to_string(fields) + ";\n" +
                          each + "own[i] = record[i];\n"
                    : "global T* own = record;\n";

  std::vector<T> expected(kWorkItems * fields);
  for (T& value : expected) value = static_cast<T>(random.between(0, 200));
  const Memory records = device.buffer(expected);
  for (int64_t count = random.between(3, 14); count > 0; --count) {
    const auto field = [&](int percent) { return random.chance(percent) ? random.between(0, fields - 1) : -1; };
    const Step step{field(100), field(70), field(10), random.between(1, 99)};
    source += textOf(step, random, aliases);
    for (T* own = expected.data(); own != expected.data() + expected.size(); own += fields) {
      if (step.guard < 0 || own[step.guard] % 2 == 1)
        own[step.target] = static_cast<T>((step.source < 0 ? 0 : own[step.source]) + step.addend);
    }
  }
  source += (isLocal ? each + "record[i] = own[i];\n" : "") + "}";

  device.run(device.build(source, "-w"), "k", {kWorkItems}, {50}, {records, records, static_cast<int>(fields)});
  ASSERT_EQ(device.read<T>(records), expected) << "seed " << seed << "\n" << source;
}

TEST(Language, AccessesKeepTheirOrder) {
  const uint64_t count = sampleCount(backendName() == "cpu" ? 90 : 6);
  loadDrivers({Driver::Cl2cm});
  const Device device(Driver::Cl2cm);
  for (uint64_t seed = 0; seed < count && !HasFailure(); seed += 3) {
    check<uint8_t>(device, "uchar", seed);
    check<uint32_t>(device, "uint", seed + 1);
    check<uint64_t>(device, "ulong", seed + 2);
  }
}

}  // namespace
}  // namespace cl2cm::test
