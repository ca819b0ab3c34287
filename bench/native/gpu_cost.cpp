// Counts what the testdata kernels cost on an Intel GPU, as CM and through Intel's OpenCL compiler.
// Usage: gpu_cost [skl|icllp|tgllp] [FOLDER/] [KERNEL...]. The folder holds KERNEL.cpp, and is testdata/expected_cm.
#include "translator/gpu/gpu_cost.h"

#include <cstdio>

#include "tests/support/files.h"
#include "tests/support/launches.h"

int main(int argc, char** argv) try {
  using namespace cl2cm;
  const GpuTarget* target = findGpuTarget("tgllp");
  std::string folder = test::sourcePath("testdata/expected_cm/");
  std::vector<std::string> names;
  for (const std::string& word : std::vector<std::string>(argv + 1, argv + argc)) {
    if (const GpuTarget* named = findGpuTarget(word)) {
      target = named;
    } else if (word.find('/') != std::string::npos) {
      folder = word + "/";
    } else {
      names.push_back(word);
    }
  }
  std::vector<toolchain::CostRow> rows;
  int status = 0;
  for (const std::string& name : names.empty() ? test::testKernelNames() : names) {
    const test::TestKernel& kernel = test::findTestKernel(name);
    try {
      const CmSource source = readCmSource(name + ".cpp", test::readFile(folder + name + ".cpp"));
      const toolchain::GpuBinary binary = toolchain::compileForGpu(source, *target, true);
      const toolchain::Assemblies peer =
          toolchain::assembleOpenCl(test::readFile(kernel.path), kernel.options, *target);
      for (const CmContract& contract : source.contracts) {
        rows.push_back({contract.kernel, toolchain::cmCost(source, contract, *target, binary),
                        toolchain::openClCost(peer, contract.kernel)});
      }
    } catch (const std::runtime_error& error) {
      fprintf(stderr, "%s: %s\n", name.c_str(), error.what());
      status = 1;
    }
  }
  fputs(toolchain::formatCostReport(rows, *target).c_str(), stdout);
  return status;
} catch (const std::exception& error) {
  fprintf(stderr, "%s\n", error.what());
  return 1;
}
