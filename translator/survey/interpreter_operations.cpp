// The interpreter's inputs, memory accesses and arithmetic.
#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <utility>

#include "translator/ir/constant_folding.h"
#include "translator/survey/interpreter.h"

namespace cl2cm::survey {

using namespace ir;

namespace {

constexpr Inputs kIds = ~Inputs{0} << kIdBit;
constexpr uint64_t kMaxPrivateBytes = 1 << 30;

uint64_t updated(AtomicOp op, Scalar type, uint64_t old, uint64_t value, uint64_t expected) {
  if (op == AtomicOp::Exchange) return value;
  if (op == AtomicOp::CompareExchange) return old == expected ? value : old;
  return foldElement(op == AtomicOp::Sub ? Op::Sub : combinerOf(op).value(), type, type, std::array{old, value});
}

// The words for an operation whose result OpenCL does not define, or null.
const char* whyUndefined(const Instruction& in, std::span<const uint64_t> x) {
  if (hasTrait(in.op, kDivision)) return x[1] == 0 ? "divides by zero" : nullptr;
  const double number = std::trunc(toDouble(x[0], in.operands[0]->type.scalar));
  const double limit = std::ldexp(1, static_cast<int>(bitsOf(in.result()->type.scalar)));
  const bool fits = in.op == Op::FToU ? number >= 0 && number < limit : number >= -limit / 2 && number < limit / 2;
  return fits ? nullptr : "converts a float that its integer type cannot hold";
}

}  // namespace

uint64_t Interpreter::garbage(Scalar type) const {
  return static_cast<uint8_t>(choices_.garbage) * (~uint64_t{0} / 255) & maskOf(type);
}

uint64_t Interpreter::answer(const QueryAttrs& query, uint32_t lane) const {
  const uint64_t position = positions_[lane][query.dimension];
  switch (query.what) {
    case Query::GlobalId: return position + launch_.globalOffset[query.dimension];
    case Query::LocalId: return position % launch_.localSize[query.dimension];
    case Query::GroupId: return position / launch_.localSize[query.dimension];
    case Query::SubGroupId: return lane / subGroupSize_;
    case Query::SubGroupLocalId: return lane % subGroupSize_;
    case Query::SubGroupSize: return std::min(subGroupSize_, laneCount_ - lane / subGroupSize_ * subGroupSize_);
    default: return uniformAnswer(query, kernel_, launch_).value();
  }
}

uint64_t Interpreter::addressOf(const Instruction& in, const Lanes& lanes) {
  if (in.op == Op::Buffer) return arguments_[in.as<BufferAttrs>().argument];
  const GlobalVariable* global = in.op == Op::Global ? &symbols_.global(in) : nullptr;
  const void* key = global != nullptr ? static_cast<const void*>(global) : in.op == Op::Variable ? &in : nullptr;
  uint64_t& address = addresses_[key];
  if (address == 0) {
    MemoryObject object{"the printf buffer", Space::Global, 0, "", true};
    if (global != nullptr) {
      object = {global->sourceName, global->space, global->size, {global->bytes.begin(), global->bytes.end()}};
      object.isWatched = global->space == Space::Local;
      object.bytes.resize(object.size, object.isWatched ? choices_.garbage : '\0');
    } else if (in.op == Op::Variable) {
      object = {in.result()->name.empty() ? "a temporary" : in.result()->name};
      object.size = in.as<VariableAttrs>().bytes;
      if (object.size * laneCount_ > kMaxPrivateBytes) throw Violation{"has a private array that is too large"};
      object.bytes.resize(object.size * laneCount_);
    }
    address = memory_.add(std::move(object));
  }
  if (in.op == Op::Variable) {
    MemoryObject& variable = memory_.objectAt(address);
    variable.origins.clear();
    for (const uint32_t lane : lanes)
      std::memset(&variable.bytes[lane * variable.size], choices_.garbage, variable.size);
  }
  return address;
}

void Interpreter::input(const Instruction& in, const Lanes& lanes) {
  Column& result = column(in.result());
  if (in.op == Op::Query) {
    const auto& query = in.as<QueryAttrs>();
    for (const uint32_t lane : lanes) result.bits[lane] = answer(query, lane);
    result.origin = uniformAnswer(query, kernel_, launch_) ? 0 : Inputs{1} << (kIdBit + query.dimension);
  } else if (in.op == Op::ImageInfo) {
    const ImageField field = in.as<ImageAttrs>().field;
    const Column& image = column(in.operands[0]);
    for (const uint32_t lane : lanes) {
      const uint64_t index = image.bits[lane];
      result.bits[lane] = field == ImageField::Data ? arguments_.at(index) : imageField(field, launch_.args.at(index));
    }
  } else if (in.op == Op::Arg) {
    std::ranges::fill(result.bits, argumentBits(in, kernel_, launch_));
    result.origin = slots_.contains(&in) ? slots_[&in] : 0;
  } else {
    std::ranges::fill(result.bits, addressOf(in, lanes));
  }
}

void Interpreter::access(const Instruction& in, const Lanes& lanes) {
  const Scalar type = in.dataType().scalar;
  const unsigned size = bytesOf(type);
  const Column& base = column(in.operands[kBaseOperand]);
  const Column& offset = column(in.operands[kOffsetOperand]);
  const Column& mask = column(in.operands[kMaskOperand]);
  const Scalar offsetType = in.operands[kOffsetOperand]->type.scalar;
  const Column* value = in.op != Op::Load ? &column(in.operands[kValueOperand]) : nullptr;
  const Column* expected = in.op == Op::Atomic ? &column(in.operands.back()) : nullptr;
  Column* result = in.op != Op::Store ? &column(in.result()) : nullptr;
  const Inputs place = base.origin | offset.origin;
  if (libraryDepth_ == 0) roles_.addresses |= place;
  bool isFirst = true;
  try {
    for (const uint32_t lane : lanes) {
      if (mask.bits[lane] == 0) continue;
      const uint64_t address = WatchedMemory::advance(base.bits[lane], signExtend(offset.bits[lane], offsetType));
      const WatchedMemory::Target target = memory_.locate(address, size, lane);
      MemoryObject& object = *target.object;
      const auto item = static_cast<uint32_t>(batch_ * laneCount_ + lane + 1);
      uint64_t old = 0;
      if (result != nullptr) std::memcpy(&old, target.bytes, size);
      if (std::exchange(isFirst, false)) {
        if (value != nullptr && object.space != Space::Global) object.originAt(target.offset) |= value->origin;
        if (result != nullptr) result->origin = object.input | object.originAt(target.offset);
      }
      if (object.isUntyped && target.offset % size != 0) throw Violation{"makes a misaligned access to " + object.name};
      if (in.op == Op::Load && !memory_.noteRead(target, size, item)) {
        takeLiberty("reads a part of " + object.name + " that nothing has written", place | control_);
      } else if (in.op == Op::Store) {
        memory_.write(target, size, value->bits[lane], item, false);
      } else if (in.op == Op::Atomic) {
        const AtomicOp op = in.as<AtomicAttrs>().operation;
        memory_.write(target, size, updated(op, type, old, value->bits[lane], expected->bits[lane]), item, true);
        if (object.isWatched && liberty_.what.empty())
          takeLiberty("updates " + object.name + " atomically in any order", 0);
      }
      if (result != nullptr) result->bits[lane] = old;
    }
  } catch (Violation& fault) {
    fault.blamed |= place;
    throw;
  }
}

void Interpreter::permute(const Instruction& in, const Lanes& lanes) {
  const Column& values = column(in.operands[0]);
  Column& result = column(in.result());
  result.origin = values.origin;
  if (in.op == Op::Vote) {
    std::vector<uint32_t> sums(laneCount_);
    for (const uint32_t lane : lanes) sums[lane / subGroupSize_] += values.bits[lane];
    for (const uint32_t lane : lanes) result.bits[lane] = sums[lane / subGroupSize_];
    return;
  }
  std::vector<bool> isActive(laneCount_ + subGroupSize_);
  for (const uint32_t lane : lanes) isActive[lane] = true;
  const Column& wanted = column(in.operands[1]);
  for (const uint32_t lane : lanes) {
    const uint64_t source = lane / subGroupSize_ * subGroupSize_ + wanted.bits[lane] % subGroupSize_;
    result.bits[lane] = isActive[source] ? values.bits[source] : garbage(in.result()->type.scalar);
  }
}

void Interpreter::noteRoles(const Instruction& in) {
  const Inputs origins[] = {column(in.operands[0]).origin, column(in.operands[1]).origin};
  if (hasTrait(in.op, kDivision)) roles_.divisors |= origins[1];
  if (in.op == Op::Sub && (origins[1] & kIds) == 0) roles_.subtracted |= origins[1];
  for (int side = 0; side < 2; ++side) {
    const Inputs fixed = origins[side];
    const Inputs ids = origins[1 - side] & kIds;
    if ((fixed & kIds) != 0) continue;
    const bool isCounter = origins[1 - side] == 0 && !in.operands[1 - side]->isConstant();
    if (in.op == Op::Mul && (ids != 0 || isCounter)) roles_.pitches |= fixed;
    if (!hasTrait(in.op, kOrdering | kExtreme) || ids == 0) continue;
    (std::has_single_bit(ids) ? roles_.bounds[std::countr_zero(ids) - kIdBit] : roles_.totals) |= fixed;
  }
}

void Interpreter::compute(const Instruction& in, const Lanes& lanes) {
  const size_t count = in.operands.size();
  const uint64_t* operands[3] = {};
  Column& result = column(in.result());
  result.origin = 0;
  for (size_t i = 0; i < count; ++i) {
    const Column& operand = column(in.operands[i]);
    operands[i] = operand.bits.data();
    result.origin |= operand.origin;
  }
  if (in.op == Op::PtrAdd) {
    for (const uint32_t lane : lanes) result.bits[lane] = WatchedMemory::advance(operands[0][lane], operands[1][lane]);
    return;
  }
  const Scalar type = in.result()->type.scalar;
  const Scalar input = in.operands.back()->type.scalar;
  if (in.op == Op::Bitcast && input == Scalar::GenericPointer && isPointer(type)) {
    for (const uint32_t lane : lanes) {
      const uint64_t address = operands[0][lane];
      const Space space = address == 0 ? Space::Global : memory_.objectAt(address).space;
      result.bits[lane] = (space == Space::Constant ? Space::Global : space) == spaceOf(type) ? address : 0;
    }
    return;
  }
  const bool isUsers = libraryDepth_ == 0;
  if (isUsers && count == 2 && isInteger(input)) noteRoles(in);
  const bool mayBeUndefined = isUsers && (hasTrait(in.op, kDivision) || in.op == Op::FToS || in.op == Op::FToU);
  const bool shakes = isUsers && choices_.shake != 0 && isFloat(type) && hasTrait(in.op, kOnFloats);
  uint64_t x[3] = {};
  for (const uint32_t lane : lanes) {
    for (size_t i = 0; i < count; ++i) x[i] = operands[i][lane];
    uint64_t bits = foldElement(in.op, type, input, x);
    if (const char* why = mayBeUndefined ? whyUndefined(in, x) : nullptr) {
      takeLiberty(why, column(in.operands.back()).origin);
      bits = garbage(type);
    }
    result.bits[lane] = shakes ? shakenOperation(in, x, bits) : bits;
  }
}

uint64_t Interpreter::shaken(uint64_t bits, Scalar type, int ulp) {
  if (!isFloat(type)) return bits;
  const double number = toDouble(bits, type);
  // Whole numbers are exact everywhere, as exp(0) is.
  if (!std::isfinite(number) || number == std::trunc(number) || (bits & (maskOf(type) >> 1)) <= uint64_t(ulp))
    return bits;
  return random_() / 2 % 2 != 0 ? bits + ulp : bits - ulp;
}

// A compiler may fuse any product with a sum, and division and roots need not be correctly rounded.
uint64_t Interpreter::shakenOperation(const Instruction& in, std::span<const uint64_t> operands, uint64_t bits) {
  const Scalar type = in.result()->type.scalar;
  const auto number = [&](uint64_t of) { return toDouble(of, type); };
  const double a = number(operands[0]);
  const double b = number(operands[1]);
  const auto isExactProduct = [](double x, double y, double product) { return std::fma(x, y, -product) == 0; };
  const auto offByOne = [&](uint64_t near) {
    return std::isnormal(number(near)) ? near + random_() / 2 % 3 - 1 : near;
  };
  switch (in.op) {
    case Op::FMul: return isExactProduct(a, b, number(bits)) ? bits : offByOne(bits);
    case Op::FDiv: return isExactProduct(number(bits), b, a) ? bits : offByOne(offByOne(bits));
    case Op::Sqrt: return isExactProduct(number(bits), number(bits), a) ? bits : offByOne(offByOne(bits));
    case Op::FAdd:
    case Op::FSub: return in.isRelaxed() && number(bits) != (in.op == Op::FAdd ? a + b : a - b) ? offByOne(bits) : bits;
    case Op::Mad: {
      const uint64_t product = foldElement(Op::FMul, type, type, operands.first(2));
      if (isExactProduct(a, b, number(product))) return bits;
      return foldElement(Op::FAdd, type, type, std::array{offByOne(product), operands[2]});
    }
    default: return bits;
  }
}

}  // namespace cl2cm::survey
