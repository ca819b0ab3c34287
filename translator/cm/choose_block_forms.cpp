#include "translator/cm/choose_block_forms.h"

#include <algorithm>
#include <bit>
#include <numeric>
#include <unordered_set>
#include <utility>

#include "translator/cm/editor.h"
#include "translator/cm/residues.h"
#include "translator/cm/tile_address.h"

namespace cl2cm::cm {
namespace {

using ir::Instruction;
using ir::Op;
using ir::Scalar;
using ir::Value;

constexpr uint32_t kImage2d = 0x10F1;  // CL_MEM_OBJECT_IMAGE2D
// A buffer has no 2-D view at some pitches, so rows that block messages move well enough do without.
constexpr unsigned kWidestTiledRow = 64;
constexpr unsigned kMaxDepth = 8;

unsigned rowBytes(const Instruction& access) { return access.dataType().cols * ir::bytesOf(access.dataType().scalar); }

bool isInInterior(const Instruction& instruction) {
  const ir::Block* block = instruction.parent;
  while (block->owner != nullptr && !block->owner->has(ir::kInteriorTest)) block = block->owner->parent;
  return block->owner != nullptr && block == block->owner->blocks[0].get();
}

class FormChooser {
 public:
  FormChooser(LoweredKernel& kernel, ir::Function& function)
      : kernel_(kernel), editor_(function), residues_(function), ranges_(rangesOf(function)) {}

  void run() {
    editor_.run([&](Instruction& instruction) {
      if (instruction.op == Op::If && instruction.has(ir::kInteriorTest)) extendInteriorTest(instruction);
      return isSurfaceBlock(instruction) && choose(instruction);
    });
  }

 private:
  // A value that must be a multiple of a power of two.
  struct Multiple {
    Value* value;
    unsigned of;
  };

  bool isSurfaceBlock(const Instruction& access) const {
    return (access.op == Op::LoadBlock || access.op == Op::StoreBlock) && formOf(access) != BlockForm::Planes &&
           kernel_.placeOf(access.operands[ir::kBaseOperand]).isSurface();
  }

  // The values that decide where the rows of a block start.
  static ir::Values rowStarts(const Instruction& access) {
    ir::Values values{access.operands[ir::kOffsetOperand]};
    if (access.dataType().rows > 1) values.push_back(access.operands.back());
    return values;
  }

  unsigned alignmentOf(const Instruction& access) {
    unsigned alignment = kOwordBytes;
    for (const Value* value : rowStarts(access)) alignment = std::min(alignment, residues_.alignment(value));
    return alignment;
  }

  // Whether a value is a multiple of 16 once the pitches and other unknowns in it are.
  bool isNormallyAligned(Value* value) {
    const LinearForm form = LinearForm::of(value).expanded([](const Value*) { return true; });
    int64_t remainder = form.constant;
    for (const auto& [term, factor] : form.terms) remainder += residues_.of(term).remainder * factor;
    return remainder % kOwordBytes == 0 && residues_.of(value).remainder == 0;
  }

  bool wantsAlignmentTest(const Instruction& access) {
    return access.op == Op::StoreBlock && rowBytes(access) % kOwordBytes == 0 && alignmentOf(access) < kOwordBytes &&
           std::ranges::all_of(rowStarts(access), [&](Value* each) { return isNormallyAligned(each); });
  }

  std::optional<TileAddress> tileAddress(const Instruction& access) {
    const Value* base = access.operands[ir::kBaseOperand];
    if (!base->isOp(Op::Buffer) || access.dataType().rows == 1) return {};
    const auto arg = static_cast<uint32_t>(base->def->attrs.index);
    const std::vector<ArgInfo>& args = kernel_.simd.signature().args;
    if (arg >= args.size() || kernel_.sharesSurface(arg)) return {};
    if (access.op == Op::StoreBlock && rowBytes(access) % 4 != 0) return {};
    if (access.has(ir::kImageAccess) ? args[arg].imageType != kImage2d : rowBytes(access) > kWidestTiledRow) return {};
    std::optional<TileAddress> tile = findTileAddress(access);
    return tile && access.op == Op::StoreBlock && isNeverDword(tile->x) ? std::nullopt : tile;
  }

  // As where a kernel adds 1 to its id to skip a border. A test for that would send every thread to the edge path.
  bool isNeverDword(const LinearForm& form) {
    unsigned modulus = 4;
    int64_t remainder = form.constant;
    for (const auto& [value, factor] : form.terms) {
      const Residue residue = residues_.of(value);
      modulus = std::gcd<int64_t>(modulus, residue.modulus * factor);
      remainder += residue.remainder * factor;
    }
    return remainder % modulus != 0;
  }

  int64_t numberOf(const CmParam& view) {
    const auto known = std::ranges::find(kernel_.views, view);
    if (known != kernel_.views.end()) return known - kernel_.views.begin();
    kernel_.views.push_back(view);
    return std::ssize(kernel_.views) - 1;
  }

  // Whether a value of the interior version can be computed before the interior test.
  bool isInvariant(const Value* value) {
    if (!inside_.contains(value)) return true;
    if (const auto known = invariant_.find(value); known != invariant_.end()) return known->second;
    return invariant_[value] = value->def != nullptr && value->def->isPure() && value->def->op != Op::Call &&
                               std::ranges::all_of(value->def->operands, [&](Value* v) { return isInvariant(v); });
  }

  bool isInvariant(const LinearForm& form) {
    return std::ranges::all_of(form.terms, [&](const auto& term) { return isInvariant(term.first); });
  }

  // The value at the editor's position. The original later merges with the copy that this makes.
  Value* here(Value* value) {
    if (!inside_.contains(value)) return editor_.current(value);
    Value*& copy = hoisted_[value];
    if (copy == nullptr) {
      ir::Values operands;
      for (Value* operand : value->def->operands) operands.push_back(here(operand));
      const ir::Location location = std::exchange(editor_.location, value->def->location);
      copy = editor_.emit(value->def->op, value->type, std::move(operands), value->def->attrs);
      editor_.location = location;
    }
    return copy;
  }

  Value* build(const LinearForm& form) {
    Value* sum = editor_.integer(Scalar::I32, 0);
    for (const auto& [value, factor] : form.terms) {
      sum = editor_.binary(Op::Add, sum, editor_.binary(Op::Mul, here(value), factor));
    }
    return editor_.binary(Op::Add, sum, form.constant);
  }

  // The comparison that says that a form is at least zero, in its shortest terms.
  Value* isNonNegative(const LinearForm& whole) {
    // A step such as `y - 1` is not worth moving before the test.
    const auto opens = [&](const Value* value) {
      return value->name.empty() || (inside_.contains(value) && value->isOp(Op::Add) && value->operand(1)->isSplat());
    };
    const LinearForm form = whole.expanded(opens).reduced();
    LinearForm low{.constant = std::max<int64_t>(-form.constant, 0)};
    for (const auto& [value, factor] : form.terms) {
      if (factor < 0) low.terms.emplace_back(value, -factor);
    }
    Value* left = build(low);
    return editor_.binary(Op::SLe, left, build(form.plus(low)));
  }

  Value* isMultiple(Value* value, unsigned of) {
    if (residues_.alignment(value) >= of) return editor_.boolean(true);
    return editor_.binary(Op::Eq, editor_.binary(Op::And, value, of - 1), int64_t{0});
  }

  Value* viewRows(const TileAddress& tile) {
    return editor_.emit(Op::Arg, Scalar::I32, {},
                        {.index = numberOf(tile.view), .symbol = std::string(kViewRowsInput)});
  }

  // An image's blocks lie inside it. Those of a buffer might run on into the next row, or into a last, partial one.
  ir::Values tileConditions(const Instruction& access, const TileAddress& tile) {
    ir::Values conditions;
    if (access.op == Op::StoreBlock) conditions.push_back(isMultiple(build(tile.x), 4));
    if (access.has(ir::kImageAccess)) {
      conditions.push_back(editor_.binary(Op::Ne, viewRows(tile), int64_t{0}));
      return conditions;
    }
    conditions.push_back(isNonNegative(tile.x));
    const LinearForm right = tile.x.plus(rowBytes(access));
    conditions.push_back(isNonNegative(LinearForm::of(access.operands.back()).plus(right, -1)));
    conditions.push_back(isNonNegative(LinearForm::of(viewRows(tile)).plus(tile.y.plus(access.dataType().rows), -1)));
    return conditions;
  }

  // Reduces the alignment of a value to that of invariant ones, through sums, products and loop counters.
  bool reduce(Value* value, unsigned of, std::vector<Multiple>& needs, unsigned depth) {
    if (residues_.alignment(value) >= of) return true;
    if (residues_.of(value).remainder % of != 0 || depth > kMaxDepth) return false;
    if (isInvariant(value)) {
      needs.push_back({value, of});
      return true;
    }
    const auto both = [&](Value* a, Value* b) {
      return reduce(a, of, needs, depth + 1) && reduce(b, of, needs, depth + 1);
    };
    if (value->block != nullptr) {
      const Value* next = value->block->yield().operands[value->position];
      return next->isOp(Op::Add) && next->operand(0) == value &&
             both(value->block->owner->operands[value->position], next->operand(1));
    }
    if (value->isOp(Op::Add) || value->isOp(Op::Sub)) return both(value->operand(0), value->operand(1));
    if (value->isOp(Op::Shl) && value->operand(1)->isSplat() && value->operand(1)->bits[0] < 4) {
      return reduce(value->operand(0), of >> value->operand(1)->bits[0], needs, depth + 1);
    }
    if (!value->isOp(Op::Mul)) return false;
    const size_t side = value->operand(1)->isConstant() || isInvariant(value->operand(0)) ? 0 : 1;
    return reduce(value->operand(side), of / residues_.alignment(value->operand(1 - side)), needs, depth + 1);
  }

  // The conditions under which an access of the interior version always takes its better form.
  std::optional<ir::Values> invariantConditions(const Instruction& access) {
    if (const auto tile = tileAddress(access)) {
      const bool needsX = access.op == Op::StoreBlock || !access.has(ir::kImageAccess);
      if ((needsX && !isInvariant(tile->x)) || (!access.has(ir::kImageAccess) && !isInvariant(tile->y))) return {};
      return tileConditions(access, *tile);
    }
    if (!wantsAlignmentTest(access)) return {};
    std::vector<Multiple> needs;
    for (Value* value : rowStarts(access)) {
      if (!reduce(value, kOwordBytes, needs, 0)) return {};
    }
    ir::Values conditions;
    for (const Multiple& need : needs) conditions.push_back(isMultiple(here(need.value), need.of));
    return conditions;
  }

  Value* conjunction(const ir::Values& conditions) {
    Value* all = editor_.boolean(true);
    for (Value* each : conditions) all = editor_.binary(Op::And, all, each);
    return all;
  }

  void extendInteriorTest(Instruction& test) {
    std::vector<const Instruction*> blocks;
    ir::walk(*test.blocks[0], [&](const Instruction& instruction) {
      for (const auto& result : instruction.results) inside_.insert(result.get());
      for (const auto& nested : instruction.blocks) {
        for (const auto& param : nested->params) inside_.insert(param.get());
      }
      if (isSurfaceBlock(instruction) && !instruction.isMasked()) blocks.push_back(&instruction);
    });
    ir::Values conditions;
    for (const Instruction* access : blocks) {
      const auto needed = invariantConditions(*access);
      if (!needed) continue;
      conditions.insert(conditions.end(), needed->begin(), needed->end());
      proved_[access] = tileAddress(*access).has_value();
    }
    known_ = conjunctsOf(test.operands[0]);
    dropImplied(known_, conditions, ranges_);
    Value* interior = conjunction(known_);
    Value* fits = conjunction(conditions);
    if (!interior->isConstant()) interior->name = kInteriorName;
    if (!fits->isConstant()) fits->name = kBlocksFitName;
    test.operands[0] = editor_.binary(Op::And, interior, fits);
    inside_.clear();
  }

  ir::Values emit(const Instruction& access, BlockForm form, const TileAddress* tile = nullptr) {
    ir::Values operands = access.operands;
    ir::Attributes attrs = access.attrs;
    attrs.index = static_cast<int64_t>(form);
    if (access.op == Op::LoadBlock) operands[ir::kMaskOperand] = editor_.boolean(true);
    if (tile != nullptr) {
      attrs.offset = numberOf(tile->view);
      operands[ir::kOffsetOperand] = build(tile->x);
      operands.back() = build(tile->y);
    }
    Value* result = editor_.access(access.op, access.dataType(), std::move(operands), std::move(attrs));
    return result != nullptr ? ir::Values{result} : ir::Values{};
  }

  ir::Values emitByRows(const Instruction& access) {
    const unsigned alignment = alignmentOf(access);
    if (access.op == Op::LoadBlock) {
      return emit(access, alignment == kOwordBytes ? BlockForm::OwordAligned
                          : alignment >= 4         ? BlockForm::DwordAligned
                                                   : BlockForm::Unaligned);
    }
    const auto aligned = [&] { return emit(access, BlockForm::OwordAligned); };
    const auto scattered = [&] { return emit(access, BlockForm::Unaligned); };
    if (!wantsAlignmentTest(access)) {
      return alignment == kOwordBytes && rowBytes(access) % kOwordBytes == 0 ? aligned() : scattered();
    }
    if (const auto proof = proved_.find(&access); proof != proved_.end() && !proof->second) return aligned();
    Value* starts = editor_.integer(Scalar::I32, 0);
    for (Value* value : rowStarts(access)) starts = editor_.binary(Op::Or, starts, value);
    return editor_.ifElse(isMultiple(starts, kOwordBytes), aligned, scattered).resultValues();
  }

  bool choose(const Instruction& access) {
    if (access.isMasked()) {
      const ir::Values results = emit(access, BlockForm::Partial);
      return results.empty() || editor_.replace(access.result(), results[0]);
    }
    const auto tile = tileAddress(access);
    const auto asTile = [&] { return emit(access, BlockForm::Tile, &*tile); };
    const auto byRows = [&] { return emitByRows(access); };
    const auto proof = proved_.find(&access);
    ir::Values results;
    if (!tile || (proof != proved_.end() && !proof->second)) {
      results = byRows();
    } else if (proof != proved_.end()) {
      results = asTile();
    } else {
      ir::Values facts = isInInterior(access) ? known_ : ir::Values{};
      ir::Values conditions = tileConditions(access, *tile);
      dropImplied(facts, conditions, ranges_);
      results = editor_.ifElse(conjunction(conditions), asTile, byRows).resultValues();
      if (!results.empty() && access.result()->name.empty()) {
        results[0]->name = kernel_.nameOf(access.operands[ir::kBaseOperand]) + "Block";
      }
    }
    return results.empty() || editor_.replace(access.result(), results[0]);
  }

  LoweredKernel& kernel_;
  Editor editor_;
  Residues residues_;
  analysis::Ranges ranges_;
  ir::Values known_;                         // what holds in the interior version
  std::unordered_set<const Value*> inside_;  // while a test is extended, the values of its interior version
  std::unordered_map<const Value*, bool> invariant_;
  std::unordered_map<const Value*, Value*> hoisted_;
  std::unordered_map<const Instruction*, bool> proved_;  // by the interior test: true for a tile, false for alignment
};

}  // namespace

void chooseBlockForms(LoweredKernel& kernel, ir::Function& function) { FormChooser(kernel, function).run(); }

}  // namespace cl2cm::cm
