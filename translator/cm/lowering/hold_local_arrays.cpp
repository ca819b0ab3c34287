#include <algorithm>
#include <map>
#include <set>

#include "translator/analysis/structure.h"
#include "translator/cm/lowering/lowering.h"
#include "translator/passes/passes.h"
#include "translator/passes/rewriter.h"

namespace cl2cm::cm {

using namespace ir;

namespace {

// An element of a value. Without one, it has never been written.
struct Element {
  Value* value = nullptr;
  int32_t index = 0;
};
using Elements = std::vector<Element>;

// What each offset of a local array holds.
struct Contents {
  std::map<int64_t, Element> elements;
  std::optional<Scalar> type;
  bool restIsUnknown = false;  // after a branch or a round of a loop that stores to it
};

bool isLocalAccess(const Instruction& in) { return in.isAccess() && in.space() == Space::Local; }

// The offset of each element, if they are constants.
std::optional<std::vector<int64_t>> offsetsOf(const Instruction& access) {
  const Value* offset = access.operands[kOffsetOperand];
  const bool isBlock = access.op == Op::LoadBlock || access.op == Op::StoreBlock;
  if ((!isBlock && access.op != Op::Load && access.op != Op::Store) || !offset->isConstant() ||
      !access.operands[kBaseOperand]->isOp(Op::Global) || (isBlock && !access.operands.back()->isConstant()))
    return {};
  const Type data = access.dataType();
  std::vector<int64_t> offsets;
  for (int64_t i = 0; i < data.count(); ++i) {
    offsets.push_back(isBlock ? offset->asSigned() + i / data.cols * access.operands.back()->asSigned() +
                                    i % data.cols * bytesOf(data.scalar)
                              : signExtend(offset->element(i), offset->type.scalar));
  }
  return offsets;
}

std::vector<int32_t> activeLanesOf(const Instruction& access) {
  const Value* mask = access.operands[kMaskOperand];
  std::vector<int32_t> lanes;
  for (int32_t lane = 0; lane < static_cast<int32_t>(access.dataType().count()); ++lane) {
    if (!mask->isConstant() || mask->element(lane) != 0) lanes.push_back(lane);
  }
  return lanes;
}

class ArrayHolder : public passes::Rewriter {
 public:
  ArrayHolder(const Module& module, const Function& source, Function& target)
      : Rewriter(module, target), module_(module), uses_(analysis::countUses(source)) {}

  bool succeeded = true;

 private:
  void rewrite(const Instruction& old) override {
    if (isLocalAccess(old)) return hold(old);
    if (old.op == Op::Store && old.isMasked() && old.operands[kMaskOperand]->isConstant()) return storeFewer(old);
    std::set<std::string> stored;
    for (const auto& block : old.blocks) {
      walk(*block, [&](const Instruction& in) {
        if (isLocalAccess(in) && in.isStore()) stored.insert(symbolOf(in));
      });
    }
    if (stored.empty()) return copy(old);
    if (old.op == Op::If && old.operands[0]->isOp(Op::Any) && isHarmlessWithoutLanes(*old.blocks[0]) &&
        old.blocks[1]->instructions.size() == 1)
      return copyIf(old, b.boolean(true));
    // Each block starts without knowing what another has stored.
    for (const auto& block : old.blocks) forgotten_[block->instructions.front().get()] = stored;
    copy(old);
    forget(stored);
  }

  void forget(const std::set<std::string>& symbols) {
    for (const std::string& symbol : symbols) arrays_[symbol] = {.restIsUnknown = true};
  }

  std::string symbolOf(const Instruction& access) {
    const Value* base = access.operands[kBaseOperand];
    succeeded &= base->isOp(Op::Global);
    return base->isOp(Op::Global) ? base->def->as<GlobalAttrs>().symbol : "";
  }

  void hold(const Instruction& access) {
    // The last store or load of a block before this one may have been another block's.
    for (const Block* block = access.parent; block != nullptr; block = block->owner ? block->owner->parent : nullptr) {
      if (const auto entry = forgotten_.extract(block->instructions.front().get())) forget(entry.mapped());
    }
    const Type data = access.dataType();
    const auto offsets = offsetsOf(access);
    Contents& array = arrays_[symbolOf(access)];
    const auto isAligned = [&](int64_t offset) { return offset % bytesOf(data.scalar) == 0; };
    succeeded &= offsets && array.type.value_or(data.scalar) == data.scalar && std::ranges::all_of(*offsets, isAligned);
    if (!offsets || !succeeded) return copy(access);
    array.type = data.scalar;
    access.isStore() ? store(access, *offsets, array) : bind(access.result(), load(access, *offsets, array));
  }

  Value* load(const Instruction& access, const std::vector<int64_t>& offsets, const Contents& array) {
    const auto size = static_cast<int64_t>(module_.globalAt(access.operands[kBaseOperand]).size);
    Elements elements(offsets.size());
    for (const int32_t lane : activeLanesOf(access)) {
      const auto known = array.elements.find(offsets[lane]);
      if (known != array.elements.end()) elements[lane] = known->second;
      succeeded &= known != array.elements.end() || !array.restIsUnknown || offsets[lane] < 0 || offsets[lane] >= size;
    }
    Values sources;
    std::map<const Value*, int32_t> starts;
    int32_t total = 0;
    std::vector<int32_t> pattern;
    for (const auto& [value, index] : elements) {
      if (value != nullptr && starts.try_emplace(value, total).second) {
        sources.push_back(value);
        total += static_cast<int32_t>(value->type.count());
      }
      pattern.push_back(value != nullptr ? starts.at(value) + index : -1);
    }
    return sources.empty() ? b.integer(access.dataType(), 0) : b.shuffle(sources, access.dataType(), pattern);
  }

  void store(const Instruction& access, const std::vector<int64_t>& offsets, Contents& array) {
    const std::vector<int32_t> lanes = activeLanesOf(access);
    if (lanes.empty()) return;
    const bool isFew = lanes.size() < offsets.size();
    Value* value = isFew ? pick(access.operands[kValueOperand], lanes) : map(access.operands[kValueOperand]);
    if (Value* mask = access.operands[kMaskOperand]; !mask->isConstant()) {
      succeeded &= std::set(offsets.begin(), offsets.end()).size() == offsets.size();
      Value* before = load(access, offsets, array);
      const auto isWritten = [&](int64_t offset) { return array.elements.contains(offset); };
      if (std::ranges::any_of(offsets, isWritten)) value = b.select(map(mask), value, before);
    }
    if (value->name.empty() && !value->isConstant())
      value->name = module_.globalAt(access.operands[kBaseOperand]).sourceName;
    for (int32_t i = 0; i < std::ssize(lanes); ++i) array.elements[offsets[lanes[i]]] = {value, i};
  }

  // Computes a value for some of its lanes alone, as each step of a tree needs half of the one before.
  Value* pick(Value* old, const std::vector<int32_t>& lanes) {
    const Type type(old->type.scalar, 1, lanes.size());
    if (!old->hasTrait(kElementwise) || uses_.at(old) != 1 || old->type.isScalar())
      return b.shuffle({map(old)}, type, lanes);
    Values operands;
    for (Value* operand : old->def->operands)
      operands.push_back(operand->type.isScalar() ? map(operand) : pick(operand, lanes));
    return b.emit(old->def->op, type, std::move(operands), old->def->attrs);
  }

  // As where one work-item writes the group's result.
  void storeFewer(const Instruction& store) {
    const std::vector<int32_t> lanes = activeLanesOf(store);
    if (lanes.empty()) return;
    b.append(Op::Store,
             {map(store.operands[kBaseOperand]), pick(store.operands[kOffsetOperand], lanes), b.boolean(true),
              pick(store.operands[kValueOperand], lanes)},
             {}, store.attrs);
  }

  const Module& module_;
  std::unordered_map<const Value*, unsigned> uses_;
  std::map<std::string, Contents> arrays_;
  std::map<const Instruction*, std::set<std::string>> forgotten_;  // by the first instruction of a block
};

}  // namespace

void holdLocalArrays(const PassContext& context, Function& entry) {
  if (context.kernel.plan.gangsPerUnit() != 1 || context.module.findFunction(Role::Edge) != nullptr ||
      !analysis::contains(*entry.body, isLocalAccess))
    return;
  Function trial;
  ArrayHolder holder(context.module, entry, trial);
  holder.runFrom(entry);
  if (!holder.succeeded) return;
  ArrayHolder(context.module, entry, entry).run();
  passes::removeDeadCode(entry);
}

}  // namespace cl2cm::cm
