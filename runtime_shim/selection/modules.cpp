#include "runtime_shim/selection/modules.h"

#include <dlfcn.h>

#include "common/system/installation.h"

namespace cl2cm::runtime {

std::vector<Backend*> loadBackends(std::string_view name, Services& services) {
  const std::string path = support::installedPath("lib/cl2cm/libcl2cm-" + std::string(name) + ".so");
  void* module = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL);
  auto* create = module ? reinterpret_cast<CreateBackend*>(dlsym(module, kCreateBackendSymbol)) : nullptr;
  if (!create) throw Error{CL_DEVICE_NOT_AVAILABLE, dlerror()};
  std::string whyNot;
  std::vector<Backend*> devices;
  create(services, devices, whyNot);
  if (devices.empty()) throw Error{CL_DEVICE_NOT_AVAILABLE, whyNot};
  return devices;
}

}  // namespace cl2cm::runtime
