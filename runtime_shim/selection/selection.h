#pragma once

#include "runtime_shim/core/engine.h"

namespace cl2cm::runtime {

// The back end that CL2CM_BACKEND asks for. There is none, after a warning, if it cannot run here.
Engine::Selection selectBackend(CodeStore& code, ThreadPool& pool);

}  // namespace cl2cm::runtime
