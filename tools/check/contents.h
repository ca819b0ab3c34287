// The seeded values that fill a buffer or an image.
#pragma once

#include <string>

#include "tools/check/data_file.h"
#include "tools/diff/element_layout.h"

namespace cl2cm::check {

struct Filling {
  enum class Kind : uint8_t {
    Natural,  // floats from 0 to 1, wide signed integers from 0 to 255, and any value of other types
    Range,    // from `low` to `high`
    Indices,  // 0, 1, 2, ...
    Rising,   // from 0, in steps of 0 to 3
  };
  Kind kind = Kind::Natural;
  double low = 0;
  double high = 0;
  bool keepsFloats = false;  // they stay natural
};

// A longer result starts with the same values.
std::string fill(const diff::ElementLayout& layout, uint64_t bytes, const Filling& filling, uint64_t seed);
// The file's numbers as the layout's type. Throws std::runtime_error if they do not fit it.
std::string convert(const DataFile& data, const diff::ElementLayout& layout);
// The bits of a number as such a value.
uint64_t toBits(double number, const diff::ValueRun& run);

}  // namespace cl2cm::check
