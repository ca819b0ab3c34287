#include <algorithm>
#include <bit>

#include "translator/analysis/structure.h"
#include "translator/cm/lowering/lowering.h"
#include "translator/passes/flat_memory.h"
#include "translator/passes/rewriter.h"

namespace cl2cm::cm {

using namespace ir;

namespace {

constexpr int64_t kMaxBlockBytes = 128;
constexpr size_t kMaxOpenGroups = 16;

// Loads at constant distances from the first of them, with no write between.
struct Group {
  const Instruction* first;
  std::vector<std::pair<const Instruction*, int64_t>> loads;
  int64_t low = 0;
  int64_t high = 0;
};

struct Element {
  std::shared_ptr<const Group> group;
  int64_t distance;
};

class LoadMerger : public passes::Rewriter {
 public:
  LoadMerger(const Module& module, Function& function) : Rewriter(module, function), module_(module) {
    plan(*function.body);
  }

  bool hasWork() const { return !elements_.empty(); }

 private:
  void rewrite(const Instruction& load) override {
    const auto found = elements_.find(&load);
    if (found == elements_.end()) return copy(load);
    const Group& group = *found->second.group;
    const Type type = load.result()->type;
    const int64_t size = bytesOf(type.scalar);
    Value*& block = blocks_[&group];
    if (block == nullptr) {
      const uint64_t bytes = std::bit_ceil(std::max<uint64_t>(group.high - group.low + size, kOwordBytes));
      Values operands = map(load.operands);
      operands[kOffsetOperand] = b.binary(Op::Add, operands[kOffsetOperand], group.low);
      operands.push_back(b.integer(Scalar::I32, 0));
      block = b.emit(Op::LoadBlock, Type(type.scalar, 1, bytes / size), std::move(operands), load.attrs);
    }
    bind(load.result(), b.shuffle({block}, type, {static_cast<int32_t>((found->second.distance - group.low) / size)}));
  }

  bool isCandidate(const Instruction& load) const {
    return load.op == Op::Load && load.result()->type.isScalar() && !load.isMasked() && !load.access().isVolatile &&
           placementOf(module_, load).isSurface() && !passes::isFlat(load);
  }

  bool tryToAdd(Group& group, const Instruction& load) {
    const Instruction& first = *group.first;
    if (load.operands[kBaseOperand] != first.operands[kBaseOperand] || load.dataType() != first.dataType())
      return false;
    const analysis::Polynomial own = before.polynomial(load.operands[kOffsetOperand]);
    const analysis::Polynomial difference = own.plus(before.polynomial(first.operands[kOffsetOperand]), -1);
    const int64_t distance = static_cast<int32_t>(difference.constantTerm());
    const int64_t size = bytesOf(load.dataType().scalar);
    const int64_t low = std::min(group.low, distance);
    const int64_t high = std::max(group.high, distance);
    if (!difference.isConstant() || distance % size != 0 || high - low + size > kMaxBlockBytes) return false;
    group.loads.emplace_back(&load, distance);
    group.low = low;
    group.high = high;
    return true;
  }

  void close(std::vector<Group>& open) {
    for (Group& group : open) {
      if (group.loads.size() < 2) continue;
      const auto shared = std::make_shared<const Group>(std::move(group));
      for (const auto& [load, distance] : shared->loads) elements_[load] = {shared, distance};
    }
    open.clear();
  }

  void plan(const Block& block) {
    // The lowest load may be a later one, so nothing may leave the block before it.
    const auto separates = [](const Instruction& each) { return each.writes() || each.op == Op::BreakIf; };
    std::vector<Group> open;
    for (const auto& instruction : block.instructions) {
      if (separates(*instruction) || open.size() > kMaxOpenGroups) close(open);
      for (const auto& nested : instruction->blocks) {
        if (analysis::contains(*nested, separates)) close(open);
        plan(*nested);
      }
      if (isCandidate(*instruction) &&
          std::ranges::none_of(open, [&](Group& group) { return tryToAdd(group, *instruction); })) {
        open.push_back({instruction.get(), {{instruction.get(), 0}}});
      }
    }
    close(open);
  }

  const Module& module_;
  std::unordered_map<const Instruction*, Element> elements_;
  std::unordered_map<const Group*, Value*> blocks_;
};

}  // namespace

void mergeScalarLoads(const PassContext& context, Function& function) {
  // The edge version should be short rather than fast.
  if (function.role == Role::Edge) return;
  LoadMerger merger(context.module, function);
  if (merger.hasWork()) merger.run();
}

}  // namespace cl2cm::cm
