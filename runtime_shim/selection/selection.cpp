#include "runtime_shim/selection/selection.h"

#include <algorithm>
#include <cstdlib>

#include "common/system/files.h"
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

// Spares a machine without one the helper processes. A library that stands in for the driver needs no device node.
bool mayHaveGpu() {
  const auto isSet = [](const char* variable) { return std::getenv(variable) != nullptr; };
  return std::ranges::any_of(std::array{"/dev/dri", "/dev/dxg"}, support::fileExists) ||
         std::ranges::any_of(std::array{"LD_LIBRARY_PATH", "ZE_ENABLE_ALT_DRIVERS"}, isSet);
}

Engine::Selection selectAutomatically(CodeStore& code, ThreadPool& pool) {
  // With its options set, the software device stands in for the GPU.
  const bool isEmulated = !support::setting(support::Setting::CmEmu).empty();
  if (!isEmulated && !mayHaveGpu()) return {{createCpuBackend(code, pool).release()}, "the system shows no GPU"};
  std::string note;
  std::string broken;
  for (const char* name : isEmulated ? std::vector{"cm-emu"} : std::vector{"cm", "level-zero"}) {
    TrialResult trial = tryInHelper(findModule(name), true);
    try {
      if (trial.whyNot.empty()) {
        std::vector<Backend*> gpus = loadBackends(name, code);
        // A user who edits CM must hear when it does not run.
        if (!support::setting(support::Setting::Override).empty()) return {gpus};
        for (Backend*& gpu : gpus) gpu = createFallbackBackend(*gpu, createCpuBackend(code, pool), code).release();
        return {gpus};
      }
    } catch (const Error& error) {
      trial.whyNot = error.message;
    }
    note += (note.empty() ? "" : "; ") + trial.whyNot;
    if (trial.isBroken) broken = trial.whyNot;
  }
  if (!broken.empty()) support::warn("using the CPU, as " + broken);
  return {{createCpuBackend(code, pool).release()}, note};
}

}  // namespace

Engine::Selection selectBackend(CodeStore& code, ThreadPool& pool) {
  const std::string name = support::setting(support::Setting::Backend);
  if (name.empty() || name == "auto") return selectAutomatically(code, pool);
  if (name == "cpu") return {{createCpuBackend(code, pool).release()}};
  std::string whyNot;
  try {
    const BackendModule& module = findModule(name);
    if (!module.vendorPackages.empty()) whyNot = tryInHelper(module, false).whyNot;
    if (whyNot.empty()) return {loadBackends(name, code)};
  } catch (const Error& error) {
    whyNot = error.message;
  }
  support::warn("cannot use back end '" + name + "': " + whyNot);
  return {};
}

}  // namespace cl2cm::runtime
