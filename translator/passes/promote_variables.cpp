#include <algorithm>
#include <bit>
#include <set>

#include "translator/passes/passes.h"
#include "translator/passes/rewriter.h"

namespace cl2cm::passes {

using namespace ir;

namespace {

// The bytes of a variable between two neighbouring access boundaries. Each slice becomes one SSA value.
struct Slice {
  int64_t offset = 0;
  unsigned bytes = 0;
  std::optional<Scalar> type;
  bool holdsOnlyTruth = true;
  std::string name;

  Scalar scalar() const { return type.value_or(integerOfBytes(bytes)); }
};

struct SliceRange {
  size_t first = 0;
  size_t end = 0;
};

bool isTruthValue(const Value* value) {
  if (value->isOp(Op::ZExt)) return value->operand(0)->type.scalar == Scalar::Bool;
  return isInteger(value->type.scalar) && (value->is(0) || value->is(1));
}

std::string partName(const Instruction& variable, const Slice& slice) {
  const std::vector<PartName>& parts = variable.as<VariableAttrs>().parts;
  const auto part = std::ranges::find(parts, slice.offset, &PartName::offset);
  return part != parts.end() ? part->name : std::to_string(std::abs(slice.offset) / slice.bytes);
}

class Promotion : public Rewriter {
 public:
  Promotion(const Module& module, Function& function) : Rewriter(module, function) {
    std::vector<const Value*> variables;
    std::unordered_map<const Value*, std::vector<const Instruction*>> accesses;
    walk(*function.body, [&](const Instruction& instruction) {
      if (instruction.op == Op::Variable) {
        variables.push_back(instruction.result());
        accesses[instruction.result()];
      }
      const bool isPlain = (instruction.op == Op::Load || instruction.op == Op::Store) &&
                           instruction.operands[kOffsetOperand]->isConstant();
      for (size_t i = 0; i < instruction.operands.size(); ++i) {
        if (!instruction.operands[i]->isOp(Op::Variable)) continue;
        const auto found = accesses.find(instruction.operands[i]);
        if (found == accesses.end()) continue;
        if (isPlain && i == kBaseOperand) {
          found->second.push_back(&instruction);
        } else {
          accesses.erase(found);
        }
      }
    });
    for (const Value* variable : variables) {
      if (accesses.contains(variable)) cut(*variable, accesses.at(variable));
    }
    current_.resize(slices_.size());
  }

  bool hasWork() const { return !ranges_.empty(); }

 private:
  static std::pair<int64_t, int64_t> bytesTouched(const Instruction& access) {
    const int64_t offset = std::clamp<int64_t>(access.operands[kOffsetOperand]->asSigned(), INT32_MIN, INT32_MAX);
    return {offset, offset + bytesOf(access.dataType().scalar)};
  }

  void cut(const Value& variable, const std::vector<const Instruction*>& accesses) {
    std::set<int64_t> boundaries;
    std::set<int64_t> used;
    for (const Instruction* access : accesses) {
      const auto [begin, end] = bytesTouched(*access);
      boundaries.insert({begin, end});
      for (int64_t byte = begin; byte < end; ++byte) used.insert(byte);
    }
    const size_t first = slices_.size();
    for (auto byte = used.begin(); byte != used.end();) {
      const auto room = static_cast<unsigned>(*boundaries.upper_bound(*byte) - *byte);
      slices_.push_back({.offset = *byte, .bytes = std::bit_floor(room)});
      byte = used.lower_bound(*byte + slices_.back().bytes);
    }
    ranges_[variable.def] = {first, slices_.size()};

    const auto indexAt = [&](int64_t offset) {
      const auto found = std::ranges::lower_bound(std::span(slices_).subspan(first), offset, {}, &Slice::offset);
      return static_cast<size_t>(std::to_address(found) - slices_.data());
    };
    for (const Instruction* access : accesses) {
      const auto [begin, end] = bytesTouched(*access);
      const SliceRange range = ranges_[access] = {indexAt(begin), indexAt(end)};
      const bool whole = range.end == range.first + 1;
      for (Slice& slice : slicesOf(range)) {
        if (whole && !slice.type) slice.type = access->dataType().scalar;
        if (access->op == Op::Store) slice.holdsOnlyTruth &= whole && isTruthValue(access->operands[kValueOperand]);
      }
    }
    for (Slice& slice : slicesOf(ranges_[variable.def])) {
      if (slice.holdsOnlyTruth) slice.type = Scalar::Bool;
      const bool isPart = variable.def->as<VariableAttrs>().bytes > slice.bytes && !variable.name.empty();
      slice.name = isPart ? variable.name + "_" + partName(*variable.def, slice) : variable.name;
    }
  }

  std::span<Slice> slicesOf(SliceRange range) {
    return std::span(slices_).subspan(range.first, range.end - range.first);
  }

  void rewrite(const Instruction& old) override {
    if (old.op == Op::If) return rewriteIf(old);
    if (old.op == Op::Loop) return rewriteLoop(old);
    if (old.op == Op::BreakIf) return rewriteBreak(old);
    const auto found = ranges_.find(&old);
    if (found == ranges_.end()) return copy(old);
    const SliceRange range = found->second;
    if (old.op == Op::Load) return bind(old.result(), load(range, old.result()->type.scalar));
    if (old.op == Op::Store) return store(range, map(old.operands[kValueOperand]));
    for (size_t i = range.first; i < range.end; ++i) current_[i] = b.integer(slices_[i].scalar(), 0);
  }

  Value* bitsOfSlice(size_t index) {
    Value* value = b.resolve(current_[index]);
    return b.convert(value->type.scalar == Scalar::Bool ? Op::ZExt : Op::Bitcast, value,
                     integerOfBytes(slices_[index].bytes));
  }

  Value* load(SliceRange range, Scalar type) {
    const Scalar integer = integerOfBytes(bytesOf(type));
    if (range.end == range.first + 1 && slices_[range.first].scalar() == type) return current_[range.first];
    Value* bits = b.integer(integer, 0);
    for (size_t i = range.first; i < range.end; ++i) {
      const int64_t shift = 8 * (slices_[i].offset - slices_[range.first].offset);
      bits = b.binary(Op::Or, bits, b.binary(Op::Shl, b.resize(bitsOfSlice(i), integer, false), shift));
    }
    return b.convert(Op::Bitcast, bits, type);
  }

  void store(SliceRange range, Value* value) {
    for (size_t i = range.first; i < range.end; ++i) {
      const Slice& slice = slices_[i];
      Value* part = value;
      if (range.end != range.first + 1) {
        part = b.convert(Op::Bitcast, value, integerOfBytes(bytesOf(value->type.scalar)));
        part = b.binary(Op::LShr, part, 8 * (slice.offset - slices_[range.first].offset));
        part = b.resize(part, integerOfBytes(slice.bytes), false);
      }
      assign(i, slice.scalar() == Scalar::Bool ? b.binary(Op::Ne, part, int64_t{0})
                                               : b.convert(Op::Bitcast, part, slice.scalar()));
    }
  }

  void assign(size_t index, Value* value) {
    current_[index] = value;
    if (value->name.empty() && !value->isConstant()) value->name = slices_[index].name;
  }

  // The slices that an `if` or a loop changes and that outlive it.
  std::vector<size_t> changedBy(const Instruction& construct) const {
    std::set<size_t> changed;
    std::set<size_t> inner;
    for (const auto& block : construct.blocks) {
      walk(*block, [&](const Instruction& instruction) {
        if (instruction.op != Op::Store && instruction.op != Op::Variable) return;
        const auto found = ranges_.find(&instruction);
        if (found == ranges_.end()) return;
        for (size_t i = found->second.first; i < found->second.end; ++i) {
          if (instruction.op == Op::Variable) inner.insert(i);
          if (!inner.contains(i)) changed.insert(i);
        }
      });
    }
    return {changed.begin(), changed.end()};
  }

  Values withSlices(Values values, const std::vector<size_t>& slices) {
    for (const size_t index : slices) values.push_back(b.resolve(current_[index]));
    return values;
  }

  // Takes the slices' values from the end of a list.
  void assignAll(const std::vector<size_t>& slices, const Values& values) {
    for (size_t i = 0; i < slices.size(); ++i) assign(slices[i], values[values.size() - slices.size() + i]);
  }

  void rewriteIf(const Instruction& old) {
    Value* condition = map(old.operands[0]);
    if (condition->isConstant()) return copy(old);
    const std::vector<size_t> changed = changedBy(old);
    const Values before = withSlices({}, changed);
    const auto arm = [&](bool truth) {
      b.assume(condition, truth);
      assignAll(changed, before);
      return withSlices(rewriteBlock(*old.blocks[truth ? 0 : 1]), changed);
    };
    const Values results = b.ifElse(condition, [&] { return arm(true); }, [&] { return arm(false); }).resultValues();
    bind(old.results, results);
    assignAll(changed, results);
  }

  void rewriteLoop(const Instruction& old) {
    const std::vector<size_t>& changed = changedInLoop_[&old] = changedBy(old);
    Instruction& loop = b.loop(withSlices(map(old.operands), changed), [&](const Values& params) {
      bind(old.blocks[0]->params, params);
      assignAll(changed, params);
      Values next = withSlices(rewriteBlock(*old.blocks[0]), changed);
      // Gives even an endless loop its results.
      Values results;
      for (const auto& result : old.results) results.push_back(b.integer(result->type, 0));
      if (b.block().owner->results.empty()) b.breakIf(b.boolean(false), withSlices(results, changed));
      return next;
    });
    loop.attrs = old.attrs;
    bind(old.results, loop.resultValues());
    assignAll(changed, loop.resultValues());
  }

  void rewriteBreak(const Instruction& old) {
    const Values operands = map(old.operands);
    b.breakIf(operands[0], withSlices({operands.begin() + 1, operands.end()}, changedInLoop_.at(old.parent->owner)));
    b.assume(operands[0], false);
  }

  std::vector<Slice> slices_;
  std::unordered_map<const Instruction*, SliceRange> ranges_;  // of promoted variables and their accesses
  std::unordered_map<const Instruction*, std::vector<size_t>> changedInLoop_;
  Values current_;
};

}  // namespace

bool promoteOnce(const Module& module, Function& function) {
  Promotion promotion(module, function);
  if (!promotion.hasWork()) return false;
  promotion.run();
  return true;
}

void promoteVariables(const PassContext& context, Function& function) {
  removeDeadCode(function);
  while (promoteOnce(context.module, function)) simplify(context, function);
}

}  // namespace cl2cm::passes
