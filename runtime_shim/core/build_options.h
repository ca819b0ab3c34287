// The build options that back ends act on themselves.
#pragma once

#include <algorithm>

#include "common/contract/compiler_protocol.h"

namespace cl2cm::runtime {

// Only if every unit of the program allows it.
inline bool mayFlushDenormals(const BuildRequest& request) {
  return !request.units.empty() && std::ranges::all_of(request.units, [](const SourceUnit& unit) {
    return unit.options.find("-cl-denorms-are-zero") != std::string::npos;
  });
}

}  // namespace cl2cm::runtime
