#include <algorithm>

#include "translator/analysis/structure.h"
#include "translator/cm/lowering/lane_tests.h"
#include "translator/cm/lowering/lowering.h"
#include "translator/cm/lowering/tile_address.h"
#include "translator/devices/cost_model.h"
#include "translator/passes/passes.h"
#include "translator/passes/rewriter.h"
#include "translator/passes/window_plan.h"

namespace cl2cm::cm {

using namespace ir;

namespace {

// Past this, a guard costs next to nothing beside what it may skip.
constexpr unsigned kLargestUnguardedArm = 200;
// A mask of fewer lanes costs less than the branch that would spare it.
constexpr unsigned kFewestGuardedLanes = 128;
// A row of 64 bytes and its halo.
constexpr unsigned kWidestWindow = 96;

class TileClipper : public passes::Rewriter {
 public:
  TileClipper(const PassContext& context, Function& function)
      : Rewriter(context.module, function),
        context_(context),
        hasTiles_(passes::readsAhead(context, function)),
        users_(analysis::usersIn(function)) {}

 private:
  void rewrite(const Instruction& old) override {
    if (old.op == Op::Select && rewriteSelect(old)) return;
    if (!hasTiles_) return copy(old);
    if (old.op == Op::If && old.operands[0]->isOp(Op::Any)) return copyIf(old, guardOf(old));
    if (old.op == Op::LoadWindow) return addView(old);
    const bool isBlock = old.op == Op::LoadBlock || old.op == Op::StoreBlock;
    if (!isBlock || !old.isMasked() || old.dataType().rows == 1 || !old.operands[kBaseOperand]->isOp(Op::Buffer) ||
        !(old.isStore() ? rewriteStore(old) : rewriteLoad(old)))
      copy(old);
  }

  // Each branch around a message costs a thread about ten cycles.
  Value* guardOf(const Instruction& branch) {
    const std::optional<LaneTests> tests = LaneTests::of(branch.operands[0]->operand(0), true, before);
    if (!tests) return map(branch.operands[0]);
    Value* any = tests->holdForAny(b, mapper(), context_.kernel.plan);
    const bool isNeedless = tests->guardEdges() && isHarmlessWithoutLanes(*branch.blocks[0]) &&
                            (any == nullptr || devices::sizeOf(branch) <= kLargestUnguardedArm);
    return isNeedless ? b.boolean(true) : any != nullptr ? any : map(branch.operands[0]);
  }

  Values unlessAtEdge(const LaneTests& tests, const Builder::BlockBody& inside, const Builder::BlockBody& atEdge) {
    Value* all = tests.holdForAll(b, mapper());
    if (all->isConstant()) return all->is(1) ? inside() : atEdge();
    return b.ifElse(b.emit(Op::Precondition, Scalar::Bool, {all}), inside, atEdge).resultValues();
  }

  bool rewriteSelect(const Instruction& select) {
    Value* mask = select.operands[0];
    if (mask->type.count() < kFewestGuardedLanes || select.result()->type.scalar == Scalar::Bool ||
        std::ranges::count(users_[mask], Op::Select, &Instruction::op) != 1)
      return false;
    for (const bool truth : {true, false}) {
      const std::optional<LaneTests> tests = LaneTests::of(mask, truth, before);
      if (!tests || !tests->guardEdges()) continue;
      const Values operands = map(select.operands);
      const bool fillsEnd = mask->type.rows == 1 && mask->type.cols % 16 == 0 && operands[truth ? 2 : 1]->isSplat();
      if (const auto corner = fillsEnd ? tests->corner(b, mapper()) : std::nullopt; corner && corner->channels == 1) {
        const Type lanes = mask->type.with(Scalar::I32);
        Value* counted = b.binary(Op::SLt, b.ramp(lanes), b.broadcast(corner->columns, lanes));
        bind(select.result(), b.select(counted, operands[truth ? 1 : 2], operands[truth ? 2 : 1]));
        return true;
      }
      bind(select.results, unlessAtEdge(
                               *tests, [&] { return Values{operands[truth ? 1 : 2]}; },
                               [&] { return Values{b.select(operands[0], operands[1], operands[2])}; }));
      return true;
    }
    return false;
  }

  void addView(const Instruction& window) {
    WindowAttrs attrs = window.as<WindowAttrs>();
    if (window.operands[kOffsetOperand]->is(0) && mayHaveView(context_, window, kWidestWindow))
      attrs.view = findView(window, before);
    copyWith(window, map(window.operands), attrs);
  }

  Value* build(const analysis::Polynomial& form) { return passes::materialize(b, form, Scalar::I32, mapper()); }

  std::optional<TileAddress> tileOf(const Instruction& access) {
    return mayHaveView(context_, access, kWidestWindow) ? findTileAddress(access, before) : std::nullopt;
  }

  bool rewriteLoad(const Instruction& load) {
    const std::optional<TileAddress> tile = tileOf(load);
    if (!tile || load.dataType().cols * bytesOf(load.dataType().scalar) < kOwordBytes) return false;
    Value* zero = b.integer(Scalar::I32, 0);
    bind(load.results, b.access(Op::LoadWindow, load.dataType(),
                                {map(load.operands[kBaseOperand]), zero, b.boolean(true), build(tile->x),
                                 build(tile->y), zero, zero, map(load.operands.back())},
                                WindowAttrs{.view = tile->view, .access = load.access()}));
    return true;
  }

  bool rewriteStore(const Instruction& store) {
    const Type data = store.dataType();
    const std::optional<LaneTests> tests = LaneTests::of(store.operands[kMaskOperand], true, before);
    if (!tests || bytesOf(data.scalar) > 4 || data.cols * bytesOf(data.scalar) % kOwordBytes != 0) return false;
    const auto write = [&](const Corner& corner) {
      const std::optional<TileAddress> tile = tileOf(store);
      Value* zero = b.integer(Scalar::I32, 0);
      WindowAttrs attrs{.channels = corner.channels, .access = store.access()};
      if (tile) attrs.view = tile->view;
      return b.access(Op::StoreWindow, data,
                      {map(store.operands[kBaseOperand]), tile ? zero : map(store.operands[kOffsetOperand]),
                       b.boolean(true), map(store.operands[kValueOperand]), tile ? build(tile->x) : zero,
                       tile ? build(tile->y) : zero, corner.columns, corner.rows, map(store.operands.back())},
                      attrs);
    };
    if (const std::optional<Corner> corner = tests->corner(b, mapper())) {
      write(*corner);
      return true;
    }
    const auto masked = [&] { return b.access(store.op, data, map(store.operands), store.attrs); };
    const auto whole = [&] { return write({b.integer(Scalar::I32, data.cols), b.integer(Scalar::I32, data.rows)}); };
    unlessAtEdge(*tests, whole, masked);
    return true;
  }

  const PassContext& context_;
  bool hasTiles_;
  analysis::Users users_;
};

}  // namespace

bool isHarmlessWithoutLanes(const Block& arm) {
  return !analysis::contains(arm, [](const Instruction& in) {
    if (!in.isAccess()) return !in.isPure() && in.op != Op::If && in.op != Op::Yield;
    return !in.isMasked() && (in.writes() || !in.operands[kBaseOperand]->isOp(Op::Buffer));
  });
}

void clipTiles(const PassContext& context, Function& function) {
  const analysis::GangShape gang = context.gangOf(function);
  if (context.kernel.plan.versioned || (gang.rows == 1 && gang.cols < kFewestGuardedLanes)) return;
  TileClipper(context, function).run();
  passes::removeDeadCode(function);
}

}  // namespace cl2cm::cm
