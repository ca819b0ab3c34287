#include "translator/driver/gpu_binary.h"

#include <fmt/format.h>
#include <unistd.h>

#include "common/gpu_binary/zebin.h"
#include "common/system/files.h"
#include "common/system/settings.h"
#include "common/system/text.h"
#include "translator/driver/program.h"
#include "translator/gpu/gpu_cost.h"

namespace cl2cm::driver {
namespace {

bool isCm(const GpuRequest& request) { return request.path.ends_with(".cpp"); }

void keepKernels(CmSource& source, const std::vector<std::string>& names) {
  for (const std::string& name : names) {
    if (std::ranges::count(source.contracts, name, &CmContract::kernel) == 0) {
      throw InputError("error: " + source.name + " has no contract for a kernel " + name);
    }
  }
  std::erase_if(source.contracts, [&](const CmContract& contract) {
    return !names.empty() && std::ranges::count(names, contract.kernel) == 0;
  });
}

// Intel's compiler passes over a kernel that has internal linkage.
toolchain::Assemblies assemblePeer(const GpuRequest& request, const std::vector<std::string>& leftOut,
                                   const GpuTarget& target) {
  const std::string path = support::absolutePath(request.path);
  const std::string options = request.joinedOptions + " -I \"" + path.substr(0, path.rfind('/') + 1) + "\"";
  std::string macros;
  for (const std::string& name : leftOut)
    macros += fmt::format("#define {0} __attribute__((internal_linkage)) {0}\n", name);
  try {
    return toolchain::assembleOpenCl(macros + normalizeSource(request.source), options, target);
  } catch (const support::ToolchainError&) {
    if (leftOut.empty()) throw;
    return assemblePeer(request, {}, target);  // such a name has other uses
  }
}

// The binary is written by now, so what goes wrong here costs only a part of the report.
std::string report(const GpuRequest& request, const CmSource& source, const std::vector<std::string>& openClNames,
                   const std::vector<std::string>& leftOut, const GpuTarget& target,
                   const toolchain::GpuBinary& binary) {
  std::vector<toolchain::CostRow> rows;
  try {
    for (const CmContract& contract : source.contracts) {
      rows.push_back({contract.kernel, toolchain::cmCost(source, contract, target, binary)});
    }
    if (!isCm(request)) {
      const toolchain::Assemblies peer = assemblePeer(request, leftOut, target);
      for (size_t i = 0; i < rows.size(); ++i) rows[i].openCl = toolchain::openClCost(peer, openClNames[i]);
    }
  } catch (const support::ToolchainError& error) {
    support::warn(std::string("the cost report is incomplete: ") + error.what());
  }
  return rows.empty() ? "" : toolchain::formatCostReport(rows, target);
}

std::string describeZebin(std::string_view zebin) {
  support::Table rows{{"kernel", "regs", "spill", "SLM"}};
  for (const ZebinKernel& kernel : readZebin(zebin).kernels) {
    rows.push_back({kernel.name, std::to_string(kernel.registers), std::to_string(kernel.scratchBytes),
                    std::to_string(kernel.slmBytes)});
  }
  return support::formatTable(rows);
}

}  // namespace

int compileGpuBinary(const GpuRequest& request, const LaunchOptions& launch) {
  const GpuTarget& target = *findGpuTarget(request.target);
  GpuProgram program;
  std::vector<std::string> openClNames;
  std::vector<std::string> leftOut;
  if (isCm(request)) {
    CmSource source = readCmSource(request.path, normalizeSource(request.source));
    keepKernels(source, launch.kernels());
    program = compileCmForGpu(std::move(source), target);
  } else {
    const frontend::Result built = buildProgram({.source = request.source,
                                                 .fileName = request.path,
                                                 .splitOptions = request.buildOptions,
                                                 .doubles = target.doubles});
    support::writeAll(STDERR_FILENO, built.log);
    if (!built.ok()) return built.status == frontend::Status::InvalidOptions ? 2 : 1;
    const std::vector<KernelChoice> kernels = launch.chooseForCm(built.module, request.path);
    for (const KernelChoice& kernel : kernels) openClNames.push_back(kernel.name);
    for (const KernelSignature& kernel : built.module.kernels) {
      if (std::ranges::count(openClNames, kernel.name) == 0) leftOut.push_back(kernel.name);
    }
    VariantTarget variant = launch.target(request.buildOptions);
    variant.name = request.target;
    program = compileKernelsForGpu(built.module, kernels, variant, {.splitsRanges = false});
  }
  for (const std::string& note : program.notes) support::warn(note);
  support::writeFileAtomically(request.output, program.binary.container);
  const std::string text = target.hasCmDevice()
                               ? report(request, program.source, openClNames, leftOut, target, program.binary)
                               : describeZebin(program.binary.container);
  support::writeAll(request.output == "/dev/stdout" ? STDERR_FILENO : STDOUT_FILENO, text);
  return 0;
}

}  // namespace cl2cm::driver
