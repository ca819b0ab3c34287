// Random walks of each work-item along its own row, which read ahead and behind through clamps and guards.
#include <gtest/gtest.h>

#include <algorithm>
#include <array>

#include "tests/support/device.h"
#include "tests/support/drivers.h"
#include "tests/support/random.h"

namespace cl2cm::test {
namespace {

constexpr size_t kRows = 37;

struct Tap {
  bool readsOutput = false;
  bool ahead = false;
  int64_t distance = -1;  // or the argument `r`
  int64_t form = 0;       // the first two clamp, and the others skip what lies outside

  std::string text() const {
    const std::string row = readsOutput ? "out" : "in";
    const std::string p = (ahead ? "x + " : "x - ") + (distance < 0 ? "r" : std::to_string(distance));
    const std::string add = "sum += " + row + "[" + p + "];";
    const std::array<std::string, 5> forms{
        "sum += " + row + "[clamp(" + p + ", 0, w - 1)];",
        "sum += " + row + (ahead ? "[min(" + p + ", w - 1)];" : "[max(" + p + ", 0)];"),
        "if (" + p + (ahead ? " < w) " : " >= 0) ") + add, "if (" + p + (ahead ? " <= w - 1) " : " > -1) ") + add,
        "if (" + p + (ahead ? " >= w) {} else " : " < 0) {} else ") + add};
    return forms.at(form) + "\n";
  }

  template <typename T>
  uint32_t read(const T* in, const T* out, int x, int width, int radius) const {
    const int position = x + (ahead ? 1 : -1) * (distance < 0 ? radius : static_cast<int>(distance));
    const int inside = std::clamp(position, 0, width - 1);
    return form < 2 || position == inside ? (readsOutput ? out : in)[inside] : 0;
  }
};

template <typename T>
void check(const Device& device, const std::string& type, uint64_t seed) {
  Random random(seed);
  const bool forward = random.chance(60);
  const int step = random.chance(80) ? 1 : 2;
  std::vector<Tap> taps(random.between(1, 3));
  std::string source = "kernel void k(global const " + type + "* in, global " + type + "* out, int w, int r) {\n" +
                       "in += get_global_id(0) * w; out += get_global_id(0) * w; uint sum = 0;\n" +
                       (forward ? "for (int x = 0; x < w; x += " : "for (int x = w - 1; x >= 0; x -= ") +
                       std::to_string(step) + ") {\n";
  for (Tap& tap : taps) {
    tap = {random.chance(25), random.chance(50), random.chance(50) ? -1 : random.between(0, 5), random.between(0, 4)};
    source += tap.text();
  }
  source += "out[x] = sum;\n}}";
  const Program program = device.build(source);

  for (int round = 0; round < 6; ++round) {
    const int width = static_cast<int>(random.between(1, 90));
    const int radius = static_cast<int>(random.between(0, 20));
    std::vector<T> in(kRows * width);
    for (T& value : in) value = static_cast<T>(random.next());
    std::vector<T> expected(in.rbegin(), in.rend());
    const Memory out = device.buffer(expected);
    for (size_t row = 0; row < in.size(); row += width) {
      uint32_t sum = 0;
      for (int x = forward ? 0 : width - 1; x >= 0 && x < width; x += forward ? step : -step) {
        for (const Tap& tap : taps) sum += tap.read(&in[row], &expected[row], x, width, radius);
        expected[row + x] = static_cast<T>(sum);
      }
    }
    device.run(program, "k", {kRows}, {}, {device.buffer(in), out, width, radius});
    ASSERT_EQ(device.read<T>(out), expected) << "seed " << seed << ", w " << width << ", r " << radius << "\n"
                                             << source;
  }
}

TEST(Language, RowWalksRespectTheirEnds) {
  const uint64_t count = sampleCount(backendName() == "cpu" ? 30 : 2);
  loadDrivers({Driver::Cl2cm});
  const Device device(Driver::Cl2cm);
  for (uint64_t seed = 0; seed < count && !HasFailure(); seed += 2) {
    check<uint8_t>(device, "uchar", seed);
    check<uint32_t>(device, "uint", seed + 1);
  }
}

}  // namespace
}  // namespace cl2cm::test
