#include "translator/cpu/llvm_passes.h"

#include <llvm/IR/Module.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Transforms/Scalar/SimplifyCFG.h>

#include "translator/cpu/mask_widening.h"
#include "translator/cpu/shuffle_fences.h"
#include "translator/cpu/splat_narrowing.h"
#include "translator/cpu/switch_merging.h"

namespace cl2cm::cpu {
namespace {

constexpr const char* kForGangs = "early-cse<memssa>,loop-mssa(loop-rotate,licm)";
constexpr const char* kForScalars =
    "early-cse<memssa>,instcombine<no-verify-fixpoint>,jump-threading,simplifycfg,"
    "loop-mssa(licm,loop-rotate,licm),loop(indvars),gvn,instcombine<no-verify-fixpoint>,"
    "simplifycfg<switch-range-to-icmp;hoist-common-insts>,";
constexpr const char* kForVectorLoops = "loop(loop-rotate),loop-vectorize,";
constexpr const char* kAfterScalars = "slp-vectorizer,instcombine<no-verify-fixpoint>,loop-mssa(licm),simplifycfg";
constexpr const char* kCleanUp = "early-cse,dce";

}  // namespace

void optimize(llvm::Module& module, llvm::TargetMachine& targetMachine, const Machine& machine, Code code) {
  llvm::LoopAnalysisManager loops;
  llvm::FunctionAnalysisManager functions;
  llvm::CGSCCAnalysisManager callGraphs;
  llvm::ModuleAnalysisManager modules;
  llvm::PassBuilder builder(&targetMachine);
  builder.registerLoopAnalyses(loops);
  builder.registerFunctionAnalyses(functions);
  builder.registerModuleAnalyses(modules);
  builder.crossRegisterProxies(loops, functions, callGraphs, modules);
  llvm::FunctionPassManager passes;
  llvm::FunctionPassManager cleanUp;
  const std::string forScalars = kForScalars + std::string(code == Code::Scalar ? "" : kForVectorLoops) + kAfterScalars;
  llvm::cantFail(builder.parsePassPipeline(passes, code == Code::ForGangs ? kForGangs : forScalars));
  llvm::cantFail(builder.parsePassPipeline(cleanUp, kCleanUp));
  for (llvm::Function& function : module) {
    if (function.isDeclaration()) continue;
    llvm::SimplifyCFGPass().run(function, functions);
    mergeSwitches(function);
    functions.clear();
    passes.run(function, functions);
    if (code == Code::ForGangs) {
      if (!machine.hasMaskRegisters()) widenMasks(function);
      functions.clear();
      cleanUp.run(function, functions);
      narrowSplats(function, machine.registerBytes() * 8);
    }
    if (machine.isa == Isa::Avx512) fenceByteShuffles(function);
  }
}

}  // namespace cl2cm::cpu
