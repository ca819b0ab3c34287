#include "translator/frontend/emitter.h"

#include <algorithm>

#include "translator/frontend/halves.h"

namespace cl2cm::frontend {

using ir::Op;
using ir::Scalar;
using ir::Value;
using ir::Values;

namespace {

// Bounds the work that is wasted on the side not taken.
constexpr size_t kMaxSpeculated = 96;

bool canSpeculate(const ir::Block& block) {
  if (block.instructions.size() > kMaxSpeculated) return false;
  return std::ranges::all_of(block.instructions, [](const auto& instruction) {
    if (instruction->op == Op::Load) {
      return instruction->operands[ir::kBaseOperand]->isOp(Op::Variable) && !instruction->access().isVolatile;
    }
    return instruction->op == Op::Yield || instruction->isPure();
  });
}

bool isExtendedTruth(const Value* value, Op extension) {
  return value->isOp(extension) && value->operand(0)->type.scalar == Scalar::Bool;
}

}  // namespace

Value* Emitter::emit(Op op, ir::Type type, Values operands, const ir::Attributes& attrs) {
  ++emittedCount_;
  if (Value* widened = emitHalfOperation(*this, op, type.scalar, operands, attrs)) return widened;
  Value* value = Builder::emit(op, type, std::move(operands), attrs);
  if (auto* precision = std::get_if<ir::FloatAttrs>(&value->def->attrs); precision != nullptr && !precision->relaxed) {
    precision->correctlyRounded = settings_.roundsCorrectly && (op == Op::FDiv || op == Op::Sqrt);
    precision->relaxed = settings_.relaxedMath && !precision->correctlyRounded;
  }
  return value;
}

Value* Emitter::cast(Value* value, Number from, Number to) {
  if (from.scalar == to.scalar) return value;
  if (ir::isPointer(from.scalar)) return cast(bitcast(value, Scalar::I64), {Scalar::I64}, to);
  if (ir::isPointer(to.scalar)) return bitcast(cast(value, from, {Scalar::I64}), to.scalar);
  if (from.isFloat()) {
    if (to.isFloat()) return convert(Op::FToF, value, to.scalar);
    // Programs rely on narrow results wrapping, as they do on other implementations.
    if (to.elementBytes() < 4) return convert(Op::Trunc, convert(Op::FToS, value, Scalar::I32), to.scalar);
    return convert(to.isSigned ? Op::FToS : Op::FToU, value, to.scalar);
  }
  if (to.isFloat()) return convert(from.isSigned ? Op::SToF : Op::UToF, value, to.scalar);
  if (value->isConstant()) {
    return integer(to.scalar, from.isSigned ? value->asSigned() : static_cast<int64_t>(value->bits[0]));
  }
  return resize(value, to.scalar, from.isSigned);
}

Value* Emitter::isNonZero(Value* value) {
  if (isExtendedTruth(value, Op::ZExt) || isExtendedTruth(value, Op::SExt)) return value->operand(0);
  if (ir::isPointer(value->type.scalar)) value = bitcast(value, Scalar::I64);
  if (ir::isFloat(value->type.scalar)) return binary(Op::FNe, value, zero(value->type.scalar));
  return value->isConstant() ? boolean(!value->is(0)) : binary(Op::Ne, value, zero(value->type.scalar));
}

Value* Emitter::isNegative(Value* value) {
  return isExtendedTruth(value, Op::SExt) ? value->operand(0) : binary(Op::SLt, value, zero(value->type.scalar));
}

Value* Emitter::fromTruth(Value* truth, Scalar to, bool allOnes) {
  if (truth->isConstant()) return integer(to, truth->is(0) ? 0 : allOnes ? -1 : 1);
  return convert(allOnes ? Op::SExt : Op::ZExt, truth, to);
}

Value* Emitter::bitcast(Value* value, Scalar to) {
  if (value->type.scalar == to) return value;
  return value->isConstant() ? function().constant(to, value->bits[0]) : convert(Op::Bitcast, value, to);
}

Values Emitter::reinterpret(const Values& values, Number to) {
  const unsigned fromBytes = ir::bytesOf(values[0]->type.scalar);
  const unsigned toBytes = ir::bytesOf(to.scalar);
  const Scalar toInteger = ir::integerOfBytes(toBytes);
  const auto bitsAt = [&](size_t i) { return bitcast(values[i], ir::integerOfBytes(fromBytes)); };
  Values result;
  for (unsigned i = 0; i < to.count; ++i) {
    const size_t first = i * toBytes / fromBytes;
    Value* bits = nullptr;
    if (first >= values.size()) {
      bits = zero(toInteger);
    } else if (toBytes == fromBytes) {
      bits = values[first];
    } else if (toBytes < fromBytes) {
      const int64_t shift = i * toBytes % fromBytes * 8;
      bits = resize(shift == 0 ? bitsAt(first) : binary(Op::LShr, bitsAt(first), shift), toInteger, false);
    } else {
      bits = resize(bitsAt(first), toInteger, false);
      for (size_t part = 1; part < toBytes / fromBytes && first + part < values.size(); ++part) {
        Value* wide = resize(bitsAt(first + part), toInteger, false);
        bits = binary(Op::Or, bits, binary(Op::Shl, wide, static_cast<int64_t>(part * fromBytes * 8)));
      }
    }
    result.push_back(bitcast(bits, to.scalar));
  }
  return result;
}

Value* Emitter::pick(const Values& values, Value* index) {
  if (index->isConstant()) return values[std::min<uint64_t>(index->bits[0], values.size() - 1)];
  Value* result = values.back();
  for (size_t i = values.size() - 1; i-- > 0;) {
    result = select(binary(Op::Eq, index, static_cast<int64_t>(i)), values[i], result);
  }
  return result;
}

Values Emitter::choose(Value* condition, const BlockBody& a, const BlockBody& b) {
  if (condition->isConstant()) return condition->is(0) ? b() : a();
  const ir::Instruction& attempt = ifElse(condition, a, b);
  if (!canSpeculate(*attempt.blocks[0]) || !canSpeculate(*attempt.blocks[1])) return attempt.resultValues();

  auto& instructions = block().instructions;
  const std::unique_ptr<ir::Instruction> branch = std::move(instructions.back());
  instructions.pop_back();
  for (const auto& side : branch->blocks) {
    for (auto& instruction : side->instructions) {
      if (instruction->op == Op::Yield) break;
      instruction->parent = &block();
      instructions.push_back(std::move(instruction));
    }
  }
  Values results;
  for (size_t i = 0; i < branch->results.size(); ++i) {
    Value* whenTrue = branch->blocks[0]->yield().operands[i];
    Value* whenFalse = branch->blocks[1]->yield().operands[i];
    if (whenFalse == boolean(false)) {
      results.push_back(binary(Op::And, condition, whenTrue));
    } else if (whenTrue == boolean(true)) {
      results.push_back(binary(Op::Or, condition, whenFalse));
    } else {
      results.push_back(select(condition, whenTrue, whenFalse));
    }
  }
  return results;
}

void Emitter::when(Value* condition, const std::function<void()>& body) {
  ifElse(condition,
         [&] {
           body();
           return Values{};
         },
         {});
}

void Emitter::countedLoop(Value* begin, Value* end, Value* step, const std::function<void(Value*)>& body) {
  loop({begin}, [&](const Values& counter) {
    breakIf(negate(binary(Op::SLt, counter[0], end)), {});
    body(counter[0]);
    return Values{binary(Op::Add, counter[0], step, ir::kNoSignedWrap)};
  });
}

Values Emitter::call(std::string symbol, Values arguments, const std::vector<ir::Type>& results) {
  ++emittedCount_;

  return append(Op::Call, std::move(arguments), results, ir::CallAttrs{std::move(symbol)}).resultValues();
}

Place Emitter::allocate(uint64_t size, unsigned alignment, std::string name) {
  Value* address = variable(std::max<uint64_t>(size, 1), alignment);
  address->name = std::move(name);
  return {address};
}

Value* Emitter::addressOf(const Place& place) {
  return place.offset == 0 ? place.base : binary(Op::PtrAdd, place.base, place.offset);
}

Place Emitter::element(Place place, Value* index, int64_t elementBytes) {
  if (index->isConstant()) {
    place.offset = static_cast<int64_t>(static_cast<uint64_t>(place.offset) + index->bits[0] * elementBytes);
    return place;
  }
  Value* bytes = elementBytes == 1 ? index : binary(Op::Mul, index, elementBytes);
  place.base = binary(Op::PtrAdd, place.base, bytes);
  return place;
}

ir::AccessAttrs Emitter::accessAttrs(const Place& place) const {
  return {.isVolatile = place.isVolatile, .isImage = settings_.globalsAreImages && place.space() == ir::Space::Global};
}

Value* Emitter::read(const Place& place, Scalar scalar) {
  return load(scalar, place.base, integer(Scalar::I64, place.offset), accessAttrs(place));
}

Values Emitter::read(const Place& place, Number type) {
  Values values;
  for (unsigned i = 0; i < type.count; ++i) values.push_back(read(place.at(i * type.elementBytes()), type.scalar));
  return values;
}

void Emitter::write(const Place& place, Value* value) {
  ++emittedCount_;
  store(value, place.base, integer(Scalar::I64, place.offset), accessAttrs(place));
}

void Emitter::write(const Place& place, const Values& values) {
  int64_t offset = 0;
  for (Value* value : values) {
    write(place.at(offset), value);
    offset += ir::bytesOf(value->type.scalar);
  }
}

Value* Emitter::atomic(ir::AtomicOp op, const Place& place, Value* value, Value* expected) {
  if (expected == nullptr) expected = zero(value->type.scalar);
  return emit(Op::Atomic, value->type, {place.base, integer(Scalar::I64, place.offset), boolean(true), value, expected},
              ir::AtomicAttrs{op});
}

}  // namespace cl2cm::frontend
