#include "translator/frontend/source_type.h"

namespace cl2cm::frontend {

std::string Number::spelling() const {
  static constexpr const char* kNames[] = {"bool", "char", "short", "int", "long", "float", "double"};
  std::string text = isSigned || isFloat() ? "" : "u";
  text += kNames[static_cast<size_t>(scalar)];
  return count == 1 ? text : text + std::to_string(count);
}

std::string SourceType::spelling() const {
  if (isPointer()) return "pgcl"[static_cast<size_t>(space)] + (name.empty() ? pointee.spelling() : name);
  return name.empty() ? number.spelling() : name;
}

}  // namespace cl2cm::frontend
