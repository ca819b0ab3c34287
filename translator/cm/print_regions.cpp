// Shuffles, broadcasts and permutations, as regions of registers.
#include <fmt/format.h>

#include <algorithm>

#include "translator/cm/function_printer.h"
#include "translator/cm/regions.h"

namespace cl2cm::cm {
namespace {

// Moves of fewer elements than this, on average, cost more than one indirect move.
constexpr int kShortestUsefulMove = 3;
constexpr int kFewMoves = 4;

std::string flattened(const Expression& source, ir::Type shape) {
  return source.at(Precedence::Primary) + (isMatrix(shape) ? fmt::format(".format<{}>()", spell(source.type)) : "");
}

}  // namespace

Expression FunctionPrinter::region(const ir::Instruction& shuffle) {
  const ir::Type type = shuffle.result()->type;
  Expression source = expression(shuffle.operands[0]);
  if (source.isScalar) {
    return source.type == CType::Bool && !type.isScalar() ? cast(source, CType::UShort, type) : source;
  }
  return {.text = source.at(Precedence::Primary) + regionOf(shuffle, spell(source.type)).value(),
          .type = source.type,
          .isScalar = type.isScalar(),
          .bounds = source.bounds};
}

Expression FunctionPrinter::permute(const ir::Instruction& instruction) {
  const ir::Value* lanes = instruction.operands[1];
  Expression source = expression(instruction.operands[0]);
  if (source.isScalar) return source;
  const std::string flat = flattened(source, instruction.operands[0]->type);
  const Expression index = expression(lanes);
  if (index.isScalar) return {.text = fmt::format("{}[{}]", flat, index.text), .type = source.type, .isScalar = true};
  return {.text = fmt::format("{}.iselect(vector<ushort, {}>({}))", flat, lanes->type.count(), index.text),
          .type = source.type};
}

// Each element repeated along its row, and each row repeated.
bool FunctionPrinter::printEnlargement(const ir::Instruction& shuffle, const Expression& source) {
  const ir::Type from = shuffle.operands[0]->type;
  const ir::Type to = shuffle.result()->type;
  if (!isMatrix(from) || to.rows % from.rows != 0 || to.cols % from.cols != 0) return false;
  const int down = to.rows / from.rows;
  const int across = to.cols / from.cols;
  for (int i = 0; i < static_cast<int>(to.count()); ++i) {
    if (shuffle.pattern()[i] != i / to.cols / down * from.cols + i % to.cols / across) return false;
  }
  const std::string& target = declare(shuffle.result(), source.type).name;
  line("#pragma unroll");
  line(fmt::format("for (int {0} = 0; {0} < {1}; ++{0}) {2}.row({0}) = {3}.replicate<{4}, 1, {5}, 0>({0} / {6}, 0);",
                   counterAt(0), to.rows, target, source.text, from.cols, across, down));
  return true;
}

void FunctionPrinter::printShuffle(const ir::Instruction& shuffle) {
  const ir::Value* result = shuffle.result();
  const ir::Value* operand = shuffle.operands.back();
  const bool isPattern = operand->isConstant() && !operand->isSplat();
  Expression source = isPattern ? Expression{declareConstant(operand->type, typeFor(operand), operand->bits, "pattern"),
                                             typeFor(operand)}
                                : expression(operand);
  if (source.type == CType::Bool) source = cast(source, CType::UShort, {});
  if (shuffle.op == ir::Op::Insert) {
    const ir::Value* before = shuffle.operands[0];
    if (!before->isConstant() && variables_.variableOf(before) != variables_.variableOf(result))
      assign(result, expression(before));
  } else if (printEnlargement(shuffle, source)) {
    return;
  }
  const std::vector<Move> moves = movesOf(shuffle);
  int moveCount = 0;
  for (const Move& move : moves) moveCount += move.iterations;

  const int count = static_cast<int>(result->type.count());
  if (shuffle.op != ir::Op::Insert && !source.isScalar &&
      moveCount > std::max(kFewMoves, count / kShortestUsefulMove)) {
    std::vector<uint64_t> indices;
    for (const int32_t index : shuffle.pattern()) indices.push_back(std::max(index, 0));
    const std::string order =
        declareConstant({ir::Scalar::I16, 1, result->type.count()}, CType::UShort, indices, "order");
    return assign(result, {.text = fmt::format("{}.iselect({})", flattened(source, shuffle.operands[0]->type), order),
                           .type = source.type});
  }

  const Declared& target = declare(result, source.type);
  for (const Move& move : moves) {
    const std::string counter = move.iterations > 1 ? counterAt(0) : "";
    const std::string region =
        source.isScalar ? "" : regionOf(operand->type, spell(source.type), move.from, move.count, counter);
    const std::string copy =
        fmt::format("{}{} = {};", target.name, regionOf(result->type, spell(target.type), move.to, move.count, counter),
                    region.empty() ? converted(source, target.type) : source.text + region);
    if (move.iterations > 1) line("#pragma unroll");
    line(move.iterations > 1 ? fmt::format("for (int {0} = 0; {0} < {1}; ++{0}) {2}", counter, move.iterations, copy)
                             : copy);
  }
}

}  // namespace cl2cm::cm
