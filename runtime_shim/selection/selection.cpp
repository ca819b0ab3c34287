#include "runtime_shim/selection/selection.h"

#include <algorithm>

#include "common/system/settings.h"
#include "runtime_shim/cpu_backend/cpu_backend.h"
#include "runtime_shim/selection/fallback_backend.h"
#include "runtime_shim/selection/trial.h"

namespace cl2cm::runtime {
namespace {

const BackendModule& findModule(std::string_view name) {
  const auto* module = std::ranges::find(kBackendModules, name, &BackendModule::name);
  if (module != std::end(kBackendModules)) return *module;
  std::string names = "the back ends are auto, cpu";
  for (const BackendModule& known : kBackendModules)
    names.append(&known + 1 == module ? " and " : ", ").append(known.name);
  throw Error{CL_DEVICE_NOT_AVAILABLE, names};
}

ComputeDevice::Selection selectAutomatically(CodeStore& code, ThreadPool& pool) {
  std::unique_ptr<Backend> cpu = createCpuBackend(code, pool);
  // With its options set, the software device stands in for the GPU.
  const BackendModule& module = findModule(support::setting(support::Setting::CmEmu).empty() ? "cm" : "cm-emu");
  const TrialResult trial = tryInHelper(module, true);
  if (trial.isBroken) support::warn("using the CPU, as " + trial.whyNot);
  if (!trial.whyNot.empty()) return {cpu.release(), trial.whyNot};
  try {
    Backend& gpu = loadBackend(module.name, code);
    // A user who edits CM must hear when it does not run.
    if (!support::setting(support::Setting::Override).empty()) return {&gpu};
    return {createFallbackBackend(gpu, std::move(cpu), code).release()};
  } catch (const Error& error) {
    return {cpu.release(), error.message};
  }
}

}  // namespace

ComputeDevice::Selection selectBackend(CodeStore& code, ThreadPool& pool) {
  const std::string name = support::setting(support::Setting::Backend);
  if (name.empty() || name == "auto") return selectAutomatically(code, pool);
  if (name == "cpu") return {createCpuBackend(code, pool).release()};
  std::string whyNot;
  try {
    const BackendModule& module = findModule(name);
    if (!module.vendorPackages.empty()) whyNot = tryInHelper(module, false).whyNot;
    if (whyNot.empty()) return {&loadBackend(name, code)};
  } catch (const Error& error) {
    whyNot = error.message;
  }
  support::warn("cannot use back end '" + name + "': " + whyNot);
  return {};
}

}  // namespace cl2cm::runtime
