#include "translator/cm/merge_scalar_loads.h"

#include <algorithm>
#include <bit>

#include "translator/analysis/polynomial.h"
#include "translator/analysis/structure.h"
#include "translator/cm/editor.h"
#include "translator/cm/residues.h"

namespace cl2cm::cm {
namespace {

using ir::Instruction;
using ir::Op;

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

class LoadMerger {
 public:
  LoadMerger(const LoweredKernel& kernel, ir::Function& function) : kernel_(kernel), editor_(function) {
    plan(*function.body);
  }

  void run() {
    if (elements_.empty()) return;
    editor_.run([&](Instruction& load) {
      const auto found = elements_.find(&load);
      if (found == elements_.end()) return false;
      const Group& group = *found->second.group;
      const ir::Type type = load.result()->type;
      const int64_t size = ir::bytesOf(type.scalar);
      ir::Value*& block = blocks_[&group];
      if (block == nullptr) {
        const uint64_t bytes = std::bit_ceil(std::max<uint64_t>(group.high - group.low + size, kOwordBytes));
        ir::Values operands = load.operands;
        operands[ir::kOffsetOperand] = editor_.binary(Op::Add, operands[ir::kOffsetOperand], group.low);
        operands.push_back(editor_.integer(ir::Scalar::I32, 0));
        block = editor_.access(Op::LoadBlock, ir::Type(type.scalar, 1, bytes / size), std::move(operands), load.attrs);
      }
      return editor_.replace(
          load.result(),
          editor_.shuffle({block}, type, {static_cast<int32_t>((found->second.distance - group.low) / size)}));
    });
  }

 private:
  bool isCandidate(const Instruction& load) const {
    return load.op == Op::Load && load.result()->type.isScalar() && !load.isMasked() && !load.has(ir::kVolatile) &&
           kernel_.placeOf(load.operands[ir::kBaseOperand]).isSurface();
  }

  bool join(Group& group, const Instruction& load) {
    const Instruction& first = *group.first;
    if (load.operands[ir::kBaseOperand] != first.operands[ir::kBaseOperand] || load.dataType() != first.dataType())
      return false;
    const analysis::Polynomial own = polynomials_.of(load.operands[ir::kOffsetOperand]);
    const analysis::Polynomial difference = own.plus(polynomials_.of(first.operands[ir::kOffsetOperand]), -1);
    const int64_t distance = static_cast<int32_t>(difference.constantTerm());
    const int64_t size = ir::bytesOf(load.dataType().scalar);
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

  void plan(const ir::Block& block) {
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
          std::ranges::none_of(open, [&](Group& group) { return join(group, *instruction); })) {
        open.push_back({instruction.get(), {{instruction.get(), 0}}});
      }
    }
    close(open);
  }

  const LoweredKernel& kernel_;
  Editor editor_;
  analysis::Polynomials polynomials_;
  std::unordered_map<const Instruction*, Element> elements_;
  std::unordered_map<const Group*, ir::Value*> blocks_;
};

}  // namespace

void mergeScalarLoads(const LoweredKernel& kernel, ir::Function& function) { LoadMerger(kernel, function).run(); }

}  // namespace cl2cm::cm
