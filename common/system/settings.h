#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace cl2cm::support {

enum class Setting : uint8_t {
#define SETTING(enumerator, name, meaning) enumerator,
#include "common/system/settings.def"
#undef SETTING
};

const char* settingName(Setting setting);
// Empty when unset, and in set-user-ID programs.
std::string setting(Setting setting);
// Nothing when unset. A value that is no whole number gets a warning and counts as unset.
std::optional<uint64_t> numericSetting(Setting setting);

// Prints "cl2cm: MESSAGE" as one line on stderr.
void warn(const std::string& message);

}  // namespace cl2cm::support
