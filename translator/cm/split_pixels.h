#pragma once

#include "translator/ir/ir.h"

namespace cl2cm::cm {

// The built-in library moves a pixel of four bytes as one word, and takes it apart with shifts. In work-item IR, this
// gives each channel an access of its own, so that it becomes a strided region of a block of bytes.
void splitPixels(ir::Function& function);

}  // namespace cl2cm::cm
