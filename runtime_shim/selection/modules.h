// The back ends that are loaded at run time.
#pragma once

#include <string>
#include <string_view>

#include "runtime_shim/core/backend.h"

namespace cl2cm::runtime {

struct BackendModule {
  std::string_view name;
  // Empty unless it loads a vendor's library, which is then tried in a helper process first.
  std::string_view vendorPackages;
};

inline constexpr BackendModule kBackendModules[] = {
    {"cm", "libigfxcmrt7, libva-dev and intel-media-va-driver"},
    {"level-zero", "libze1 and Intel's Level Zero driver (libze-intel-gpu1, or intel-opencl-icd on Debian 12)"},
    {"cm-emu"},
    {"intel-emu"},
    {"sim"},
};

// One for each device, and never destroyed. Throws Error, whose message says why there is none.
std::vector<Backend*> loadBackends(std::string_view name, Services& services);

}  // namespace cl2cm::runtime
