#pragma once

#include "translator/cm/lowered.h"

namespace cl2cm::cm {

// The passes need the source's functions inlined. This makes each a function again, where its calls have kept one
// shape and about their parameters. CM compilers inline it once more, so it costs nothing.
void restoreCalls(LoweredKernel& kernel);

}  // namespace cl2cm::cm
