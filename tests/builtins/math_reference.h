// The mathematical built-ins, with their values in long double and the specification's error bounds.
#pragma once

#include <span>
#include <string>
#include <vector>

namespace cl2cm::test {

struct MathCase {
  const char* name;
  // OpenCL C over the inputs x, y and n, with the variables `other` and `number` for second results.
  const char* expression;
  double maxUlps;
  long double (*reference)(long double x, long double y, int n);
  bool floatOnly = false;
};

std::span<const MathCase> mathCases();

// Special values against each other, then `randomCount` seeded samples of several ranges.
template <typename Real>
struct MathInputs {
  explicit MathInputs(size_t randomCount);

  std::vector<Real> x;
  std::vector<Real> y;
  std::vector<int> n;
};

struct WorstError {
  double ulps = 0;  // infinite for a wrong NaN, infinity or sign of zero
  std::string where;
};

template <typename Real>
WorstError worstError(const MathCase& function, const MathInputs<Real>& inputs, const std::vector<Real>& results);

}  // namespace cl2cm::test
