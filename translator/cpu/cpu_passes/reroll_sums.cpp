#include <algorithm>
#include <bit>
#include <map>
#include <unordered_set>

#include "translator/analysis/structure.h"
#include "translator/cpu/cpu_passes/cpu_passes.h"
#include "translator/passes/passes.h"
#include "translator/passes/rewriter.h"

namespace cl2cm::cpu {

using namespace ir;

namespace {

constexpr int kMaxTermDepth = 8;

// Which of a lane's `count` consecutive elements a term is computed from.
struct Channel {
  unsigned index = 0;
  unsigned count = 0;
};

std::optional<Channel> channelOfRegion(const Instruction& shuffle) {
  if (shuffle.operands.size() != 1) return std::nullopt;
  const Type block = shuffle.operands[0]->type;
  const Type lanes = shuffle.result()->type;
  const std::vector<int32_t>& pattern = shuffle.pattern();
  const unsigned count = block.cols / lanes.cols;
  if (block.rows != lanes.rows || count * lanes.cols != block.cols || count < 4 || !std::has_single_bit(count))
    return std::nullopt;
  for (size_t i = 0; i < pattern.size(); ++i) {
    if (pattern[i] < 0 || static_cast<size_t>(pattern[i]) != pattern[0] + i * count) return std::nullopt;
  }
  return Channel{static_cast<unsigned>(pattern[0]), count};
}

// A sum of absolute differences over a row of a block is the typical case.
class SumReroller : public passes::Rewriter {
 public:
  SumReroller(const Module& module, Function& function)
      : Rewriter(module, function), uses_(analysis::countUses(function)) {
    std::vector<const Instruction*> sums;
    walk(*function.body, [&](const Instruction& in) {
      if (in.op == Op::Add && !in.result()->type.isScalar()) sums.push_back(&in);
    });
    for (auto sum = sums.rbegin(); sum != sums.rend(); ++sum) {
      if (!inner_.contains(*sum)) plan(**sum);
    }
  }

  bool hasWork() const { return !plans_.empty(); }

 private:
  // What a term computes, with the channel left out.
  using Form = std::vector<uintptr_t>;
  struct Plan {
    Values rerolled;  // one term for each full set of channels
    Values others;
  };

  void collectTerms(Value* value, const Block& home, Values& terms) {
    if (!value->isOp(Op::Add) || value->def->parent != &home || uses_.at(value) != 1) return terms.push_back(value);
    inner_.insert(value->def);
    for (Value* operand : value->def->operands) collectTerms(operand, home, terms);
  }

  static bool describe(const Value* value, Form& form, std::optional<Channel>& channel, int depth) {
    if (analysis::isSameInAllLanes(value)) {
      form.push_back(reinterpret_cast<uintptr_t>(value));
      return true;
    }
    if (value->isOp(Op::Shuffle)) {
      const std::optional<Channel> own = channelOfRegion(*value->def);
      if (!own || (channel && (channel->index != own->index || channel->count != own->count))) return false;
      channel = own;
      form.push_back(reinterpret_cast<uintptr_t>(value->operand(0)));
      return true;
    }
    if (depth == 0 || !value->hasTrait(kElementwise)) return false;
    form.push_back(static_cast<uintptr_t>(value->def->op) << 8 | static_cast<uintptr_t>(value->type.scalar));
    return std::ranges::all_of(value->def->operands,
                               [&](const Value* operand) { return describe(operand, form, channel, depth - 1); });
  }

  void plan(const Instruction& sum) {
    Values terms;
    for (Value* operand : sum.operands) collectTerms(operand, *sum.parent, terms);
    Plan plan;
    std::map<Form, Values> channelsOf;
    std::vector<const Values*> inOrder;
    for (Value* term : terms) {
      Form form;
      std::optional<Channel> channel;
      if (describe(term, form, channel, kMaxTermDepth) && channel) {
        Values& channels = channelsOf[form];
        if (channels.empty()) inOrder.push_back(&channels);
        channels.resize(channel->count);
        std::swap(channels[channel->index], term);
      }
      if (term != nullptr) plan.others.push_back(term);
    }
    for (const Values* channels : inOrder) {
      if (std::ranges::count(*channels, nullptr) == 0) {
        plan.rerolled.push_back(channels->front());
        counts_[channels->front()] = static_cast<unsigned>(channels->size());
      } else {
        std::ranges::copy_if(*channels, std::back_inserter(plan.others), std::identity());
      }
    }
    if (!plan.rerolled.empty()) plans_[&sum] = std::move(plan);
  }

  void rewrite(const Instruction& old) override {
    const auto plan = plans_.find(&old);
    if (plan == plans_.end()) return copy(old);
    const Type type = old.result()->type;
    Value* sum = b.integer(type, 0);
    for (Value* term : plan->second.others) sum = b.binary(Op::Add, sum, map(term));
    for (Value* term : plan->second.rerolled) {
      sum = b.binary(Op::Add, sum, fold(widen(term, Type(type.scalar, type.rows, type.cols * counts_.at(term))), type));
    }
    bind(old.result(), sum);
  }

  Value* widen(Value* old, Type shape) {
    if (analysis::isSameInAllLanes(old))
      return b.broadcast(old->isSplat() ? b.function().constant(old->type.scalar, old->bits[0]) : map(old->operand(0)),
                         shape);
    if (old->isOp(Op::Shuffle)) return map(old->operand(0));
    Values operands;
    for (Value* operand : old->def->operands) operands.push_back(widen(operand, shape));
    return b.emit(old->def->op, shape.with(old->type.scalar), std::move(operands), old->def->attrs);
  }

  // Adds neighbours pairwise. Narrow terms widen one step at a time, which keeps each step within its registers.
  Value* fold(Value* wide, Type type) {
    bool isSigned = false;
    if ((wide->isOp(Op::ZExt) || wide->isOp(Op::SExt)) && isInteger(wide->operand(0)->type.scalar)) {
      isSigned = wide->isOp(Op::SExt);
      wide = wide->operand(0);
    }
    while (wide->type.cols > type.cols) {
      const Scalar scalar = integerOfBytes(std::min(2 * bytesOf(wide->type.scalar), bytesOf(type.scalar)));
      const Type half(scalar, type.rows, wide->type.cols / 2);
      std::array<Value*, 2> parts{};
      for (int32_t parity = 0; parity < 2; ++parity) {
        std::vector<int32_t> pattern(half.count());
        for (size_t i = 0; i < pattern.size(); ++i) pattern[i] = static_cast<int32_t>(2 * i) + parity;
        parts[parity] = b.resize(b.shuffle({wide}, half, std::move(pattern)), scalar, isSigned);
      }
      wide = b.binary(Op::Add, parts[0], parts[1]);
    }
    return b.resize(wide, type.scalar, isSigned);
  }

  std::unordered_map<const Value*, unsigned> uses_;
  std::unordered_set<const Instruction*> inner_;
  std::unordered_map<const Instruction*, Plan> plans_;
  std::unordered_map<const Value*, unsigned> counts_;
};

}  // namespace

void rerollSums(const PassContext& context, Function& function) {
  if (!analysis::containsOp(*function.body, Op::Shuffle)) return;
  SumReroller reroller(context.module, function);
  if (!reroller.hasWork()) return;
  reroller.run();
  passes::removeDeadCode(function);
}

}  // namespace cl2cm::cpu
