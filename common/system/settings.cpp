#include "common/system/settings.h"

#include <charconv>
#include <cstdio>
#include <cstdlib>

namespace cl2cm::support {

const char* settingName(Setting setting) {
  static constexpr const char* kNames[] = {
#define SETTING(enumerator, name, meaning) name,
#include "common/system/settings.def"
#undef SETTING
  };
  return kNames[static_cast<size_t>(setting)];
}

std::string setting(Setting setting) {
  const char* value = secure_getenv(settingName(setting));
  return value ? value : "";
}

std::optional<uint64_t> numericSetting(Setting which) {
  const std::string text = setting(which);
  if (text.empty()) return std::nullopt;
  uint64_t value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error == std::errc() && end == text.data() + text.size()) return value;
  warn("ignoring " + std::string(settingName(which)) + "=" + text + ", which is not a whole number");
  return std::nullopt;
}

void warn(const std::string& message) { std::fprintf(stderr, "cl2cm: %s\n", message.c_str()); }

}  // namespace cl2cm::support
