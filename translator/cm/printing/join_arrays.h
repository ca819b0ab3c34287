#pragma once

#include "translator/cm/printing/names.h"
#include "translator/cm/printing/syntax.h"

namespace cl2cm::cm {

// The passes take an array with constant indices apart. This makes the vectors `c_0`, `c_1` and so on of a block the
// rows of a matrix `c` again, so that their statements can fold into loops.
void joinArrays(Statements& statements, Names& names);

}  // namespace cl2cm::cm
