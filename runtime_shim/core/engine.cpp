#include "runtime_shim/core/engine.h"

#include <algorithm>
#include <cstdlib>

#include "common/system/settings.h"
#include "runtime_shim/core/fork_safety.h"
#include "runtime_shim/core/observer_module.h"
#include "runtime_shim/core/platform.h"
#include "runtime_shim/core/threads.h"

namespace cl2cm::runtime {
namespace {

constinit std::atomic<Engine*> readyEngine = nullptr;

std::optional<Effort> effortSetting() {
  const std::string code = support::setting(support::Setting::Code);
  if (code == "tuned") return Effort::Tuned;
  if (code == "quick") return Effort::Quick;
  if (!code.empty()) support::warn("ignoring CL2CM_CODE=" + code + ", which is neither tuned nor quick");
  return std::nullopt;
}

}  // namespace

Engine::Engine()
    : observers(Platform::instance().observers()),
      pool(usableCores()),
      scheduler(observers, pool),
      background(pool.threads()),
      code(observers, background),
      offersAnyType(support::numericSetting(support::Setting::AnyDeviceType).value_or(0) != 0),
      showsMemory(std::ranges::any_of(observers, [](const auto& observer) { return observer->wantsMemory(); })),
      forcedEffort(effortSetting()) {}

Engine* Engine::open(Selector select) {
  std::unique_ptr<Engine> made(new Engine());
  const Selection selection = select(made->code, made->pool);
  if (selection.backends.empty()) return nullptr;
  for (Backend* backend : selection.backends) made->devices.emplace_back(new ComputeDevice(*made, *backend))->retain();
  for (const auto& observer : made->observers)
    observer->deviceReady(describeToObservers(made->devices[0]->info(), made->code, selection.note));
  readyEngine = made.get();
  handleForks([] { readyEngine.load()->afterFork(); });
  std::atexit([] {
    readyEngine.load()->scheduler.stopForExit();
    for (const auto& observer : readyEngine.load()->observers) observer->finish();
  });
  return made.release();
}

void Engine::afterFork() {
  code.afterFork();
  background.afterFork();
  pool.afterFork();
  for (ComputeDevice* device : devices) device->backend().afterFork();
  for (const auto& observer : observers) observer->afterFork();
  scheduler.afterFork();
}

}  // namespace cl2cm::runtime
