#include "translator/cm/lower_accesses.h"

#include <algorithm>
#include <bit>
#include <numeric>

#include "translator/cm/editor.h"
#include "translator/cm/linear_form.h"
#include "translator/cm/residues.h"

namespace cl2cm::cm {
namespace {

using ir::Instruction;
using ir::Op;
using ir::Scalar;
using ir::Value;

// How far the rewriting of an offset follows its operands.
constexpr unsigned kMaxDepth = 8;
// Reading part of a row takes registers for twice its size.
constexpr unsigned kWidestPartialRow = 128;

bool isBlock(const Instruction& access) { return access.op == Op::LoadBlock || access.op == Op::StoreBlock; }

class AccessLowering {
 public:
  AccessLowering(const LoweredKernel& kernel, ir::Function& function)
      : kernel_(kernel), editor_(function), residues_(function) {}

  void run() {
    editor_.run([&](Instruction& instruction) { return instruction.isAccess() && lower(instruction); });
  }

 private:
  bool lower(Instruction& access) {
    const Place place = kernel_.placeOf(access.operands[ir::kBaseOperand]);
    const unsigned size = ir::bytesOf(access.dataType().scalar);
    Value*& offset = access.operands[ir::kOffsetOperand];
    offset = editor_.combine(Op::Add, narrow(offset, 0), startOf(access.operands[ir::kBaseOperand], place));
    if (isBlock(access)) {
      access.operands.back() = narrow(access.operands.back(), 0);
      if (!staysBlock(access, place)) turnIntoGather(access);
    }
    const bool gathers = access.op == Op::Load || access.op == Op::LoadFields;
    if (gathers && place.isSurface()) access.operands[ir::kMaskOperand] = editor_.boolean(true);
    if (access.op == Op::LoadFields || access.op == Op::StoreFields) return false;
    if (isBlock(access) && place.kind != Place::Kind::Registers) return false;
    if (!isBlock(access)) offset = editor_.broadcast(offset, access.dataType());

    unsigned piece = place.kind == Place::Kind::Registers ? size : std::min(size, 4U);
    if (!place.isSurface() && access.op != Op::Atomic) piece = std::min(piece, residues_.alignment(offset));
    if (piece != size && access.op != Op::Atomic) return split(access, place, piece);
    offset = addressFor(access, place, offset, piece);
    if (isBlock(access)) countRows(access, place);
    return false;
  }

  // Surfaces are smaller than 4 GB, so the low half of an offset is enough.
  Value* narrow(Value* value, unsigned depth) {
    const ir::Type type = value->type.with(Scalar::I32);
    if (value->type == type) return value;
    if (value->isConstant()) return editor_.function().constant(type, value->bits);
    if (value->def != nullptr && depth < kMaxDepth) {
      const Op op = value->def->op;
      if (op == Op::SExt || op == Op::ZExt) return editor_.resize(value->operand(0), Scalar::I32, op == Op::SExt);
      if (op == Op::Broadcast) return editor_.broadcast(narrow(value->operand(0), depth + 1), type);
      const bool smallShift = op == Op::Shl && value->operand(1)->isSplat() && value->operand(1)->bits[0] < 32;
      if (op == Op::Add || op == Op::Sub || op == Op::Mul || smallShift) {
        Value* left = narrow(value->operand(0), depth + 1);
        return editor_.binary(op, left, narrow(value->operand(1), depth + 1));
      }
    }
    return editor_.resize(value, Scalar::I32, true);
  }

  Value* startOf(const Value* object, const Place& place) {
    const auto input = [&](std::string_view which, int64_t index) {
      return editor_.emit(Op::Arg, Scalar::I32, {}, {.index = index, .symbol = std::string(which)});
    };
    Value* start = editor_.integer(Scalar::I32, place.offset);
    if (place.kind == Place::Kind::Scratch) return editor_.binary(Op::Add, input(kScratchBaseInput, 0), start);
    const int64_t arg = object->def->attrs.index;
    const bool shared = place.kind == Place::Kind::Buffer && kernel_.sharesSurface(static_cast<uint32_t>(arg));
    return shared ? input(kBufferOffsetInput, arg) : start;
  }

  // The edge version should be short rather than fast.
  bool suitsPartialBlock(const Instruction& access) const {
    const unsigned rowBytes = access.dataType().cols * ir::bytesOf(access.dataType().scalar);
    const bool isWritable = rowBytes % kOwordBytes == 0 && ir::bytesOf(access.dataType().scalar) <= 4;
    return !kernel_.isEdge(editor_.function()) && rowBytes >= kOwordBytes && rowBytes <= kWidestPartialRow &&
           (access.op == Op::LoadBlock || isWritable);
  }

  bool staysBlock(const Instruction& access, const Place& place) {
    const ir::Type data = access.dataType();
    const unsigned size = ir::bytesOf(data.scalar);
    if (data.isScalar()) return false;
    if (place.isSurface() && access.isMasked()) return suitsPartialBlock(access);
    if (place.isSurface()) return data.cols > 1 || access.has(ir::kImageAccess);
    if (data.rows > 1 && !access.operands.back()->is(int64_t{data.cols} * size)) return false;
    const unsigned alignment = residues_.alignment(access.operands[ir::kOffsetOperand]);
    if (place.kind == Place::Kind::Slm) {
      return !access.isMasked() && alignment == kOwordBytes && data.count() * size % kOwordBytes == 0;
    }
    // A masked row of a private variable is one element of every lane, so it lies wholly inside or outside.
    const bool isPrivate = access.operands[ir::kBaseOperand]->isOp(Op::Variable);
    return (isPrivate || !access.isMasked()) && data.count() * size <= place.size && alignment >= size;
  }

  Value* ramp(ir::Type type, uint64_t step) {
    std::vector<uint64_t> elements(type.count());
    for (size_t i = 0; i < elements.size(); ++i) elements[i] = i * step;
    return editor_.function().constant(type, std::move(elements));
  }

  void turnIntoGather(Instruction& access) {
    const ir::Type data = access.dataType();
    Value*& offset = access.operands[ir::kOffsetOperand];
    Value* rows = editor_.combine(Op::Mul, ramp({Scalar::I32, data.rows, 1}, 1), access.operands.back());
    Value* columns = ramp({Scalar::I32, 1, data.cols}, ir::bytesOf(data.scalar));
    offset = rows->isConstant() ? editor_.combine(Op::Add, offset, editor_.combine(Op::Add, rows, columns))
                                : editor_.combine(Op::Add, editor_.combine(Op::Add, offset, rows), columns);
    access.operands.pop_back();
    access.op = access.op == Op::LoadBlock ? Op::Load : Op::Store;
  }

  // Divides a multiple of `size`, by undoing its multiplication where that can be seen.
  Value* divide(Value* value, unsigned size, unsigned depth) {
    const int shift = std::countr_zero(size);
    if (size == 1) return value;
    if (value->isConstant()) {
      std::vector<uint64_t> elements = value->bits;
      for (uint64_t& each : elements) each = static_cast<uint64_t>(ir::signExtend(each, Scalar::I32) >> shift);
      return editor_.function().constant(value->type, std::move(elements));
    }
    if (value->isOp(Op::Broadcast)) return editor_.broadcast(divide(value->operand(0), size, depth), value->type);
    if (value->def != nullptr && value->def->operands.size() == 2 && depth < kMaxDepth) {
      const Op op = value->def->op;
      Value* a = value->operand(0);
      Value* b = value->operand(1);
      if (op == Op::Shl && b->isSplat() && b->asSigned() >= shift) return editor_.binary(op, a, b->asSigned() - shift);
      if (op == Op::Mul && residues_.alignment(b) >= size) return editor_.binary(op, a, divide(b, size, depth + 1));
      if ((op == Op::Add || op == Op::Sub) && residues_.alignment(a) >= size && residues_.alignment(b) >= size) {
        Value* left = divide(a, size, depth + 1);
        return editor_.binary(op, left, divide(b, size, depth + 1));
      }
    }
    return editor_.binary(Op::AShr, value, shift);
  }

  Value* addressFor(const Instruction& access, const Place& place, Value* offset, unsigned size) {
    if (place.isSurface()) return offset;
    Value* index = divide(offset, size, 0);
    if (place.kind == Place::Kind::Slm) return index;
    // An idle lane may hold any index, and a select outside its vector is an error.
    const uint64_t last = place.size / size - (isBlock(access) ? access.dataType().count() : 1);
    if (!index->isConstant()) {
      return access.isMasked() ? editor_.binary(Op::UMin, index, static_cast<int64_t>(last)) : index;
    }
    std::vector<uint64_t> elements = index->bits;
    for (uint64_t& each : elements) each = std::min(each, last);
    return editor_.function().constant(index->type, std::move(elements));
  }

  // The quotient of an index that is plainly a multiple of `count`, or null.
  Value* rowOf(Value* index, int64_t count, unsigned depth) {
    if (index->isSplat())
      return index->asSigned() % count == 0 ? editor_.integer(index->type, index->asSigned() / count) : nullptr;
    if (const auto scaling = asScaling(index)) {
      const auto [operand, factor] = *scaling;
      if (factor % count == 0) return editor_.binary(Op::Mul, operand, factor / count);
      const int64_t common = std::gcd(factor, count);
      Value* rest = common > 1 ? rowOf(operand, count / common, depth) : nullptr;
      return rest != nullptr ? editor_.binary(Op::Mul, rest, factor / common) : nullptr;
    }
    if (depth == kMaxDepth || (!index->isOp(Op::Add) && !index->isOp(Op::UMin))) return nullptr;
    Value* left = rowOf(index->operand(0), count, depth + 1);
    Value* right = rowOf(index->operand(1), count, depth + 1);
    return left != nullptr && right != nullptr ? editor_.binary(index->def->op, left, right) : nullptr;
  }

  void countRows(Instruction& access, const Place& place) {
    if (access.dataType().count() != place.rowElements || access.dataType().scalar != place.element) return;
    if (Value* row = rowOf(access.operands[ir::kOffsetOperand], place.rowElements, 0)) {
      access.operands[ir::kOffsetOperand] = row;
      access.attrs.index = 1;
    }
  }

  // Moves each element as several smaller integers.
  bool split(const Instruction& access, const Place& place, unsigned piece) {
    const ir::Type data = access.dataType();
    const unsigned size = ir::bytesOf(data.scalar);
    const Scalar whole = ir::integerOfBytes(size);
    const Scalar part = ir::integerOfBytes(piece);
    const bool isStore = access.op == Op::Store;
    Value* bits = isStore ? access.operands[ir::kValueOperand] : editor_.integer(data.with(whole), 0);
    if (isStore && ir::isFloat(data.scalar)) bits = editor_.convert(Op::Bitcast, bits, whole);
    for (int64_t at = 0; at < size; at += piece) {
      ir::Values operands = access.operands;
      Value*& offset = operands[ir::kOffsetOperand];
      offset = addressFor(access, place, editor_.binary(Op::Add, offset, at), piece);
      if (isStore) operands[ir::kValueOperand] = editor_.resize(editor_.binary(Op::LShr, bits, at * 8), part, false);
      if (Value* loaded = editor_.access(access.op, data.with(part), std::move(operands), access.attrs)) {
        bits = editor_.binary(Op::Or, bits, editor_.binary(Op::Shl, editor_.resize(loaded, whole, false), at * 8));
      }
    }
    return isStore ||
           editor_.replace(access.result(),
                           ir::isFloat(data.scalar) ? editor_.convert(Op::Bitcast, bits, data.scalar) : bits);
  }

  const LoweredKernel& kernel_;
  Editor editor_;
  Residues residues_;
};

}  // namespace

void lowerAccesses(const LoweredKernel& kernel, ir::Function& function) { AccessLowering(kernel, function).run(); }

}  // namespace cl2cm::cm
