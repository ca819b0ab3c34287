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
          .isScalar = type.isScalar()};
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

void FunctionPrinter::printShuffle(const ir::Instruction& shuffle) {
  const ir::Value* result = shuffle.result();
  std::vector<Expression> sources;
  for (const ir::Value* operand : shuffle.operands) {
    const bool isPattern = operand->isConstant() && !operand->isSplat();
    const CType type = typeFor(operand);
    const Expression source = isPattern
                                  ? Expression{declareConstant(operand->type, type, operand->bits, "pattern"), type}
                                  : expression(operand);
    sources.push_back(source.type == CType::Bool ? cast(source, CType::UShort, {}) : source);
  }
  const std::vector<Move> moves = movesOf(shuffle);
  int moveCount = 0;
  for (const Move& move : moves) moveCount += move.iterations;

  const int count = static_cast<int>(result->type.count());
  if (sources.size() == 1 && !sources[0].isScalar && moveCount > std::max(kFewMoves, count / kShortestUsefulMove)) {
    std::vector<uint64_t> indices;
    for (const int32_t index : shuffle.attrs.pattern) indices.push_back(std::max(index, 0));
    const std::string order =
        declareConstant({ir::Scalar::I16, 1, result->type.count()}, CType::UShort, indices, "order");
    return assign(result,
                  {.text = fmt::format("{}.iselect({})", flattened(sources[0], shuffle.operands[0]->type), order),
                   .type = sources[0].type});
  }

  const Declared& target = declare(result, sources[0].type);
  for (const Move& move : moves) {
    const Expression& source = sources[move.source];
    if (move.iterations > 1 && counter_.empty()) counter_ = names_.local("n");
    const std::string from = source.isScalar
                                 ? source.text
                                 : source.text + regionOf(shuffle.operands[move.source]->type, spell(source.type),
                                                          move.from, move.count, counter_);
    const std::string copy = fmt::format(
        "{}{} = {};", target.name, regionOf(result->type, spell(target.type), move.to, move.count, counter_), from);
    if (move.iterations > 1) line("#pragma unroll");
    line(move.iterations > 1 ? fmt::format("for (int {0} = 0; {0} < {1}; ++{0}) {2}", counter_, move.iterations, copy)
                             : copy);
  }
}

}  // namespace cl2cm::cm
