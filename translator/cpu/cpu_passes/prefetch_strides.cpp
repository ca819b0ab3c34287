#include "translator/analysis/strides.h"
#include "translator/analysis/structure.h"
#include "translator/cpu/cpu_passes/cpu_passes.h"
#include "translator/passes/rewriter.h"

namespace cl2cm::cpu {

using namespace ir;

namespace {

constexpr int64_t kRoundsAhead = 8;
// The hardware follows shorter steps by itself.
constexpr double kNearStepBytes = 256;
constexpr size_t kMaxStreams = 4;

class Prefetcher : public passes::Rewriter {
 public:
  Prefetcher(const Module& module, Function& function) : Rewriter(module, function) {
    walk(*function.body, [&](const Instruction& in) {
      if (in.op == Op::Loop && !analysis::containsOp(*in.blocks[0], Op::Loop)) findStreams(in);
    });
  }

  bool hasWork() const { return !streams_.empty(); }

 private:
  void findStreams(const Instruction& loop) {
    if (analysis::exitsOf(*loop.blocks[0]).empty()) return;
    const analysis::Strides rounds = analysis::Strides::alongLoop(loop);
    for (const auto& load : loop.blocks[0]->instructions) {
      if (load->op != Op::LoadBlock || load->result()->type.rows > 1 || load->access().compact) continue;
      if (load->space() == Space::Local || load->space() == Space::Private) continue;
      if (rounds.of(load->operands[kOffsetOperand]).isFar(kNearStepBytes) && streams_[&loop].size() < kMaxStreams)
        streams_[&loop].push_back(load.get());
    }
  }

  void rewrite(const Instruction& old) override {
    if (const auto found = streams_.find(&old); found != streams_.end()) return rememberOffsets(old, found->second);
    copy(old);
    const auto previous = previous_.find(&old);
    if (previous == previous_.end()) return;
    Value* offset = map(old.operands[kOffsetOperand]);
    Value* ahead =
        b.binary(Op::Add, offset, b.binary(Op::Mul, b.binary(Op::Sub, offset, previous->second), kRoundsAhead));
    Value* start = b.binary(Op::PtrAdd, map(old.operands[kBaseOperand]), b.resize(ahead, Scalar::I64, true));
    const Type row = old.result()->type;
    for (int64_t byte = 0; byte < int64_t{row.cols} * bytesOf(row.scalar); byte += analysis::kLineBytes)
      b.append(Op::Prefetch, {b.binary(Op::PtrAdd, start, byte)});
  }

  void rememberOffsets(const Instruction& old, const std::vector<const Instruction*>& loads) {
    const Block& body = *old.blocks[0];
    Values initial = map(old.operands);
    for (const Instruction* load : loads) initial.push_back(b.integer(load->operands[kOffsetOperand]->type, 0));
    Instruction& loop = b.loop(initial, [&](const Values& params) {
      bind(body.params, params);
      for (size_t i = 0; i < loads.size(); ++i) previous_[loads[i]] = params[body.params.size() + i];
      Values next = rewriteBlock(body);
      for (const Instruction* load : loads) next.push_back(map(load->operands[kOffsetOperand]));
      return next;
    });
    loop.attrs = old.attrs;
    bind(old.results, loop.resultValues());
  }

  std::unordered_map<const Instruction*, std::vector<const Instruction*>> streams_;  // by loop
  std::unordered_map<const Instruction*, Value*> previous_;                          // each load's last offset
};

}  // namespace

void prefetchStrides(const PassContext& context, Function& function) {
  Prefetcher prefetcher(context.module, function);
  if (prefetcher.hasWork()) prefetcher.run();
}

}  // namespace cl2cm::cpu
