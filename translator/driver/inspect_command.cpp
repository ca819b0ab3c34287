#include <CLI/CLI.hpp>
#include <cstdio>

#include "common/contract/plan_kinds.h"
#include "common/contract/serialization.h"
#include "common/system/files.h"
#include "translator/driver/cpu_variant.h"
#include "translator/driver/program.h"
#include "translator/driver/single_pass.h"
#include "translator/driver/subcommands.h"
#include "translator/ir/text.h"

namespace cl2cm::driver {
namespace {

std::string readInput(const std::string& path) {
  std::optional<std::string> text = support::readFile(path);
  if (!text) throw InputError("error: cannot read " + path);
  return std::move(*text);
}

ir::Module loadProgram(const std::string& path, const std::vector<std::string>& options) {
  if (path.ends_with(".ir")) return ir::parse(readInput(path));
  frontend::Result result = buildProgram({.source = readInput(path), .fileName = path, .splitOptions = options});
  if (!result.ok()) throw InputError(result.log);
  return std::move(result.module);
}

}  // namespace

int inspect(int argc, char** argv) {
  std::string path;
  std::string kernelName;
  std::string stage = "simd";
  std::string specializationPath;
  std::string passName;
  std::string plan = "0";
  std::vector<uint32_t> localSize;
  std::vector<uint32_t> gang;
  VariantRequest request;
  CLI::App app("Prints a kernel at a stage of its way to CPU code. Other options go to the OpenCL compiler.");
  app.allow_extras();
  app.add_option("file", path, "OpenCL C, or a program's IR in a file that ends in .ir")->required();
  app.add_option("--kernel", kernelName, "default: each kernel");
  app.add_option("--show", stage, "the program's ir, or passes, simd (default), ll, s or times")
      ->check(CLI::IsMember(kStages) | CLI::IsMember({"ir"}));
  app.add_option("--pass", passName, "runs this pass alone on IR text, and prints the result");
  app.add_option("--level", request.target.name,
                 "host (default), sse2, sse4, avx2, avx512 or neon; with --pass also gpu");
  app.add_option("--local-size", localSize, "X,Y,Z")->delimiter(',')->expected(1, 3);
  app.add_option("--gang", gang, "COLUMNS or COLUMNSxROWS")->delimiter('x')->expected(1, 2);
  app.add_option("--plan", plan, "a rival's number or a kind of plan, as in CL2CM_PLAN")
      ->check(CLI::IsMember(std::vector<std::string>(kPlanKindNames.begin(), kPlanKindNames.end())) |
              CLI::Range(kFirstPlanKind - 1));
  app.add_option("--specialization", specializationPath, "a .json file that CL2CM_COMPILER_DUMP wrote");
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : 2;
  }
  request.target.rival = rivalNamed(plan) ? *rivalNamed(plan) : std::stoul(plan);
  if (!gang.empty()) request.target.gangCols = gang[0];
  if (gang.size() > 1) request.target.gangRows = gang[1];

  ir::Module program = loadProgram(path, app.remaining());
  if (!passName.empty())
    return std::fputs(runPassAlone(passName, std::move(program), request.target, localSize).c_str(), stdout) < 0 ? 1
                                                                                                                 : 0;
  if (stage == "ir") return std::fputs(ir::print(program).c_str(), stdout) < 0 ? 1 : 0;
  if (!kernelName.empty() && program.findKernel(kernelName) == nullptr) {
    throw InputError("error: " + path + " has no kernel '" + kernelName + "'");
  }
  CpuCompiler compiler;
  for (const KernelSignature& kernel : program.kernels) {
    if (!kernelName.empty() && kernel.name != kernelName) continue;
    request.kernel = kernel.name;
    request.specialization = specializationPath.empty() ? defaultSpecialization(kernel)
                                                        : fromJson<Specialization>(readInput(specializationPath));
    if (kernel.observesGroup) std::ranges::copy(localSize, request.specialization.localSize.begin());
    std::fputs(compiler.stage(program, request, stage).c_str(), stdout);
  }
  return 0;
}

}  // namespace cl2cm::driver
