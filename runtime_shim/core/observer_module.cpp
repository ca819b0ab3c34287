#include "runtime_shim/core/observer_module.h"

#include <dlfcn.h>

#include <algorithm>
#include <stdexcept>

#include "common/system/installation.h"
#include "common/system/settings.h"

namespace cl2cm::runtime {

std::vector<std::unique_ptr<Observer>> loadObservers() {
  using enum support::Setting;
  std::vector<std::unique_ptr<Observer>> observers;
  const auto isSet = [](support::Setting setting) { return !support::setting(setting).empty(); };
  if (std::ranges::none_of(std::array{Session, Trace, Dump, Override}, isSet)) return observers;
  void* module = dlopen(support::installedPath(kObserverModule).c_str(), RTLD_NOW | RTLD_LOCAL);
  if (void* create = module ? dlsym(module, kCreateObserversSymbol) : nullptr) {
    reinterpret_cast<CreateObservers*>(create)(observers);
  } else {
    support::warn(std::string("cannot trace, dump or report: ") + dlerror());
  }
  return observers;
}

ObservedDevice describeToObservers(const DeviceInfo& device, Services& services, std::string_view note) {
  const auto compile = [&services](const auto&... request) {
    try {
      return services.compile(request...);
    } catch (const Error& error) {
      throw std::runtime_error(error.message);
    }
  };
  return {device.backend, note, compile};
}

}  // namespace cl2cm::runtime
