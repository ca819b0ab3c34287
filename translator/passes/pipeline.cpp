#include "translator/passes/pipeline.h"

#include "translator/ir/error.h"
#include "translator/passes/address_spaces.h"
#include "translator/passes/hoist_loads.h"
#include "translator/passes/passes.h"
#include "translator/passes/rewriter.h"
#include "translator/passes/schedules.h"
#include "translator/passes/stencil_passes.h"

namespace cl2cm::passes {

using namespace ir;

namespace {

constexpr Pass kSimplify{"simplify", simplify};
constexpr Pass kUnroll{"unroll-loops", unrollLoops};
constexpr Pass kSeparateLanes{"separate-lanes", separateLanes};

constexpr Pass kInstantiate[] = {{"instantiate", instantiate},
                                 {"promote-variables", promoteVariables},
                                 {"pad-groups", padGroups},
                                 {"infer-spaces", inferSpaces},
                                 {"pause-in-waits", pauseInWaits}};

constexpr Pass kShapeMemory[] = {
    kSimplify,
    kUnroll,
    {"resolve-spaces", resolveSpaces},
    {"split-addresses", splitAddresses},
    kSimplify,
    {"restore-loops", restoreLoops},
    kUnroll,  // a pointer that walked over a private array has become an index
    {"share-constant-tables", shareConstantTables},
    {"split-arrays", splitArrays},
    {"resolve-pointers", resolvePointers},
    {"split-pixels", splitPixels},
    {"mark-unchanging-loads", markUnchangingLoads},
    kSimplify,
    {"keep-pixels-whole", keepPixelsWhole},
    {"hoist-loads", hoistLoads},
    {"promote-sums", promoteSums},
    {"separate-strands", separateStrands},
    {"invert-divisors", invertDivisors},
};

constexpr Pass kPlan[] = {{"plan", choosePlan}, {"defer-atomics", deferAtomics}};

constexpr Pass kFormGang[] = {{"form-gang", formGang}, kRemoveDeadCode, kSeparateLanes, kUnroll, kSeparateLanes};

constexpr Pass kAssumeInterior[] = {{"assume-interior", assumeInterior}};

// Clamped loop bounds have become plain ones.
constexpr Pass kTidyInterior[] = {kSimplify, kSeparateLanes, kUnroll, kSeparateLanes};

constexpr Pass kWiden[] = {
    {"merge-stores", mergeStores},
    {"unroll-walks", unrollWalks},
    {"lay-out-private-memory", layOutPrivateMemory},
    {"narrow-integers", narrowIntegers},
    {"pair-divisions", pairDivisions},
    {"take-turns", takeTurns},
    {"compact-lanes", compactLanes},
    {"keep-gangs-in-step", keepGangsInStep},
    kRemoveDeadCode,
    {"vectorize", vectorize, Stage::Simd},
    kRemoveDeadCode,
    {"reroll-channels", rerollChannels},
    {"share-rows", shareRows},
    {"pack-vectors", packVectors},
};

constexpr Pass kJoin[] = {{"join-versions", joinVersions}, kRemoveDeadCode};

constexpr Pass kFinish[] = {{"drop-unused-symbols", dropUnusedSymbols}};

std::unique_ptr<Function> edgeCopyOf(const Module& module, const Function& function) {
  auto copy = std::make_unique<Function>();
  copy->name = function.name + ".edge";
  copy->role = Role::Edge;
  Rewriter(module, *copy).runFrom(function);
  return copy;
}

void runPipeline(const PassContext& context, Function& entry, Versions versions) {
  Module& module = context.module;
  const Plan& plan = context.kernel.plan;
  const auto run = [&](std::span<const Pass> passes, Function& function) { runPasses(passes, context, {&function}); };

  run(kInstantiate, entry);
  std::unique_ptr<Function> edge = edgeCopyOf(module, entry);
  runPasses(kShapeMemory, context, calledFrom(module, entry));
  run(kPlan, entry);
  context.kernel.plan.versioned &= versions != Versions::One;
  if (plan.versioned && !plan.edgeKeepsLoops) edge = edgeCopyOf(module, entry);

  run(kFormGang, entry);
  if (plan.versioned) run(kAssumeInterior, entry);
  const bool hasTwoVersions = module.findFunction(Role::InteriorTest) != nullptr;
  if (hasTwoVersions) run(kTidyInterior, entry);
  run(kWiden, entry);

  if (hasTwoVersions) {
    Function& general = *module.functions.emplace_back(std::move(edge));
    if (plan.edgeKeepsLoops) runPasses(kShapeMemory, context, {&general});
    run(kFormGang, general);
    run(kWiden, general);
    run(kJoin, entry);
  }
  run(kFinish, entry);
}

}  // namespace

SimdKernel lowerKernel(const Module& program, std::string_view kernelName, const Specialization& specialization,
                       const PassOptions& options, Versions versions) {
  const KernelSignature* signature = program.findKernel(kernelName);
  if (signature == nullptr) throw CompileError({}, "there is no kernel named '" + std::string(kernelName) + "'");
  SimdKernel kernel{.module = {.files = program.files,
                               .comments = program.comments,
                               .numbers = program.numbers,
                               .kernels = {*signature}},
                    .specialization = specialization,
                    .options = options};
  for (auto index = static_cast<uint32_t>(specialization.args.size()); index < signature->args.size(); ++index) {
    kernel.specialization.args.push_back({.aliasClass = index});
  }
  PassContext context(kernel);
  context.program = &program;
  runPipeline(context, kernel.module.addFunction(signature->name), versions);
  return kernel;
}

std::vector<Pass> sharedPasses() {
  std::vector<Pass> all;
  for (const std::span<const Pass> step : std::initializer_list<std::span<const Pass>>{
           kInstantiate, kShapeMemory, kPlan, kFormGang, kAssumeInterior, kTidyInterior, kWiden, kJoin, kFinish})
    all.insert(all.end(), step.begin(), step.end());
  return all;
}

}  // namespace cl2cm::passes
