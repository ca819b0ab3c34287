#pragma once

#include <span>
#include <string_view>

namespace cl2cm::cm {

// The CM text of a helper function. A body starts with a line break.
struct Helper {
  std::string_view name;
  std::string_view comment;
  std::string_view signature;
  std::string_view body;
};

std::span<const Helper> helperLibrary();

}  // namespace cl2cm::cm
