#include "translator/frontend/source_type.h"

namespace cl2cm::frontend {

std::string Number::spelling() const {
  if (isWide) return isSigned ? "longlong" : "ulonglong";
  const unsigned bits = ir::bitsOf(scalar);
  const char* real = bits == 16 ? "half" : bits == 32 ? "float" : "double";
  const char* integer = bits == 8 ? "char" : bits == 16 ? "short" : bits == 32 ? "int" : "long";
  const std::string text = isFloat() ? real : isSigned ? integer : std::string("u") + integer;
  return count == 1 ? text : text + std::to_string(count);
}

std::string SourceType::spelling() const {
  if (!isPointer()) return name.empty() ? number.spelling() : name;
  using enum ir::Space;
  const ir::Space space = ir::spaceOf(number.scalar);
  const char letter = space == Global     ? 'g'
                      : space == Constant ? 'c'
                      : space == Local    ? 'l'
                      : space == Private  ? 'p'
                                          : 'x';
  return letter + (name.empty() ? pointee.spelling() : name);
}

}  // namespace cl2cm::frontend
