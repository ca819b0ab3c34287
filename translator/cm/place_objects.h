#pragma once

#include "translator/cm/lowered.h"

namespace cl2cm::cm {

// Gives each variable and constant a Place. SLM starts with a spare slot where masked-off lanes may write.
void placeObjects(LoweredKernel& kernel);

}  // namespace cl2cm::cm
