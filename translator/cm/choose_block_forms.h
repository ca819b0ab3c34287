#pragma once

#include "translator/cm/lowered.h"

namespace cl2cm::cm {

// Gives each block access to a surface its BlockForm. Where the better form needs alignment or a 2-D surface that only
// the launch can tell, the condition joins the interior test, or else guards the access itself.
void chooseBlockForms(LoweredKernel& kernel, ir::Function& function);

}  // namespace cl2cm::cm
