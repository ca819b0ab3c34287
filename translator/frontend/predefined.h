// What a program sees before its first line: the language, extensions, macros and types.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "translator/frontend/frontend.h"

namespace cl2cm::frontend {

inline constexpr const char* kBaseHeaderPath = "/<cl2cm>/opencl-c-base.h";

std::string baseHeader(bool withIntelFunctions);
// Arguments for Clang. They include the header above.
std::vector<std::string> languageArguments(const CompileRequest& request, const std::string& standard);

}  // namespace cl2cm::frontend
