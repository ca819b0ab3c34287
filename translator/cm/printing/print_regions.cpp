// Shuffles, broadcasts and permutations, as regions of registers.
#include <algorithm>

#include "translator/cm/printing/function_printer.h"
#include "translator/cm/printing/regions.h"

namespace cl2cm::cm {
namespace {

// Moves of fewer elements than this, on average, cost more than one indirect move.
constexpr int kShortestUsefulMove = 3;
constexpr int kFewMoves = 4;

Expression flattened(const Expression& source, ir::Type shape) {
  return isMatrix(shape) ? formatted(source, source.type) : source;
}

}  // namespace

Expression FunctionPrinter::region(const ir::Instruction& shuffle) {
  const ir::Type type = shuffle.result()->type;
  const Expression source = expression(shuffle.operands[0]);
  if (!source.isScalar) return regionOf(source, shuffle).value();
  return source.type == CType::Bool && !type.isScalar() ? cast(source, CType::UShort, type) : source;
}

Expression FunctionPrinter::permute(const ir::Instruction& instruction) {
  const Expression source = expression(instruction.operands[0]);
  if (source.isScalar) return source;
  const ir::Value* lanes = instruction.operands[1];
  return indexed(flattened(source, instruction.operands[0]->type), expression(lanes), lanes->type);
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
  const Expression row = word(counterAt(0));
  const Expression copy = assignmentOf(
      member(declare(shuffle.result(), source.type), "row", {row}),
      member(source, instance("replicate", from.cols, 1, across, 0), {binary(row, "/", number(down)), number(0)}));
  add(unrolledLoop(row.spelling, 0, to.rows, {begin(Statement::Kind::Plain, {copy})}));
  return true;
}

void FunctionPrinter::printShuffle(const ir::Instruction& shuffle) {
  const ir::Value* result = shuffle.result();
  const ir::Value* operand = shuffle.operands.back();
  const bool inserts = shuffle.op == ir::Op::Insert;
  Expression source = operand->isConstant() && !operand->isSplat()
                          ? declareConstant(operand->type, typeFor(operand), operand->bits, "pattern")
                          : expression(operand);
  if (source.type == CType::Bool) source = cast(source, CType::UShort, {});
  const ir::Value* before = shuffle.operands[0];
  if (inserts && !before->isConstant() && variables_.variableOf(before) != variables_.variableOf(result))
    assign(result, expression(before));
  if (isHardTransposition(shuffle)) {
    const std::string name = instance("transposed", spell(source.type), operand->type.rows, operand->type.cols);
    return assign(result, call(name, {source}, source.type));
  }
  if (!inserts && printEnlargement(shuffle, source)) return;
  const std::vector<Move> moves = movesOf(shuffle);
  int moveCount = 0;
  for (const Move& move : moves) moveCount += move.iterations;

  const int count = static_cast<int>(result->type.count());
  if (!inserts && !source.isScalar && moveCount > std::max(kFewMoves, count / kShortestUsefulMove)) {
    std::vector<uint64_t> indices;
    for (const int32_t index : shuffle.pattern()) indices.push_back(std::max(index, 0));
    const Expression order =
        declareConstant({ir::Scalar::I16, 1, result->type.count()}, CType::UShort, indices, "order");
    return assign(result, member(flattened(source, before->type), "iselect", {order}));
  }

  const Expression& target = declare(result, source.type);
  for (const Move& move : moves) {
    const std::string counter = move.iterations > 1 ? counterAt(0) : "";
    const Expression part = source.isScalar ? source : regionOf(source, operand->type, move.from, move.count, counter);
    Statement copy = begin(Statement::Kind::Plain,
                           {assignmentOf(regionOf(target, result->type, move.to, move.count, counter), part)});
    add(move.iterations > 1 ? unrolledLoop(counter, 0, move.iterations, {copy}) : copy);
  }
}

}  // namespace cl2cm::cm
