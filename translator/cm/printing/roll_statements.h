#pragma once

#include <functional>

#include "translator/cm/printing/syntax.h"

namespace cl2cm::cm {

// Folds runs of statements that differ only in evenly stepping numbers into unrolled loops. `counterAt` names the
// counter at a depth.
void rollStatements(Statements& statements, const std::function<std::string(unsigned)>& counterAt);

}  // namespace cl2cm::cm
