// Compares two outcomes of one launch, value by value.
#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "tools/diff/element_layout.h"
#include "tools/replay_case/launch_case.h"

namespace cl2cm::diff {

// The values of one argument that lie beyond the tolerance.
struct Difference {
  size_t arg = 0;
  std::string argName;
  std::string type;
  bool isImage = false;
  bool isReached = false;
  uint64_t origin = 0;   // the element at which the argument points
  bool isFloat = false;  // some of them are floating-point numbers

  std::vector<uint64_t> position;  // of the first: its element's index, or its pixel's coordinates
  std::string component;
  std::string actual;
  std::string expected;

  uint64_t count = 0;
  uint64_t total = 0;
  // Both are infinite when a NaN or an infinity stands against something else.
  double maxAbsolute = 0;
  double maxUlp = 0;
  double allowedAbsolute = 0;

  // For example "out[17].y" or "dst(3,4).r".
  std::string place() const;
  std::string describe() const;
};

// The arguments worth comparing, without those that only repeat another.
std::vector<size_t> outputArguments(const LaunchCase& launch);
// The bytes of an argument, from its start, that hold the whole elements which the launch may touch.
std::pair<uint64_t, uint64_t> comparedBytes(const LaunchCase& launch, size_t arg, uint64_t stride);

// Called for each value that is not the same in both.
using ErrorVisitor = std::function<void(uint64_t element, double absoluteError, bool tolerated)>;

Difference compareArgument(const LaunchCase& launch, size_t arg, const Outcome& actual, const Outcome& expected,
                           const Tolerance& tolerance, const ErrorVisitor& visit = {});
// Empty when they agree.
std::vector<Difference> compare(const LaunchCase& launch, const Outcome& actual, const Outcome& expected,
                                const Tolerance& tolerance);

}  // namespace cl2cm::diff
