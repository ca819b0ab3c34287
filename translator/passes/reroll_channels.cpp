#include <algorithm>
#include <map>
#include <numeric>

#include "translator/analysis/structure.h"
#include "translator/ir/builder.h"
#include "translator/passes/rewriter.h"
#include "translator/passes/stencil_passes.h"

namespace cl2cm::passes {

using namespace ir;

namespace {

constexpr size_t kMaxBundles = 3000;
constexpr double kLoopWeight = 8;

// One value for each channel.
using Bundle = Values;

enum class Kind : uint8_t {
  Operation,  // the same element-wise operation in each channel
  Merge,      // results or parameters of one `if` or loop
  Regions,    // taken apart from a block, which need not happen any more
  Uniform,
  Opaque,  // has to be interleaved after all
};

// Whether a step can wrap is found again.
bool haveSameAttributes(const Instruction& a, const Instruction& b) {
  return std::holds_alternative<WrapAttrs>(a.attrs) || equal(a.attrs, b.attrs);
}

bool isRebuilt(Kind kind) { return kind == Kind::Operation || kind == Kind::Merge; }

Kind classify(const Bundle& bundle) {
  const Value* first = bundle[0];
  const auto all = [&](const auto& holds) { return std::ranges::all_of(bundle, holds); };
  if (all([](const Value* value) {
        return value->isConstant() || (value->isOp(Op::Broadcast) && value->operand(0)->type.isScalar());
      }))
    return Kind::Uniform;
  if (std::ranges::count(bundle, first) > 1) return Kind::Opaque;
  if (all([&](const Value* value) { return value->isOp(Op::Shuffle) && value->def->operands == first->def->operands; }))
    return Kind::Regions;
  if (!analysis::incomingValues(first).empty()) {
    return all([&](const Value* value) { return value->def == first->def && value->block == first->block; })
               ? Kind::Merge
               : Kind::Opaque;
  }
  if (!first->hasTrait(kElementwise)) return Kind::Opaque;
  const auto matches = [&](const Value* value) {
    if (!value->isOp(first->def->op) || value->def->parent != first->def->parent ||
        !haveSameAttributes(*value->def, *first->def))
      return false;
    const Value* own = value->operand(0);
    return own->type == first->operand(0)->type && (!own->type.isScalar() || own == first->operand(0));
  };
  return all(matches) ? Kind::Operation : Kind::Opaque;
}

std::vector<Bundle> inputsOf(const Bundle& bundle, Kind kind) {
  std::vector<Bundle> inputs;
  if (!isRebuilt(kind)) return inputs;
  for (const Value* value : bundle) {
    const Values own = kind == Kind::Merge ? analysis::incomingValues(value) : value->def->operands;
    inputs.resize(own.size());
    for (size_t i = 0; i < own.size(); ++i) inputs[i].push_back(own[i]);
  }
  return inputs;
}

double weightOf(const Value* value) {
  double weight = 1;
  const Block* block = value->def != nullptr ? value->def->parent : value->block;
  for (; block != nullptr && block->owner != nullptr; block = block->owner->parent) {
    if (block->owner->op == Op::Loop) weight *= kLoopWeight;
  }
  return weight;
}

size_t positionOf(const Instruction& instruction) {
  const auto& siblings = instruction.parent->instructions;
  return static_cast<size_t>(std::ranges::find(siblings, &instruction, &std::unique_ptr<Instruction>::get) -
                             siblings.begin());
}

// Moves an interleaving shuffle up through the code that feeds it, until it meets the loads that it undoes.
class Reroller {
 public:
  Reroller(Function& function, const Instruction& interleave) : function_(function), interleave_(interleave) {}

  // Counts shuffles saved against shuffles added and work done twice.
  bool pays(const std::unordered_map<const Value*, unsigned>& uses, const devices::Device& device) const {
    std::map<Bundle, unsigned> usesInside{{interleave_.operands, 1}};
    for (std::vector<Bundle> pending{interleave_.operands}; !pending.empty();) {
      const Bundle bundle = std::move(pending.back());
      pending.pop_back();
      for (Bundle& input : inputsOf(bundle, classify(bundle))) {
        if (!input[0]->type.isScalar() && ++usesInside[input] == 1) pending.push_back(std::move(input));
      }
      if (usesInside.size() > kMaxBundles) return false;
    }
    double gain = weightOf(interleave_.result());
    for (const auto& [bundle, count] : usesInside) {
      if (device.bytesToHold(wideType(bundle[0]), true) > device.maxValueBytes()) return false;
      const Kind kind = classify(bundle);
      const bool staysLive =
          kind != Kind::Uniform &&
          std::ranges::any_of(bundle, [&, inside = count](const Value* value) { return uses.at(value) > inside; });
      const double weight = weightOf(bundle[0]);
      if (kind == Kind::Regions && !staysLive) gain += weight;
      // A row is repeated at no cost, unless it is a mask.
      const bool isFree = function_.stage == Stage::Lowered && bundle[0]->type.scalar != Scalar::Bool &&
                          std::ranges::count(bundle, bundle[0]) == std::ssize(bundle);
      if (kind == Kind::Opaque && !isFree) gain -= bundle[0] == bundle[1] ? weight / 2 : weight;
      if (isRebuilt(kind) && staysLive) gain -= 2 * weight;
    }
    return gain > 0;
  }

  Value* widen(const Bundle& bundle, const Instruction& user) {
    if (bundle[0]->type.isScalar()) return bundle[0];
    if (const auto found = wide_.find(bundle); found != wide_.end()) return found->second;
    const Kind kind = classify(bundle);
    if (kind == Kind::Merge) return widenMerge(bundle);
    if (kind != Kind::Operation) {
      Value* joined = insertBefore(user, Op::Shuffle, bundle[0], bundle, interleave_.attrs, user.location);
      if (kind == Kind::Uniform && bundle[0] != bundle[1]) joined->name = commonName(bundle);
      return joined;
    }

    const Instruction& last =
        *(*std::ranges::max_element(bundle, {}, [](const Value* value) { return positionOf(*value->def); }))->def;
    Values operands;
    for (const Bundle& input : inputsOf(bundle, kind)) operands.push_back(widen(input, last));
    Value* value = insertBefore(last, last.op, bundle[0], std::move(operands),
                                last.noSignedWrap() ? Attributes{} : last.attrs, bundle[0]->def->location);
    value->name = commonName(bundle);
    return wide_[bundle] = value;
  }

 private:
  Type wideType(const Value* channel) const { return interleave_.result()->type.with(channel->type.scalar); }

  static std::string commonName(const Bundle& bundle) {
    const auto nameOf = [](const Value* value) -> const std::string& {
      return (value->isOp(Op::Broadcast) ? value->operand(0) : value)->name;
    };
    std::string name = nameOf(bundle[0]);
    for (const Value* value : bundle) name.erase(std::ranges::mismatch(name, nameOf(value)).in1, name.end());
    if (name.ends_with('_') || name.ends_with('.')) name.pop_back();
    return name;
  }

  Value* insertBefore(const Instruction& next, Op op, const Value* channel, Values operands, const Attributes& attrs,
                      Location location) {
    Builder b(function_);
    b.enter(*next.parent);
    b.location = location;
    const auto position = static_cast<ptrdiff_t>(positionOf(next));
    Value* value = b.emit(op, wideType(channel), std::move(operands), attrs);
    auto& siblings = next.parent->instructions;
    std::rotate(siblings.begin() + position, siblings.end() - 1, siblings.end());
    return value;
  }

  Value* widenMerge(const Bundle& bundle) {
    const Value* first = bundle[0];
    const std::vector<Bundle> inputs = inputsOf(bundle, Kind::Merge);
    std::vector<Instruction*> feeders;
    Value* merge = nullptr;
    if (first->block != nullptr) {
      merge = first->block->addParam(wideType(first));
      feeders = {first->block->owner, &first->block->yield()};
    } else {
      merge = first->def->addResult(wideType(first));
      for (const auto& block : first->def->blocks) {
        for (const auto& each : block->instructions) {
          if (each->op == (first->isOp(Op::If) ? Op::Yield : Op::BreakIf)) feeders.push_back(each.get());
        }
      }
    }
    merge->name = commonName(bundle);
    wide_[bundle] = merge;
    // The slots come first, since widening an input may add further merges to the same construct.
    for (Instruction* feeder : feeders) feeder->operands.push_back(merge);
    for (size_t i = 0; i < feeders.size(); ++i) {
      Value* incoming = widen(inputs[i], *feeders[i]);
      feeders[i]->operands[merge->position + (feeders[i]->op == Op::BreakIf ? 1 : 0)] = incoming;
    }
    return merge;
  }

  Function& function_;
  const Instruction& interleave_;
  std::map<Bundle, Value*> wide_;
};

bool interleavesChannels(const Value* data) {
  if (!data->isOp(Op::Shuffle)) return false;
  const Values& channels = data->def->operands;
  const Type type = channels[0]->type;
  return channels.size() > 1 && !type.isScalar() && data->type.count() == channels.size() * type.count() &&
         std::ranges::all_of(channels, [&](const Value* channel) { return channel->type == type; }) &&
         isRebuilt(classify(channels));
}

}  // namespace

void rerollChannels(const PassContext& context, Function& function) {
  std::vector<Instruction*> stores;
  walk(*function.body, [&](Instruction& store) {
    if (store.op == Op::StoreBlock && interleavesChannels(store.operands[kValueOperand])) stores.push_back(&store);
  });
  if (stores.empty()) return;
  const auto uses = analysis::countUses(function);
  std::erase_if(stores, [&](const Instruction* store) {
    return !Reroller(function, *store->operands[kValueOperand]->def).pays(uses, context.device);
  });
  for (Instruction* store : stores) {
    const Instruction& interleave = *store->operands[kValueOperand]->def;
    store->operands[kValueOperand] = Reroller(function, interleave).widen(interleave.operands, *store);
  }
  if (!stores.empty()) simplify(context, function);
}

void rerollFields(const PassContext& context, Function& function) {
  std::vector<Instruction*> stacks;
  walk(*function.body, [&](const Instruction& store) {
    if (store.op == Op::WriteChannels && store.operands[kValueOperand]->isOp(Op::Shuffle))
      stacks.push_back(store.operands[kValueOperand]->def);
  });
  const auto uses = stacks.empty() ? std::unordered_map<const Value*, unsigned>() : analysis::countUses(function);
  std::vector<std::pair<Instruction*, std::unique_ptr<Instruction>>> chosen;
  for (Instruction* stack : stacks) {
    const Type type = stack->result()->type;
    std::vector<int32_t> inOrder(type.count());
    std::iota(inOrder.begin(), inOrder.end(), 0);
    if (stack->pattern() != inOrder || std::ranges::count(stacks, stack) > 1) continue;
    // Alpha often goes its own way.
    for (size_t count = type.rows; count + 1 >= type.rows && count > 1 && count <= stack->operands.size(); --count) {
      auto part = std::make_unique<Instruction>();
      part->op = Op::Shuffle;
      part->parent = stack->parent;
      part->operands.assign(stack->operands.begin(), stack->operands.begin() + static_cast<ptrdiff_t>(count));
      inOrder.resize(count * type.cols);
      part->attrs = ShuffleAttrs{inOrder};
      if (!interleavesChannels(part->addResult(Type(type.scalar, count, type.cols))) ||
          !Reroller(function, *part).pays(uses, context.device))
        continue;
      chosen.emplace_back(stack, std::move(part));
      break;
    }
  }
  for (const auto& [stack, part] : chosen) {
    Values& rows = stack->operands;
    rows[0] = Reroller(function, *part).widen(part->operands, *stack);
    rows.erase(rows.begin() + 1, rows.begin() + std::ssize(part->operands));
  }
  if (chosen.empty()) return;
  // No other form has been chosen yet, so the rules that merge shuffles may still apply.
  function.stage = Stage::Simd;
  Rewriter(context.module, function).run();
  function.stage = Stage::Lowered;
  removeDeadCode(function);
}

}  // namespace cl2cm::passes
