#include <numeric>

#include "translator/analysis/own_vectors.h"
#include "translator/passes/passes.h"
#include "translator/passes/rewriter.h"
#include "translator/passes/schedules.h"

namespace cl2cm::passes {

using namespace ir;
using analysis::Pack;

namespace {

// Each scalar comes to stand for an element of a row, and each row is put together from scalars. The simplifier cancels
// those shuffles out, and the scalar code is left for users that stand before a pack's last member.
class Packer : public Rewriter {
 public:
  Packer(const Module& module, Function& function) : Rewriter(module, function), vectors_(function) {}

 private:
  using Merges = std::vector<std::unique_ptr<Value>>;

  void rewrite(const Instruction& old) override {
    if (const analysis::AccessRun* run = vectors_.runOf(old)) {
      if (run->anchor == &old) rewriteRun(*run);
      return;
    }
    if (old.op == Op::If) return rewriteIf(old);
    if (old.op == Op::Loop) return rewriteLoop(old);
    if (old.op == Op::BreakIf)
      return b.breakIf(map(old.operands[0]), gather(old.parent->owner->results, std::span(old.operands).subspan(1)));
    const Pack* pack = hasTrait(old.op, kElementwise) ? vectors_.packOf(old.result()) : nullptr;
    if (pack == nullptr || pack->back() != old.result()) return copy(old);
    Values operands;
    for (size_t i = 0; i < old.operands.size(); ++i)
      operands.push_back(rowOf(*pack, [&](const Value* member) { return member->operand(i); }));
    const Type type = operands[0]->type.with(old.result()->type.scalar);
    const bool mayWrap = std::holds_alternative<WrapAttrs>(old.attrs);
    takeApart(*pack, b.emit(old.op, type, std::move(operands), mayWrap ? Attributes{} : old.attrs));
  }

  void rewriteRun(const analysis::AccessRun& run) {
    const Instruction& first = *run.members[0];
    Values operands = map({first.operands.begin(), first.operands.begin() + kValueOperand});
    Pack members;
    for (const Instruction* member : run.members)
      members.push_back(first.isStore() ? member->operands[kValueOperand] : member->result());
    if (first.isStore()) operands.push_back(rowOf(members, std::identity()));
    operands.push_back(b.integer(operands[kOffsetOperand]->type, 0));
    const Type row(first.dataType().scalar, 1, members.size());
    const Values loaded =
        b.access(first.isStore() ? Op::StoreBlock : Op::LoadBlock, row, std::move(operands), first.attrs);
    if (!loaded.empty()) takeApart(members, loaded[0]);
  }

  void rewriteIf(const Instruction& old) {
    const auto arm = [&](const Block& block) {
      rewriteBlock(block);
      return gather(old.results, block.yield().operands);
    };
    Instruction& branch =
        b.ifElse(map(old.operands[0]), [&] { return arm(*old.blocks[0]); }, [&] { return arm(*old.blocks[1]); });
    branch.attrs = old.attrs;
    spread(old.results, branch.resultValues());
  }

  void rewriteLoop(const Instruction& old) {
    const Block& body = *old.blocks[0];
    Instruction& loop = b.loop(gather(body.params, old.operands), [&](const Values& params) {
      spread(body.params, params);
      rewriteBlock(body);
      return gather(body.params, body.yield().operands);
    });
    loop.attrs = old.attrs;
    spread(old.results, loop.resultValues());
  }

  // One value for each merge that stays scalar, and one for each pack.
  Values gather(const Merges& merges, std::span<Value* const> incoming) {
    Values values;
    for (const auto& merge : merges) {
      const Pack* pack = vectors_.packOf(merge.get());
      if (pack == nullptr) {
        values.push_back(map(incoming[merge->position]));
      } else if (pack->front() == merge.get()) {
        values.push_back(rowOf(*pack, [&](const Value* member) { return incoming[member->position]; }));
      }
    }
    return values;
  }

  void spread(const Merges& merges, const Values& values) {
    auto next = values.begin();
    for (const auto& merge : merges) {
      const Pack* pack = vectors_.packOf(merge.get());
      if (pack == nullptr) {
        bind(merge.get(), *next++);
      } else if (pack->front() == merge.get()) {
        takeApart(*pack, *next++);
      }
    }
  }

  Value* rowOf(const Pack& pack, const std::function<Value*(Value*)>& elementFor) {
    Values elements;
    for (Value* member : pack) elements.push_back(map(elementFor(member)));
    std::vector<int32_t> inOrder(pack.size());
    std::iota(inOrder.begin(), inOrder.end(), 0);
    return b.shuffle(std::move(elements), Type(Scalar::Bool, 1, pack.size()), std::move(inOrder));
  }

  void takeApart(const Pack& pack, Value* row) {
    for (int32_t i = 0; i < std::ssize(pack); ++i) bind(pack[i], b.shuffle({row}, Type(), {i}));
  }

  analysis::OwnVectors vectors_;
};

}  // namespace

void packVectors(const PassContext& context, Function& function) {
  if (!context.kernel.plan.alongVectors) return;
  Packer(context.module, function).run();
  removeDeadCode(function);
}

}  // namespace cl2cm::passes
