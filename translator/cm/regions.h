// Reads shuffle patterns as CM regions.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "translator/ir/ir.h"

namespace cl2cm::cm {

// What follows a source's name to give the whole result of a shuffle or broadcast, such as ".row(2)", if one region
// does.
std::optional<std::string> regionOf(const ir::Instruction& shuffle, std::string_view elementType);
std::optional<std::string> regionOf(ir::Type source, const std::vector<int32_t>& pattern, std::string_view elementType);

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

// What follows a variable's name to give one side of a move. `counter` names the loop's counter.
std::string regionOf(ir::Type shape, std::string_view elementType, const Run& run, int count, std::string_view counter);

}  // namespace cl2cm::cm
