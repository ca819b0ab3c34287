#include <algorithm>

#include "translator/analysis/strides.h"
#include "translator/analysis/structure.h"
#include "translator/passes/passes.h"
#include "translator/passes/plan_price.h"
#include "translator/passes/rewriter.h"

namespace cl2cm::passes {

using namespace ir;
using analysis::Strides;

namespace {

bool isCrowded(const Instruction& in, const devices::Device& device) {
  if (in.op != Op::Loop || 4 * in.operands.size() <= 3 * size_t{device.registerCount}) return false;
  return std::ranges::all_of(in.blocks[0]->instructions,
                             [](const auto& each) { return each->blocks.empty() && !each->writes(); });
}

// Each copy of the loop gives some of its results, and the rest of that copy is dead code. What all work-items share is
// scalar and cheap, and may be computed in several copies.
class StrandSeparator : public Rewriter {
 public:
  StrandSeparator(const PassContext& context, Function& function)
      : Rewriter(context.module, function),
        device_(context.device),
        x_(Strides::alongDimension(function, 0)),
        y_(Strides::alongDimension(function, 1)) {}

 private:
  void rewrite(const Instruction& old) override {
    if (!isCrowded(old, device_)) return copy(old);
    const Block& body = *old.blocks[0];
    findStrands(body);
    std::unordered_map<const Value*, unsigned> carried;
    for (const auto& param : body.params) ++carried[strandOf(param.get())];

    // A few strands stay together, so that they hide each other's latency.
    std::unordered_map<const Value*, Values> resultsByStrand;
    unsigned room = 0;
    Values current;
    Values results;
    for (const auto& result : old.results) {
      const Value* strand = strandOf(result.get());
      if (!resultsByStrand.contains(strand)) {
        if (current.empty() || carried[strand] > room) {
          copy(old);
          current = map(old.resultValues());
          room = device_.registerCount / 4;
        }
        room -= std::min(room, carried[strand]);
        resultsByStrand[strand] = current;
      }
      results.push_back(resultsByStrand[strand][result->position]);
    }
    bind(old.results, results);
  }

  void findStrands(const Block& body) {
    const auto tie = [&](const Value* user, const Value* used) {
      const bool isShared = x_.of(used).isZero() && y_.of(used).isZero();
      if (!isShared && analysis::isDefinedIn(used, body)) leaders_[strandOf(used)] = strandOf(user);
    };
    for (const auto& param : body.params) tie(param.get(), body.yield().operands[param->position]);
    for (const auto& in : body.instructions) {
      if (in->op == Op::BreakIf) {
        for (const auto& result : body.owner->results) {
          tie(result.get(), in->operands[0]);
          tie(result.get(), in->operands[result->position + 1]);
        }
      }
      for (const auto& result : in->results) {
        for (const Value* operand : in->operands) tie(result.get(), operand);
      }
    }
  }

  const Value* strandOf(const Value* value) {
    const Value* leader = value;
    while (leaders_.try_emplace(leader, leader).first->second != leader)
      leader = leaders_[leader] = leaders_[leaders_[leader]];
    return leader;
  }

  const devices::Device& device_;
  Strides x_;
  Strides y_;
  std::unordered_map<const Value*, const Value*> leaders_;
};

}  // namespace

void separateStrands(const PassContext& context, Function& function) {
  // Their lanes will run along the strands instead.
  if (context.device.runsGroupOnOneThread && hasFewItems(context.specialization.extentHint)) return;
  if (!analysis::contains(*function.body, [&](const Instruction& in) { return isCrowded(in, context.device); })) return;
  StrandSeparator(context, function).run();
  removeDeadCode(function);
}

}  // namespace cl2cm::passes
