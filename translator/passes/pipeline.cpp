#include "translator/passes/pipeline.h"

#include <unordered_set>

#include "translator/analysis/structure.h"
#include "translator/ir/error.h"
#include "translator/passes/passes.h"
#include "translator/passes/rewriter.h"

namespace cl2cm::passes {

using namespace ir;
using analysis::GangShape;

namespace {

class Pipeline {
 public:
  Pipeline(const Context& context, const PassObserver& observer)
      : context_(context), module_(context.module), observer_(observer) {}

  void run(const Module& program, SimdKernel& result) {
    Function& kernel = instantiate(context_, program);
    done("instantiate", kernel);
    auto edge = copyOf(kernel);
    for (const auto& function : module_.functions) prepareWorkItem(*function);

    GangLayout layout = chooseGang(context_, kernel);
    result.gangCols = layout.shape.cols;
    result.gangRows = layout.shape.rows;
    result.grouped = layout.grouped;
    result.columnMajor = layout.columnMajor;
    result.stripUnits = layout.stripUnits;
    result.unitSize = layout.unitSize(context_.specialization);
    const auto gangs = layout.gangCounts(context_.specialization);
    result.gangsPerUnit = gangs[0] * gangs[1] * gangs[2];

    if (context_.target.defersAtomics) deferAtomics(context_, kernel, result);

    const bool versioned = layout.worthVersioning && layout.shape.lanes() > 1;
    // Both versions must agree on the layout of local memory, which depends on what was unrolled.
    const bool keepsEdgeLoops = layout.wantsSmallEdge && result.threadStart == nullptr;
    if (versioned && !keepsEdgeLoops) edge = copyOf(kernel);

    prepareGang(kernel, layout, layout.shape);
    const std::unique_ptr<Function> test = versioned ? assumeInterior(context_, kernel, layout.shape) : nullptr;
    if (test != nullptr) {
      simplify(module_, kernel);
      done("assume-interior", kernel);
      // Clamped loop bounds have become plain ones.
      separateAndUnroll(kernel, layout.shape);
    }
    unrollWalks(context_, kernel, layout.shape);
    widen(kernel, layout.shape, result.remarks);
    if (test == nullptr) return;

    std::vector<Remark> edgeRemarks;
    edge->name = kernel.name + "_edge";
    while (module_.findFunction(edge->name) != nullptr) edge->name += "_";
    if (keepsEdgeLoops) {
      unrolling_ = Unrolling::ForArrays;
      prepareWorkItem(*edge);
    }
    prepareGang(*edge, layout, layout.edgeShape);
    widen(*edge, layout.edgeShape, edgeRemarks);
    if (layout.edgeShape == layout.shape && !isWorthTwoVersions(kernel, *edge)) {
      kernel.body = std::make_unique<Block>();
      Rewriter(module_, kernel).runFrom(*edge);
      result.remarks = std::move(edgeRemarks);
      return;
    }
    joinVersions(context_, kernel, *test, *edge, layout);
    removeDeadCode(kernel);
    done("join-versions", kernel);
    module_.functions.push_back(std::move(edge));
    result.remarks.push_back({Remark::Kind::Guard, kernel.location,
                              "one scalar test per gang picks a version without the bounds guards and clamps"});
  }

 private:
  void done(std::string_view pass, const Function& function) const {
    if (observer_) observer_(pass, function);
  }

  std::unique_ptr<Function> copyOf(const Function& function) const {
    auto copy = std::make_unique<Function>();
    Rewriter(module_, *copy).runFrom(function);
    return copy;
  }

  // Unrolling makes array indices constant, and promotion may then reveal further constant bounds.
  bool unrollAndPromote(Function& function) {
    bool changed = false;
    for (bool progress = true; progress; changed |= progress) {
      progress = unrollLoops(context_, function, unrolling_);
      if (progress) removeDeadCode(function);
      progress |= promoteVariables(module_, function);
      if (progress) simplify(module_, function);
    }
    return changed;
  }

  void prepareWorkItem(Function& function) {
    simplify(module_, function);
    unrollAndPromote(function);
    done("unroll", function);
    splitAddresses(context_, function);
    simplify(module_, function);
    // A pointer that walked over a private array has become an index.
    unrollAndPromote(function);
    shareConstantTables(module_, function);
    splitArrays(context_, function);
    if (context_.target.legalize != nullptr) context_.target.legalize(module_, function);
    markUnchangingLoads(context_, function);
    simplify(module_, function);
    done("split-addresses", function);
  }

  void separateAndUnroll(Function& function, GangShape gang) {
    separateLanes(context_, function, gang);
    if (unrollAndPromote(function)) separateLanes(context_, function, gang);
    done("separate-lanes", function);
  }

  void prepareGang(Function& function, const GangLayout& layout, GangShape gang) {
    formGang(context_, function, layout, gang);
    removeDeadCode(function);
    done("form-gang", function);
    separateAndUnroll(function, gang);
  }

  void widen(Function& function, GangShape gang, std::vector<Remark>& remarks) {
    layOutPrivateMemory(context_, function, gang);
    narrowIntegers(module_, function);
    pairDivisions(module_, function);
    removeDeadCode(function);
    done("narrow", function);
    vectorize(context_, function, gang, remarks);
    removeDeadCode(function);
    done("vectorize", function);
    rerollChannels(context_, function);
    if (context_.target.freeRegions) {
      shareConversions(module_, function);
    } else {
      rerollSums(context_, function);
    }
    done("reroll", function);
  }

  const Context& context_;
  Module& module_;
  const PassObserver& observer_;
  Unrolling unrolling_ = Unrolling::Freely;
};

void dropUnused(SimdKernel& kernel) {
  Module& module = kernel.module;
  std::unordered_set<std::string> used;
  std::vector<const Function*> pending;
  for (const Function* root : {static_cast<const Function*>(&kernel.entry()), kernel.threadStart, kernel.threadEnd}) {
    if (root == nullptr) continue;
    used.insert(root->name);
    pending.push_back(root);
  }
  while (!pending.empty()) {
    const Function* function = pending.back();
    pending.pop_back();
    walk(*function->body, [&](const Instruction& in) {
      if (in.attrs.symbol.empty() || !used.insert(in.attrs.symbol).second) return;
      if (const Function* callee = module.findFunction(in.attrs.symbol)) pending.push_back(callee);
    });
  }
  std::erase_if(module.functions, [&](const auto& function) { return !used.contains(function->name); });
  std::erase_if(module.globals, [&](const GlobalVariable& global) { return !used.contains(global.name); });
}

}  // namespace

SimdKernel lowerKernel(const Module& program, std::string_view kernelName, const Specialization& specialization,
                       const Target& target, const PassObserver& observer) {
  const KernelSignature* signature = program.findKernel(kernelName);
  if (signature == nullptr) throw CompileError({}, "there is no kernel named '" + std::string(kernelName) + "'");
  SimdKernel result;
  result.module.files = program.files;
  result.module.comments = program.comments;
  result.module.kernels = {*signature};
  result.specialization = specialization;
  for (auto index = static_cast<uint32_t>(specialization.args.size()); index < signature->args.size(); ++index) {
    result.specialization.args.push_back({.aliasClass = index});
  }
  const Context context{result.module, result.signature(), result.specialization, target};
  Pipeline(context, observer).run(program, result);
  dropUnused(result);
  return result;
}

}  // namespace cl2cm::passes
