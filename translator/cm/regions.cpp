#include "translator/cm/regions.h"

#include <fmt/format.h>

#include <algorithm>

#include "translator/cm/expression.h"

namespace cl2cm::cm {
namespace {

using Pattern = std::vector<int32_t>;

// How many later elements are tried as the second of a run. It covers 16 interleaved channels.
constexpr int kStrideCandidates = 16;

// Rows of `width` elements, as in CM's replicate.
struct Grid {
  int start;
  int rows;
  int rowStride;
  int width;
  int stride;
};

std::optional<Grid> fitGrid(const Pattern& pattern, int width, int sourceCount) {
  const int rows = static_cast<int>(pattern.size()) / width;
  const Grid grid{pattern[0], rows, rows > 1 ? pattern[width] - pattern[0] : 0, width,
                  width > 1 ? pattern[1] - pattern[0] : 1};
  const auto at = [&](int i) { return grid.start + i / width * grid.rowStride + i % width * grid.stride; };
  if (grid.start < 0 || grid.rowStride < 0 || grid.stride < 0 || at(rows * width - 1) >= sourceCount) return {};
  for (int i = 0; i < std::ssize(pattern); ++i) {
    if (pattern[i] >= 0 && pattern[i] != at(i)) return {};
  }
  return grid;
}

std::optional<std::string> asMatrixSelect(const Grid& grid, ir::Type source) {
  const int row = grid.start / source.cols;
  const int column = grid.start % source.cols;
  if (grid.stride == 0 || column + (grid.width - 1) * grid.stride >= source.cols) return {};
  if (grid.rows > 1 && (grid.rowStride == 0 || grid.rowStride % source.cols != 0)) return {};
  if (grid.rows == 1 && grid.width == source.cols) return fmt::format(".row({})", row);
  if (grid.width == 1 && grid.rows == source.rows) return fmt::format(".column({})", column);
  return fmt::format(".select<{}, {}, {}, {}>({}, {})", grid.rows, grid.rows > 1 ? grid.rowStride / source.cols : 1,
                     grid.width, grid.stride, row, column);
}

std::string asReplicate(const Grid& grid, ir::Type source) {
  if (grid.rowStride == 0 && grid.stride == 1 && grid.width == static_cast<int>(source.count())) {
    return fmt::format(".replicate<{}>()", grid.rows);
  }
  const std::string origin = isMatrix(source)
                                 ? fmt::format("{}, {}", grid.start / source.cols, grid.start % source.cols)
                                 : std::to_string(grid.start);
  return fmt::format(".replicate<{}, {}, {}, {}>({})", grid.rows, grid.rowStride, grid.width, grid.stride, origin);
}

Pattern patternOf(const ir::Instruction& shuffle) {
  if (shuffle.op != ir::Op::Broadcast) return shuffle.pattern();
  const ir::Type from = shuffle.operands[0]->type;
  const ir::Type to = shuffle.result()->type;
  Pattern pattern(to.count());
  for (int i = 0; i < std::ssize(pattern); ++i)
    pattern[i] = i / to.cols % from.rows * from.cols + i % to.cols % from.cols;
  return pattern;
}

std::string position(int start, int step, std::string_view counter) {
  if (step == 0) return std::to_string(start);
  const std::string term = std::abs(step) == 1 ? std::string(counter) : fmt::format("{} * {}", std::abs(step), counter);
  if (step < 0) return fmt::format("{} - {}", start, term);
  return start == 0 ? term : fmt::format("{} + {}", term, start);
}

// The longest move that starts at element `first` of the result. Elements that are done or foreign hold -1.
Move longestMove(const Pattern& pattern, int first) {
  const int size = static_cast<int>(pattern.size());
  Move best{.to = {.start = first}, .from = {.start = pattern[first]}};
  for (int second = first + 1, tried = 0; second < size && tried < kStrideCandidates; ++second) {
    if (pattern[second] < 0) continue;
    ++tried;
    const int toStride = second - first;
    const int fromStride = pattern[second] - pattern[first];
    int count = 1;
    while (fromStride >= 0 && first + count * toStride < size &&
           pattern[first + count * toStride] == pattern[first] + count * fromStride) {
      ++count;
    }
    if (count <= best.count) continue;
    best.count = count;
    best.to.stride = toStride;
    best.from.stride = fromStride;
  }
  return best;
}

// Makes `next` one more iteration of `loop`, if it continues it.
bool extend(Move& loop, const Move& next) {
  if (loop.source != next.source || loop.count != next.count || loop.to.stride != next.to.stride ||
      loop.from.stride != next.from.stride) {
    return false;
  }
  if (loop.iterations == 1) {
    loop.to.step = next.to.start - loop.to.start;
    loop.from.step = next.from.start - loop.from.start;
  } else if (next.to.start != loop.to.start + loop.iterations * loop.to.step ||
             next.from.start != loop.from.start + loop.iterations * loop.from.step) {
    return false;
  }
  ++loop.iterations;
  return true;
}

}  // namespace

std::optional<std::string> regionOf(const ir::Instruction& shuffle, std::string_view elementType) {
  if (shuffle.operands.size() != 1) return {};
  const ir::Type source = shuffle.operands[0]->type;
  return source.isScalar() ? "" : regionOf(source, patternOf(shuffle), elementType);
}

std::optional<std::string> regionOf(ir::Type source, const Pattern& pattern, std::string_view elementType) {
  if (source.isScalar()) return "";
  const int count = static_cast<int>(pattern.size());
  const int sourceCount = static_cast<int>(source.count());

  const auto flat = fitGrid(pattern, count, sourceCount);
  if (flat && count == sourceCount && flat->stride == 1) return "";
  if (flat && count == 1) return regionOf(source, elementType, {.start = flat->start}, 1, "");
  std::vector<Grid> grids;
  for (int width = count; width >= 1; --width) {
    if (count % width != 0) continue;
    if (const auto grid = fitGrid(pattern, width, sourceCount)) grids.push_back(*grid);
  }
  for (const Grid& grid : grids) {
    if (auto select = isMatrix(source) ? asMatrixSelect(grid, source) : std::nullopt) return select;
  }
  if (flat && flat->stride > 0) return regionOf(source, elementType, {flat->start, flat->stride}, count, "");
  // A transposition fits a grid too, but moves between rows and columns say it better.
  const auto usable = std::ranges::find_if(
      grids, [](const Grid& grid) { return grid.rows == 1 || grid.rowStride == 0 || grid.rowStride >= grid.stride; });
  if (usable == grids.end()) return {};
  return asReplicate(*usable, source);
}

std::vector<Move> movesOf(const ir::Instruction& shuffle) {
  std::vector<Move> moves;
  int first = 0;
  for (size_t source = 0; source < shuffle.operands.size(); ++source) {
    const int count = static_cast<int>(shuffle.operands[source]->type.count());
    Pattern own = shuffle.pattern();
    for (int32_t& index : own) index = index >= first && index < first + count ? index - first : -1;
    first += count;
    for (int i = 0; i < std::ssize(own); ++i) {
      if (own[i] < 0) continue;
      Move move = longestMove(own, i);
      move.source = source;
      for (int k = 0; k < move.count; ++k) own[i + k * move.to.stride] = -1;
      if (moves.empty() || !extend(moves.back(), move)) moves.push_back(move);
    }
  }
  return moves;
}

std::string regionOf(ir::Type shape, std::string_view elementType, const Run& run, int count,
                     std::string_view counter) {
  if (shape.isScalar() || (count == static_cast<int>(shape.count()) && run.stride == 1)) return "";
  const bool isElement = count == 1 || run.stride == 0;
  std::string flat;
  if (isMatrix(shape)) {
    const int row = run.start / shape.cols;
    const int column = run.start % shape.cols;
    if (run.step % shape.cols == 0) {
      const std::string rowText = position(row, run.step / shape.cols, counter);
      if (isElement) return fmt::format("({}, {})", rowText, column);
      if (count == shape.cols && run.stride == 1 && column == 0) return fmt::format(".row({})", rowText);
      if (column + (count - 1) * run.stride < shape.cols) {
        return fmt::format(".select<1, 1, {}, {}>({}, {})", count, run.stride, rowText, column);
      }
    }
    if (count == shape.rows && run.stride == shape.cols) {
      return fmt::format(".column({})", position(run.start, run.step, counter));
    }
    if (!isElement && run.step == 0 && run.start < run.stride && shape.cols % run.stride == 0 &&
        count * run.stride == static_cast<int>(shape.count())) {
      return fmt::format(".select<{}, 1, {}, {}>(0, {})", shape.rows, shape.cols / run.stride, run.stride, run.start);
    }
    flat = fmt::format(".format<{}>()", elementType);
  }
  const std::string start = position(run.start, run.step, counter);
  return flat + (isElement ? fmt::format("[{}]", start) : fmt::format(".select<{}, {}>({})", count, run.stride, start));
}

}  // namespace cl2cm::cm
