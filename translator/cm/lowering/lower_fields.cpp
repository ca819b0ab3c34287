#include <numeric>
#include <utility>

#include "translator/analysis/structure.h"
#include "translator/cm/lowering/lowering.h"
#include "translator/passes/rewriter.h"

namespace cl2cm::cm {

using namespace ir;

namespace {

constexpr unsigned kFieldBytes = 4;

bool movesFields(const Instruction& in) { return in.op == Op::LoadFields || in.op == Op::StoreFields; }

std::vector<int32_t> consecutive(unsigned first, unsigned count) {
  std::vector<int32_t> pattern(count);
  std::iota(pattern.begin(), pattern.end(), first);
  return pattern;
}

class FieldLowering : public passes::Rewriter {
 public:
  FieldLowering(const PassContext& context, Function& function)
      : Rewriter(context.module, function), context_(context) {}

 private:
  void rewrite(const Instruction& old) override {
    if (old.op == Op::Sample) return sample(old);
    if (!movesFields(old)) return copy(old);
    Values address = map(old.operands);
    const Values stored(address.begin() + kValueOperand, address.end());
    address.resize(kValueOperand);
    const Type rows(old.dataType().scalar, stored.size() + old.results.size(), old.dataType().count());
    const bool fitsMessage = rows.count() * kFieldBytes <= context_.device.maxValueBytes() &&
                             placementOf(context_.module, old).isSurface() && movesAlignedDwords(old, before);
    if (!fitsMessage) return moveApart(old, address, stored, rows.rows);
    if (old.isStore()) address.push_back(b.shuffle(stored, rows, consecutive(0, rows.count())));
    const Values loaded =
        b.access(old.isStore() ? Op::WriteChannels : Op::ReadChannels, rows, std::move(address), old.attrs);
    for (const auto& field : old.results)
      bind(field.get(), b.shuffle(loaded, field->type, consecutive(field->position * rows.cols, rows.cols)));
  }

  // The channels of one read merge into the same message. The format A8R8G8B8 has blue in its first byte.
  void sample(const Instruction& old) {
    constexpr unsigned kRowOfByte[] = {2, 1, 0, 3};
    SampleAttrs whole = old.as<SampleAttrs>();
    const unsigned row = whole.pixelBytes == 1 ? 0 : kRowOfByte[std::exchange(whole.byte, 0)];
    const Type lanes = old.result()->type;
    Value* rows = b.emit(Op::SampleChannels, {Scalar::F32, whole.pixelBytes, lanes.count()}, map(old.operands), whole);
    bind(old.result(), b.shuffle({rows}, lanes, consecutive(row * lanes.count(), lanes.count())));
  }

  void moveApart(const Instruction& old, const Values& address, const Values& stored, int64_t count) {
    for (int64_t i = 0; i < count; ++i) {
      Values operands = address;
      operands[kOffsetOperand] = b.binary(Op::Add, operands[kOffsetOperand], i * kFieldBytes);
      if (old.isStore()) operands.push_back(stored[i]);
      for (Value* loaded :
           b.access(old.isStore() ? Op::Store : Op::Load, old.dataType(), std::move(operands), old.attrs))
        bind(old.result(i), loaded);
    }
  }

  const PassContext& context_;
};

}  // namespace

void lowerFields(const PassContext& context, Function& function) {
  if (analysis::contains(*function.body, movesFields) || analysis::containsOp(*function.body, Op::Sample))
    FieldLowering(context, function).run();
}

}  // namespace cl2cm::cm
