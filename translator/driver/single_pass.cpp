#include "translator/driver/single_pass.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "common/contract/plan_kinds.h"
#include "translator/cm/lowering/lowering.h"
#include "translator/cpu/cpu_passes/cpu_passes.h"
#include "translator/cpu/machine.h"
#include "translator/driver/program.h"
#include "translator/ir/text.h"
#include "translator/passes/pipeline.h"

namespace cl2cm::driver {
namespace {

passes::Pass findPass(std::string_view name) {
  std::vector<passes::Pass> all = passes::sharedPasses();
  for (const auto lowering : {cm::loweringPasses(), cpu::loweringPasses()})
    all.insert(all.end(), lowering.begin(), lowering.end());
  if (const auto found = std::ranges::find(all, name, &passes::Pass::name); found != all.end()) return *found;
  std::set<std::string_view> names;
  for (const passes::Pass& pass : all) names.insert(pass.name);
  throw InputError(fmt::format("error: there is no pass '{}'; the passes are: {}", name, fmt::join(names, " ")));
}

devices::Device deviceNamed(const std::string& name) {
  if (name == "gpu") return devices::intelGpu();
  const std::optional<cpu::Machine> machine = cpu::findMachine(name);
  if (!machine) throw InputError("error: unknown CPU level '" + name + "'");
  return cpu::deviceOf(*machine);
}

passes::Plan planFor(analysis::GangShape gang, const Specialization& specialization, bool isGrouped) {
  passes::Plan plan{.gang = gang, .grouped = isGrouped, .unitSize = {gang.cols, gang.rows, 1}, .edgeGang = gang};
  if (!isGrouped) return plan;
  const auto [x, y, z] = plan.unitSize = specialization.localSize;
  plan.gangCounts = {(x + gang.cols - 1) / gang.cols, (y + gang.rows - 1) / gang.rows, z};
  return plan;
}

}  // namespace

std::string runPassAlone(std::string_view name, ir::Module module, const VariantTarget& target,
                         std::span<const uint32_t> localSize) {
  const passes::Pass pass = findPass(name);
  if (module.functions.empty()) throw InputError("error: the IR has no function");
  const bool hasSignature = !module.kernels.empty();
  if (!hasSignature) module.kernels.push_back({.name = module.functions[0]->name});
  const ir::Module program = ir::parse(ir::print(module));
  passes::SimdKernel kernel{.module = std::move(module),
                            .specialization = defaultSpecialization(program.kernels[0]),
                            .options = passOptions(deviceNamed(target.name), target)};
  kernel.options.validates = true;
  std::ranges::copy(localSize, kernel.specialization.localSize.begin());
  kernel.specialization.hasPartialGroups = program.kernels[0].takesPartialGroups;
  kernel.plan =
      planFor(kernel.options.forcedGang.value_or(analysis::GangShape{}), kernel.specialization, !localSize.empty());
  kernel.plan.alongVectors = kindOfRival(target.rival) == PlanKind::Vectors;
  passes::PassContext context(kernel);
  context.program = &program;
  passes::runPasses({&pass, 1}, context, {&kernel.entry()});

  if (!hasSignature) kernel.module.kernels.clear();
  const passes::Plan& plan = kernel.plan;
  const std::string heading = plan.gang == kernel.options.forcedGang.value_or(analysis::GangShape{})
                                  ? ""
                                  : fmt::format("; gangs of {}x{}\n", plan.gang.rows, plan.gang.cols);
  return heading + ir::print(kernel.module, false);
}

}  // namespace cl2cm::driver
