// The functions of cl2cm_helpers.h, which translated CM calls.
#pragma once

#include <set>
#include <string>
#include <string_view>

namespace cl2cm::cm {

inline constexpr std::string_view kHelperHeader = "cl2cm_helpers.h";

bool isHelper(std::string_view name);

// The header's text of these, and of all that they need.
std::string helperDefinitions(std::set<std::string> names);

}  // namespace cl2cm::cm
