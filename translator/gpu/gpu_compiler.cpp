#include "translator/gpu/gpu_compiler.h"

#include <llvm/IR/LLVMContext.h>
#include <llvm/IR/Module.h>

#include <algorithm>
#include <array>
#include <filesystem>

#include "common/gpu_binary/cisa_container.h"
#include "common/gpu_binary/zebin.h"
#include "common/system/files.h"
#include "translator/gpu/back_end_faults.h"
#include "translator/gpu/cm_to_llvm.h"
#include "translator/gpu/genx_lowering.h"
#include "translator/gpu/slm_spills.h"
#include "translator/gpu/spirv_writer.h"

namespace cl2cm::toolchain {
namespace {

support::ProcessOptions optionsIn(const support::TempDirectory& directory, bool wantAssembly) {
  support::ProcessOptions options{.workingDirectory = directory.path()};
  // The name of the dump ends up in the container, which should not differ from run to run.
  if (wantAssembly) options.environment = {"IGC_ShaderDumpEnable=1", "IGC_DumpToCurrentDir=1"};
  return options;
}

bool spills(const Assembly& assembly) { return assembly.text.find("//.spill size") != std::string::npos; }

// Where the OpenCL compiler tried several widths, it keeps the widest that does not spill.
Assemblies collectAssemblies(const support::TempDirectory& directory) {
  constexpr std::string_view kTitle = "//.kernel ";
  auto merit = [](const Assembly& assembly) {
    const int width = static_cast<int>(assembly.simdWidth);
    return spills(assembly) ? -width : width;
  };
  Assemblies assemblies;
  for (const auto& entry : std::filesystem::directory_iterator(directory.path())) {
    if (entry.path().extension() != ".asm") continue;
    Assembly assembly{support::readFile(entry.path()).value_or("")};
    if (!assembly.text.starts_with(kTitle)) continue;
    for (const unsigned width : {8, 16, 32}) {
      if (entry.path().filename().string().find("_simd" + std::to_string(width)) != std::string::npos)
        assembly.simdWidth = width;
    }
    Assembly& kept = assemblies[assembly.text.substr(kTitle.size(), assembly.text.find('\n') - kTitle.size())];
    if (kept.text.empty() || merit(assembly) > merit(kept)) kept = std::move(assembly);
  }
  return assemblies;
}

std::string compileToSpirv(CmSource source, const GpuTarget& target, const GpuOptions& options) {
  llvm::LLVMContext context;
  const std::unique_ptr<llvm::Module> module = compileToLlvm(source, target, context);
  lowerToGenX(*module, source, target, options.emptied);
  avoidBackEndFaults(*module, target);
  if (options.hidesOperands) hideAllOperands(*module);
  for (CmContract& contract : source.contracts) {
    if (options.spillsToSlm) spillToSlm(*module->getFunction(contract.kernel), contract);
  }
  return writeSpirv(*module, source, target);
}

GpuBinary checkedProduct(const CmSource& source, const support::TempDirectory& directory, const char* file) {
  GpuBinary binary{support::readProduct(directory.file(file)), collectAssemblies(directory)};
  const std::vector<CisaKernel> kernels = readCisa(binary.container);
  for (const CmContract& contract : source.contracts) checkAgainstContract(kernels, contract);
  return binary;
}

// Compiles kernel.spv in the working directory. `unsuitedOcloc` is for one that does not know the target or the format.
void runOcloc(const GpuTarget& target, const std::string& moreOptions, const support::ProcessOptions& process,
              const std::string& unsuitedOcloc) {
  // Before Gen12 the finalizer's cselPeepHoleOpt makes a `csel` of a select, and ignores that its predicate is
  // inverted.
  const std::string keepPredicates = target.generation < 1200 ? " -Xfinalizer -disablecsel" : "";
  // Debian 12's ocloc knows no GPU with wider registers.
  const std::string keepResults = target.registerBytes() == 32 ? kKeepResultsApart : "";
  // Clang has fused what one expression allows. Left alone, the back end would fuse every other product too.
  std::vector<std::string> command{
      requireTool(oclocFor(target)),
      "compile",
      "-device",
      std::string(target.exactDevice.empty() ? target.name : target.exactDevice),
      "-spirv_input",
      "-file",
      "kernel.spv",
      "-output",
      "kernel",
      "-output_no_suffix",
      "-out_dir",
      ".",
      "-options",
      "-vc-codegen -ffp-contract=off" + keepPredicates + keepResults + kKeepStridedReads + moreOptions,
      "-internal_options",
      kWithoutFaultyPasses};
  if (target.registerBytes() == 64) command.back() += kKeepAddresses;
  if (target.hasCmDevice()) {
    command.back() += " -binary-format=cm";
    command.push_back("-gen_file");
  } else {
    command.insert(command.end(), {"--format", "zebin"});
  }
  try {
    runToolChecked(command, process);
  } catch (const ToolchainError& error) {
    const std::string log = error.what();
    // ocloc ends by repeating its command, which names the format.
    const auto mentioned = [&](const char* words) { return log.find(words) < log.find("Command was:"); };
    if (std::ranges::none_of(std::array{"binary format", "binary-format", "get HW Info", "Unknown device",
                                        "determine device", "parse target"},
                             mentioned))
      throw;
    throw ToolchainError(log + "\n" + unsuitedOcloc);
  }
}

GpuBinary compileContainer(const CmSource& source, const GpuTarget& target, const GpuOptions& options) {
  const support::TempDirectory directory;
  support::writeFileAtomically(directory.file("kernel.spv"), compileToSpirv(source, target, options));
  runOcloc(target, "", optionsIn(directory, options.wantsAssembly),
           "This ocloc is too new to build for CmDevice on " + std::string(target.name) +
               ". Put that of Debian 12 (IGC 1.0.12504) first on PATH.");
  return checkedProduct(source, directory, "kernel.gen");
}

// The large register file halves the threads that run at once, so it is taken only to spill less.
GpuBinary compileZebin(const CmSource& source, const GpuTarget& target, bool hidesOperands) {
  constexpr uint32_t kLargestGroupWithLargeFile = 32;
  const support::TempDirectory directory;
  support::writeFileAtomically(directory.file("kernel.spv"),
                               compileToSpirv(source, target, {.hidesOperands = hidesOperands}));
  const auto compile = [&](const char* options) {
    runOcloc(target, options, optionsIn(directory, false),
             "This ocloc is too old for " + std::string(target.name) +
                 ". Install a current intel-ocloc, or run `scripts/install-packages current-gpu` in cl2cm's source.");
    GpuBinary binary{readOclocProduct(directory.file("kernel"))};
    const Zebin zebin = readZebin(binary.container);
    for (const CmContract& contract : source.contracts) checkAgainstContract(zebin, contract);
    uint64_t spilled = 0;
    for (const ZebinKernel& kernel : zebin.kernels) {
      spilled += kernel.scratchBytes;
      if (kernel.scratchBytes != 0) binary.spillingIntoScratch.insert(kernel.name);
    }
    return std::pair(std::move(binary), spilled);
  };
  const auto [usual, spilled] = compile("");
  const auto hasLargeGroup = [](const CmContract& kernel) {
    return kernel.threadsPerGroup > kLargestGroupWithLargeFile;
  };
  if (spilled == 0 || target.generation <= 1200 || std::ranges::any_of(source.contracts, hasLargeGroup)) return usual;
  const auto [large, stillSpilled] = compile(" -doubleGRF");
  return stillSpilled < spilled ? large : usual;
}

GpuBinary compileWithOcloc(const CmSource& source, const GpuTarget& target, GpuOptions options) try {
  return target.hasCmDevice() ? compileContainer(source, target, options)
                              : compileZebin(source, target, options.hidesOperands);
} catch (const ToolchainError& error) {
  if (options.hidesOperands || !tellsOfCrash(error)) throw;
  options.hidesOperands = true;
  return compileWithOcloc(source, target, options);
}

GpuBinary compileWithCmc(const std::string& cmc, const CmSource& source, const GpuTarget& target, bool wantAssembly) {
  const support::TempDirectory directory;
  support::writeFileAtomically(directory.file("kernel.cpp"), source.text);
  std::filesystem::copy(cmHeaderDirectory() + "/cl2cm_helpers.h", directory.path());
  runToolChecked({cmc, "kernel.cpp", "-march=" + std::string(target.name), "-o", "kernel.isa"},
                 optionsIn(directory, wantAssembly));
  GpuBinary binary = checkedProduct(source, directory, "kernel.isa");
  binary.suitsJit = true;
  return binary;
}

}  // namespace

bool tellsOfCrash(const ToolchainError& error) {
  const llvm::StringRef log = error.what();
  return log.contains("crashed") || log.contains_insensitive("internal compiler error") ||
         log.contains("errors in vISA input");
}

bool GpuBinary::lacksSpillSpace(const std::string& kernel) const {
  return !suitsJit && assemblies.contains(kernel) && spills(assemblies.at(kernel));
}

GpuBinary compileForGpu(const CmSource& source, const GpuTarget& target, const GpuOptions& options) {
  try {
    return compileWithOcloc(source, target, options);
  } catch (const ToolchainError& first) {
    // It comes second because it fuses products and sums wherever it can.
    const std::optional<std::string> cmc = findTool(CmTools().cmc);
    if (!cmc || !target.hasCmDevice()) throw;
    try {
      return compileWithCmc(*cmc, source, target, options.wantsAssembly);
    } catch (const ToolchainError& second) {
      throw ToolchainError(std::string(first.what()) + "\ncmc failed too:\n" + second.what());
    }
  }
}

Assemblies assembleOpenCl(const std::string& source, const std::string& options, const GpuTarget& target) {
  const support::TempDirectory directory;
  support::writeFileAtomically(directory.file("program.cl"), source);
  // Relative include paths start where the user is.
  const support::ProcessOptions process{
      .environment = {"IGC_ShaderDumpEnable=1", "IGC_DumpToCustomDir=" + directory.path()}};
  runToolChecked({requireTool(CmTools().ocloc), "compile", "-device", std::string(target.name), "-file",
                  directory.file("program.cl"), "-options", options, "-out_dir", directory.path()},
                 process);
  return collectAssemblies(directory);
}

}  // namespace cl2cm::toolchain
