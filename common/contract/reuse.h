// What lets a build or a variant be used again.
#pragma once

#include "common/contract/compiler_protocol.h"

namespace cl2cm {

// The request with the files that it included among its headers, so that it builds when they have changed or gone.
BuildRequest selfContained(BuildRequest request, const BuildResult& result);

// Whether code compiled for `have` gives the right results for a launch that is described exactly by `wanted`.
bool serves(const Specialization& have, const Specialization& wanted);

}  // namespace cl2cm
