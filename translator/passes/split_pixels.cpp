#include <algorithm>
#include <array>
#include <optional>
#include <utility>

#include "translator/analysis/strides.h"
#include "translator/analysis/structure.h"
#include "translator/passes/passes.h"
#include "translator/passes/rewriter.h"

namespace cl2cm::passes {

using namespace ir;

namespace {

using Channels = std::array<Value*, 4>;

// The byte that a shift by whole bytes moves to or from the lowest.
std::optional<size_t> shiftedByte(const Value* value, Op shift) {
  if (!value->isOp(shift) || !value->operand(1)->isSplat()) return {};
  const uint64_t count = value->operand(1)->bits[0];
  return count % 8 == 0 && count < 32 ? std::optional<size_t>(count / 8) : std::nullopt;
}

// The word and the number of the byte of it that a value is.
std::optional<std::pair<const Value*, size_t>> asByteOfWord(const Value* value) {
  if (shiftedByte(value, Op::LShr) == 3 && value->type.scalar == Scalar::I32) return {{value->operand(0), 3}};
  const bool isLowByte = (value->isOp(Op::And) && value->operand(1)->is(255)) ||
                         (value->isOp(Op::Trunc) && value->type.scalar == Scalar::I8);
  if (!isLowByte) return {};
  const Value* source = value->operand(0);
  const std::optional<size_t> byte = shiftedByte(source, Op::LShr);
  return {{byte ? source->operand(0) : source, byte.value_or(0)}};
}

// The border of CLK_ADDRESS_CLAMP.
bool choosesOrBlack(const Instruction& select) { return select.op == Op::Select && select.operands[2]->is(0); }

// An upper bound of a float that is never negative, as those are that the library has clamped.
std::optional<double> largestOf(const Value* value) {
  if (value->isOp(Op::RoundToEven)) return largestOf(value->operand(0));
  if ((!value->isOp(Op::FMul) && !value->isOp(Op::FMin)) || !value->operand(1)->isSplat()) return {};
  const double number = toDouble(value->operand(1)->bits[0], value->type.scalar);
  const Value* inner = value->operand(0);
  if (!(number >= 0)) return {};
  if (value->isOp(Op::FMin))
    return inner->isOp(Op::FMax) && inner->operand(1)->is(0) ? std::optional(number) : std::nullopt;
  const std::optional<double> largest = largestOf(inner);
  return largest ? std::optional(*largest * number) : std::nullopt;
}

class PixelSplitter : public Rewriter {
 public:
  PixelSplitter(const Module& module, Function& function)
      : Rewriter(module, function), users_(analysis::usersIn(function)) {
    const analysis::Strides strides = analysis::Strides::alongDimension(function, 0);
    walk(*function.body, [&](const Instruction& in) {
      const bool isPixel = in.isAccess() && in.access().isImage && in.dataType().scalar == Scalar::I32;
      if (isPixel && strides.ofAddress(in).kind != analysis::Stride::Kind::Irregular) channels_[&in];
    });
  }

  bool hasWork() const { return !channels_.empty(); }

 private:
  // A word stays until it is found dead.
  void rewrite(const Instruction& old) override {
    if (old.op == Op::Store && channels_.contains(&old) && splitStore(old)) return;
    if (old.op == Op::Load && channels_.contains(&old)) splitLoad(old);
    if (old.op == Op::Select) splitChoice(old);
    const auto byte = old.results.size() == 1 ? asByteOfWord(old.result()) : std::nullopt;
    const auto word = byte ? channels_.find(byte->first->def) : channels_.end();
    if (word == channels_.end() || word->second[0] == nullptr) return copy(old);
    bind(old.result(), b.resize(word->second[byte->second], old.result()->type.scalar, false));
  }

  bool isReadByBytes(const Value* word, const Value* value) {
    return std::ranges::all_of(users_[value], [&](const Instruction* user) {
      if (user->results.size() != 1) return false;
      if (value == word && choosesOrBlack(*user)) return isReadByBytes(user->result(), user->result());
      const auto byte = asByteOfWord(user->result());
      if (byte && byte->first == word) return true;
      return value == word && shiftedByte(user->result(), Op::LShr) && isReadByBytes(word, user->result());
    });
  }

  Values accessByte(const Instruction& access, size_t byte, Value* stored) {
    Values operands = map(access.operands);
    operands[kOffsetOperand] = b.binary(Op::Add, operands[kOffsetOperand], static_cast<int64_t>(byte));
    if (stored != nullptr) operands[kValueOperand] = stored;
    return b.access(access.op, Scalar::I8, std::move(operands), access.attrs);
  }

  void splitLoad(const Instruction& load) {
    if (!isReadByBytes(load.result(), load.result())) return;
    for (size_t i = 0; i < 4; ++i) channels_[&load][i] = accessByte(load, i, nullptr)[0];
  }

  void splitChoice(const Instruction& select) {
    const auto word = choosesOrBlack(select) ? channels_.find(select.operands[1]->def) : channels_.end();
    if (word == channels_.end() || word->second[0] == nullptr) return;
    Channels channels = word->second;
    for (Value*& channel : channels) channel = b.select(map(select.operands[0]), channel, b.integer(Scalar::I8, 0));
    channels_[&select] = channels;
  }

  bool fitsByte(const Value* value) {
    if (value->isOp(Op::FToS) || value->isOp(Op::FToU)) return largestOf(value->operand(0)).value_or(256) <= 255;
    return before.range(value).fitsUnsigned(Scalar::I8);
  }

  bool collect(Value* value, Channels& channels) {
    if (value->isOp(Op::Or)) return collect(value->operand(0), channels) && collect(value->operand(1), channels);
    const auto put = [&](size_t i, Value* channel) { return std::exchange(channels[i], channel) == nullptr; };
    if (value->isSplat()) {
      for (size_t i = 0; i < 4; ++i) {
        const auto byte = static_cast<int64_t>(value->bits[0] >> (8 * i) & 255);
        if (byte != 0 && !put(i, b.integer(Scalar::I8, byte))) return false;
      }
      return true;
    }
    const std::optional<size_t> byte = shiftedByte(value, Op::Shl);
    Value* channel = byte ? value->operand(0) : value;
    return fitsByte(channel) && put(byte.value_or(0), channel);
  }

  bool splitStore(const Instruction& store) {
    Channels channels{};
    if (!store.operands[kValueOperand]->isOp(Op::Or) || !collect(store.operands[kValueOperand], channels)) return false;
    for (size_t i = 0; i < 4; ++i) {
      accessByte(store, i,
                 channels[i] != nullptr ? b.resize(map(channels[i]), Scalar::I8, false) : b.integer(Scalar::I8, 0));
    }
    return true;
  }

  analysis::Users users_;
  std::unordered_map<const Instruction*, Channels> channels_;  // of each pixel that might be split
};

}  // namespace

void splitPixels(const PassContext& context, Function& function) {
  if (!context.device.hasRegions) return;
  PixelSplitter splitter(context.module, function);
  if (splitter.hasWork()) splitter.run();
}

}  // namespace cl2cm::passes
