// What became of each source line, for its author.
#pragma once

#include <functional>

#include "translator/cm/translate.h"

namespace cl2cm::cm {

// Gives a file's text, or nothing.
using SourceReader = std::function<std::string(const std::string&)>;

// The kernel's threads, registers and accesses, and the advice that holds for several lines.
std::string summarize(const KernelSummary& kernel);
// The same, and then the remarks line by line.
std::string formatReport(const KernelSummary& kernel, const SourceReader& readSource);

// A page with the OpenCL and the CM side by side, linked line by line.
std::string formatHtmlReport(const Translation& translation, const SourceReader& readSource);

std::string_view nameOf(passes::Remark::Kind kind);

}  // namespace cl2cm::cm
