// With a launch's numbers in place of its inputs, the range of each offset tells what the launch may touch.
#include "translator/analysis/objects.h"
#include "translator/passes/address_spaces.h"
#include "translator/passes/passes.h"
#include "translator/passes/rewriter.h"
#include "translator/survey/survey.h"

namespace cl2cm::survey {

using namespace ir;

namespace {

// Far enough from the limits to add an access's size.
constexpr int64_t kFar = int64_t{1} << 62;

class LaunchBinder : public passes::Rewriter {
 public:
  LaunchBinder(const Module& module, Function& function, const Sketch& launch)
      : Rewriter(module, function), kernel_(module.kernels[0]), launch_(launch) {}

 private:
  void rewrite(const Instruction& old) override {
    const auto known = [&](uint64_t bits) { bind(old.result(), b.function().constant(old.result()->type, bits)); };
    if (old.op == Op::Arg) return known(argumentBits(old, kernel_, launch_));
    if (old.op != Op::Query) return copy(old);
    const auto& query = old.as<QueryAttrs>();
    if (const auto answer = uniformAnswer(query, kernel_, launch_)) return known(*answer);
    const uint64_t size = launch_.globalSize[query.dimension];
    const auto [x, y, z] = launch_.localSize;
    const uint64_t group = launch_.localSize[query.dimension];
    const uint64_t count = query.what == Query::GlobalId  ? size
                           : query.what == Query::GroupId ? (size - 1) / group + 1
                           : query.what == Query::LocalId ? group
                                                          : x * y * z + 1;
    const uint64_t first = query.what == Query::GlobalId ? launch_.globalOffset[query.dimension] : 0;
    Value* id = b.query(query.what, query.dimension, Scalar::I64, static_cast<int64_t>(count - 1));
    bind(old.result(), b.binary(Op::Add, id, static_cast<int64_t>(first)));
  }

  const KernelSignature& kernel_;
  const Sketch& launch_;
};

}  // namespace

std::optional<std::vector<Reach>> findFootprint(const Module& program, const KernelSignature& kernel,
                                                Specialization specialization, const Sketch& launch) {
  specialization.large = true;
  passes::SimdKernel bound{.module = {.kernels = {kernel}}, .specialization = std::move(specialization)};
  passes::PassContext context(bound);
  context.program = &program;
  Function& function = bound.module.addFunction(kernel.name);
  passes::instantiate(context, function);
  LaunchBinder(bound.module, function, launch).run();
  for (const auto pass :
       {passes::promoteVariables, passes::resolveSpaces, passes::simplify, passes::splitAddresses, passes::simplify})
    pass(context, function);

  std::vector<Reach> reach(kernel.args.size() + 1);  // the last is for printf
  analysis::Scalars scalars;
  bool isKnown = true;
  walk(*function.body, [&](const Instruction& in) {
    if (!in.isAccess() || in.space() == Space::Private || in.space() == Space::Local) return;
    Value* base = in.operands[kBaseOperand];
    const analysis::Origins origins = analysis::originsOf({base});
    isKnown &= origins.complete;
    const analysis::Range offset =
        analysis::isObject(base) ? scalars.range(in.operands[kOffsetOperand]) : analysis::Range::full(Scalar::I64);
    for (const Value* object : origins.objects) {
      if (!object->isOp(Op::Buffer)) continue;
      auto& [touched, isWritten] = reach[object->def->as<BufferAttrs>().argument];
      touched = {std::min(touched.begin, offset.lo),
                 std::max(touched.end, std::min(offset.hi, kFar) + bytesOf(in.dataType().scalar))};
      isWritten |= in.op != Op::Load;
    }
  });
  return isKnown ? std::optional(reach) : std::nullopt;
}

}  // namespace cl2cm::survey
