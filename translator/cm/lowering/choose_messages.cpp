#include <algorithm>
#include <utility>

#include "translator/analysis/structure.h"
#include "translator/cm/lowering/lowering.h"
#include "translator/cm/lowering/tile_address.h"
#include "translator/passes/expressions.h"
#include "translator/passes/rewriter.h"

namespace cl2cm::cm {

using namespace ir;
using analysis::Polynomial;

namespace {

constexpr unsigned kWidestTiledRow = 64;
constexpr unsigned kMaxDepth = 8;

unsigned rowBytes(const Instruction& access) { return access.dataType().cols * bytesOf(access.dataType().scalar); }

// The values that decide where the rows of a block start.
Values rowStarts(const Instruction& access) {
  Values values{access.operands[kOffsetOperand]};
  if (access.dataType().rows > 1) values.push_back(access.operands.back());
  return values;
}

bool isMaskedStore(const Instruction& access) { return access.isStore() && access.isMasked(); }

Values conjunctsOf(Value* test) {
  if (!test->isOp(Op::And)) return {test};
  Values all = conjunctsOf(test->operand(0));
  for (Value* each : conjunctsOf(test->operand(1))) all.push_back(each);
  return all;
}

bool opensAll(Value* /*step*/) { return true; }

class MessageChooser : public passes::Rewriter {
 public:
  MessageChooser(const PassContext& context, Function& function)
      : Rewriter(context.module, function), context_(context) {}

 private:
  // A value that must be a multiple of a power of two.
  struct Multiple {
    Value* value;
    unsigned of;
  };

  void rewrite(const Instruction& old) override {
    if (isSurfaceBlock(old)) return bind(old.results, choose(old));
    if (!old.isInteriorTest()) return copy(old);
    interior_ = old.blocks[0].get();
    copyIf(old, extendInteriorTest(old));
  }

  bool isSurfaceBlock(const Instruction& access) const {
    return (access.op == Op::LoadBlock || access.op == Op::StoreBlock) &&
           placementOf(context_.module, access).isSurface();
  }

  unsigned alignmentOf(const Value* old) { return before.range(old).alignment(kOwordBytes); }

  unsigned alignmentOf(const Instruction& access) {
    unsigned alignment = kOwordBytes;
    for (const Value* value : rowStarts(access)) alignment = std::min(alignment, alignmentOf(value));
    return alignment < 4 && movesAlignedDwords(access, before) ? 4 : alignment;
  }

  // Whether a value is a multiple of 16 once the pitches and other unknowns in it are.
  bool isNormallyAligned(Value* value) {
    const Polynomial form = before.linear(value, opensAll);
    uint64_t remainder = form.constantTerm();
    for (const auto& [term, factor] : form.linearTerms()) remainder += before.range(term).low.value * factor;
    return remainder % kOwordBytes == 0 && before.range(value).low.value % kOwordBytes == 0;
  }

  bool wantsAlignmentTest(const Instruction& access) {
    return access.isStore() && rowBytes(access) % kOwordBytes == 0 && alignmentOf(access) < kOwordBytes &&
           std::ranges::all_of(rowStarts(access), [&](Value* each) { return isNormallyAligned(each); });
  }

  std::optional<TileAddress> tileAddress(const Instruction& access) {
    if (!mayHaveView(context_, access, kWidestTiledRow)) return {};
    std::optional<TileAddress> tile = findTileAddress(access, before);
    // As where a kernel adds 1 to its id to skip a border. A test for that would send every thread to the edge path.
    const bool isNeverDword = tile && access.isStore() && before.bounds(tile->x).low.value % 4 != 0;
    return isNeverDword ? std::nullopt : tile;
  }

  bool isBuilt(const Value* old) const { return old->isConstant() || mapping.contains(old); }

  // Whether a value of the interior version can be computed before the interior test.
  bool isInvariant(const Value* value) {
    if (isBuilt(value)) return true;
    if (const auto known = invariant_.find(value); known != invariant_.end()) return known->second;
    return invariant_[value] = value->def != nullptr && value->def->isPure() && value->def->op != Op::Call &&
                               std::ranges::all_of(value->def->operands, [&](Value* v) { return isInvariant(v); });
  }

  bool isInvariant(const Polynomial& form) {
    return std::ranges::all_of(form.linearTerms(), [&](const auto& term) { return isInvariant(term.first); });
  }

  // Builds an invariant value ahead of its place. The original later merges with this copy.
  Value* here(Value* old) {
    if (!isBuilt(old)) {
      for (Value* operand : old->def->operands) here(operand);
      const Location location = std::exchange(b.location, old->def->location);
      copy(*old->def);
      b.location = location;
    }
    return map(old);
  }

  Value* build(const Polynomial& form) {
    return passes::materialize(b, form, Scalar::I32, [&](Value* atom) { return here(atom); });
  }

  // The comparison that says that `limit` plus a form is at least zero, in its shortest terms.
  Value* isNonNegative(const Polynomial& whole, Value* limit = nullptr) {
    // A step such as `y - 1` is not worth moving before the test.
    const auto opens = [&](const Value* value) {
      return value->name.empty() || (!isBuilt(value) && value->isOp(Op::Add) && value->operand(1)->isSplat());
    };
    // A new analysis keeps the terms in the source's order, so that sums merge with those that are there.
    const Polynomial opened = analysis::Scalars().linear(whole, opens);
    if (limit != nullptr) return b.binary(Op::SLe, build(opened.times(-1)), limit);
    return passes::emitNonNegative(b, opened.reduced(), Scalar::I32, [&](Value* atom) { return here(atom); });
  }

  Value* isMultiple(Value* value, unsigned of) {
    if (b.range(value).alignment(of) == of) return b.boolean(true);
    return b.binary(Op::Eq, b.binary(Op::And, value, of - 1), int64_t{0});
  }

  // An image's blocks lie inside it. Those of a buffer might run on into the next row, or into a last, partial one.
  Values tileConditions(const Instruction& access, const TileAddress& tile) {
    Values conditions;
    if (access.isStore()) conditions.push_back(isMultiple(build(tile.x), 4));
    const auto viewRows = [&] { return b.emit(Op::ViewRows, Scalar::I32, {}, tile.view); };
    if (access.access().isImage) {
      conditions.push_back(b.binary(Op::Ne, viewRows(), int64_t{0}));
      return conditions;
    }
    conditions.push_back(isNonNegative(tile.x));
    conditions.push_back(isNonNegative(before.atom(access.operands.back()).plus(tile.x.plus(rowBytes(access)), -1)));
    conditions.push_back(isNonNegative(tile.y.plus(access.dataType().rows).times(-1), viewRows()));
    return conditions;
  }

  // Reduces the alignment of a value to that of invariant ones, through sums, products and loop counters.
  bool reduce(Value* value, unsigned of, std::vector<Multiple>& needs, unsigned depth) {
    if (alignmentOf(value) >= of) return true;
    if (before.range(value).low.value % of != 0 || depth > kMaxDepth) return false;
    if (isInvariant(value)) {
      needs.push_back({value, of});
      return true;
    }
    const auto both = [&](Value* x, Value* y) {
      return reduce(x, of, needs, depth + 1) && reduce(y, of, needs, depth + 1);
    };
    if (const auto counter = analysis::counterOf(value)) return both(counter->start, counter->step);
    if (value->isOp(Op::Add) || value->isOp(Op::Sub)) return both(value->operand(0), value->operand(1));
    if (const auto scaling = analysis::asScaling(value))
      return reduce(scaling->first, of / analysis::Range::exactly(scaling->second).alignment(of), needs, depth + 1);
    if (!value->isOp(Op::Mul)) return false;
    const size_t side = isInvariant(value->operand(0)) ? 0 : 1;
    return reduce(value->operand(side), of / alignmentOf(value->operand(1 - side)), needs, depth + 1);
  }

  // As in a transposition, where it is the picture's height. If it suits no view, the reads should keep theirs.
  bool hasOtherPitch(const ViewAttrs& view) const {
    return firstView_ && (view.unit != firstView_->unit || view.unitIndex != firstView_->unitIndex);
  }

  // The conditions under which an access of the interior version always takes its better form.
  std::optional<Values> invariantConditions(const Instruction& access) {
    if (const auto tile = tileAddress(access)) {
      const bool isImage = access.access().isImage;
      if (!isImage && access.isStore() && hasOtherPitch(tile->view)) return {};
      if (!isImage && !firstView_) firstView_ = tile->view;
      if (((access.isStore() || !isImage) && !isInvariant(tile->x)) || (!isImage && !isInvariant(tile->y))) return {};
      return tileConditions(access, *tile);
    }
    if (access.isMasked()) {
      // A read needs no mask if none of its rows starts before the buffer.
      Values conditions;
      for (Value* value : rowStarts(access)) {
        if (!isInvariant(value)) return {};
        conditions.push_back(b.binary(Op::SLe, b.integer(Scalar::I32, 0), here(value)));
      }
      return conditions;
    }
    if (!wantsAlignmentTest(access)) return {};
    std::vector<Multiple> needs;
    for (Value* value : rowStarts(access)) {
      if (!reduce(value, kOwordBytes, needs, 0)) return {};
    }
    Values conditions;
    for (const Multiple& need : needs) conditions.push_back(isMultiple(here(need.value), need.of));
    return conditions;
  }

  // All of the conditions but those that follow from ranges, from a fact, or from one other. They only bound an
  // address, which is computed modulo 2^32 too, so they may be read as if nothing wrapped.
  Value* conjunction(const Values& conditions, const analysis::Conditions& facts) {
    std::vector<std::pair<Value*, std::optional<Polynomial>>> kept;
    for (Value* each : conditions) {
      std::optional<Polynomial>& slack = kept.emplace_back(each, std::nullopt).second;
      if (each->isOp(Op::SLe))
        slack = b.scalars.linear(each->operand(1), opensAll).plus(b.scalars.linear(each->operand(0), opensAll), -1);
    }
    // Backwards, so that the first of two equal conditions stays.
    for (auto i = std::ssize(kept); i-- > 0;) {
      const auto& [condition, slack] = kept[i];
      const auto follows = [&](const Polynomial& fact) { return slack && b.scalars.implies(fact, *slack); };
      const auto isStronger = [&](const auto& other) {
        return &other != &kept[i] && (other.first == condition || (other.second && follows(*other.second)));
      };
      if (follows({}) || std::ranges::any_of(facts, follows) || std::ranges::any_of(kept, isStronger))
        kept.erase(kept.begin() + i);
    }
    Value* all = b.boolean(true);
    for (const auto& each : kept) all = b.binary(Op::And, all, each.first);
    return all;
  }

  Value* asPrecondition(Value* condition, PreconditionAttrs::Meaning meaning, const char* name) {
    if (condition->isConstant() || condition->isOp(Op::If)) return condition;
    condition->name.clear();
    Value* precondition = b.emit(Op::Precondition, Scalar::Bool, {condition}, PreconditionAttrs{meaning});
    precondition->name = name;
    return precondition;
  }

  Value* extendInteriorTest(const Instruction& test) {
    for (Value* fact : conjunctsOf(map(test.operands[0]))) {
      const auto slack =
          fact->hasTrait(kOrdering) ? b.scalars.slack(fact->def->op, fact->operand(0), fact->operand(1)) : std::nullopt;
      if (slack) known_.push_back(*slack);
    }
    Values conditions;
    walk(*interior_, [&](const Instruction& access) {
      const auto needed = isSurfaceBlock(access) && !isMaskedStore(access) ? invariantConditions(access) : std::nullopt;
      if (!needed) return;
      conditions.insert(conditions.end(), needed->begin(), needed->end());
      proved_[&access] = tileAddress(access).has_value();
    });
    using enum PreconditionAttrs::Meaning;
    Value* interior = asPrecondition(map(test.operands[0]), NoEdge, "interior");
    return b.binary(Op::And, interior, asPrecondition(conjunction(conditions, known_), BlocksFit, "blocksFit"));
  }

  Values send(const Instruction& access, Op read, Op write, Values operands, const Attributes& attrs) {
    if (!access.isStore()) operands[kMaskOperand] = b.boolean(true);
    return b.access(access.isStore() ? write : read, access.dataType(), std::move(operands), attrs);
  }

  Values asOwords(const Instruction& access, OwordForm form) {
    return send(access, Op::ReadOwords, Op::WriteOwords, map(access.operands), OwordAttrs{form, access.access()});
  }

  Values asTile(const Instruction& access, TileAddress tile) {
    Values operands = map(access.operands);
    operands[kOffsetOperand] = build(tile.x);
    operands.back() = build(tile.y);
    tile.view.access = access.access();
    return send(access, Op::ReadTile, Op::WriteTile, std::move(operands), tile.view);
  }

  Values byRows(const Instruction& access) {
    const unsigned alignment = alignmentOf(access);
    if (access.isMasked() && !proved_.contains(&access)) return asOwords(access, OwordForm::Partial);
    if (!access.isStore()) {
      return asOwords(access, alignment == kOwordBytes ? OwordForm::Aligned
                              : alignment >= 4         ? OwordForm::DwordAligned
                                                       : OwordForm::Unaligned);
    }
    const auto aligned = [&] { return asOwords(access, OwordForm::Aligned); };
    const auto scattered = [&] { return asOwords(access, OwordForm::Unaligned); };
    // Short rows share the messages of a scatter.
    if (access.dataType().rows >= 4 && rowBytes(access) <= kOwordBytes) return scattered();
    if (!wantsAlignmentTest(access))
      return alignment == kOwordBytes && rowBytes(access) % kOwordBytes == 0 ? aligned() : scattered();
    if (const auto proof = proved_.find(&access); proof != proved_.end() && !proof->second) return aligned();
    Value* starts = b.integer(Scalar::I32, 0);
    for (Value* value : rowStarts(access)) starts = b.binary(Op::Or, starts, map(value));
    return b.ifElse(isMultiple(starts, kOwordBytes), aligned, scattered).resultValues();
  }

  Values choose(const Instruction& access) {
    const auto tile = isMaskedStore(access) ? std::nullopt : tileAddress(access);
    if (!tile) return byRows(access);
    if (proved_.contains(&access)) return asTile(access, *tile);
    const bool isInInterior = interior_ != nullptr && analysis::isWithin(access.parent, *interior_);
    Value* fits = conjunction(tileConditions(access, *tile), isInInterior ? known_ : analysis::Conditions{});
    const Values results =
        b.ifElse(fits, [&] { return asTile(access, *tile); }, [&] { return byRows(access); }).resultValues();
    if (!results.empty() && access.result()->name.empty())
      results[0]->name = nameOf(context_.kernel, access.operands[kBaseOperand]) + "Block";
    return results;
  }

  const PassContext& context_;
  const Block* interior_ = nullptr;
  std::optional<ViewAttrs> firstView_;  // of a buffer
  analysis::Conditions known_;          // in the interior version
  std::unordered_map<const Value*, bool> invariant_;
  std::unordered_map<const Instruction*, bool> proved_;  // by the interior test: true for a tile, false for alignment
};

}  // namespace

void chooseMessages(const PassContext& context, Function& function) { MessageChooser(context, function).run(); }

}  // namespace cl2cm::cm
