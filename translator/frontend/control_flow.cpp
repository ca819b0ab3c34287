// A jump that cannot become an `else` or a `breakif` is recorded in a variable, and the code up to its target is
// skipped. Each Block and Loop target has a flag. All labels share one variable, which holds the number of the label
// that is being sought, so that code can also be entered in the middle.
#include "translator/frontend/control_flow.h"

#include <algorithm>
#include <map>
#include <span>
#include <unordered_map>

#include "translator/frontend/limits.h"
#include "translator/ir/error.h"

namespace cl2cm::frontend {
namespace {

using ir::Op;
using ir::Scalar;
using ir::Value;
using Kind = Flow::Kind;
using Targets = std::vector<Target>;  // sorted
using Sequence = std::span<const Flow* const>;

// Each early exit nests the code after it one level deeper. Past this many, statements are guarded one by one.
constexpr unsigned kMaxAddedDepth = 32;

bool contains(const Targets& set, Target target) { return std::ranges::binary_search(set, target); }

void add(Targets& set, const Targets& more) {
  for (const Target target : more) {
    const auto position = std::ranges::lower_bound(set, target);
    if (position == set.end() || *position != target) set.insert(position, target);
  }
}

Targets with(Targets set, Target target) {
  add(set, {target});
  return set;
}

bool remove(Targets& set, Target target) { return std::erase(set, target) != 0; }

bool hasLabels(const Flow& flow) { return flow.labelsBegin != flow.labelsEnd; }

bool fallsThrough(const Flows& flows) {
  return std::ranges::any_of(flows, hasLabels) || std::ranges::all_of(flows, &Flow::fallsThrough);
}

bool mayJumpTo(const Flows& flows, Target target) {
  return std::ranges::any_of(flows, [&](const Flow& flow) { return contains(flow.exits, target); });
}

std::vector<const Flow*> join(const Flows& flows, Sequence rest = {}) {
  std::vector<const Flow*> sequence;
  for (const Flow& flow : flows) sequence.push_back(&flow);
  sequence.insert(sequence.end(), rest.begin(), rest.end());
  return sequence;
}

class Structurer {
 public:
  explicit Structurer(Emitter& emitter) : b_(emitter) {}

  void run(Flow& root) {
    analyse(root);
    if (hasLabels(root)) {
      sought_ = b_.allocate(4, 4, "label");
      b_.write(sought_, b_.zero(Scalar::I32));
    }
    emit(root, {}, {});
  }

 private:
  // A flag is made when a jump first needs it, at the start of the construct that owns its target.
  struct Flag {
    ir::Block* block;
    size_t position;
    const char* name;
    Place place{};
  };

  void analyse(Flow& flow) {
    flow.labelsBegin = nextLabel_;
    if (flow.kind == Kind::Label) labelNumbers_[flow.target] = nextLabel_++;
    if (flow.kind == Kind::Jump) flow.exits = {flow.target};
    add(flow.exits, flow.choices);
    for (Flows* flows : {&flow.first, &flow.second}) {
      for (Flow& child : *flows) analyse(child);
      if (nextLabel_ != flow.labelsBegin) wrapBackwardJumps(*flows);
      Targets exits;
      for (const Flow& child : *flows) add(exits, child.exits);
      if (!flows->empty()) takeLabels(exits, flows->front().labelsBegin, flows->back().labelsEnd);
      add(flow.exits, exits);
    }
    flow.labelsEnd = nextLabel_;

    if (flow.kind == Kind::Jump || flow.kind == Kind::Dispatch) flow.fallsThrough = false;
    if (flow.kind == Kind::If) flow.fallsThrough = fallsThrough(flow.first) || fallsThrough(flow.second);
    if (flow.kind == Kind::Block) flow.fallsThrough = remove(flow.exits, flow.target) || fallsThrough(flow.first);
    if (flow.kind == Kind::Loop) {
      remove(flow.exits, flow.target);
      remove(flow.exits, flow.latch);
    }
  }

  // 0 for other targets, and for labels that the analysis has not reached.
  unsigned labelNumber(Target target) const {
    const auto found = labelNumbers_.find(target);
    return found == labelNumbers_.end() ? 0 : found->second;
  }

  // Removes the labels of a range from `set`, and returns them.
  Targets takeLabels(Targets& set, unsigned begin, unsigned end) const {
    Targets taken;
    if (begin == end) return taken;
    std::erase_if(set, [&](Target target) {
      const unsigned number = labelNumber(target);
      if (number < begin || number >= end) return false;
      taken.push_back(target);
      return true;
    });
    return taken;
  }

  // Puts each stretch from a label to a jump back to it into a Repeat. They nest rather than merge, so that lanes which
  // jump back catch up before the others go on, perhaps to a barrier.
  void wrapBackwardJumps(Flows& flows) {
    if (flows.empty()) return;
    const unsigned firstLabel = flows.front().labelsBegin;
    Flows wrapped;
    for (Flow& flow : flows) {
      unsigned earliest = flow.labelsEnd;
      for (const Target target : flow.exits) {
        if (labelNumber(target) >= firstLabel) earliest = std::min(earliest, labelNumber(target));
      }
      wrapped.push_back(std::move(flow));
      if (earliest < wrapped.back().labelsEnd) repeatFrom(wrapped, earliest);
    }
    flows = std::move(wrapped);
  }

  void repeatFrom(Flows& flows, unsigned label) const {
    const auto start = std::ranges::upper_bound(flows, label, {}, &Flow::labelsEnd);
    Flow repeat{.kind = Kind::Repeat,
                .location = start->location,
                .labelsBegin = start->labelsBegin,
                .labelsEnd = flows.back().labelsEnd};
    Flows stretch(std::make_move_iterator(start), std::make_move_iterator(flows.end()));
    flows.erase(start, flows.end());
    for (Flow& flow : stretch) {
      add(repeat.exits, flow.exits);
      repeat.repeatDepth = std::max(repeat.repeatDepth, flow.repeatDepth + 1);
      const bool outlivesRepeat = flow.kind == Kind::Declare;
      if (outlivesRepeat) flow.labelsBegin = flow.labelsEnd = repeat.labelsBegin;
      (outlivesRepeat ? flows : repeat.first).push_back(std::move(flow));
    }
    if (repeat.repeatDepth > kMaxRepeatDepth) {
      throw ir::CompileError(repeat.location,
                             "more than " + std::to_string(kMaxRepeatDepth) + " backward jumps overlap");
    }
    repeat.choices = takeLabels(repeat.exits, repeat.labelsBegin, repeat.labelsEnd);
    flows.push_back(std::move(repeat));
  }

  void openTarget(Target target, const char* name) {
    flags_[target] = {&b_.block(), b_.block().instructions.size(), name};
  }

  const Place& flagOf(Target target) {
    Flag& flag = flags_.at(target);
    if (flag.place.base != nullptr) return flag.place;
    auto& instructions = flag.block->instructions;
    const auto end = static_cast<ptrdiff_t>(instructions.size());
    b_.enter(*flag.block);
    flag.place = b_.allocate(1, 1, flag.name);
    b_.write(flag.place, b_.zero(Scalar::I8));
    b_.leave();
    const auto begin = instructions.begin();
    std::rotate(begin + static_cast<ptrdiff_t>(flag.position), begin + end, instructions.end());
    return flag.place;
  }

  Value* isJumping(const Targets& targets) {
    Value* any = nullptr;
    const auto include = [&](Value* flag) {
      any = any ? b_.binary(Op::Or, any, b_.isNonZero(flag)) : b_.isNonZero(flag);
    };
    if (std::ranges::any_of(targets, [&](Target target) { return labelNumber(target) != 0; })) {
      include(b_.read(sought_, Scalar::I32));
    }
    for (const auto& [target, flag] : flags_) {
      if (contains(targets, target)) include(b_.read(flag.place, Scalar::I8));
    }
    return any;
  }

  Value* isSeeking(unsigned begin, unsigned end) {
    Value* distance = b_.binary(Op::Sub, b_.read(sought_, Scalar::I32), begin);
    return b_.binary(Op::ULt, distance, end - begin);
  }

  // In all that follows, `tail` holds the targets that are reached by just running off the end, `entries` holds the
  // labels that may be sought on entry, and the result holds the jumps that may be under way afterwards.
  Targets emit(const Flow& flow, const Targets& tail, const Targets& entries) {
    b_.location = flow.location;
    switch (flow.kind) {
      case Kind::Code:
      case Kind::Declare: flow.code(); return {};
      case Kind::If: return emitIf(flow, tail, entries);
      case Kind::Loop: return emitLoop(flow, tail, entries);
      case Kind::Repeat: return emitRepeat(flow, entries);
      case Kind::Block: {
        openTarget(flow.target, flow.flagName);
        Targets pending = emitSequence(join(flow.first), with(tail, flow.target), entries);
        remove(pending, flow.target);
        flags_.erase(flow.target);
        return pending;
      }
      case Kind::Jump:
        if (contains(tail, flow.target)) return {};
        if (const unsigned number = labelNumber(flow.target)) {
          b_.write(sought_, b_.integer(Scalar::I32, number));
        } else {
          b_.write(flagOf(flow.target), b_.integer(Scalar::I8, 1));
        }
        return flow.exits;
      case Kind::Dispatch: {
        ir::Values numbers;
        for (const Target target : flow.choices) numbers.push_back(b_.integer(Scalar::I32, labelNumber(target)));
        b_.write(sought_, b_.pick(numbers, flow.value()));
        return flow.exits;
      }
      case Kind::Label: break;
    }
    return {};
  }

  Targets branch(Value* condition, const std::function<Targets()>& first, const std::function<Targets()>& second = {}) {
    Targets pending;
    const auto side = [&](const std::function<Targets()>& body) {
      return [&] {
        if (body) add(pending, body());
        return ir::Values{};
      };
    };
    b_.ifElse(condition, side(first), side(second));
    return pending;
  }

  Value* conditionOf(const Flow& flow) {
    b_.location = flow.location;
    Value* condition = flow.value();
    b_.location = flow.location;
    return condition;
  }

  Targets emitIf(const Flow& flow, const Targets& tail, Targets entries) {
    const unsigned middle = flow.first.empty() ? flow.labelsBegin : flow.first.back().labelsEnd;
    Value* condition = entries.empty()
                           ? conditionOf(flow)
                           : b_.choose(
                                 isJumping(entries), [&] { return ir::Values{isSeeking(flow.labelsBegin, middle)}; },
                                 [&] { return ir::Values{conditionOf(flow)}; })[0];
    const Targets firstEntries = takeLabels(entries, flow.labelsBegin, middle);
    return branch(
        condition, [&] { return emitSequence(join(flow.first), tail, firstEntries); },
        [&] { return emitSequence(join(flow.second), tail, entries); });
  }

  Targets emitSequence(Sequence flows, const Targets& tail, const Targets& entries = {}) {
    if (addedDepth_ >= kMaxAddedDepth ||
        std::ranges::any_of(flows, [](const Flow* flow) { return hasLabels(*flow); })) {
      return emitGuarded(flows, tail, entries);
    }
    for (size_t i = 0; i < flows.size(); ++i) {
      const Flow& flow = *flows[i];
      const Sequence rest = flows.subspan(i + 1);
      if (rest.empty() || !flow.fallsThrough) return emit(flow, tail, {});
      if (flow.kind == Kind::If && fallsThrough(flow.first) != fallsThrough(flow.second)) {
        const auto side = [&](const Flows& arm) {
          return [&] { return emitNested(join(arm, fallsThrough(arm) ? rest : Sequence{}), tail); };
        };
        return branch(conditionOf(flow), side(flow.first), side(flow.second));
      }
      const bool endsHere = rest[0]->kind == Kind::Jump && contains(tail, rest[0]->target);
      if (endsHere) return emit(flow, tail, {});
      Targets pending = emit(flow, {}, {});
      if (pending.empty()) continue;
      add(pending, branch(b_.negate(isJumping(pending)), [&] { return emitNested(rest, tail); }));
      return pending;
    }
    return {};
  }

  Targets emitNested(Sequence flows, const Targets& tail) {
    ++addedDepth_;
    Targets pending = emitSequence(flows, tail);
    --addedDepth_;
    return pending;
  }

  // Emits statements side by side, each under a test that no jump is passing over it.
  Targets emitGuarded(Sequence flows, const Targets& tail, Targets pending) {
    std::vector<const Flow*> statements;
    for (const Flow* flow : flows) {
      if (flow->kind == Kind::Declare) {
        emit(*flow, {}, {});
      } else {
        statements.push_back(flow);
      }
    }
    // Values of the first statement stay visible, because nothing is pending before it unless there are labels.
    for (size_t i = 0; i < statements.size();) {
      const Flow& flow = *statements[i];
      b_.location = flow.location;
      if (flow.kind == Kind::Label) {
        if (remove(pending, flow.target)) arrive(flow.target, pending);
        ++i;
        continue;
      }
      const Targets entries = takeLabels(pending, flow.labelsBegin, flow.labelsEnd);
      const auto emitRun = [&] {
        Targets jumps;
        do {
          const bool isLast = i + 1 == statements.size();
          jumps = emit(*statements[i++], isLast ? tail : Targets{}, entries);
        } while (jumps.empty() && entries.empty() && i < statements.size() && !hasLabels(*statements[i]));
        return jumps;
      };
      if (pending.empty()) {
        pending = emitRun();
        continue;
      }
      Value* runs = b_.negate(isJumping(pending));
      if (!entries.empty()) runs = b_.binary(Op::Or, runs, isSeeking(flow.labelsBegin, flow.labelsEnd));
      add(pending, branch(runs, emitRun));
    }
    return pending;
  }

  void arrive(Target label, const Targets& others) {
    Value* next = b_.zero(Scalar::I32);
    if (std::ranges::any_of(others, [&](Target target) { return labelNumber(target) != 0; })) {
      Value* sought = b_.read(sought_, Scalar::I32);
      next = b_.select(b_.binary(Op::Eq, sought, labelNumber(label)), next, sought);
    }
    b_.write(sought_, next);
  }

  Targets emitRepeat(const Flow& flow, Targets entries) {
    add(entries, flow.choices);
    Targets pending;
    b_.loop({}, [&](const ir::Values&) {
      pending = emitGuarded(join(flow.first), {}, entries);
      b_.breakIf(b_.negate(isSeeking(flow.labelsBegin, flow.labelsEnd)), {});
      return ir::Values{};
    });
    takeLabels(pending, flow.labelsBegin, flow.labelsEnd);
    return pending;
  }

  struct LoopState {
    const Flow& loop;
    Targets afterwards;  // reached by leaving the loop
    Targets pending{};
  };

  Targets emitLoop(const Flow& flow, const Targets& tail, const Targets& entries) {
    LoopState state{flow, with(tail, flow.target)};
    b_.loop({}, [&](const ir::Values&) {
        openTarget(flow.target, flow.flagName);
        openTarget(flow.latch, "continued");
        if (hasLabels(flow)) {
          leaveOn(emitGuarded(join(flow.first), {flow.latch}, entries), state);
        } else {
          emitLoopLevel(flow.first, state);
        }
        emitLoopLevel(flow.second, state);
        return ir::Values{};
      }).attrs = ir::LoopAttrs{flow.unrolling};
    flags_.erase(flow.target);
    flags_.erase(flow.latch);
    remove(state.pending, flow.target);
    return state.pending;
  }

  // Leaves the loop if one of `jumps` is under way. A jump to the latch has arrived.
  void leaveOn(Targets jumps, LoopState& state) {
    remove(jumps, state.loop.latch);
    if (!jumps.empty()) b_.breakIf(isJumping(jumps), {});
    add(state.pending, jumps);
  }

  // Emits statements directly in a loop's block, where `breakif` may stand.
  void emitLoopLevel(const Flows& flows, LoopState& state) {
    const Target latch = state.loop.latch;
    const auto leaves = [&](const Flows& arm) { return !fallsThrough(arm) && !mayJumpTo(arm, latch); };
    std::vector<const Flow*> remaining;  // last first
    const auto doNext = [&](const Flows& next) {
      for (size_t i = next.size(); i-- > 0;) remaining.push_back(&next[i]);
    };
    doNext(flows);
    while (!remaining.empty()) {
      const Flow& flow = *remaining.back();
      remaining.pop_back();
      if (flow.kind == Kind::If && (leaves(flow.first) || leaves(flow.second))) {
        const bool firstLeaves = leaves(flow.first);
        Value* condition = conditionOf(flow);
        leaveThrough(firstLeaves ? condition : b_.negate(condition), firstLeaves ? flow.first : flow.second, state);
        doNext(firstLeaves ? flow.second : flow.first);
      } else if (contains(flow.exits, latch)) {
        remaining.push_back(&flow);
        std::ranges::reverse(remaining);
        leaveOn(emitSequence(remaining, {latch}), state);
        return;
      } else if (!flow.fallsThrough) {
        add(state.pending, emit(flow, state.afterwards, {}));
        b_.breakIf(b_.boolean(true), {});
        return;
      } else {
        leaveOn(emit(flow, {}, {}), state);
      }
    }
  }

  void leaveThrough(Value* condition, const Flows& arm, LoopState& state) {
    const bool isBareExit = arm[0].kind == Kind::Jump && contains(state.afterwards, arm[0].target);
    if (!isBareExit) add(state.pending, branch(condition, [&] { return emitSequence(join(arm), state.afterwards); }));
    b_.breakIf(condition, {});
  }

  Emitter& b_;
  std::unordered_map<Target, unsigned> labelNumbers_;
  unsigned nextLabel_ = 1;
  std::map<Target, Flag> flags_;  // of the enclosing constructs
  Place sought_;
  unsigned addedDepth_ = 0;
};

}  // namespace

void emitFlow(Emitter& emitter, Flow root) { Structurer(emitter).run(root); }

}  // namespace cl2cm::frontend
