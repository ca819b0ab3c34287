#pragma once

#include <functional>

#include "translator/cm/translate.h"

namespace cl2cm::cm {

// What became of each source line of a kernel, for its author. `readSource` gives a file's text, or nothing.
std::string formatReport(const KernelSummary& kernel, const std::function<std::string(const std::string&)>& readSource);

}  // namespace cl2cm::cm
