#include <algorithm>
#include <bit>
#include <numeric>

#include "translator/cm/lowering/lowering.h"
#include "translator/passes/flat_memory.h"
#include "translator/passes/rewriter.h"

namespace cl2cm::cm {

using namespace ir;

namespace {

// How far the rewriting of an offset follows its operands.
constexpr unsigned kMaxDepth = 8;
// Reading part of a row takes registers for twice its size.
constexpr unsigned kWidestPartialRow = 128;

constexpr int64_t kMaxMergedRows = 16;

// An access as it is being changed.
struct Draft {
  Op op;
  Type data;
  Values operands;
  Placement place;

  bool isBlock() const { return hasTrait(op, kBlock); }
  bool isMasked() const { return !operands[kMaskOperand]->is(1); }
  unsigned elementBytes() const { return bytesOf(data.scalar); }
};

class AccessLowering : public passes::Rewriter {
 public:
  AccessLowering(const PassContext& context, Function& function)
      : Rewriter(context.module, function), context_(context) {}

 private:
  void rewrite(const Instruction& old) override {
    if (!old.isAccess()) return copy(old);
    Draft access{old.op, old.dataType(), map(old.operands), placementOf(context_.module, old)};
    const Placement& place = access.place;
    Value*& offset = access.operands[kOffsetOperand];
    const bool isFlat = passes::isFlat(old);
    if (!isFlat) offset = b.combine(Op::Add, offset, startOf(old.operands[kBaseOperand], place));
    if (access.op == Op::Store && place.kind == Placement::Kind::Registers && storeByRows(access, old.attrs)) return;
    if (access.isBlock() && !staysBlock(access, old)) turnIntoGather(access);
    const bool gathers = access.op == Op::Load || access.op == Op::ReadChannels;
    if (gathers && place.isSurface() && !isFlat) access.operands[kMaskOperand] = b.boolean(true);

    if (!hasTrait(access.op, kMessage) && (!access.isBlock() || place.kind == Placement::Kind::Registers)) {
      if (!access.isBlock()) offset = b.broadcast(offset, access.data);
      const unsigned size = access.elementBytes();
      unsigned piece = place.kind == Placement::Kind::Registers ? size : std::min(size, 4U);
      if (!place.isSurface() && access.op != Op::Atomic) piece = b.range(offset).alignment(piece);
      if (piece != size && access.op != Op::Atomic) return bind(old.results, moveInPieces(access, old.attrs, piece));
      offset = addressFor(access, offset, piece);
      if (access.isBlock()) countRows(access);
    }
    bind(old.results, b.access(access.op, access.data, std::move(access.operands), old.attrs));
  }

  Value* startOf(const Value* object, const Placement& place) {
    Value* start = b.integer(Scalar::I32, place.kind == Placement::Kind::Slm ? 0 : place.offset);
    if (place.kind == Placement::Kind::Scratch)
      return b.binary(Op::Add, b.emit(Op::ScratchStart, Scalar::I32, {}), start);
    const bool shared =
        object->isOp(Op::Buffer) && sharesSurface(context_.specialization, object->def->as<BufferAttrs>().argument);
    return shared ? b.emit(Op::BufferStart, Scalar::I32, {}, object->def->attrs) : start;
  }

  // The edge version should be short rather than fast. For dwords, a lane's offset costs less than a block's tests.
  bool suitsPartialBlock(const Draft& access) const {
    const unsigned rowBytes = access.data.cols * access.elementBytes();
    const bool isWritable = rowBytes % kOwordBytes == 0 && access.elementBytes() <= 4;
    if (access.op == Op::StoreBlock && isWritable && asCountedMask(access.operands[kMaskOperand])) return true;
    const bool fits = rowBytes <= kWidestPartialRow || (access.elementBytes() == 4 && access.data.rows > 1);
    return b.function().role != Role::Edge && rowBytes >= kOwordBytes && fits &&
           (access.op == Op::LoadBlock || (isWritable && access.elementBytes() < 4));
  }

  bool staysBlock(const Draft& access, const Instruction& old) {
    const Type data = access.data;
    const unsigned size = access.elementBytes();
    if (data.isScalar()) return false;
    if (access.place.isSurface())
      return access.isMasked() ? suitsPartialBlock(access) : data.cols > 1 || old.access().isImage;
    if (data.rows > 1 && !access.operands.back()->is(int64_t{data.cols} * size)) return false;
    const unsigned alignment = b.range(access.operands[kOffsetOperand]).alignment(kOwordBytes);
    if (access.place.kind == Placement::Kind::Slm)
      return !access.isMasked() && alignment == kOwordBytes && data.count() * size % kOwordBytes == 0;
    // A masked row of a private variable is one element of every lane, so it lies wholly inside or outside.
    const bool isPrivate = old.space() == Space::Private;
    return (isPrivate || !access.isMasked()) && data.count() * size <= access.place.size && alignment >= size;
  }

  void turnIntoGather(Draft& access) {
    Value*& offset = access.operands[kOffsetOperand];
    Value* rows = b.combine(Op::Mul, b.ramp({Scalar::I32, access.data.rows, 1}), access.operands.back());
    Value* columns = b.ramp({Scalar::I32, 1, access.data.cols}, access.elementBytes());
    offset = rows->isConstant() ? b.combine(Op::Add, offset, b.combine(Op::Add, rows, columns))
                                : b.combine(Op::Add, b.combine(Op::Add, offset, rows), columns);
    access.operands.pop_back();
    access.op = access.op == Op::LoadBlock ? Op::Load : Op::Store;
  }

  // The quotient of a multiple of the divisor, by undoing its multiplication. Where that cannot be seen it shifts, if
  // it may, and otherwise gives null.
  Value* divide(Value* value, int64_t divisor, bool mayShift, unsigned depth = 0) {
    if (divisor == 1) return value;
    const auto part = [&](Value* operand, int64_t by) -> Value* {
      const bool isMultiple = mayShift && b.range(operand).alignment(by) == by;
      return depth < kMaxDepth ? divide(operand, by, isMultiple, depth + 1) : nullptr;
    };
    if (value->isConstant()) {
      if (b.binary(Op::SRem, value, divisor)->is(0)) return b.binary(Op::SDiv, value, divisor);
    } else if (value->isOp(Op::Broadcast)) {
      if (Value* source = divide(value->operand(0), divisor, mayShift, depth)) return b.broadcast(source, value->type);
    } else if (const auto scaling = analysis::asScaling(value)) {
      const int64_t common = std::gcd(scaling->second, divisor);
      if (Value* rest = common > 1 ? part(scaling->first, divisor / common) : nullptr)
        return b.binary(Op::Mul, rest, scaling->second / common);
    } else if (value->isOp(Op::Mul)) {
      if (Value* right = part(value->operand(1), divisor)) return b.binary(Op::Mul, value->operand(0), right);
    } else if (value->isOp(Op::Add) || value->isOp(Op::Sub) || (value->isOp(Op::UMin) && !mayShift)) {
      Value* left = part(value->operand(0), divisor);
      if (Value* right = left != nullptr ? part(value->operand(1), divisor) : nullptr)
        return b.binary(value->def->op, left, right);
    }
    return mayShift ? b.binary(Op::AShr, value, std::countr_zero(static_cast<uint64_t>(divisor))) : nullptr;
  }

  Value* addressFor(const Draft& access, Value* offset, unsigned size) {
    if (access.place.isSurface()) return offset;
    Value* index = divide(offset, size, true);
    if (access.place.kind == Placement::Kind::Slm) return index;
    // An idle lane may hold any index, and a select outside its vector is an error.
    const int64_t last = access.place.size / size - (access.isBlock() ? access.data.count() : 1);
    return index->isConstant() || access.isMasked() ? b.binary(Op::UMin, index, last) : index;
  }

  // Registers take a scattered store one lane at a time. Where each lane keeps to its own column of a few rows, it
  // costs less to merge the value into every row.
  bool storeByRows(const Draft& access, const Attributes& attrs) {
    const Value* offset = access.operands[kOffsetOperand];
    const int64_t count = access.data.count();
    const int64_t rowBytes = count * access.elementBytes();
    if (count == 1 || access.place.size > kMaxMergedRows * rowBytes || !offset->isOp(Op::Add) ||
        !offset->operand(1)->isConstant() || b.range(offset->operand(0)).alignment(rowBytes) != rowBytes)
      return false;
    const auto first = static_cast<int32_t>(offset->operand(1)->element(0));
    for (int64_t lane = 0; lane < count; ++lane) {
      if (first % rowBytes != 0 ||
          static_cast<int32_t>(offset->operand(1)->element(lane)) != first + lane * access.elementBytes())
        return false;
    }
    for (int64_t row = 0; row < access.place.size / rowBytes; ++row) {
      Draft part = access;
      part.op = Op::StoreBlock;
      part.operands[kOffsetOperand] = b.integer(Scalar::I32, row * count);
      Value*& mask = part.operands[kMaskOperand];
      mask = b.combine(Op::And, mask, b.binary(Op::Eq, offset->operand(0), row * rowBytes - first));
      part.operands.push_back(b.integer(Scalar::I32, 0));
      countRows(part);
      b.access(part.op, part.data, std::move(part.operands), attrs);
    }
    return true;
  }

  void countRows(Draft& access) {
    if (access.data.count() != access.place.rowElements || access.data.scalar != access.place.element) return;
    if (Value* row = divide(access.operands[kOffsetOperand], access.place.rowElements, false)) {
      access.operands[kOffsetOperand] = row;
      access.op = access.op == Op::LoadBlock ? Op::LoadRow : Op::StoreRow;
    }
  }

  // Moves each element as several smaller integers.
  Values moveInPieces(const Draft& access, const Attributes& attrs, unsigned piece) {
    const Type data = access.data;
    const Scalar whole = integerOfBytes(access.elementBytes());
    const Scalar part = integerOfBytes(piece);
    const bool isStore = access.op == Op::Store;
    Value* bits = isStore ? access.operands[kValueOperand] : b.integer(data.with(whole), 0);
    if (isStore && isFloat(data.scalar)) bits = b.convert(Op::Bitcast, bits, whole);
    for (int64_t at = 0; at < access.elementBytes(); at += piece) {
      Values operands = access.operands;
      operands[kOffsetOperand] = addressFor(access, b.binary(Op::Add, operands[kOffsetOperand], at), piece);
      if (isStore) operands[kValueOperand] = b.resize(b.binary(Op::LShr, bits, at * 8), part, false);
      for (Value* loaded : b.access(access.op, data.with(part), std::move(operands), attrs))
        bits = b.binary(Op::Or, bits, b.binary(Op::Shl, b.resize(loaded, whole, false), at * 8));
    }
    return isStore ? Values{} : Values{isFloat(data.scalar) ? b.convert(Op::Bitcast, bits, data.scalar) : bits};
  }

  const PassContext& context_;
};

}  // namespace

void lowerAccesses(const PassContext& context, Function& function) { AccessLowering(context, function).run(); }

}  // namespace cl2cm::cm
