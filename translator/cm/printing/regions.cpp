#include "translator/cm/printing/regions.h"

#include <algorithm>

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

std::optional<Expression> asMatrixSelect(const Expression& whole, const Grid& grid, ir::Type source) {
  const int row = grid.start / source.cols;
  const int column = grid.start % source.cols;
  if (grid.stride == 0 || column + (grid.width - 1) * grid.stride >= source.cols) return {};
  if (grid.rows > 1 && (grid.rowStride == 0 || grid.rowStride % source.cols != 0)) return {};
  if (grid.rows == 1 && grid.width == source.cols) return member(whole, "row", {number(row)});
  if (grid.width == 1 && grid.rows == source.rows) return member(whole, "column", {number(column)});
  const int rowStep = grid.rows > 1 ? grid.rowStride / source.cols : 1;
  return member(whole, instance("select", grid.rows, rowStep, grid.width, grid.stride), {number(row), number(column)});
}

Expression asReplicate(const Expression& whole, const Grid& grid, ir::Type source) {
  if (grid.rowStride == 0 && grid.stride == 1 && grid.width == static_cast<int>(source.count()))
    return member(whole, instance("replicate", grid.rows));
  return member(whole, instance("replicate", grid.rows, grid.rowStride, grid.width, grid.stride),
                isMatrix(source) ? Expressions{number(grid.start / source.cols), number(grid.start % source.cols)}
                                 : Expressions{number(grid.start)});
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

bool isRegion(const ir::Instruction& instruction) {
  return (instruction.op == ir::Op::Shuffle || instruction.op == ir::Op::Broadcast) && regionOf({}, instruction);
}

Expression indexed(const Expression& source, const Expression& index, ir::Type shape) {
  if (index.isScalar) return element(source, {index});
  return member(source, "iselect", {call(instance("vector", "ushort", shape.count()), {index})});
}

std::optional<Expression> regionOf(const Expression& whole, const ir::Instruction& shuffle) {
  if (shuffle.operands.size() != 1) return {};
  return regionOf(whole, shuffle.operands[0]->type, patternOf(shuffle));
}

std::optional<Expression> regionOf(const Expression& whole, ir::Type source, const Pattern& pattern) {
  if (source.isScalar()) return whole;
  const int count = static_cast<int>(pattern.size());
  const int sourceCount = static_cast<int>(source.count());

  const auto flat = fitGrid(pattern, count, sourceCount);
  if (flat && count == sourceCount && flat->stride == 1) return whole;
  if (flat && count == 1) return regionOf(whole, source, Run{.start = flat->start}, 1);
  std::vector<Grid> grids;
  for (int width = count; width >= 1; --width) {
    if (count % width != 0) continue;
    if (const auto grid = fitGrid(pattern, width, sourceCount)) grids.push_back(*grid);
  }
  for (const Grid& grid : grids) {
    if (auto select = isMatrix(source) ? asMatrixSelect(whole, grid, source) : std::nullopt) return select;
  }
  if (flat && flat->stride > 0) return regionOf(whole, source, {flat->start, flat->stride}, count);
  // A transposition fits a grid too, but moves between rows and columns say it better.
  const auto usable = std::ranges::find_if(
      grids, [](const Grid& grid) { return grid.rows == 1 || grid.rowStride == 0 || grid.rowStride >= grid.stride; });
  if (usable == grids.end()) return {};
  return asReplicate(whole, *usable, source);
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

Expression regionOf(const Expression& whole, ir::Type shape, const Run& run, int count, const std::string& counter) {
  if (shape.isScalar() || (count == static_cast<int>(shape.count()) && run.stride == 1)) return whole;
  const bool isElement = count == 1 || run.stride == 0;
  const Expression start = stepping(counter, run.start, run.step);
  if (!isMatrix(shape))
    return isElement ? element(whole, {start}) : member(whole, instance("select", count, run.stride), {start});
  if (run.step % shape.cols == 0) {
    const Expression row = stepping(counter, run.start / shape.cols, run.step / shape.cols);
    const int column = run.start % shape.cols;
    if (isElement) return element(whole, {row, number(column)});
    if (count == shape.cols && run.stride == 1 && column == 0) return member(whole, "row", {row});
    if (column + (count - 1) * run.stride < shape.cols)
      return member(whole, instance("select", 1, 1, count, run.stride), {row, number(column)});
  }
  if (run.stride == 1 && run.step == 0 && run.start % shape.cols == 0 && count % shape.cols == 0)
    return member(whole, instance("select", count / shape.cols, 1, shape.cols, 1),
                  {number(run.start / shape.cols), number(0)});
  if (count == shape.rows && run.stride == shape.cols) return member(whole, "column", {start});
  if (!isElement && run.step == 0 && run.start < run.stride && shape.cols % run.stride == 0 &&
      count * run.stride == static_cast<int>(shape.count()))
    return member(whole, instance("select", shape.rows, 1, shape.cols / run.stride, run.stride), {number(0), start});
  return regionOf(formatted(whole, whole.type), {shape.scalar, 1, shape.count()}, run, count, counter);
}

}  // namespace cl2cm::cm
