#include "translator/gpu/gpu_compiler.h"

#include <filesystem>

#include "common/system/files.h"
#include "common/system/hash.h"
#include "translator/gpu/cisa_container.h"
#include "translator/gpu/genx_lowering.h"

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

void compileWithCmc(const std::string& cmc, const CmSource& source, const GpuTarget& target,
                    const support::TempDirectory& directory, bool wantAssembly) {
  support::writeFileAtomically(directory.file("kernel.cpp"), source.text);
  try {
    runToolChecked({cmc, "kernel.cpp", "-march=" + std::string(target.name), "-o", "kernel.isa"},
                   optionsIn(directory, wantAssembly));
  } catch (const ToolchainError& error) {
    throw ToolchainError(std::string(error.what()) +
                         "\nA recent cmc cannot build for CmDevice. Without cmc on PATH, "
                         "cl2cm uses clang-14 and ocloc.");
  }
}

void runBackEnd(const std::string& ocloc, const GpuTarget& target, const support::TempDirectory& directory,
                bool wantAssembly) {
  try {
    runToolChecked({ocloc, "compile", "-device", std::string(target.name), "-llvm_input", "-file", "genx.bc",
                    "-options", "-vc-codegen", "-internal_options", "-binary-format=cm", "-gen_file", "-output",
                    "kernel", "-output_no_suffix", "-out_dir", "."},
                   optionsIn(directory, wantAssembly));
  } catch (const ToolchainError& error) {
    const std::string log = error.what();
    auto mentions = [&](const char* words) { return log.find(words) != std::string::npos; };
    if (!mentions("binary format") && !mentions("binary-format") && !mentions("get HW Info") &&
        !mentions("Unknown device"))
      throw;
    throw ToolchainError(log + "\nThis ocloc is too new to build for CmDevice on " + std::string(target.name) +
                         ". Put that of Debian 12 (IGC 1.0.12504) first on PATH.");
  }
}

void compileWithClang(const CmSource& source, const GpuTarget& target, const support::TempDirectory& directory,
                      bool wantAssembly) {
  const GpuTools tools;
  const std::string clang = requireTool(tools.clang);
  const std::string opt = requireTool(tools.opt);
  const std::string ocloc = requireTool(tools.ocloc);
  const support::ProcessOptions options = optionsIn(directory, false);
  support::writeFileAtomically(directory.file("kernel.cpp"), checkedText(source));
  // CmDevice's format has 32-bit pointers.
  runToolChecked({clang,
                  "-cc1",
                  "-triple",
                  "spir-unknown-unknown",
                  "-std=c++20",
                  "-O2",
                  "-disable-llvm-passes",
                  "-fpreserve-vec3-type",
                  "-fwrapv",
                  "-relaxed-aliasing",
                  "-ffp-contract=on",
                  "-fbracket-depth",
                  "4096",
                  "-w",
                  "-ferror-limit",
                  "5",
                  "-isystem",
                  headerDirectory(),
                  "-DCM_GENX=" + std::to_string(target.generation),
                  "-emit-llvm-bc",
                  "kernel.cpp",
                  "-o",
                  "kernel.bc"},
                 options);
  // Nothing here may move or merge the primitives' operands, which must come out as constants.
  runToolChecked(
      {opt, "-passes=function(sroa),cgscc(inline,function(sroa,early-cse,simplifycfg)),globaldce",
       "-inline-threshold=1000000000", "-inline-cold-callsite-threshold=1000000000", "-inlinecold-threshold=1000000000",
       "-enable-noalias-to-md-conversion=false", "-S", "kernel.bc", "-o", "inlined.ll"},
      options);
  support::writeFileAtomically(directory.file("genx.ll"),
                               lowerToGenX(readProduct(directory.file("inlined.ll")), source));
  runToolChecked(
      {opt, "-passes=function(instsimplify,dce,sroa,early-cse,simplifycfg),globaldce", "genx.ll", "-o", "genx.bc"},
      options);
  runBackEnd(ocloc, target, directory, wantAssembly);
}

}  // namespace

std::string gpuCompilerIdentity() {
  const GpuTools tools;
  return support::hashHex({toolIdentity(tools.cmc), toolIdentity(tools.clang), toolIdentity(tools.opt),
                           toolIdentity(tools.ocloc), headerIdentity()});
}

GpuBinary compileForGpu(const CmSource& source, const GpuTarget& target, bool wantAssembly) {
  const support::TempDirectory directory;
  GpuBinary binary;
  if (const std::optional<std::string> cmc = findTool(GpuTools().cmc)) {
    compileWithCmc(*cmc, source, target, directory, wantAssembly);
    binary.container = readProduct(directory.file("kernel.isa"));
  } else {
    compileWithClang(source, target, directory, wantAssembly);
    binary.container = readProduct(directory.file("kernel.gen"));
  }
  const std::vector<CisaKernel> kernels = readCisa(binary.container);
  for (const CmContract& contract : source.contracts) checkAgainstContract(kernels, contract);
  if (wantAssembly) binary.assemblies = collectAssemblies(directory);
  return binary;
}

bool suitsDriverJit() { return findTool(GpuTools().cmc).has_value(); }

void checkSpillSpace(const GpuBinary& binary) {
  if (suitsDriverJit()) return;
  for (const auto& [kernel, assembly] : binary.assemblies) {
    if (spills(assembly)) {
      throw SpillError("kernel " + kernel +
                       " spills registers, and CmDevice has no spill space for a binary that ocloc made; give a "
                       "thread fewer work-items, or install cmc");
    }
  }
}

Assemblies assembleOpenCl(const std::string& source, const std::string& options, const GpuTarget& target) {
  const support::TempDirectory directory;
  support::writeFileAtomically(directory.file("program.cl"), source);
  // Relative include paths start where the user is.
  const support::ProcessOptions process{
      .environment = {"IGC_ShaderDumpEnable=1", "IGC_DumpToCustomDir=" + directory.path()}};
  runToolChecked({requireTool(GpuTools().ocloc), "compile", "-device", std::string(target.name), "-file",
                  directory.file("program.cl"), "-options", options, "-out_dir", directory.path()},
                 process);
  return collectAssemblies(directory);
}

}  // namespace cl2cm::toolchain
