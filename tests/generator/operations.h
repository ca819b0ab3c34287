// The operators and built-in functions that generated kernels use, each with its spelling and its meaning.
#pragma once

#include <span>
#include <string_view>

#include "tests/generator/value.h"

namespace cl2cm::generator {

struct Operation {
  enum class Form : uint8_t {
    Arithmetic,  // an operator that is undefined on signed overflow
    Division,    // an operator that is undefined for a zero divisor and on signed overflow
    Total,       // an operator that is always defined
    Comparison,  // of two scalars of any one type, giving an int
    Builtin,     // an integer function whose operands and result have one type
    Floating,
    Half,  // on floats that are first rounded to halves
  };

  std::string_view name;
  Form form;
  unsigned arity;
  // A C expression of operands A, B and C. T is their type, and H, D and W are as many halves, doubles and longs.
  const char* spelling;
  // The exact result for one lane, before it is wrapped to the type.
  Wide (*apply)(Type type, Wide a, Wide b, Wide c);
  const char* atomic = nullptr;  // the atomic function that does the same, if the order of calls does not matter
};

// A function of a work-group or a sub-group. It combines the values of some of the work-items that call it.
struct Collective {
  enum class Among : uint8_t { All, UpToOwn, BelowOwn, First, Neighbour };

  const char* spelling;  // A is the value
  Among among;
  std::string_view combiner = "+";

  bool isOfSubGroup() const { return spelling[0] == 's'; }
  bool mayDiverge() const { return std::string_view(spelling).find("non_uniform") != std::string_view::npos; }
};

inline constexpr int kSubGroupSize = 16;

std::span<const Collective> collectives();
std::span<const Operation> operations();
int findOperation(std::string_view name);

}  // namespace cl2cm::generator
