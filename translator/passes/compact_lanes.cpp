#include <algorithm>
#include <unordered_set>

#include "translator/analysis/structure.h"
#include "translator/devices/cost_model.h"
#include "translator/passes/region_rewriter.h"
#include "translator/passes/schedules.h"

namespace cl2cm::passes {

using namespace ir;

namespace {

constexpr uint32_t kQueueAlignment = 64;

bool isMarked(const Instruction& in) { return divergenceOf(in) == Divergence::Compacted; }

bool isInLoop(const Block* block) {
  return block->owner != nullptr && (block->owner->op == Op::Loop || isInLoop(block->owner->parent));
}

// A work-item is in a queue at most once, and its gang goes on only when that queue is empty. So it does not matter
// which gangs reach the region, or when.
class Compactor : public RegionRewriter {
 public:
  Compactor(const PassContext& context, Function& function)
      : RegionRewriter(context.module, function, context.gangOf(function)),
        module_(context.module),
        gangs_(context.kernel.plan.gangsPerUnit()) {
    walk(*function.body, [&](const Instruction& in) {
      for (const auto& result : in.results) {
        if (isSharedByUnit(in)) shared_.insert(result.get());
      }
      // The lanes of a variable that the region declares would be those of the gang that the work-item came from.
      const auto declares = [](const auto& block) { return analysis::containsOp(*block, Op::Variable); };
      if (isMarked(in) && diverges(in) && std::ranges::none_of(in.blocks, declares)) regions_.push_back(&in);
    });
  }

 private:
  struct Queue {
    const Instruction* region;
    Value* length;  // its address
    Values inputs;
    // Each entry holds the work-item's number in its unit, the inputs, and a loop's parameters.
    std::vector<Slots> entries;
    std::vector<Slots> results;  // by that number
  };

  bool isSharedByUnit(const Instruction& in) const {
    if (in.op == Op::Query) return !isPosition(in.result());
    return (in.isPure() || (in.op == Op::Load && in.access().unchanging)) &&
           std::ranges::all_of(in.operands,
                               [&](const Value* used) { return used->isConstant() || shared_.contains(used); });
  }

  static bool isPosition(const Value* value) {
    return analysis::isQuery(value, Query::Lane) || analysis::isQuery(value, Query::GangId);
  }

  Values rewriteBody(const Block& old) override {
    for (size_t i = 0; i < regions_.size(); ++i) lengths_.push_back(declare(sizeof(int32_t)));
    onlyIf(b.binary(Op::Eq, gangId(), int64_t{0}), [&] {
      for (Value* length : lengths_) b.store(number(0), length, number(0));
    });
    return rewriteBlock(old);
  }

  void rewrite(const Instruction& old) override {
    if (home_ != nullptr && old.op == Op::Query && isPosition(old.result()))
      return bind(old.result(), positionAtHome(old.result()));
    const auto region = std::ranges::find(regions_, &old);
    if (region == regions_.end() || isInRegion_) return copy(old);
    isInRegion_ = true;
    Queue queue{&old, lengths_[region - regions_.begin()]};
    const Stretch start = old.op == Op::If ? startBranch(queue) : runStretch(old, map(old.operands), halfGang());
    enqueue(queue, start);
    pause();
    Value* length = b.load(Scalar::I32, queue.length, number(0));
    b.ifElse(b.binary(Op::Ne, length, int64_t{0}), [&] { return workThrough(queue, length), Values{}; }, {}).attrs =
        IfAttrs{.wakesLanes = true};
    // Else this gang would be back with new entries before the others had looked at the queue.
    if (isInLoop(old.parent)) pause();
    for (size_t i = 0; i < queue.results.size(); ++i)
      bind(old.result(i), b.select(start.isUnfinished, read(queue.results[i], ownNumber()), start.results[i]));
    isInRegion_ = false;
  }

  // The body of a loop, or the longer arm of a branch.
  static size_t queuedBlock(const Instruction& region) {
    return devices::sizeOf(*region.blocks.back()) > devices::sizeOf(*region.blocks[0]) ? 1 : 0;
  }

  Stretch startBranch(const Queue& queue) {
    const Instruction& branch = *queue.region;
    const size_t arm = queuedBlock(branch);
    Value* joins = arm == 0 ? map(branch.operands[0]) : b.negate(map(branch.operands[0]));
    const auto skip = [&] { return zerosLike(branch.resultValues()); };
    return {joins, b.ifElse(joins, skip, [&] { return rewriteBlock(*branch.blocks[1 - arm]); }).resultValues()};
  }

  Stretch runStretch(const Instruction& loop, const Values& initial, Value* fewest) {
    return runUntil(loop, initial, [&](Value*) { return b.binary(Op::SLe, count(b.boolean(true)), fewest); });
  }

  void enqueue(Queue& queue, const Stretch& start) {
    const Instruction& region = *queue.region;
    queue.inputs = inputsOf(std::span(region.blocks).subspan(queuedBlock(region), 1));
    std::erase_if(queue.inputs, [&](const Value* input) { return shared_.contains(input); });
    Values entry{ownNumber()};
    for (Value* input : queue.inputs) {
      if (!isPosition(input)) entry.push_back(map(input));
    }
    entry.insert(entry.end(), start.params.begin(), start.params.end());
    for (const Value* value : entry) queue.entries.push_back(slotsFor(value));
    for (const auto& result : region.results) queue.results.push_back(slotsFor(result.get()));
    Value* length = b.load(Scalar::I32, queue.length, number(0));
    b.store(append(queue, length, entry, start.isUnfinished), queue.length, number(0));
  }

  // Gives the new length.
  Value* append(const Queue& queue, Value* length, const Values& entry, Value* condition) {
    onlyIf(condition, [&] {
      for (size_t i = 0; i < entry.size(); ++i) write(queue.entries[i], length, entry[i], Op::StorePacked);
    });
    return b.binary(Op::Add, length, count(condition));
  }

  // Each pass reads the entries a gang at a time, and writes those that are unfinished over what it has read.
  void workThrough(const Queue& queue, Value* length) {
    b.store(number(0), queue.length, number(0));
    b.loop({number(0), number(0), length}, [&](const Values& state) {
       Value* endsPass = b.binary(Op::SLe, state[2], state[0]);
       Value* first = b.select(endsPass, number(0), state[0]);
       Value* kept = b.select(endsPass, number(0), state[1]);
       Value* end = b.select(endsPass, state[1], state[2]);
       b.breakIf(b.binary(Op::Eq, end, int64_t{0}), {});
       return Values{b.binary(Op::Add, first, gang_.cols), runEntries(queue, first, kept, end), end};
     }).attrs = LoopAttrs{Unrolling::Never};
  }

  Value* runEntries(const Queue& queue, Value* first, Value* kept, Value* end) {
    const Instruction& region = *queue.region;
    Value* index = b.binary(Op::Add, first, lane());
    Values entry;
    Value* isEntry = b.binary(Op::SLt, index, end);
    for (const Slots& slots : queue.entries) {
      Value* value = read(slots, index);
      // What lies behind the queue may read as subnormal numbers, which are slow even in idle lanes.
      entry.push_back(isFloat(slots.type) ? b.select(isEntry, value, b.integer(slots.type, 0)) : value);
    }
    home_ = entry[0];
    auto next = entry.begin() + 1;
    Values inputs;
    for (const Value* input : queue.inputs) inputs.push_back(isPosition(input) ? positionAtHome(input) : *next++);
    const Values params(next, entry.end());
    // The last entries have nothing to be packed with.
    Value* fewest = b.select(b.binary(Op::SLe, end, gang_.cols), number(0), halfGang());
    const auto run = [&] {
      Stretch stretch{b.boolean(false)};
      withValues(queue.inputs, inputs, [&] {
        if (region.op == Op::Loop) stretch = runStretch(region, params, fewest);
        if (region.op == Op::If) stretch.results = rewriteBlock(*region.blocks[queuedBlock(region)]);
      });
      // The results of an unfinished work-item are written again later.
      for (size_t i = 0; i < queue.results.size(); ++i) write(queue.results[i], home_, stretch.results[i]);
      stretch.params.push_back(stretch.isUnfinished);
      return stretch.params;
    };
    const auto skip = [&] {
      Values same = zerosLike(params);
      same.push_back(b.boolean(false));
      return same;
    };
    const Values left = b.ifElse(isEntry, run, skip).resultValues();
    home_ = nullptr;
    std::copy(left.begin(), left.end() - 1, next);
    return region.op == Op::Loop ? append(queue, kept, entry, left.back()) : kept;
  }

  Value* positionAtHome(const Value* query) {
    if (analysis::isQuery(query, Query::GangId)) return b.binary(Op::UDiv, home_, gang_.cols);
    return b.binary(Op::URem, home_, gang_.cols);
  }

  // A whole row may be read or written behind the last entry.
  Slots slotsFor(const Value* value) {
    Slots slots{nullptr, value->type.scalar};
    slots.address = declare(uint64_t{gangs_ + 1} * gang_.cols * bytesOf(slots.stored()));
    return slots;
  }

  Value* declare(uint64_t bytes) {
    const std::string name = "queue." + std::to_string(module_.globals.size());
    module_.globals.push_back({.name = name, .space = Space::Local, .size = bytes, .alignment = kQueueAlignment});
    return b.global(name, Space::Local);
  }

  Value* number(int64_t value) { return b.integer(Scalar::I32, value); }
  Value* halfGang() { return number(gang_.cols / 2); }
  Value* count(Value* condition) { return b.emit(Op::Count, Scalar::I32, {condition}); }
  Value* gangId() { return b.query(Query::GangId, 0, Scalar::I32, gangs_ - 1); }
  Value* ownNumber() { return b.binary(Op::Add, b.binary(Op::Mul, gangId(), gang_.cols), lane()); }

  Module& module_;
  unsigned gangs_;
  std::unordered_set<const Value*> shared_;
  std::vector<const Instruction*> regions_;
  Values lengths_;
  bool isInRegion_ = false;
  Value* home_ = nullptr;  // the number of the work-item that a lane runs in another's stead
};

}  // namespace

void compactLanes(const PassContext& context, Function& function) {
  if (analysis::contains(*function.body, isMarked)) Compactor(context, function).run();
}

}  // namespace cl2cm::passes
