#pragma once

#include <cstdint>
#include <cstdlib>

namespace cl2cm::test {

// SplitMix64. Unlike the standard distributions, it gives the same numbers with every library.
class Random {
 public:
  explicit Random(uint64_t seed) : state_(seed) {}

  uint64_t next() {
    uint64_t bits = state_ += 0x9e3779b97f4a7c15;
    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
    return bits ^ (bits >> 31);
  }

  // Both ends are included.
  int64_t between(int64_t low, int64_t high) { return low + static_cast<int64_t>(next() % (high - low + 1)); }
  double fraction() { return static_cast<double>(next() >> 11) * 0x1p-53; }
  bool chance(unsigned percent) { return next() % 100 < percent; }

 private:
  uint64_t state_;
};

// CL2CM_TEST_SAMPLES asks a property test for a longer run.
inline uint64_t sampleCount(uint64_t usual) {
  const char* wanted = std::getenv("CL2CM_TEST_SAMPLES");
  return wanted != nullptr ? std::strtoull(wanted, nullptr, 10) : usual;
}

}  // namespace cl2cm::test
