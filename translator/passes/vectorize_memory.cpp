// The vectoriser's loads, stores and atomics.
#include <algorithm>

#include "translator/passes/expressions.h"
#include "translator/passes/vectorizer.h"

namespace cl2cm::passes {

using namespace ir;
using analysis::kUniform;
using analysis::Stride;

namespace {

std::string describe(const BlockAccess& block, const char* verb) {
  std::string text = std::string("one block ") + verb + " of " + std::to_string(block.type.rows) + "x" +
                     std::to_string(block.type.cols) + " elements";
  return block.members.size() > 1
             ? text + " serves " + std::to_string(block.members.size()) + " accesses, each a region of it"
             : text;
}

const std::vector<int32_t>& cellsOf(const BlockAccess& block, const Instruction& access) {
  return std::ranges::find(block.members, &access, &BlockAccess::Member::access)->cells;
}

std::pair<std::string, std::string> explainGather(Stride stride, int64_t elementBytes) {
  if (stride.kind == Stride::Kind::Irregular) {
    return {"the address depends on data or is not linear in the work-item",
            "an index of the form row * pitch + get_global_id(0) becomes a block"};
  }
  if (stride.isZero())
    return {"neighbouring work-items mostly share the address",
            "let one work-item do the access, or give each its own element"};
  if (!stride.isWithin(4.0 * static_cast<double>(elementBytes))) {
    return {"neighbouring work-items are far apart in memory",
            "let get_global_id(0) run along the row, or store each field in an array of its own"};
  }
  return {"the index is nearly linear, but has gaps or a clamp that no test per gang can rule out",
          "write whole pixels, and keep bounds in arguments rather than in memory"};
}

}  // namespace

void Vectorizer::rewriteAccess(const Instruction& old) {
  const Type lanes = gang_.typeOf(old.dataType().scalar, shapes_.ofAccess(old));
  if (const BlockAccess* block = blocks_.blockOf(old)) {
    if (block->perLane) return rewriteFields(old, *block, lanes);
    return old.op == Op::Load ? rewriteBlockLoad(old, *block, lanes) : rewriteBlockStore(old, *block, lanes);
  }
  if (old.op == Op::StorePacked) {
    Values operands = gatherOperands(old, lanes);
    operands[kOffsetOperand] = map(old.operands[kOffsetOperand]);
    return copyWith(old, std::move(operands), old.attrs);
  }
  if (lanes.isScalar()) {
    if (old.space() != Space::Private) remark(Remark::Kind::Uniform, "one scalar access serves the whole gang");
    return copy(old);
  }
  if (old.op != Op::Atomic || !combinesIntoOneAddress(old)) return rewriteGather(old, lanes);
  remark(Remark::Kind::Uniform, "the gang combines its values and makes one atomic update");
  const auto operation = old.as<AtomicAttrs>().operation;
  Values operands = map(old.operands);
  // As where one lane of a sub-group adds the sum of all.
  if (Value* active = b.broadcast(mask_, lanes); active->isConstant() && operands[kValueOperand]->type.isScalar() &&
                                                 !active->isSplat() && std::ranges::count(active->bits, 1U) == 1)
    return copy(old);
  Value* values = b.select(b.broadcast(mask_, lanes), b.broadcast(operands[kValueOperand], lanes),
                           b.function().constant(lanes, identityOf(operation, lanes.scalar)));
  operands[kValueOperand] = operands.back() =
      b.emit(Op::Reduce, lanes.scalar, {values}, ReduceAttrs{*combinerOf(operation)});
  copyWith(old, std::move(operands), old.attrs);
}

void Vectorizer::rewriteTap(const Instruction& old, const Tap& tap) {
  const Window& window = *tap.window;
  if (window.anchor == &old) {
    const auto build = [&](const analysis::Polynomial& form) { return materialize(b, form, Scalar::I32, mapper()); };
    const Window::Picture& picture = window.picture;
    const auto& [x, y] = picture.sides;
    loadedWindows_[&window] =
        b.emit(Op::LoadWindow, window.typeIn(gang_),
               {map(picture.base), build(picture.start), b.boolean(true), build(x.first.plus(window.low[0])),
                build(y.first.plus(window.low[1])), build(x.last.plus(1)), build(y.last.plus(1)), build(picture.pitch)},
               picture.attrs);
  }
  if (old.isAccess()) remark(Remark::Kind::Select, "a region of a block that is clamped to the picture");
  bind(old.result(), b.shuffle({loadedWindows_.at(&window)}, typeOf(old.result()), tap.cellsIn(gang_)));
}

bool Vectorizer::combinesIntoOneAddress(const Instruction& atomic) const {
  const std::optional<Op> combiner = combinerOf(atomic.as<AtomicAttrs>().operation);
  const bool isExtreme = combiner && hasTrait(*combiner, kExtreme);
  return (combiner == Op::Add || (isExtreme && atomic.dataType().scalar == Scalar::I32)) &&
         !uses_.contains(atomic.result()) && shapes_.of(atomic.operands[kBaseOperand]) == kUniform &&
         shapes_.of(atomic.operands[kOffsetOperand]) == kUniform;
}

Values Vectorizer::gatherOperands(const Instruction& old, Type lanes) {
  Values operands = map(old.operands);
  if (!operands[kBaseOperand]->type.isScalar()) operands[kBaseOperand] = b.broadcast(operands[kBaseOperand], lanes);
  operands[kMaskOperand] = mask_->is(1) ? b.boolean(true) : b.broadcast(mask_, lanes);
  for (size_t i = kOffsetOperand; i < operands.size(); ++i) {
    if (i != kMaskOperand) operands[i] = b.broadcast(operands[i], lanes);
  }
  return operands;
}

Attributes Vectorizer::gatherAttributes(const Instruction& old, Type data) {
  Attributes attrs = old.attrs;
  if (old.op == Op::Atomic) {
    remark(Remark::Kind::Gather, "an atomic update for each work-item",
           "combine updates first, in a variable or in local memory");
    return attrs;
  }
  const Stride stride = strides_.ofAddress(old);
  const int64_t size = bytesOf(data.scalar);
  const bool hasOneBase = shapes_.of(old.operands[kBaseOperand]) == kUniform && old.space() != Space::Private;
  if (hasOneBase && stride == Stride{Stride::Kind::Known, static_cast<double>(size)})
    std::get<AccessAttrs>(attrs).maybeContiguous = true;
  auto [reason, advice] = explainGather(stride, size);
  remark(Remark::Kind::Gather, (old.op == Op::Load ? "a gather: " : "a scatter: ") + reason, std::move(advice));
  return attrs;
}

void Vectorizer::rewriteGather(const Instruction& old, Type lanes) {
  if (old.results.empty()) {
    b.append(old.op, gatherOperands(old, lanes), {}, gatherAttributes(old, lanes));
  } else {
    bind(old.result(), b.emit(old.op, lanes, gatherOperands(old, lanes), gatherAttributes(old, lanes)));
  }
}

// Fields that fit a word travel as one.
void Vectorizer::rewriteFields(const Instruction& old, const BlockAccess& fields, Type lanes) {
  if (fields.anchor == &old) {
    const unsigned count = fields.type.cols;
    const unsigned bits = bitsOf(lanes.scalar);
    const bool isWord = count * bits == 16 || count * bits == 32;
    const Type data = isWord ? lanes.with(integerOfBytes(count * bits / 8)) : lanes;
    Values operands = gatherOperands(old, lanes);
    operands[kOffsetOperand] = b.binary(Op::Add, operands[kOffsetOperand], fields.byteShift);
    const Attributes attrs = gatherAttributes(old, data);
    if (old.op == Op::Store) {
      operands.resize(kValueOperand);
      if (isWord) operands.push_back(b.integer(data, 0));
      for (const BlockAccess::Member& member : fields.members) {
        Value* value = b.resize(widened(member.access->operands[kValueOperand], lanes), data.scalar, false);
        if (isWord) {
          operands.back() =
              b.binary(Op::Or, operands.back(), b.binary(Op::Shl, value, int64_t{member.cells[0]} * bits));
        } else {
          operands.push_back(value);
        }
      }
      b.append(isWord ? Op::Store : Op::StoreFields, std::move(operands), {}, attrs);
    } else if (isWord) {
      Value* word = b.emit(Op::Load, data, std::move(operands), attrs);
      for (int64_t i = 0; i < count; ++i)
        loaded_[&fields].push_back(b.resize(b.binary(Op::LShr, word, i * bits), lanes.scalar, false));
    } else {
      loaded_[&fields] = b.append(Op::LoadFields, std::move(operands), std::vector(count, lanes), attrs).resultValues();
    }
  }
  if (old.op == Op::Load) bind(old.result(), loaded_.at(&fields)[cellsOf(fields, old)[0]]);
}

// An element follows the lane that uses it. One in a gap may be read if the lanes on both sides of it are active.
Value* Vectorizer::blockMask(const BlockAccess& block, Type lanes) {
  if (mask_->is(1) && block.anchor->op == Op::Load) return b.boolean(true);
  std::vector<int32_t> before(block.type.count(), -1);
  for (const BlockAccess::Member& member : block.members) {
    for (size_t lane = 0; lane < member.cells.size(); ++lane) before[member.cells[lane]] = static_cast<int32_t>(lane);
  }
  if (block.anchor->op == Op::Store && std::ranges::count(before, -1) != 0) {
    std::ranges::replace(before, -1, static_cast<int32_t>(lanes.count()));
    return b.shuffle({b.broadcast(mask_, lanes), b.integer(lanes.with(Scalar::Bool), 0)}, block.type,
                     std::move(before));
  }
  if (mask_->is(1)) return b.boolean(true);
  std::vector<int32_t> after = before;
  for (size_t i = 1; i < before.size(); ++i) {
    if (before[i] < 0) before[i] = before[i - 1];
    if (const size_t j = after.size() - 1 - i; after[j] < 0) after[j] = after[j + 1];
  }
  Value* mask = b.broadcast(mask_, lanes);
  Value* left = b.shuffle({mask}, block.type, std::move(before));
  return b.binary(Op::And, left, b.shuffle({mask}, block.type, std::move(after)));
}

Values Vectorizer::blockOperands(const BlockAccess& block, Type lanes, Value* data) {
  Value* oldOffset = block.reference->operands[kOffsetOperand];
  const Scalar type = oldOffset->type.scalar;
  Value* pitch = materialize(b, block.pitch, type, mapper());
  Value* offset = rebuildAtFirstLane(b, oldOffset, shapes_, mapper());
  offset = b.binary(block.rowShift < 0 ? Op::Sub : Op::Add, offset, b.binary(Op::Mul, pitch, std::abs(block.rowShift)));
  Values operands{map(block.anchor->operands[kBaseOperand]), b.binary(Op::Add, offset, block.byteShift),
                  blockMask(block, lanes)};
  if (data != nullptr) operands.push_back(data);
  operands.push_back(block.type.rows > 1 ? pitch : b.integer(type, 0));
  return operands;
}

void Vectorizer::rewriteBlockLoad(const Instruction& old, const BlockAccess& block, Type lanes) {
  if (block.anchor == &old)
    loaded_[&block] = {b.emit(Op::LoadBlock, block.type, blockOperands(block, lanes, nullptr), old.attrs)};
  Value* region = b.shuffle(loaded_.at(&block), lanes, cellsOf(block, old));
  if (old.space() != Space::Private)
    remark(region == loaded_.at(&block)[0] ? Remark::Kind::Block : Remark::Kind::Select, describe(block, "read"), {},
           Remark::Block{block.anchor->location, false});
  bind(old.result(), region);
}

void Vectorizer::rewriteBlockStore(const Instruction& old, const BlockAccess& block, Type lanes) {
  if (old.space() != Space::Private)
    remark(block.type == lanes ? Remark::Kind::Block : Remark::Kind::Select, describe(block, "write"), {},
           Remark::Block{block.anchor->location, true});
  if (block.anchor != &old) return;
  Values sources;
  std::vector<int32_t> pattern(block.type.count(), -1);
  int32_t element = 0;
  for (const BlockAccess::Member& member : block.members) {
    sources.push_back(widened(member.access->operands[kValueOperand], lanes));
    for (const int32_t cell : member.cells) pattern[cell] = element++;
  }
  Value* data = b.shuffle(std::move(sources), block.type, std::move(pattern));
  b.append(Op::StoreBlock, blockOperands(block, lanes, data), {}, old.attrs);
}

}  // namespace cl2cm::passes
