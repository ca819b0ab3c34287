// Reads shuffle patterns as CM regions.
#pragma once

#include <optional>
#include <string>

#include "translator/cm/printing/syntax.h"

namespace cl2cm::cm {

// The whole result of a shuffle or broadcast of `source`, such as source.row(2), if one region gives it.
std::optional<Expression> regionOf(const Expression& source, const ir::Instruction& shuffle);
std::optional<Expression> regionOf(const Expression& whole, ir::Type source, const std::vector<int32_t>& pattern);
bool isRegion(const ir::Instruction& instruction);

// The elements of a vector at one index, or at an index for each lane of `shape`.
Expression indexed(const Expression& source, const Expression& index, ir::Type shape);

// Evenly spaced elements, which lie `step` further on in each iteration of a loop.
struct Run {
  int start = 0;
  int stride = 1;
  int step = 0;
};

// A loop of moves from one source of a shuffle to its result.
struct Move {
  size_t source = 0;
  int count = 1;
  int iterations = 1;
  Run to;
  Run from;
};
std::vector<Move> movesOf(const ir::Instruction& shuffle);

// One side of a move. `counter` names the loop's counter.
Expression regionOf(const Expression& whole, ir::Type shape, const Run& run, int count,
                    const std::string& counter = "");

}  // namespace cl2cm::cm
